//! The graphics aspect: it keeps a list of shapes up to date with the variables, whoever writes them.

use super::outline::{Outline, Variables};
use crate::services::scene::id::VariableId;
use crate::services::scene::{Aspect, AspectId, Context, EntityId, Outcome, Value, Written};
use std::collections::VecDeque;

/// One thing to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub entity: EntityId,
    pub position: [f32; 2],
    /// Anticlockwise.
    pub angle: f32,
    pub outline: Outline,
    /// Red, green, blue and opacity. Without one, the theme decides.
    pub colour: Option<[u8; 4]>,
    /// Higher layers are drawn over lower ones.
    pub layer: f32,
    pub label: Option<String>,
}

const LOOKS: [&str; 4] = ["colour", "visible", "layer", "label"];

/// Whether a variable of this name bears on a figure.
pub fn is_drawn(name: &str) -> bool {
    ["position", "angle"].contains(&name) || LOOKS.contains(&name) || Outline::VARIABLES.contains(&name)
}

struct Sprite {
    member: AspectId,
    figure: Figure,
    is_visible: bool,
    /// Poses change in every step, so they are read by id and not watched.
    position: Option<VariableId>,
    angle: Option<VariableId>,
}

#[derive(Default)]
pub struct Graphics {
    /// Sorted by member. They leave from the front when a scene ends.
    sprites: VecDeque<Sprite>,
}

impl Graphics {
    fn place_of(&self, member: AspectId) -> Result<usize, usize> {
        self.sprites.binary_search_by_key(&member, |sprite| sprite.member)
    }

    fn look(&mut self, context: &Context) -> Outcome {
        let own = Variables::own(context);
        let figure = Figure {
            entity: context.entity(),
            position: own.vector("position")?.unwrap_or_default(),
            angle: own.float("angle")?.unwrap_or_default(),
            outline: Outline::of(own)?,
            colour: own.text("colour")?.map(|text| colour(&text)).transpose()?,
            layer: own.float("layer")?.unwrap_or_default(),
            label: own.text("label")?,
        };
        let (member, is_visible) = (context.aspect(), own.bool("visible")?.unwrap_or(true));
        let sprite = Sprite { member, figure, is_visible, position: None, angle: None };
        match self.place_of(member) {
            Ok(place) => self.sprites[place] = sprite,
            Err(place) => self.sprites.insert(place, sprite),
        }
        Ok(())
    }
}

impl Aspect for Graphics {
    fn start(&mut self, context: &mut Context) -> Outcome {
        self.look(context)?;
        context.watch_own(&[&LOOKS, &Outline::VARIABLES]);
        Ok(())
    }

    fn variable_set(&mut self, context: &mut Context, _: Written<'_>) -> Outcome {
        self.look(context)
    }

    fn advance(&mut self, context: &mut Context) -> Outcome {
        for Sprite { figure, position, angle, .. } in &mut self.sprites {
            if position.is_none() {
                *position = context.variable(figure.entity, "position");
            }
            if angle.is_none() {
                *angle = context.variable(figure.entity, "angle");
            }
            if let Some([x, y]) = position.and_then(|variable| context.read(variable, Value::as_vector)) {
                figure.position = [x as f32, y as f32];
            }
            if let Some(angle) = angle.and_then(|variable| context.read(variable, Value::as_float)) {
                figure.angle = angle as f32;
            }
        }
        Ok(())
    }

    /// The variables hold everything else.
    fn snapshot(&self) -> Vec<u8> {
        let members: Vec<AspectId> = self.sprites.iter().map(|sprite| sprite.member).collect();
        postcard::to_stdvec(&members).unwrap_or_default()
    }

    fn restore(&mut self, context: &mut Context, snapshot: &[u8]) -> Outcome {
        for member in postcard::from_bytes(snapshot).unwrap_or_else(|_| Vec::new()) {
            context.aspect = member;
            if let Err(fault) = self.look(context) {
                context.fail(fault);
            }
        }
        Ok(())
    }

    fn forget(&mut self, member: AspectId) {
        if let Ok(place) = self.place_of(member) {
            self.sprites.remove(place);
        }
    }

    fn draw(&self, figures: &mut Vec<Figure>) {
        let visible = self.sprites.iter().filter(|sprite| sprite.is_visible);
        figures.extend(visible.map(|sprite| sprite.figure.clone()));
    }
}

fn colour(text: &str) -> Outcome<[u8; 4]> {
    let digits =
        text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
        Some((6, Ok(rgb))) => Ok((rgb << 8 | 0xff).to_be_bytes()),
        Some((8, Ok(rgba))) => Ok(rgba.to_be_bytes()),
        _ => Err("`colour` must be written #rrggbb or #rrggbbaa".into()),
    }
}
