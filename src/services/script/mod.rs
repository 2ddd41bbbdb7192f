//! Rhai, fenced in. It is built without modules or a clock, so a script has no way to a file or
//! the network. What is left is to bound its steps, its time, its stack and its memory.

mod algorithm;
mod compile;
mod meter;

pub use algorithm::{FUNCTIONS, attach};
pub use compile::{compile, line_of};
pub use meter::MeteredAllocator;

use crate::limits;
use crate::runtime::simulator::fiber::{self, Fiber};
pub use meter::Meter;
use rhai::packages::{Package, StandardPackage};
use rhai::{Array, Dynamic, Engine, EvalAltResult, EvalContext, ImmutableString, Map, Position};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

pub type Outcome<T> = Result<T, Box<EvalAltResult>>;
type Weigh = fn(&Dynamic) -> Result<usize, String>;

/// Rhai copies, prints and frees a value by recursion, and a script can nest one as deep as it may be
/// large. So scripts run on a stack of their own. Only the pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;
/// Rhai's parser goes down two levels for each block or pair of brackets.
const PARSER_LEVELS: usize = 2 * limits::SCRIPT_NESTING;
/// Steps between two looks at the clock.
const CLOCK_STEPS: u64 = 32;
/// Rhai drops the line at which it is terminated. So past its steps, a script first fails at the next variable that it uses.
const STEPS_TO_FIND_A_LINE: u64 = 64;
/// Marks a captured variable that is in [`CAPTURED`].
const NOTED: i32 = 1;

/// What one call may use.
#[derive(Clone, Copy)]
struct Allowance {
    steps: u64,
    /// Off, the host's clock is never looked at, so the outcome is the same on any computer.
    is_timed: bool,
}

impl Allowance {
    const USUAL: Self = Self { steps: limits::SCRIPT_STEPS, is_timed: true };
}

thread_local! {
    static ALLOWANCE: Cell<Allowance> = const { Cell::new(Allowance::USUAL) };
    /// When the running call began, by the allocator and by the clock.
    static BEGUN: Cell<Option<(Meter, Instant)>> = const { Cell::new(None) };
    /// Rhai's own count is lost when a closure returns to a function such as `sort`.
    static STEPS: Cell<u64> = const { Cell::new(0) };
    /// The limit that the running call has met. `sort` and `dedup` swallow their closures' errors, so it is kept.
    static OVERRUN: RefCell<Option<String>> = const { RefCell::new(None) };
    /// The variables that closures share. They can form a cycle, which nothing else would free.
    static CAPTURED: RefCell<Vec<Dynamic>> = const { RefCell::new(Vec::new()) };
}

/// The language and its standard library, with nothing of a scene.
/// `weigh` refuses a value that is too deep or too large to be written out, or that holds a function.
pub fn engine(weigh: Weigh) -> Engine {
    let mut engine = Engine::new_raw();
    StandardPackage::new().register_into_engine(&mut engine);
    engine
        .set_max_call_levels(limits::SCRIPT_CALL_DEPTH)
        .set_max_expr_depths(PARSER_LEVELS, PARSER_LEVELS)
        .set_max_string_size(limits::SCRIPT_TEXT_BYTES)
        .set_max_array_size(limits::SCRIPT_ITEMS)
        .set_max_map_size(limits::SCRIPT_ITEMS)
        .on_progress(|_| {
            overrun((STEPS.replace(STEPS.get() + 1) + 1).saturating_sub(STEPS_TO_FIND_A_LINE))
                .map(Dynamic::from)
        });
    // Currying nests values where no size is checked.
    engine.disable_symbol("eval").disable_symbol("curry");
    #[expect(deprecated, reason = "Rhai marks the hook as volatile in this way, and has no other")]
    engine.on_var(|name, _, context| {
        match (STEPS.get() > ALLOWANCE.get().steps).then(|| overrun(STEPS.get())).flatten() {
            Some(cause) => Err(cause.into()),
            None => Ok(resolve(name, context)),
        }
    });
    replace_unbounded_functions(&mut engine, weigh);
    engine
}

/// Does some work with scripts, within the limits. Whatever it makes of them must be dropped or checked inside.
pub fn enclosed<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    enclosed_with(Allowance::USUAL, work)
}

