//! Reading a flag's text as a number, a name, a path or a list, however it was typed.

use crate::engine::config::{Choice, Options, Role, as_name, is_script};
use crate::engine::world::Rect;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::STANDARD_OUTPUT;
use crate::services::picture::{Overlay, Overlays};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// The text that was given for a flag.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub flag: &'static str,
    pub text: &'a str,
}

impl Given<'_> {
    fn refusal(self, wanted: &str) -> Error {
        let shown: String = self.text.chars().take(60).collect();
        Error::refused(format!("{} must be {wanted}, not `{shown}`", self.flag))
    }

    pub fn number<N>(self, allowed: RangeInclusive<N>) -> Result<N>
    where
        N: std::str::FromStr + PartialOrd + std::fmt::Display,
    {
        let number = self.text.trim().replace('_', "").parse().ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| {
            self.refusal(&format!("a whole number from {} to {}", allowed.start(), allowed.end()))
        })
    }

    /// Names are in lower case with dashes, however they were typed. `true` and `false` are `on` and `off`.
    pub fn word(self) -> String {
        match self.text.trim().to_lowercase().as_str() {
            "true" | "yes" => "on".into(),
            "false" | "no" => "off".into(),
            word if word.starts_with(|letter: char| letter.is_ascii_digit()) => word.replace('_', ""),
            word => as_name(word),
        }
    }

    pub fn is_on(self) -> Result<bool> {
        match self.word().as_str() {
            "on" | "1" => Ok(true),
            "off" | "0" => Ok(false),
            _ => Err(self.refusal("on or off")),
        }
    }

    pub fn among<'a>(self, what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<String> {
        let word = self.word();
        if names.clone().any(|name| name == word) {
            Ok(word)
        } else {
            Err(Error::unknown_name(what, self.text, names))
        }
    }

    /// One of `names`, or a script.
    pub fn algorithm<'a>(
        self,
        role: Role,
        names: impl Iterator<Item = &'a str> + Clone,
        options: &mut Options,
    ) -> Result<()> {
        options.choose(
            role,
            if is_script(self.text) { self.text.into() } else { self.among(role.noun(), names)? },
            None,
        );
        crate::services::script::attach(options)
    }

    /// A name that the user chose, which is kept exactly.
    pub fn name(self) -> Result<String> {
        if self.text.is_empty() {
            Err(Error::refused(format!("{} is empty", self.flag)))
        } else {
            Ok(self.text.into())
        }
    }

    pub fn path(self) -> Result<PathBuf> {
        self.name().map(|name| if name == "-" { STANDARD_OUTPUT.into() } else { name.into() })
    }

    pub fn area(self) -> Result<Rect> {
        let most = limits::MAP_SIDE_UNITS as i32;
        let numbers = self.text.split(',').map(|text| Given { text, ..self }.number(0..=most).ok());
        match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, width, height]) if width > 0 && height > 0 => Ok(Rect::new(x, y, width, height)),
            _ => {
                Err(self
                    .refusal(&format!("a corner and a size of up to {most} units, such as 256,256,128,96")))
            }
        }
    }

    pub fn overlays(self) -> Result<Overlays> {
        let names = Overlay::ALL.iter().map(|overlay| overlay.name()).chain(["none"]);
        let items = self.text.split(',').filter(|text| !text.trim().is_empty());
        let chosen: Vec<String> = items
            .map(|text| Given { text, ..self }.among("overlay", names.clone()))
            .collect::<Result<_>>()?;
        Ok(chosen.iter().filter_map(|name| Overlay::named(name)).collect())
    }
}
