//! What a file leaves open: which Tiled layer holds the walls, or how dark a pixel must be to be one.

use super::{Answer, Thumbnail, cell_size_field, form, slider_field};
use crate::error::Result;
use crate::formats::{DEFAULT_CELL_SIZE, DEFAULT_THRESHOLD, Import, MapFile};
use crate::ui::studio::filing;
use crate::ui::{App, widgets, words};
use crate::world::Map;
use egui::{Context, Ui};
use std::path::{Path, PathBuf};

pub struct ImportForm {
    path: PathBuf,
    file: Box<MapFile>,
    import: Import,
    /// What the file gives with these answers. `None` once they have changed.
    outcome: Option<(Result<Map>, Thumbnail)>,
}

impl ImportForm {
    pub fn new(path: &Path, file: MapFile) -> Self {
        let import = Import { layer: file.layers().first().map(|&name| name.into()), ..Import::default() };
        Self { path: path.to_owned(), file: Box::new(file), import, outcome: None }
    }

    pub fn show(mut self, app: &mut App, ctx: &Context) -> Option<Self> {
        let title =
            if self.file.layers().len() > 1 { "Which layer holds the walls?" } else { "Import a map" };
        match (form(ctx, title, "Open", |ui| self.fields(ui)), self.outcome) {
            (Answer::Waiting, outcome) => return Some(Self { outcome, ..self }),
            (Answer::Accepted, Some((Ok(map), _))) => filing::open_imported(app, map, self.path, self.import),
            _ => {}
        }
        None
    }

    fn fields(&mut self, ui: &mut Ui) -> Option<String> {
        let before = self.import.clone();
        self.questions(ui);
        self.outcome.take_if(|_| self.import != before);
        let (map, thumbnail) = self.outcome.get_or_insert_with(|| {
            let map = self.file.map(&self.import);
            let thumbnail = map.as_ref().map(|map| Thumbnail::of(ui.ctx(), map)).unwrap_or_default();
            (map, thumbnail)
        });
        thumbnail.show(ui);
        if let Ok(map) = map {
            let share = words::percent(map.walls.count() as f64 / f64::from(map.width() * map.height()));
            widgets::note(
                ui,
                format!("{} × {} cells, of which {share} are wall.", map.width(), map.height()),
            );
        }
        map.as_ref().err().map(ToString::to_string)
    }

    fn questions(&mut self, ui: &mut Ui) {
        let import = &mut self.import;
        egui::ScrollArea::vertical().id_salt("layers").max_height(130.0).show(ui, |ui| {
            for name in self.file.layers() {
                if ui
                    .radio(import.layer.as_deref() == Some(name), name)
                    .on_hover_text("Any tile on it is a wall")
                    .clicked()
                {
                    import.layer = Some(name.into());
                }
            }
        });
        if self.file.format().is_picture() {
            let threshold = import.threshold.get_or_insert(DEFAULT_THRESHOLD);
            slider_field(
                ui,
                "Threshold",
                "A pixel that is darker than this is a wall",
                threshold,
                0..=u8::MAX,
            );
            ui.checkbox(&mut import.invert, "Invert").on_hover_text("The light pixels are the walls");
        }
        let own = self.outcome.as_ref().and_then(|outcome| outcome.0.as_ref().ok()).map(|map| map.cell_size);
        let shown = import.cell_size.or(own).unwrap_or(DEFAULT_CELL_SIZE);
        let mut cell_size = shown;
        cell_size_field(ui, &mut cell_size);
        if cell_size != shown {
            import.cell_size = Some(cell_size);
        }
    }
}