fn enclosed_with<T>(allowance: Allowance, work: impl FnOnce() -> T) -> Result<T, String> {
    if BEGUN.get().is_some() {
        return Ok(work());
    }
    let mut done = None;
    fiber_for(allowance, || done = Some(work()))?.resume();
    done.ok_or_else(|| RHAI_FAILED.into())
}

const RHAI_FAILED: &str = "Rhai failed inside one of its own functions";

/// It ends early if `work` panics.
fn fiber_for<'a>(allowance: Allowance, work: impl FnOnce() + 'a) -> Result<Fiber<'a>, String> {
    let call = move || {
        BEGUN.set(Some((Meter::start(), Instant::now())));
        ALLOWANCE.set(allowance);
        STEPS.set(0);
        OVERRUN.set(None);
        _ = catch_unwind(AssertUnwindSafe(work));
        let mut captured = CAPTURED.take();
        captured.iter_mut().for_each(|shared| drop(shared.write_lock::<Dynamic>().map(|mut it| it.take())));
        BEGUN.set(None);
    };
    Fiber::with_stack(STACK_BYTES, call)
        .map_err(|error| format!("there is no room for a script's stack: {error}"))
}

/// Leaves the running call until its fiber is resumed. Other calls may use this thread meanwhile.
fn suspend() {
    off_the_clock(|| {
        let (begun, allowance, steps) = (BEGUN.take(), ALLOWANCE.get(), STEPS.get());
        let (overrun, captured) = (OVERRUN.take(), CAPTURED.take());
        fiber::suspend();
        BEGUN.set(begun);
        ALLOWANCE.set(allowance);
        STEPS.set(steps);
        OVERRUN.set(overrun);
        CAPTURED.set(captured);
    });
}

/// Fails if the call has met a limit, even if the script went on to end well.
pub fn check_limits() -> Outcome<()> {
    if STEPS.get() > ALLOWANCE.get().steps {
        overrun(STEPS.get());
    }
    OVERRUN
        .take()
        .map_or(Ok(()), |cause| Err(EvalAltResult::ErrorTerminated(cause.into(), Position::NONE).into()))
}

fn overrun(steps: u64) -> Option<String> {
    OVERRUN.with_borrow_mut(|met| {
        *met = met.take().or_else(|| limit_met(steps));
        met.clone()
    })
}

fn limit_met(steps: u64) -> Option<String> {
    let (meter, start) = BEGUN.get()?;
    let Allowance { steps: most, is_timed } = ALLOWANCE.get();
    if steps > most {
        return Some(format!("the script took more than the limit of {most} steps in one call"));
    }
    if meter.growth() > limits::SCRIPT_CALL_BYTES {
        return Some(too_much_memory());
    }
    // One step may copy a large array, so steps alone do not bound the time.
    let most = limits::SCRIPT_SECONDS;
    (is_timed && steps.is_multiple_of(CLOCK_STEPS) && start.elapsed() > Duration::from_secs(most))
        .then(|| format!("the script ran for longer than the limit of {most} seconds"))
}

/// A wait for another node is not the script's time, nor is what the host receives meanwhile its memory.
/// Nothing bounds what is done in here, so a script must not be able to repeat it at will.
pub fn off_the_clock<T>(wait: impl FnOnce() -> T) -> T {
    let (level, began) = (Meter::start(), Instant::now());
    let done = wait();
    BEGUN.set(BEGUN.get().map(|(meter, start)| (meter.without(level), start + began.elapsed())));
    done
}

fn too_much_memory() -> String {
    format!("the script took more memory than the limit of {} MiB", limits::SCRIPT_CALL_BYTES >> 20)
}

/// Lets every function see the script's constants, which come as the call's tag.
fn resolve(name: &str, mut context: EvalContext) -> Option<Dynamic> {
    let Some(variable) = context.scope().get(name) else {
        return context.tag().read_lock::<Map>()?.get(name).cloned();
    };
    if variable.is_shared() && variable.tag() != NOTED {
        CAPTURED.with_borrow_mut(|captured| captured.push(variable.clone()));
        context.scope_mut().get_mut(name)?.set_tag(NOTED);
    }
    None
}

