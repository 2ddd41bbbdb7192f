//! What a file leaves open: which Tiled layer and tiles are the walls, or how dark a pixel must be to be one.

use super::{Answer, Thumbnail, cell_size_field, form, slider_field};
use crate::app::ui::studio::filing;
use crate::app::ui::{App, widgets, words};
use crate::engine::config::TileList;
use crate::error::Result;
use crate::services::formats::{DEFAULT_CELL_SIZE, DEFAULT_THRESHOLD, Import, Loaded, MapFile};
use egui::{Context, Ui};
use std::path::{Path, PathBuf};

pub struct ImportForm {
    path: PathBuf,
    file: Box<MapFile>,
    import: Import,
    /// What the file gives with these answers. `None` once they have changed.
    outcome: Option<(Result<Loaded>, Thumbnail)>,
}

impl ImportForm {
    pub fn new(path: &Path, file: MapFile) -> Self {
        let obvious = file.load(&Import::default()).ok().and_then(|loaded| loaded.layer);
        let layer = obvious.or_else(|| file.layers().first().map(|&name| name.into()));
        let import = Import { layer, ..Import::default() };
        Self { path: path.to_owned(), file: Box::new(file), import, outcome: None }
    }

    pub fn show(mut self, app: &mut App, ctx: &Context) -> Option<Self> {
        let title = match self.file.layers().len() {
            0 => "Import a map",
            1 => "Which tiles are walls?",
            _ => "Which layer holds the walls?",
        };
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
        let (loaded, thumbnail) = self.outcome.get_or_insert_with(|| {
            let loaded = self.file.load(&self.import);
            let thumbnail = loaded.as_ref().map(|it| Thumbnail::of(ui.ctx(), &it.map)).unwrap_or_default();
            (loaded, thumbnail)
        });
        thumbnail.show(ui);
        let loaded = match loaded {
            Ok(loaded) => loaded,
            Err(error) => return Some(error.to_string()),
        };
        let map = &loaded.map;
        let share = words::percent(map.walls.count() as f64 / f64::from(map.width() * map.height()));
        widgets::note(ui, format!("{} × {} cells, of which {share} are wall.", map.width(), map.height()));
        loaded.notes.iter().for_each(|note| _ = widgets::note(ui, words::sentence(note)));
        let advice = if loaded.layer.is_some() {
            "Untick the tiles that are ground."
        } else {
            "Every cell is a wall."
        };
        (!loaded.has_floor()).then(|| format!("There is no floor. {advice}"))
    }

    fn questions(&mut self, ui: &mut Ui) {
        let import = &mut self.import;
        egui::ScrollArea::vertical().id_salt("layers").max_height(130.0).show(ui, |ui| {
            for name in self.file.layers() {
                if ui
                    .radio(import.layer.as_deref() == Some(name), name)
                    .on_hover_text("Take the walls from this layer")
                    .clicked()
                {
                    (import.layer, import.wall_tiles) = (Some(name.into()), None);
                }
            }
        });
        let loaded = self.outcome.as_ref().and_then(|outcome| outcome.0.as_ref().ok());
        if let Some(loaded) = loaded.filter(|loaded| !loaded.tiles.is_empty()) {
            tile_picker(ui, loaded, &mut import.wall_tiles);
        }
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
        let own = loaded.map(|loaded| loaded.map.cell_size);
        let shown = import.cell_size.or(own).unwrap_or(DEFAULT_CELL_SIZE);
        let mut cell_size = shown;
        cell_size_field(ui, &mut cell_size);
        if cell_size != shown {
            import.cell_size = Some(cell_size);
        }
    }
}

/// A row for each tile of the layer: whether it is a wall, and its share of the map.
fn tile_picker(ui: &mut Ui, loaded: &Loaded, walls: &mut Option<TileList>) {
    let before = walls.clone();
    let is_wall = |tile| before.as_ref().is_none_or(|walls| walls.contains(tile));
    ui.horizontal(|ui| {
        ui.label("Wall tiles");
        if ui.small_button("All").on_hover_text("Every tile is a wall").clicked() {
            *walls = None;
        }
        if ui.small_button("None").on_hover_text("Then tick the few that are walls").clicked() {
            *walls = Some(TileList::default());
        }
    });
    let list = egui::ScrollArea::vertical().id_salt("tiles").max_height(90.0);
    list.show_rows(ui, ui.spacing().interact_size.y, loaded.tiles.len(), |ui, rows| {
        for &(tile, cells) in &loaded.tiles[rows] {
            ui.horizontal(|ui| {
                let tick = ui.checkbox(&mut is_wall(tile), format!("Tile {tile}"));
                if tick.on_hover_text("Whether this tile is a wall. The number is the file's").changed() {
                    let tiles = loaded.tiles.iter().map(|&(other, _)| other);
                    *walls = Some(tiles.filter(|&other| is_wall(other) != (other == tile)).collect());
                }
                let share = loaded.share(cells) / 100.0;
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    ui.add(egui::ProgressBar::new(share as f32).desired_width(120.0).desired_height(8.0));
                    ui.label(words::percent(share));
                });
            });
        }
    });
}
