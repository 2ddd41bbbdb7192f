//! Strategies and balancers in Rhai: the functions that they are given, and the calls of `run` and `assign`.

use super::{
    Allowance, OVERRUN, Outcome, RHAI_FAILED, STEPS, check_limits, compile, enclosed_with, explain,
    fiber_for, line_of,
};
use crate::engine::config::{
    Answer, Call, Options, Program, Role, Running, Script, SharedOperation, is_script,
};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::simulator::fiber::Fiber;
use crate::services::formats::{self, Fault, Parsed};
use rhai::{AST, Array, CallFnOptions, Dynamic, Engine, FuncArgs, Map, NativeCallContext, Scope};
use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

/// What an editor should light up.
pub const FUNCTIONS: [&str; 18] = [
    "lock",
    "try_lock",
    "unlock",
    "load",
    "store",
    "fetch_add",
    "compare_and_swap",
    "leaves",
    "home",
    "player",
    "thread_id",
    "perform",
    "attempt",
    "take_ticket",
    "read_leaves",
    "written_leaves",
    "commit",
    "abort",
];

/// Reads and compiles the scripts that `options` name, unless that has been done.
pub fn attach(options: &mut Options) -> Result<()> {
    for role in Role::ALL {
        let name = options.name_of(role).to_owned();
        let (slot, path) = (options.scripts.slot(role), Path::new(&name));
        if !is_script(&name) {
            *slot = None;
            continue;
        }
        let script = match slot {
            Some(script) => script,
            None => {
                let text = formats::read_text(path, 2 * limits::SCRIPT_FILE_BYTES as u64)?;
                slot.insert(Script { file: Some(path.into()), ..Script::of_text(text) })
            }
        };
        if script.program.is_none() {
            let compiled =
                Algorithm::compile(role, &name, &script.text).map_err(|fault| fault.in_file(path))?;
            script.program = Some(Arc::new(compiled));
        }
    }
    Ok(())
}

struct Algorithm {
    role: Role,
    name: String,
    ast: AST,
    constants: Dynamic,
    /// Of its function.
    line: usize,
    /// Of its first `loop`, for one that has no variable in it at which to stop.
    loop_line: Option<usize>,
}

/// A call changes nothing in it.
impl std::panic::RefUnwindSafe for Algorithm {}

