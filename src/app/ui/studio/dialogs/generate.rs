//! A recipe for a map, with a picture of what it gives.

use super::{Answer, Thumbnail, form, size_fields, slider_field};
use crate::app::ui::background::Background;
use crate::app::ui::{App, widgets, words};
use crate::engine::config::Choice;
use crate::engine::edit::{Landscape, Recipe};
use crate::engine::world::{Map, Scenario};
use egui::{Context, DragValue, Ui};

pub struct GenerateForm {
    recipe: Recipe,
    scenario: Scenario,
    generator: Background<Recipe, Result<Map, String>>,
    /// With the recipe that it shows.
    thumbnail: (Option<Recipe>, Thumbnail),
}

impl GenerateForm {
    pub fn new(map: &Map) -> Self {
        let (landscape, width, height, cell_size) =
            (Landscape::Rooms, map.width(), map.height(), map.cell_size);
        Self {
            recipe: Recipe {
                landscape,
                width,
                height,
                cell_size,
                density: landscape.usual_density(),
                seed: 1,
            },
            scenario: Scenario::Centre,
            generator: Background::new(|recipe: &Recipe, _| recipe.generate()),
            thumbnail: Default::default(),
        }
    }

    pub fn show(mut self, app: &mut App, ctx: &Context) -> Option<Self> {
        let answer = form(ctx, "Generate a map", "Generate", |ui| self.fields(ui));
        if let (Answer::Accepted, Some((_, Ok(generated)))) = (answer, self.generator.latest()) {
            let quests = self.scenario.quests(generated, app.session.options().phase_frames);
            let editor = app.studio.editor();
            editor.commit();
            editor.change("generated map", |map| map.clone_from(generated));
            editor.set_quests(None, quests);
            editor.commit();
            app.canvas.camera.fit();
        }
        (answer == Answer::Waiting).then_some(self)
    }

    fn fields(&mut self, ui: &mut Ui) -> Option<String> {
        let recipe = &mut self.recipe;
        let kinds: Vec<_> =
            Landscape::ALL.iter().map(|landscape| (landscape.name(), landscape.summary())).collect();
        if let Some(index) = widgets::segments(ui, recipe.landscape as usize, &kinds) {
            (recipe.landscape, recipe.density) =
                (Landscape::ALL[index], Landscape::ALL[index].usual_density());
        }
        size_fields(ui, &mut recipe.width, &mut recipe.height, &mut recipe.cell_size);
        slider_field(ui, "Density", recipe.landscape.summary(), &mut recipe.density, 0..=100);
        let tip = "The same seed gives the same map";
        widgets::row(ui, "Seed", tip, |ui| {
            ui.add(DragValue::new(&mut recipe.seed).range(0..=u32::MAX).speed(0.1)).on_hover_text(tip);
            recipe.seed += u64::from(widgets::button(ui, "Another", "Try the next seed"));
        });
        let chosen = widgets::choice_row(ui, "Quests", "Laid on the new floor", self.scenario);
        self.scenario = chosen.unwrap_or(self.scenario);
        let obstacle = match self.generator.want(ui.ctx(), recipe) {
            Some(generated) => generated.as_ref().err().map(|cause| words::capitalised(cause)),
            None => Some(String::new()),
        };
        if let Some((made, Ok(map))) =
            self.generator.latest().filter(|latest| Some(latest.0) != self.thumbnail.0)
        {
            self.thumbnail = (Some(*made), Thumbnail::of(ui.ctx(), map));
        }
        self.thumbnail.1.show(ui);
        widgets::note(ui, "It takes the place of the open map, which Undo brings back.");
        obstacle
    }
}
