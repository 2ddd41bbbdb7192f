//! The script aspect: each hook of [`Aspect`] calls a function of a Rhai file.
//!
//! All that a script remembers is in `this`, which may hold only plain data. So it can go into a
//! recovery snapshot, and it outlives a reload of the code.

mod api;
mod program;
#[cfg(test)]
mod tests;
mod values;

use super::{Aspect, AspectSpec, Asset, Context, EntityId, Kind, Message, Outcome, Value, Written};
use crate::engine::world::Rng;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::script as sandbox;
use program::{Hook, Program};
use rhai::{Dynamic, Engine};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use values::to_script;

pub const SCRIPT: &str = "script";
/// The parameter that names the script's file.
pub const FILE: &str = "file";
/// The topic on which scripts hear that the file with this path has changed.
pub const RELOAD: &str = "script.reload";

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = sandbox::engine(values::weigh);
    values::register(&mut engine);
    api::register(&mut engine);
    engine
});

pub fn kind() -> Kind {
    let library = Arc::<Library>::default();
    Kind::new(SCRIPT, move |spec| {
        let file = file_of(spec).ok_or("a script needs the parameter `file`, with its file's name")?.into();
        let (library, spec, state) = (library.clone(), Arc::new(spec.clone()), rhai::Map::new().into());
        Ok(Box::new(Script { library, spec, file, program: None, state, state_bytes: 0, rng: None }))
    })
    .loading(&["rhai"])
}

pub fn file_of(spec: &AspectSpec) -> Option<&str> {
    spec.parameter(FILE).and_then(Value::as_text).filter(|_| spec.kind == SCRIPT)
}

/// Says why a file cannot be run as a script.
pub fn check(source: Asset) -> Outcome {
    Program::compile(&ENGINE, source).map(drop)
}

/// A scene, of the several that a node may serve at once, and its request for a file.
type Wanted = (usize, String);

/// What the scripts of one node share.
#[derive(Default)]
struct Library {
    /// With the step in which each file was last fetched.
    programs: Mutex<HashMap<Wanted, (Weak<Program>, u64)>>,
    state_bytes: AtomicUsize,
}

impl Library {
    /// However many aspects want a file, it is fetched once in a step and compiled once for each version.
    fn program(&self, context: &Context, file: &str) -> Outcome<Arc<Program>> {
        // The lock is not held while fetching, which may wait for another node.
        let programs = || lock(&self.programs);
        let wanted = (context.assets_id(), file.to_owned());
        let known = programs().get(&wanted).and_then(|(program, step)| Some((program.upgrade()?, *step)));
        let program = match known {
            Some((program, step)) if step == context.step() => return Ok(program),
            known => match (context.asset(file)?, known) {
                (source, Some((program, _))) if program.source == source => program,
                (source, _) => Arc::new(Program::compile(&ENGINE, source)?),
            },
        };
        programs().retain(|_, (program, _)| program.strong_count() > 0);
        programs().insert(wanted, (Arc::downgrade(&program), context.step()));
        Ok(program)
    }
}

struct Script {
    library: Arc<Library>,
    spec: Arc<AspectSpec>,
    file: String,
    /// There from the first hook on.
    program: Option<Arc<Program>>,
    state: Dynamic,
    /// Its share of the library's count.
    state_bytes: usize,
    /// With its step, so that a second hook in one step does not repeat the first one's numbers.
    rng: Option<(u64, Rng)>,
}

impl Script {
    fn call(
        &mut self,
        context: &mut Context,
        hook: Hook,
        arguments: &[&Value],
        sender: Option<EntityId>,
    ) -> Outcome {
        let Some(program) = self.program.clone().filter(|program| program.has(hook)) else { return Ok(()) };
        let (step, state) = (context.step(), self.state.take());
        let rng = self.rng.filter(|rng| rng.0 == step).map_or_else(|| context.rng(), |rng| rng.1);
        let call = api::Call {
            rng,
            spec: self.spec.clone(),
            path: program.source.path.as_str().into(),
            sender,
            scripts: None,
        };
        let (done, rng) = api::during(context, call, || {
            sandbox::enclosed(|| -> Outcome<_> {
                // Moved here, so that a state that is refused is freed on the scripts' stack.
                let mut state = state;
                program.call(
                    &ENGINE,
                    hook,
                    &mut state,
                    arguments.iter().copied().map(to_script).collect(),
                )?;
                let bytes =
                    values::weigh(&state).map_err(|cause| program.blame(hook, format!("`this` {cause}")))?;
                Ok((state, bytes))
            })
        });
        self.rng = rng.map(|rng| (step, rng));
        let (state, bytes) = done.unwrap_or_else(|cause| Err(program.blame(hook, cause)))?;
        self.keep(state, bytes).map_err(|cause| program.blame(hook, cause))
    }

    fn keep(&mut self, state: Dynamic, bytes: usize) -> Result<(), String> {
        let with_ours = |total: usize| {
            Some(total - self.state_bytes + bytes).filter(|&total| total <= limits::SCRIPTS_STATE_BYTES)
        };
        self.library.state_bytes.try_update(Ordering::SeqCst, Ordering::SeqCst, with_ours).map_err(|_| {
            format!(
                "the scripts of this node keep more than the limit of {} MiB",
                limits::SCRIPTS_STATE_BYTES >> 20
            )
        })?;
        (self.state, self.state_bytes) = (state, bytes);
        Ok(())
    }

    fn reload(&mut self, context: &mut Context, path: &Value) -> Outcome {
        let Some(old) = self.program.clone().filter(|old| path.as_text() == Some(&old.source.path)) else {
            return Ok(());
        };
        let new = self.program.insert(self.library.program(context, &self.file)?);
        if Arc::ptr_eq(&old, new) { Ok(()) } else { self.call(context, Hook::Reload, &[], None) }
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.library.state_bytes.fetch_sub(self.state_bytes, Ordering::SeqCst);
    }
}

impl Aspect for Script {
    fn start(&mut self, context: &mut Context) -> Outcome {
        self.program = Some(self.library.program(context, &self.file)?);
        context.subscribe(RELOAD)?;
        self.call(context, Hook::Start, &[], None)
    }

    fn stop(&mut self, context: &mut Context) -> Outcome {
        self.call(context, Hook::Stop, &[], None)
    }

    fn timer(&mut self, context: &mut Context, name: &str) -> Outcome {
        self.call(context, Hook::Timer, &[&Value::text(name)], None)
    }

    fn variable_set(&mut self, context: &mut Context, written: Written<'_>) -> Outcome {
        let arguments = [&Value::Entity(written.entity), &Value::text(written.name), written.value];
        self.call(context, Hook::Set, &arguments, None)
    }

    fn message(&mut self, context: &mut Context, message: &Message) -> Outcome {
        if message.topic == RELOAD {
            return self.reload(context, &message.value);
        }
        self.call(
            context,
            Hook::Message,
            &[&Value::text(&message.topic), &message.value],
            Some(message.sender),
        )
    }

    fn snapshot(&self) -> Vec<u8> {
        postcard::to_stdvec(&values::weighed(&self.state)).unwrap_or_default()
    }

    fn restore(&mut self, context: &mut Context, snapshot: &[u8]) -> Outcome {
        self.program = Some(self.library.program(context, &self.file)?);
        let state = to_script(&postcard::from_bytes(snapshot).map_err(|_| "its snapshot is damaged")?);
        let bytes = values::weigh(&state)?;
        Ok(self.keep(state, bytes)?)
    }
}
