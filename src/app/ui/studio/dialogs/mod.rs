//! The studio's questions. At most one is open.

mod generate;
mod import;
mod size;

pub use generate::GenerateForm;
pub use import::ImportForm;
pub use size::SizeForm;

use super::autosave::Orphan;
use super::filing::{self, Sequel};
use crate::app::ui::{App, style, widgets};
use crate::engine::world::{Cell, Map};
use crate::limits;
use crate::services::picture::{Colour, coverage};
use egui::emath::Numeric;
use egui::{ColorImage, Context, DragValue, TextureHandle, TextureOptions, Ui, vec2};
use std::ops::RangeInclusive;

pub enum Dialog {
    Unsaved(Sequel),
    EndWorld(Successor, Sequel),
    Recover(Vec<Orphan>),
    Size(SizeForm),
    Generate(GenerateForm),
    Import(ImportForm),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Waiting,
    Accepted,
    Cancelled,
}

pub fn show(app: &mut App, ctx: &Context) {
    let Some(dialog) = app.studio.dialog.take() else { return };
    // Each gives itself back while it waits. One that has ended may have opened the next.
    let waiting = match dialog {
        Dialog::Unsaved(then) => unsaved(app, ctx, then).map(Dialog::Unsaved),
        Dialog::EndWorld(next, then) => {
            end_world(app, ctx, next, then).map(|then| Dialog::EndWorld(next, then))
        }
        Dialog::Recover(orphans) => recover(app, ctx, orphans).map(Dialog::Recover),
        Dialog::Size(form) => form.show(app, ctx).map(Dialog::Size),
        Dialog::Generate(form) => form.show(app, ctx).map(Dialog::Generate),
        Dialog::Import(form) => form.show(app, ctx).map(Dialog::Import),
    };
    match waiting {
        Some(dialog) => app.studio.dialog = Some(dialog),
        None => ctx.request_repaint(),
    }
}

/// A dialog with a main button, which Enter presses too, and Cancel. `fields` says what stands in
/// the way of the main button, if anything does; an empty text holds it back without a word.
fn form(ctx: &Context, title: &str, verb: &str, fields: impl FnOnce(&mut Ui) -> Option<String>) -> Answer {
    let entered = enter_pressed(ctx, title);
    let (answer, dismissed) = widgets::dialog(ctx, title, 380.0, |ui| {
        let obstacle = fields(ui);
        if let Some(text) = obstacle.as_ref().filter(|text| !text.is_empty()) {
            widgets::tinted_note(ui, text, style::palette(ui).alarm);
        }
        ui.add_space(4.0);
        let buttons = ui.horizontal(|ui| {
            let main = widgets::unless(ui, obstacle.as_deref(), |ui| {
                widgets::main_button(ui, verb, "Go ahead (Enter)")
            });
            match (main || entered && obstacle.is_none(), widgets::button(ui, "Cancel", "Do nothing (Esc)")) {
                (_, true) => Answer::Cancelled,
                (true, _) => Answer::Accepted,
                _ => Answer::Waiting,
            }
        });
        buttons.inner
    });
    if dismissed { Answer::Cancelled } else { answer }
}

/// Not the Enter that opened the dialog, nor one that is meant for a field or a button in it.
fn enter_pressed(ctx: &Context, title: &str) -> bool {
    let ours = egui::LayerId::new(egui::Order::Foreground, egui::Id::new(title));
    let is_free = ctx.memory(|memory| memory.top_modal_layer() == Some(ours) && memory.focused().is_none());
    is_free && ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

fn size_fields(ui: &mut Ui, width: &mut u32, height: &mut u32, cell_size: &mut u32) {
    widgets::row(ui, "Size", "Columns and rows", |ui| {
        ui.add(DragValue::new(width).range(1..=limits::MAP_SIDE_CELLS)).on_hover_text("Columns");
        ui.label("×");
        ui.add(DragValue::new(height).range(1..=limits::MAP_SIDE_CELLS)).on_hover_text("Rows");
        widgets::note(ui, "cells");
    });
    cell_size_field(ui, cell_size);
}

fn cell_size_field(ui: &mut Ui, cell_size: &mut u32) {
    let tip = "World units along a cell. A player is 2 across";
    widgets::row(ui, "Cell", tip, |ui| {
        ui.add(DragValue::new(cell_size).range(1..=limits::CELL_SIZE).speed(0.1)).on_hover_text(tip);
        widgets::note(ui, "units");
    });
}

/// A slider and a field, whose every step shows in the thumbnail.
fn slider_field<T: Numeric>(ui: &mut Ui, name: &str, tip: &str, value: &mut T, range: RangeInclusive<T>) {
    widgets::row(ui, name, tip, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - 60.0;
        widgets::slider(ui, egui::Slider::new(value, range.clone())).on_hover_text(tip);
        ui.add(DragValue::new(value).range(range)).on_hover_text(tip);
    });
}

/// A small picture of a map's walls.
#[derive(Default)]
struct Thumbnail(Option<TextureHandle>);

