//! Seeded mutation of sample files and messages, for the tests of every reader.
//!
//! A reader may take or refuse a mutant, but it must not panic or hang, and its refusal must name the
//! file. `SYNQUAKE_FUZZ=100` runs a hundred times as many cases.

use crate::engine::world::Rng;
use crate::error::{Error, Result};
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// For one case, on a machine that is busy with much else.
const HANG: Duration = Duration::from_secs(60);
/// Where arithmetic overflows, and what parses as a number without being one.
const NUMBERS: &str = "0 1 2 -1 -0 0.5 255 256 4097 65536 2147483647 -2147483648 4294967295 4294967296 \
    9007199254740993 9223372036854775807 18446744073709551615 99999999999999999999999 1e38 1e999 nan inf";
const MARKS: &str = "\"'[]{}()<>=.,:;/\\#&*!-_ \t\r\n\0\u{1b}\u{a0}\u{feff}“éİß字🍎";
const BYTES: [u8; 5] = [0, 1, 0x7f, 0x80, 0xff];

/// Gives `read` so many mutants of `sample`. It says whether it took each.
#[track_caller]
pub fn bytes(sample: &[u8], cases: u64, mut read: impl FnMut(&[u8]) -> bool) {
    assert!(read(sample), "the sample itself is refused");
    let times = std::env::var("SYNQUAKE_FUZZ").map_or(1, |times| times.parse().expect("a whole number"));
    let (begun, mut refused) = (watchdog(), 0);
    for case in 0..cases * times {
        let mutant = Shown(mutant(sample, &mut Rng::new(case)));
        begun.send(case).unwrap();
        refused += u64::from(!read(&mutant.0));
    }
    assert!(refused > 0, "no mutant was refused, so none can have been read");
}

/// Writes each mutant to `path` for `read`, whose refusals must name it, and only lines that it has.
#[track_caller]
pub fn file<T>(path: &Path, sample: &[u8], cases: u64, mut read: impl FnMut(&Path) -> Result<T>) {
    bytes(sample, cases, |mutant| {
        std::fs::write(path, mutant).unwrap();
        let Err(error) = read(path) else { return true };
        let Error::File { path: named, line, cause } = &error else { panic!("no file is named: {error}") };
        let lines = 1 + mutant.iter().filter(|byte| b"\r\n".contains(byte)).count();
        assert!(named == path && line.is_none_or(|line| (1..=lines).contains(&line)), "{error}");
        assert!((1..10_000).contains(&cause.len()), "{error}");
        false
    });
}

/// Ends the process if a case takes too long, since the thread that runs it cannot be stopped.
fn watchdog() -> mpsc::Sender<u64> {
    let (begun, cases) = mpsc::channel();
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::thread::spawn(move || {
        let mut case = 0;
        loop {
            match cases.recv_timeout(HANG) {
                Ok(next) => case = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        // The test harness would keep what `eprintln!` says until the test ends.
        let report = format!("{test} hangs on case {case}\n");
        _ = std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes());
        std::process::abort();
    });
    begun
}

/// A mutant that is printed if reading it panics.
struct Shown(Vec<u8>);

impl Drop for Shown {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the mutant: b\"{}\"", self.0[..self.0.len().min(4000)].escape_ascii());
        }
    }
}

fn mutant(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..*rng.pick(&[1, 1, 1, 2, 2, 4]) {
        if bytes.is_empty() {
            break;
        }
        let (place, with) = edit(&bytes, rng);
        bytes.splice(place, with);
    }
    bytes
}

/// A part of `bytes`, and what takes its place.
fn edit(bytes: &[u8], rng: &mut Rng) -> (Range<usize>, Vec<u8>) {
    let [at, other] = [(); 2].map(|()| rng.below(bytes.len() as u32) as usize);
    let length = rng.between(1, 12) as usize;
    let span = |at: usize| at..bytes.len().min(at + length);
    let line = |at| run(bytes, at, |byte| byte != b'\n');
    let word = |at| run(bytes, at, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match rng.below(14) {
        0 => (at..at + 1, vec![bytes[at] ^ 1 << rng.below(8)]),
        1 => (at..at + 1, vec![*rng.pick(&BYTES)]),
        2 | 3 => {
            let mark = *rng.pick(&Vec::from_iter(MARKS.chars()));
            (at..at + length % 2, mark.to_string().into())
        }
        4 | 5 => {
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
            let number = *rng.pick(&Vec::from_iter(NUMBERS.split(' ')));
            (run(bytes, digit, |byte| byte.is_ascii_digit()), number.into())
        }
        6 => (span(at), Vec::new()),
        7 => (span(at), bytes[span(other)].into()),
        8 => (word(at), bytes[word(other)].into()),
        9 => (line(at), Vec::new()),
        10 => (line(at).end..line(at).end, [b"\n", &bytes[line(other)]].concat()),
        11 => (at..bytes.len(), Vec::new()),
        // Deep nesting, long lists and long words.
        12 => (at..at, bytes[span(at)].repeat(*rng.pick(&[2, 40, 3000]))),
        // The largest number of a binary format.
        _ => (at..at + 1, [vec![0xff; length], vec![1]].concat()),
    }
}

/// The bytes round `at` that all belong.
fn run(bytes: &[u8], at: usize, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|&&byte| belongs(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|&&byte| belongs(byte)).count()
}
