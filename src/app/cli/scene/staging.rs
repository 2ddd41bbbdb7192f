//! What `scene run` puts round a scene: other values for its variables, a world to steer, and pictures.

use crate::app::cli::arguments::option;
use crate::app::cli::flags::Mode;
use crate::app::cli::job::Job;
use crate::app::cli::{flags, pictures};
use crate::engine::server::check_options;
use crate::error::{Error, Result};
use crate::services::picture::{Picture, Size};
use crate::services::scene::{Description, EntityId, GameLink, Poster, Runner};
use crate::services::{formats, scene};
use clap::{Arg, ArgAction, ArgMatches};

const SET: &str = "set";

pub fn arguments() -> impl Iterator<Item = Arg> {
    let help = "Replaces the value of a variable in the file. May be given several times";
    let set = option(SET, "[ENTITY.]NAME=VALUE", help).action(ArgAction::Append);
    let frames = format!("How many steps to take [default: {}]", super::FRAMES);
    let helps = [
        ("frames", &*frames),
        ("seed", "The seed of the scene and of its world [default: the scene's own, and 1]"),
        ("dump", "Writes every entity after the last step, with its variables and aspects, as JSON"),
        ("screenshot", "Draws the last step, as .png or .svg"),
    ];
    let shared = flags::arguments(Mode::Scene, &helps).into_iter().map(|argument| {
        match (argument.get_id().as_str(), argument.get_help_heading()) {
            ("frames" | "seed", _) => argument.help_heading(None),
            (_, Some(flags::OUTPUT)) => argument,
            _ => argument.help_heading("The world of a scene that steers the game"),
        }
    });
    std::iter::once(set).chain(shared)
}

pub struct Staging {
    pub job: Job,
    pub game: GameLink,
    name: String,
}

impl Staging {
    /// Refuses what it can before the first step.
    pub fn read(matches: &ArgMatches, description: &mut Description) -> Result<Self> {
        let job = Job::read(Mode::Scene, &[matches])?;
        check_options(&job.options)?;
        job.check_outputs()?;
        if job.given.contains("seed") {
            description.seed = job.options.seed;
        }
        matches.get_many::<String>(SET).into_iter().flatten().try_for_each(|text| set(description, text))?;
        let game = GameLink::own(job.options.clone());
        if description.has_aspect(scene::SYNQUAKE) {
            game.start()?;
        }
        Ok(Self { job, game, name: description.name.clone() })
    }

    pub fn wants_pictures(&self) -> bool {
        self.job.screenshot.is_some() || self.job.gif.is_some()
    }

    /// Of the scene, or of its world if it steers one and draws nothing.
    pub fn picture(&self, runner: &mut Runner, size: Size) -> Result<Picture> {
        let figures = &runner.figures();
        if let Some(snapshot) = self.game.snapshot().filter(|_| figures.is_empty()) {
            return pictures::of_world(&self.job, &snapshot, None, size);
        }
        let own = scene::own_frame(&runner.variables(EntityId::SCENE));
        let (framed, theme) =
            (own.unwrap_or_else(|| scene::frame_round(figures)), self.job.theme.unwrap_or_default());
        Poster { name: &self.name, step: runner.steps(), figures, framed, theme }.picture(size)
    }
}

/// Changes the variable in every entity of that name.
fn set(description: &mut Description, text: &str) -> Result<()> {
    let refusal = |cause: String| Error::refused(format!("--set {}: {cause}", formats::quoted(text)));
    let (wanted, typed) = text.split_once('=').ok_or_else(|| refusal("write NAME=VALUE".into()))?;
    let own = description.variables.iter_mut().map(|(name, value)| (name.clone(), value));
    let others = description.entities.iter_mut().flat_map(|entity| {
        entity.variables.iter_mut().map(|(name, value)| (format!("{}.{name}", entity.name), value))
    });
    let wanted = wanted.trim().trim_start_matches("scene.");
    let (found, rest): (Vec<_>, Vec<_>) = own.chain(others).partition(|(name, _)| name == wanted);
    if found.is_empty() {
        let names = rest.iter().take(50).map(|(name, _)| name.as_str());
        return Err(refusal(Error::unknown_name("variable", wanted, names).to_string()));
    }
    for (_, value) in found {
        *value = scene::parse_value(value.type_name(), typed).map_err(refusal)?;
    }
    Ok(())
}
