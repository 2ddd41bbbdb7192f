//! The marks of people and their guards, on the server's map and in a player's own view.

use super::{Colour, Scene, Sketch, Spot, Weight};
use crate::engine::world::{BODY, GUARD_SQUARE, MAX_GUARD, Square};

/// A square this many points across shows its guard's strength as a number.
const NUMBERS_FROM: f32 = 40.0;
/// Beyond so many, marks would hide the crowd that they are part of.
const MOST_MARKS: usize = 200;

impl Sketch {
    pub fn guard_colour(&self, is_own: bool) -> Colour {
        if is_own { self.palette.accent } else { self.palette.caution }
    }

    /// The stronger, the darker.
    pub fn guard_mark(&mut self, square: Square, strength: u8, is_own: bool) {
        let (colour, share) = (self.guard_colour(is_own), f32::from(strength) / f32::from(MAX_GUARD));
        self.world_box(square.area(), colour.faded(0.1 + 0.25 * share), colour.stroke(1.0));
        let corner = self.viewport.to_picture(square.corner());
        if GUARD_SQUARE as f32 * self.viewport.scale >= NUMBERS_FROM
            && self.viewport.visible().overlaps(square.area())
        {
            self.text(corner.offset(4.0, 10.0), strength.to_string(), 11.5, Weight::Bold, colour);
        }
    }

    /// Round a player whose middle is at `centre`.
    pub fn person_mark(&mut self, centre: Spot, colour: Colour) {
        self.diamond(centre, (BODY as f32 * self.viewport.scale * 1.1).max(6.0), colour);
    }

    /// Rings, crosses, squares and triangles all stand for conflicts and anomalies.
    pub(super) fn diamond(&mut self, centre: Spot, reach: f32, colour: Colour) {
        let corners =
            [(reach, 0.0), (0.0, reach), (-reach, 0.0), (0.0, -reach)].map(|(x, y)| centre.offset(x, y));
        (0..4).for_each(|corner| self.line(corners[corner], corners[(corner + 1) % 4], colour.stroke(1.5)));
    }
}

pub fn guards(scene: &Scene, sketch: &mut Sketch) {
    for guard in &scene.snapshot.people.guards {
        sketch.guard_mark(guard.square, guard.strength, guard.is_local);
    }
}

pub fn persons(scene: &Scene, sketch: &mut Sketch) {
    let (palette, viewport, snapshot) = (sketch.palette, sketch.viewport, scene.snapshot);
    let persons =
        snapshot.people.persons.iter().map(|person| (person, snapshot.players[person.player.index()].at));
    let in_view: Vec<_> = persons.filter(|&(_, at)| viewport.visible().contains(at)).collect();
    for &(person, at) in in_view.iter().filter(|(person, _)| in_view.len() <= MOST_MARKS || person.is_local) {
        let colour = match person.is_away {
            _ if person.is_local => palette.accent,
            true => palette.muted.faded(0.5),
            false => palette.text,
        };
        sketch.person_mark(viewport.body_centre(at), colour);
        if person.is_local {
            sketch.label(
                viewport.body_centre(at).offset(6.0 + viewport.scale, -14.0 - viewport.scale),
                "You",
                colour,
            );
        }
    }
}
