//! The tools, and what can be set about them.

use crate::app::ui::App;
use crate::app::ui::keys::{Chord, KeyCode};
use crate::engine::edit::Brush;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Inspect,
    Brush,
    Eraser,
    Line,
    Rectangle,
    Fill,
    Select,
    Apples,
    Players,
    Quest,
    Path,
}

pub struct ToolOptions {
    pub brush: Brush,
    /// Whether a rectangle is solid.
    pub filled: bool,
    /// Players in a dropped group.
    pub group: u32,
    /// The radius in which players are dropped or removed, in cells.
    pub reach: u32,
}

impl Default for ToolOptions {
    fn default() -> Self {
        Self { brush: Brush { size: 3, round: true }, filled: false, group: 25, reach: 8 }
    }
}

impl Tool {
    pub const ALL: [Self; 11] = {
        use Tool::*;
        [Inspect, Brush, Eraser, Line, Rectangle, Fill, Select, Apples, Players, Quest, Path]
    };

    const fn entry(self) -> (&'static str, KeyCode, &'static str) {
        match self {
            Self::Inspect => ("Inspect", KeyCode::V, "Click a player to inspect it, and drag to pan"),
            Self::Brush => ("Brush", KeyCode::P, "Drag to paint walls. Right button erases; Shift joins on"),
            Self::Eraser => ("Eraser", KeyCode::E, "Drag to erase walls and apples. Shift joins on"),
            Self::Line => ("Line", KeyCode::L, "Drag a wall. Right button erases; Shift keeps it straight"),
            Self::Rectangle => {
                ("Rectangle", KeyCode::U, "Drag a room. Right button erases; Shift squares it")
            }
            Self::Fill => ("Fill", KeyCode::F, "Click floor to fill it with wall, or wall to clear it"),
            Self::Select => {
                ("Select", KeyCode::M, "Drag to select, then drag to move. X and Y flip; Z turns")
            }
            Self::Apples => ("Apples", KeyCode::A, "Drag to plant apples. Right button removes them"),
            Self::Players => ("Players", KeyCode::G, "Click to drop a group. Right button removes players"),
            Self::Quest => {
                ("Quest", KeyCode::Q, "Click to place, drag to move, pull the rim. Right button deletes")
            }
            Self::Path => (
                "Quest path",
                KeyCode::W,
                "Click to add waypoints to the selected quest. Right button deletes",
            ),
        }
    }

    pub const fn name(self) -> &'static str {
        self.entry().0
    }

    pub const fn chord(self) -> Chord {
        Chord::Key(self.entry().1)
    }

    pub const fn hint(self) -> &'static str {
        self.entry().2
    }

    pub fn has_brush(self) -> bool {
        matches!(self, Self::Brush | Self::Eraser | Self::Line | Self::Rectangle | Self::Apples)
    }

    pub fn edits_quests(self) -> bool {
        matches!(self, Self::Quest | Self::Path)
    }
}

pub fn choose(app: &mut App, tool: Tool) {
    let studio = &mut app.studio;
    if studio.tool == tool {
        return;
    }
    studio.abandon_gesture();
    (studio.tool, studio.selection) = (tool, None);
}

/// One notch larger or smaller: a cell at first, and a quarter of the size later.
pub fn step_size(app: &mut App, notch: i32) {
    let options = &mut app.studio.options;
    let size = if app.studio.tool == Tool::Players { &mut options.reach } else { &mut options.brush.size };
    *size = size.saturating_add_signed(notch * (*size as i32 / 4).max(1)).clamp(1, limits::BRUSH_CELLS);
}