fn signature(role: Role) -> (&'static str, &'static [&'static str]) {
    match role {
        Role::Strategy => ("run", &["action"]),
        Role::Balancer => ("assign", &["players", "threads", "map"]),
    }
}

impl Algorithm {
    fn compile(role: Role, name: &str, text: &str) -> Parsed<Self> {
        let advice = |name: &str| format!("functions cannot see `{name}`: make it a `const`");
        let allowance = Allowance { is_timed: false, steps: limits::ACTION_STEPS };
        let (ast, constants) = enclosed_with(allowance, || compile(engine(role), text, weigh, advice))??;
        let ((function, parameters), kind) = (signature(role), role.noun());
        let line = line_of(text, "fn", function);
        if !ast.iter_functions().any(|it| it.name == function && it.params.len() == parameters.len()) {
            return Err(Fault {
                line,
                cause: format!("a {kind} needs a `fn {function}({})`", parameters.join(", ")),
            });
        }
        let is_loop = |line: &str| {
            ["loop {", "loop{", "while true"]
                .iter()
                .any(|it| line.split("//").next().unwrap_or_default().contains(it))
        };
        let loop_line = text.lines().position(is_loop).map(|index| index + 1);
        Ok(Self { role, name: name.into(), ast, constants, line: line.unwrap_or(1), loop_line })
    }

    fn call(&self, arguments: impl FuncArgs) -> Result<Dynamic> {
        let mut options = CallFnOptions::new().eval_ast(false);
        options.tag = Some(self.constants.clone());
        let (engine, function) = (engine(self.role), signature(self.role).0);
        let called = engine.call_fn_with_options(options, &mut Scope::new(), &self.ast, function, arguments);
        called.and_then(|value| check_limits().map(|()| value)).map_err(|error| {
            let (line, cause) = explain(*error);
            self.error(line.or(self.loop_line.filter(|_| STEPS.get() > super::ALLOWANCE.get().steps)), cause)
        })
    }
}

impl Program for Algorithm {
    fn run(&self, is_timed: bool) -> Result<Box<dyn Running + '_>> {
        let ending = Rc::new(Cell::new(None));
        let (sender, allowance) = (ending.clone(), Allowance { steps: limits::ACTION_STEPS, is_timed });
        let run = move || sender.set(Some(self.call((ActionHandle,)).map(drop)));
        let fiber = fiber_for(allowance, run).map_err(|cause| self.error(None, cause))?;
        Ok(Box::new(Run { algorithm: self, fiber, ending, steps: (0, 0), is_suspended: false }))
    }

    fn assign(
        &self,
        players: &[[i64; 3]],
        threads: usize,
        [width, height]: [i64; 2],
        is_timed: bool,
    ) -> Result<Vec<usize>> {
        let steps = limits::SCRIPT_STEPS + limits::BALANCER_STEPS_PER_PLAYER * players.len() as u64;
        let wrong = |cause: String| self.error(None, cause);
        if players.len() > limits::SCRIPT_ITEMS {
            return Err(wrong(format!("a script can balance at most {} players", limits::SCRIPT_ITEMS)));
        }
        let player = |(id, &[x, y, owner]): (i64, &[i64; 3])| Dynamic::from(Player { id, x, y, owner });
        let arguments =
            (Array::from_iter((0..).zip(players).map(player)), threads as i64, MapSize { width, height });
        let assign = || {
            let list = self.call(arguments)?.into_array().ok().filter(|list| list.len() == players.len());
            let list = list.ok_or_else(|| {
                wrong(format!(
                    "`assign` must return a list with a thread for each of the {} players",
                    players.len()
                ))
            })?;
            let thread = |(id, chosen): (usize, &Dynamic)| match chosen.as_int() {
                Ok(thread) if (0..threads as i64).contains(&thread) => Ok(thread as usize),
                Ok(thread) => Err(wrong(format!(
                    "player {id} is given thread {thread}, but they go from 0 to {}",
                    threads - 1
                ))),
                Err(kind) => Err(wrong(format!(
                    "player {id} is given a value of type {kind}, and not a thread's number"
                ))),
            };
            list.iter().enumerate().map(thread).collect()
        };
        enclosed_with(Allowance { steps, is_timed }, assign).map_err(wrong)?
    }

    fn error(&self, line: Option<usize>, cause: String) -> Error {
        let printable = |text: &str| text.replace(char::is_control, " ");
        Error::Script {
            name: printable(&self.name),
            line: line.unwrap_or(self.line),
            cause: printable(&cause),
        }
    }
}

thread_local! {
    /// From a script as it is suspended: its call, its line and its count of steps.
    static CALL: Cell<Option<(Call, usize, u64)>> = const { Cell::new(None) };
    /// To a script as it is resumed: the answer, and the count of steps to go on from. Without one, it stops.
    static ANSWER: Cell<Option<(Answer, u64)>> = const { Cell::new(None) };
    /// A strategy's `run` is what is running, and not the lines outside its functions.
    static IS_IN_ACTION: Cell<bool> = const { Cell::new(false) };
}

struct Run<'a> {
    algorithm: &'a Algorithm,
    fiber: Fiber<'a>,
    ending: Rc<Cell<Option<Result<()>>>>,
    /// Those that count, before the script's last call and up to it.
    steps: (u64, u64),
    is_suspended: bool,
}

impl Running for Run<'_> {
    fn resume(&mut self, answer: Answer, was_a_wait: bool) -> Result<Option<(Call, usize)>> {
        let steps = if was_a_wait { self.steps.0 } else { self.steps.1 };
        ANSWER.set(self.is_suspended.then_some((answer, steps)));
        IS_IN_ACTION.set(true);
        self.is_suspended = !self.fiber.resume();
        IS_IN_ACTION.set(false);
        match CALL.take().filter(|_| self.is_suspended) {
            Some((call, line, now)) => {
                self.steps = (steps, now);
                Ok(Some((call, line)))
            }
            None => self
                .ending
                .take()
                .unwrap_or_else(|| Err(self.algorithm.error(None, RHAI_FAILED.into())))
                .map(|()| None),
        }
    }
}

/// The script is told to stop, since Rhai is not made to be unwound through.
impl Drop for Run<'_> {
    fn drop(&mut self) {
        if self.is_suspended {
            ANSWER.set(None);
            self.fiber.resume();
        }
    }
}

