//! The Scene menu, and the keys.

use super::worker::Order;
use super::{Open, open_file, transport};
use crate::app::ui::files::FileRequest;
use crate::app::ui::keys::{Binding, Chord, KeyCode, KeyPress, key};
use crate::app::ui::{App, keys, widgets, words};
use crate::services::scene::SHIPPED_SCENES;
use egui::Ui;

const OPEN_KEY: Chord = Chord::CommandShift(KeyCode::O);
const VIEW_KEY: Chord = Chord::Key(KeyCode::F10);

pub const KEYS: &[Binding] =
    &[key(OPEN_KEY, "Open a scene", ask_to_open), key(VIEW_KEY, "The scene or the map", swap_view)];

type Steering = fn(&mut Open);

/// These mean for the scene in view what they mean for the world.
const TAKEN_OVER: &[(Chord, Steering)] = &[
    (Chord::Key(KeyCode::Space), |open| open.send(Order::Pause(!open.is_paused))),
    (Chord::Sign('.'), |open| open.send(Order::Step)),
    (Chord::Key(KeyCode::R), |open| open.send(Order::Restart(open.spread))),
    (Chord::Key(KeyCode::PageUp), |open| transport::set_speed(open, open.speed + 1)),
    (Chord::Key(KeyCode::PageDown), |open| transport::set_speed(open, open.speed.saturating_sub(1))),
    (Chord::Sign('0'), |open| open.stage.fit()),
    (Chord::Sign('+'), |open| open.stage.zoom(1.5)),
    (Chord::Sign('='), |open| open.stage.zoom(1.5)),
    (Chord::Sign('-'), |open| open.stage.zoom(1.0 / 1.5)),
    (Chord::Key(KeyCode::Escape), |open| open.send(Order::Select(None))),
];

/// These belong to the window. No other key may change a world that is out of sight.
const KEPT: &[Chord] = &[
    OPEN_KEY,
    VIEW_KEY,
    Chord::Key(KeyCode::F12),
    Chord::Sign('?'),
    Chord::Command(KeyCode::O),
    Chord::Command(KeyCode::E),
    Chord::Command(KeyCode::G),
    Chord::Command(KeyCode::Q),
    Chord::Command(KeyCode::T),
    Chord::Command(KeyCode::Equal),
    Chord::Command(KeyCode::Minus),
];

pub fn act(app: &mut App, presses: &[KeyPress]) {
    for &press in presses {
        match &mut app.scenes.open {
            Some(open) if open.is_in_view && !KEPT.iter().any(|chord| chord.matches(press)) => {
                let may_repeat = press.typed.is_some_and(|sign| ".+=-".contains(sign));
                let taken = TAKEN_OVER.iter().find(|taken| taken.0.matches(press));
                if let Some((_, run)) =
                    taken.filter(|_| !app.files.is_open() && (may_repeat || !press.repeat))
                {
                    run(open);
                }
            }
            _ => keys::act(app, &[press]),
        }
    }
}

fn ask_to_open(app: &mut App) {
    let request =
        FileRequest { title: "Open a scene", saving: false, extensions: &["xml"], suggested: "".into() };
    app.files.ask(request, open_file);
}

fn swap_view(app: &mut App) {
    app.scenes.open.iter_mut().for_each(|open| open.is_in_view ^= true);
}

pub fn menu(app: &mut App, ui: &mut Ui) {
    let tip = "An XML file of entities, aspects and scripts. It reloads whenever it is saved";
    if widgets::menu_item(ui, "Open a scene…", &OPEN_KEY.to_string(), tip) {
        ask_to_open(app);
    }
    widgets::section(ui, "Built in");
    for shipped in SHIPPED_SCENES {
        if widgets::menu_item(ui, &words::capitalised(shipped.name), "", shipped.summary)
            && let Err(error) = shipped.load().and_then(|scene| super::open(app, scene))
        {
            app.notices.fail(&error);
        }
    }
    let Some(open) = &app.scenes.open else { return };
    ui.separator();
    let (other, shipped) = (if open.is_in_view { "Show the map" } else { "Show the scene" }, open.shipped);
    if widgets::menu_item(ui, other, &VIEW_KEY.to_string(), "Both go on running") {
        swap_view(app);
    }
    let tip =
        "Write this scene's files to a folder and open them there, so that your changes reload as you save";
    if let Some(shipped) = shipped
        && widgets::menu_item(ui, "Make a copy to edit…", "", tip)
    {
        let request = FileRequest {
            title: "Copy the scene to a folder",
            saving: true,
            extensions: &[],
            suggested: shipped.name.into(),
        };
        app.files.ask(request, move |app, folder| {
            open_file(app, &shipped.copy_to(folder)?)?;
            app.notices.tell(format!("Edit the files in {}. Each reloads as it is saved.", folder.display()));
            Ok(())
        });
    }
    if widgets::menu_item(ui, "Close the scene", "", "Stop it, and go back to the map") {
        app.scenes.close();
    }
}
