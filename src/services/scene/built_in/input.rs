//! The input aspect: it turns what the user does into variables of its entity, and into messages.

use crate::services::scene::{Aspect, AspectSpec, Context, Message, Outcome, Value};

/// What the user did in the scene's view.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// Where the pointer is, in the scene's own coordinates, and whether its button is down.
    Pointer {
        position: [f64; 2],
        is_pressed: bool,
    },
    Key {
        name: String,
        is_down: bool,
    },
}

const POINTER: &str = "input.pointer";
const KEY: &str = "input.key";

impl Input {
    /// The topic and the value of the message that carries this to the input aspects.
    pub(in crate::services::scene) fn message(self) -> (String, Value) {
        let (topic, what, is_down) = match self {
            Self::Pointer { position, is_pressed } => (POINTER, Value::Vector(position), is_pressed),
            Self::Key { name, is_down } => (KEY, Value::Text(name.into()), is_down),
        };
        (topic.into(), Value::List([what, Value::Bool(is_down)].into()))
    }
}

struct Listener {
    /// The variable that follows the pointer.
    pointer: String,
    is_pressed: bool,
}

pub fn make(spec: &AspectSpec) -> Outcome<Box<dyn Aspect>> {
    let pointer = spec.parameter("pointer").map_or(Some("pointer"), Value::as_text);
    let pointer = pointer.ok_or("the parameter `pointer` must be a variable's name")?.to_owned();
    Ok(Box::new(Listener { pointer, is_pressed: false }))
}

impl Aspect for Listener {
    fn snapshot(&self) -> Vec<u8> {
        vec![self.is_pressed.into()]
    }

    fn restore(&mut self, _: &mut Context, snapshot: &[u8]) -> Outcome {
        self.is_pressed = snapshot == [1];
        Ok(())
    }

    fn start(&mut self, context: &mut Context) -> Outcome {
        context.set(context.entity(), "pressed", Value::Bool(false))?;
        context.subscribe(POINTER)?;
        context.subscribe(KEY)
    }

    fn message(&mut self, context: &mut Context, message: &Message) -> Outcome {
        let Value::List(parts) = &message.value else { return Ok(()) };
        let [what, Value::Bool(is_down)] = &**parts else { return Ok(()) };
        if message.topic == KEY {
            return context.publish(if *is_down { "key_down" } else { "key_up" }, what.clone());
        }
        context.set(context.entity(), &self.pointer, what.clone())?;
        if std::mem::replace(&mut self.is_pressed, *is_down) != *is_down {
            context.set(context.entity(), "pressed", Value::Bool(*is_down))?;
            if *is_down {
                context.publish("click", what.clone())?;
            }
        }
        Ok(())
    }
}