/// These wait, loop or allocate within one step, before any limit is looked at.
fn replace_unbounded_functions(engine: &mut Engine, weigh: Weigh) {
    let no_sleep = || -> Outcome<()> { Err("a script cannot sleep: set a timer".into()) };
    engine.register_fn("sleep", move |_: i64| no_sleep()).register_fn("sleep", move |_: f64| no_sleep());
    engine
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| {
            replace(text, &old.to_string(), new)
        });
    engine.register_fn("pad", pad_text).register_fn("pad", pad_array);
    // Rhai's own runs the text as a script, whose steps and depth are counted afresh.
    engine.register_fn("parse_json", |text: &str| -> Outcome<Dynamic> {
        Ok(of_json(serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?))
    });
    // Rhai's own follows what closures have captured, even round a cycle.
    engine.register_fn("to_json", move |map: Map| -> Outcome<String> {
        let map = Dynamic::from_map(map);
        weigh(&map).map_err(|cause| format!("the value {cause}"))?;
        Ok(rhai::format_map_as_json(&map.cast::<Map>()))
    });
}

/// The parser bounds the depth, and the text's length the size.
fn of_json(json: serde_json::Value) -> Dynamic {
    use serde_json::Value;
    match json {
        Value::Null => Dynamic::UNIT,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Dynamic::from)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => Dynamic::from_array(items.into_iter().map(of_json).collect()),
        Value::Object(entries) => {
            Dynamic::from_map(entries.into_iter().map(|(key, value)| (key.into(), of_json(value))).collect())
        }
    }
}

fn too_large(what: &str) -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge(what.into(), Position::NONE).into()
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Outcome<()> {
    if text.matches(old).count().saturating_mul(new.len()) > limits::SCRIPT_TEXT_BYTES {
        return Err(too_large("Length of string"));
    }
    *text = text.replace(old, new).into();
    Ok(())
}

fn pad_text(text: &mut ImmutableString, length: i64, padding: &str) -> Outcome<()> {
    if length > limits::SCRIPT_TEXT_BYTES as i64 {
        return Err(too_large("Length of string"));
    }
    let missing = (length.max(0) as usize).saturating_sub(text.chars().count());
    *text += padding.chars().cycle().take(missing).collect::<String>();
    Ok(())
}

fn pad_array(array: &mut Array, length: i64, item: Dynamic) -> Outcome<()> {
    if length > limits::SCRIPT_ITEMS as i64 {
        return Err(too_large("Size of array"));
    }
    while (array.len() as i64) < length {
        array.push(item.clone());
        if let Some(cause) = overrun(1) {
            return Err(EvalAltResult::ErrorTerminated(cause.into(), Position::NONE).into());
        }
    }
    Ok(())
}

/// The line at which a script failed, and why, in the words of our limits.
pub fn explain(mut error: EvalAltResult) -> (Option<usize>, String) {
    let mut line = None;
    loop {
        line = error.take_position().line().or(line);
        match error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => error = *inner,
            innermost => return (line, cause_of(innermost)),
        }
    }
}

fn cause_of(error: EvalAltResult) -> String {
    use limits::{SCRIPT_CALL_DEPTH, SCRIPT_ITEMS, SCRIPT_TEXT_BYTES};
    match error {
        EvalAltResult::ErrorRuntime(cause, _) | EvalAltResult::ErrorTerminated(cause, _) => {
            cause.to_string().chars().take(limits::SCENE_SAID_CHARS).collect()
        }
        EvalAltResult::ErrorStackOverflow(_) => {
            format!("calls are nested deeper than the limit of {SCRIPT_CALL_DEPTH}")
        }
        EvalAltResult::ErrorDataTooLarge(what, _) if what.contains("string") => {
            format!("a value holds more text than the limit of {} KiB", SCRIPT_TEXT_BYTES >> 10)
        }
        EvalAltResult::ErrorDataTooLarge(..) => {
            format!("a value holds more than the limit of {SCRIPT_ITEMS} items")
        }
        EvalAltResult::ErrorFunctionNotFound(call, _) => {
            let plain = call.replace("&str | ImmutableString | String", "string");
            format!("there is no function `{plain}`")
        }
        other => other.to_string(),
    }
}
