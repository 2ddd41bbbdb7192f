//! The name and size of a new map, or of the open one.

use super::{Answer, form, size_fields};
use crate::app::ui::studio::filing;
use crate::app::ui::{App, style, widgets};
use crate::engine::edit::{Anchor, Resize};
use crate::engine::world::{Bitmap, Map};
use crate::limits;
use crate::services::formats::DEFAULT_CELL_SIZE;
use egui::{Context, Ui, vec2};

pub struct SizeForm {
    is_new: bool,
    name: String,
    resize: Resize,
}

impl SizeForm {
    pub fn for_new() -> Self {
        Self {
            is_new: true,
            ..Self::for_resize(&Map::new("Untitled", DEFAULT_CELL_SIZE, Bitmap::new(256, 256)))
        }
    }

    pub fn for_resize(map: &Map) -> Self {
        let resize = Resize {
            width: map.width(),
            height: map.height(),
            cell_size: map.cell_size,
            anchor: [Anchor::Middle; 2],
        };
        Self { is_new: false, name: map.name.clone(), resize }
    }

    pub fn show(mut self, app: &mut App, ctx: &Context) -> Option<Self> {
        let (title, verb) = if self.is_new { ("New map", "Create") } else { ("Resize or rename", "Apply") };
        match form(ctx, title, verb, |ui| self.fields(ui, app.studio.map())) {
            Answer::Waiting => return Some(self),
            Answer::Cancelled => {}
            Answer::Accepted if self.is_new => {
                let walls = Bitmap::new(self.resize.width, self.resize.height);
                filing::open_unfiled(app, Map::new(self.name, self.resize.cell_size, walls), "new");
            }
            Answer::Accepted => {
                app.studio.editor().resize(&self.resize, &self.name);
                app.canvas.camera.fit();
            }
        }
        None
    }

    fn fields(&mut self, ui: &mut Ui, map: &Map) -> Option<String> {
        let name = egui::TextEdit::singleline(&mut self.name).char_limit(limits::MAP_NAME_CHARS);
        let tip = "Shown in pictures and reports";
        widgets::row(ui, "Name", tip, |ui| widgets::field(ui, name, tip));
        let Resize { width, height, cell_size, anchor } = &mut self.resize;
        size_fields(ui, width, height, cell_size);
        if !self.is_new {
            widgets::row(ui, "Anchor", "Where the old map sits in the new one", |ui| anchors(ui, anchor));
        }
        widgets::note(
            ui,
            format!("The world will be {} × {} units.", *width * *cell_size, *height * *cell_size),
        );
        match if self.is_new { 0 } else { self.resize.quests_cut_off(map) } {
            0 => {}
            1 => _ = widgets::note(ui, "One quest would be cut off, and moves to the edge."),
            count => _ = widgets::note(ui, format!("{count} quests would be cut off, and move to the edge.")),
        }
        self.resize.check().err().map(|cause| crate::app::ui::words::capitalised(&cause))
    }
}

fn anchors(ui: &mut Ui, chosen: &mut [Anchor; 2]) {
    const PITCH: f32 = 22.0;
    let (whole, _) = ui.allocate_exact_size(vec2(3.0 * PITCH, 3.0 * PITCH), egui::Sense::hover());
    let palette = style::palette(ui);
    for anchor in Anchor::ALL.into_iter().flat_map(|down| Anchor::ALL.map(|across| [across, down])) {
        let [x, y] = anchor.map(|along| along as u8);
        let rect =
            egui::Rect::from_min_size(whole.min + vec2(x.into(), y.into()) * PITCH, vec2(PITCH, PITCH))
                .shrink(1.5);
        if ui
            .interact(rect, ui.id().with((x, y)), egui::Sense::click())
            .on_hover_text("The old map sits here")
            .clicked()
        {
            *chosen = anchor;
        }
        ui.painter().rect_filled(rect, 3, if *chosen == anchor { palette.accent } else { palette.border });
    }
}