impl Thumbnail {
    const HEIGHT: f32 = 200.0;

    fn of(ctx: &Context, map: &Map) -> Self {
        let reduction = map.width().max(map.height()).div_ceil(400).next_power_of_two();
        let (width, height) = (map.width().div_ceil(reduction), map.height().div_ceil(reduction));
        let blocks = (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y)));
        let pixels = blocks
            .map(|block| Colour([255, 255, 255, coverage(&map.walls, reduction, block)]).into())
            .collect();
        let options =
            TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
        let options = if width.max(height) as f32 > Self::HEIGHT { TextureOptions::LINEAR } else { options };
        Self(Some(ctx.load_texture(
            "thumbnail",
            ColorImage { size: [width as usize, height as usize], pixels },
            options,
        )))
    }

    fn show(&self, ui: &mut Ui) {
        let (room, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), Self::HEIGHT), egui::Sense::hover());
        let (Some(texture), palette) = (&self.0, style::palette(ui)) else { return };
        let size = texture.size_vec2();
        let rect = egui::Rect::from_center_size(room.center(), size * (room.size() / size).min_elem());
        ui.painter().rect(rect, 0, palette.floor, palette.border.stroke(1.0), egui::StrokeKind::Outside);
        let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0));
        ui.painter().image(texture.id(), rect, whole, palette.muted.into());
    }
}

fn unsaved(app: &mut App, ctx: &Context, then: Sequel) -> Option<Sequel> {
    const TITLE: &str = "Save the changes?";
    let entered = enter_pressed(ctx, TITLE);
    let ([save, discard, cancel], dismissed) = widgets::dialog(ctx, TITLE, 380.0, |ui| {
        ui.label(format!("“{}” has changes that are in no file.", app.studio.document.title()));
        ui.add_space(4.0);
        let buttons = ui.horizontal(|ui| {
            [
                widgets::main_button(ui, "Save", "Save the map, and then go on (Enter)") || entered,
                widgets::button(ui, "Discard", "Go on, and lose the changes"),
                widgets::button(ui, "Cancel", "Stay with this map (Esc)"),
            ]
        });
        buttons.inner
    });
    if save {
        filing::save(app, then);
    } else if discard {
        app.studio.document.give_up();
        then(app);
    } else if !cancel && !dismissed {
        return Some(then);
    }
    None
}

/// What takes the place of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Successor {
    New,
    Saved,
}

fn end_world(app: &mut App, ctx: &Context, next: Successor, then: Sequel) -> Option<Sequel> {
    let (is_served, saving) = (app.hosting.is_some(), app.session.view().saving.clone());
    let title = if is_served { "End the world that is served?" } else { "Replace the saved world?" };
    let answer = form(ctx, title, if is_served { "End it" } else { "Replace it" }, |ui| {
        if is_served {
            ui.label(match next {
                Successor::New => {
                    "Everyone who plays in it is moved to the next world. Their life and guards stay behind."
                }
                Successor::Saved => {
                    "Everyone who plays in it is disconnected, since the other world has accounts of its own."
                }
            });
        }
        if let Some(saving) = saving.filter(|_| next == Successor::New) {
            ui.label(format!(
                "The new world is saved in {} from now on. This one is kept whole in a subfolder of it, \
                 where Open world and --resume find it.",
                saving.folder.display()
            ));
        }
        None
    });
    match answer {
        Answer::Waiting => return Some(then),
        Answer::Accepted => then(app),
        Answer::Cancelled => {}
    }
    None
}

fn recover(app: &mut App, ctx: &Context, mut orphans: Vec<Orphan>) -> Option<Vec<Orphan>> {
    const TITLE: &str = "Recover unsaved work?";
    let mut chosen = enter_pressed(ctx, TITLE).then_some((0, true));
    let (later, dismissed) = widgets::dialog(ctx, TITLE, 420.0, |ui| {
        ui.label("These maps had changes that were never saved.");
        for (index, Orphan { map, source, age, .. }) in orphans.iter().enumerate() {
            widgets::callout(ui, app.palette().accent, |ui| {
                ui.label(widgets::bold(&map.name));
                let place = source.as_ref().map(|path| format!("\n{}", path.display())).unwrap_or_default();
                let age = indicatif::HumanDuration(*age);
                widgets::note(
                    ui,
                    format!("{} × {} cells, changed {age} ago{place}", map.width(), map.height()),
                );
                ui.horizontal(|ui| {
                    let recovered = widgets::main_button(ui, "Recover", "Open it as it was");
                    if widgets::button(ui, "Discard", "Delete the autosave for good") || recovered {
                        chosen = Some((index, recovered));
                    }
                });
            });
        }
        widgets::button(
            ui,
            "Later",
            "Keep them. They are under File, and are offered at the next start (Esc)",
        )
    });
    match chosen {
        Some((index, true)) => {
            filing::recover(app, orphans.remove(index));
            return None;
        }
        Some((index, false)) => orphans.remove(index).slot.discard(),
        None => {}
    }
    (!later && !dismissed && !orphans.is_empty()).then_some(orphans)
}
