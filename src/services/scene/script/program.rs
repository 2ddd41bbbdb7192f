//! A compiled script: its hooks, and the constants at its top.

use crate::error::Error;
use crate::services::formats::{Fault, Parsed};
use crate::services::scene::Asset;
use crate::services::script::{Outcome, line_of};
use crate::services::{formats, scene, script as sandbox};
use rhai::{AST, CallFnOptions, Dynamic, Engine, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Start,
    Stop,
    Timer,
    Set,
    Message,
    Reload,
}

impl Hook {
    const ALL: [Self; 6] = [Self::Start, Self::Stop, Self::Timer, Self::Set, Self::Message, Self::Reload];

    /// The function's name and its parameters.
    fn signature(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Start => ("on_start", &[]),
            Self::Stop => ("on_stop", &[]),
            Self::Timer => ("on_timer", &["name"]),
            Self::Set => ("on_set", &["entity", "name", "value"]),
            Self::Message => ("on_message", &["topic", "value"]),
            Self::Reload => ("on_reload", &[]),
        }
    }
}

pub struct Program {
    pub source: Asset,
    ast: AST,
    /// A shared map, so that a call copies only the constants that it uses.
    constants: Dynamic,
    /// The hooks that it has, and the lines on which they begin.
    hooks: Vec<(Hook, Option<usize>)>,
}

impl Program {
    pub fn compile(engine: &Engine, source: Asset) -> scene::Outcome<Self> {
        let in_file = |fault: Fault| scene::Fault::at(&source.path, fault.line, fault.cause);
        let text = formats::decode_text(&source.bytes).map_err(in_file)?;
        let compiled = sandbox::enclosed(|| {
            let advice = |name: &str| {
                format!("hooks cannot see `{name}`: make it a `const`, or keep it in `this.{name}`")
            };
            let (ast, constants) = sandbox::compile(engine, &text, super::values::weigh, advice)?;
            Ok((hooks_of(&ast, &text)?, constants, ast))
        });
        let (hooks, constants, ast) = compiled.unwrap_or_else(|cause| Err(cause.into())).map_err(in_file)?;
        Ok(Self { source, ast, constants, hooks })
    }

    pub fn has(&self, hook: Hook) -> bool {
        self.hooks.iter().any(|own| own.0 == hook)
    }

    /// Call it inside [`sandbox::enclosed`].
    pub fn call(
        &self,
        engine: &Engine,
        hook: Hook,
        this: &mut Dynamic,
        arguments: Vec<Dynamic>,
    ) -> scene::Outcome {
        let mut options = CallFnOptions::new().eval_ast(false).bind_this_ptr(this);
        options.tag = Some(self.constants.clone());
        let called: Outcome<Dynamic> =
            engine.call_fn_with_options(options, &mut Scope::new(), &self.ast, hook.signature().0, arguments);
        called.and_then(|_| sandbox::check_limits()).map_err(|error| match sandbox::explain(*error) {
            (Some(line), cause) => scene::Fault::at(&self.source.path, Some(line), cause),
            (None, cause) => self.blame(hook, cause),
        })
    }

    /// An error of a whole call, which is given the hook's first line.
    pub fn blame(&self, hook: Hook, cause: String) -> scene::Fault {
        let line = self.hooks.iter().find(|own| own.0 == hook).and_then(|own| own.1);
        scene::Fault::at(&self.source.path, line, cause)
    }
}

/// A hook with a slip in its name or its parameters would never be called, and nobody would know why.
fn hooks_of(ast: &AST, text: &str) -> Parsed<Vec<(Hook, Option<usize>)>> {
    let mut functions: Vec<_> = ast.iter_functions().filter(|it| it.name.starts_with("on_")).collect();
    functions.sort_by_key(|function| (function.name, function.params.len()));
    let mut hooks = Vec::new();
    for function in functions {
        let line = line_of(text, "fn", function.name);
        let Some(hook) = Hook::ALL.into_iter().find(|hook| hook.signature().0 == function.name) else {
            let names = Hook::ALL.map(|hook| hook.signature().0);
            return Err(Fault { line, cause: Error::unknown_name("hook", function.name, names).to_string() });
        };
        let (name, parameters) = hook.signature();
        if function.params.len() != parameters.len() {
            return Err(Fault {
                line,
                cause: format!("write this hook as `fn {name}({})`", parameters.join(", ")),
            });
        }
        hooks.push((hook, line));
    }
    Ok(hooks)
}