fn ask(context: &NativeCallContext, call: Call) -> Outcome<Dynamic> {
    if !IS_IN_ACTION.get() {
        return Err(format!("`{}` can be called only while `run` is running", context.fn_name()).into());
    }
    CALL.set(Some((call, context.call_position().line().unwrap_or(1), STEPS.get())));
    super::suspend();
    let Some((answer, steps)) = ANSWER.take() else {
        OVERRUN.set(Some("stopped".into()));
        return Err("stopped".into());
    };
    STEPS.set(steps);
    Ok(match answer {
        Answer::Nothing => Dynamic::UNIT,
        Answer::Truth(truth) => truth.into(),
        Answer::Number(number) if call == Call::Attempt => Dynamic::from(AttemptHandle(number)),
        Answer::Number(number) => number.into(),
        Answer::Numbers(numbers) => Dynamic::from_array(numbers.into_iter().map(Dynamic::from).collect()),
    })
}

#[derive(Clone)]
struct ActionHandle;

#[derive(Clone)]
struct AttemptHandle(i64);

#[derive(Clone)]
struct Player {
    id: i64,
    x: i64,
    y: i64,
    owner: i64,
}

#[derive(Clone)]
struct MapSize {
    width: i64,
    height: i64,
}

fn engine(role: Role) -> &'static Engine {
    static ENGINES: [LazyLock<Engine>; 2] = [LazyLock::new(strategy_engine), LazyLock::new(balancer_engine)];
    &ENGINES[role as usize]
}

fn strategy_engine() -> Engine {
    use SharedOperation::{CompareAndSwap, FetchAdd, Load, Store};
    type Context<'a> = NativeCallContext<'a>;
    let mut engine = super::engine(weigh);
    engine
        .register_type_with_name::<ActionHandle>("action")
        .register_type_with_name::<AttemptHandle>("attempt");
    for (name, call) in [
        ("leaves", Call::Leaves),
        ("home", Call::Home),
        ("player", Call::Player),
        ("thread_id", Call::Thread),
        ("perform", Call::Perform),
        ("attempt", Call::Attempt),
        ("take_ticket", Call::TakeTicket),
    ] {
        engine.register_fn(name, move |context: Context, _: ActionHandle| ask(&context, call));
    }
    for (name, call) in [
        ("read_leaves", Call::ReadLeaves as fn(i64) -> Call),
        ("written_leaves", Call::WrittenLeaves),
        ("commit", Call::Commit),
        ("abort", Call::Abort),
    ] {
        engine.register_fn(name, move |context: Context, attempt: AttemptHandle| {
            ask(&context, call(attempt.0))
        });
    }
    for (name, call) in [
        ("lock", Call::Lock as fn(i64) -> Call),
        ("try_lock", Call::TryLock),
        ("unlock", Call::Unlock),
        ("load", |key| Call::Shared(Load(key))),
    ] {
        engine.register_fn(name, move |context: Context, number: i64| ask(&context, call(number)));
    }
    for (name, operation) in [("store", Store as fn(i64, i64) -> SharedOperation), ("fetch_add", FetchAdd)] {
        engine.register_fn(name, move |context: Context, key: i64, value: i64| {
            ask(&context, Call::Shared(operation(key, value)))
        });
    }
    engine.register_fn("compare_and_swap", |context: Context, key: i64, old: i64, new: i64| {
        ask(&context, Call::Shared(CompareAndSwap(key, old, new)))
    });
    engine
}

fn balancer_engine() -> Engine {
    let mut engine = super::engine(weigh);
    engine
        .register_type_with_name::<Player>("player")
        .register_get("id", |player: &mut Player| player.id)
        .register_get("x", |player: &mut Player| player.x)
        .register_get("y", |player: &mut Player| player.y)
        .register_get("owner", |player: &mut Player| player.owner)
        .register_type_with_name::<MapSize>("world map")
        .register_get("width", |map: &mut MapSize| map.width)
        .register_get("height", |map: &mut MapSize| map.height);
    engine
}

/// A constant outlives the script's own stack, so it must be shallow, and hold no closure.
fn weigh(value: &Dynamic) -> std::result::Result<usize, String> {
    fn within(value: &Dynamic, levels: usize) -> std::result::Result<usize, String> {
        let levels = levels.checked_sub(1).ok_or("is nested too deep")?;
        match (value.read_lock::<Array>(), value.read_lock::<Map>()) {
            (Some(items), _) => items.iter().map(|item| within(item, levels)).sum(),
            (_, Some(entries)) => entries.values().map(|item| within(item, levels)).sum(),
            _ if value.is_fnptr() => Err("holds a function".into()),
            _ => Ok(size_of::<Dynamic>()),
        }
    }
    within(value, limits::SCENE_VALUE_DEPTH)
}
