//! The whole window without a display, with the brush in hand, for the studio's benchmark.

use super::tool::{self, Tool};
use crate::app::ui::app::Input;
use crate::app::ui::session::Session;
use crate::app::ui::settings::{Folders, Settings};
use crate::app::ui::{App, style};
use crate::engine::server::Server;
use crate::engine::world::Map;
use crate::services::picture::Spot;
use egui::{Event, Modifiers, PointerButton};
use std::path::Path;

pub struct BrushRig {
    app: App,
    ctx: egui::Context,
    pressed: bool,
}

impl BrushRig {
    /// The server runs, and autosaves go to `home`.
    pub fn new(server: Server, home: &Path, brush_size: u32) -> Self {
        let session = Session::start(server, None, Box::new(|_, _| ()));
        let (mut app, ctx) =
            (App::new(session, Settings::default(), Folders::within(home.into())), egui::Context::default());
        style::install_fonts(&ctx);
        tool::choose(&mut app, Tool::Brush);
        app.studio.options.brush.size = brush_size;
        Self { app, ctx, pressed: false }
    }

    /// Builds one picture, down to its triangles, with the pointer at a place in the world.
    pub fn picture(&mut self, x: f32, y: f32, pressed: bool) {
        let pos = self.app.canvas.viewport().to_picture(Spot::new(x, y)).into();
        let mut events = vec![Event::PointerMoved(pos)];
        if std::mem::replace(&mut self.pressed, pressed) != pressed {
            events.push(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
        self.app.poll();
        let output = self.ctx.run(egui::RawInput { screen_rect, events, ..Default::default() }, |ctx| {
            self.app.show(ctx, &Input { buttons_up: !pressed, ..Input::default() });
        });
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
    }

    /// The map that the last picture showed.
    pub fn drawn_map(&self) -> &Map {
        self.app.scene().map
    }

    pub fn undo_bytes(&self) -> usize {
        self.app.studio.document.editor.history_bytes()
    }
}
