//! The keys of a lesson's file, each of which knows its line.

use crate::engine::config::{Choice, as_name};
use crate::error::Error;
use crate::services::formats::{self, Fault, Parsed, line_at, quoted};
use crate::services::picture::{Overlay, Overlays};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// One key of the file, with its value.
pub(super) struct Field<'a> {
    pub name: String,
    pub value: &'a Spanned<DeValue<'a>>,
    /// The file's text, and where in it the key stands.
    pub text: &'a str,
    offset: usize,
}

/// A key as we spell it, however it was typed.
pub fn spelling(key: &str) -> String {
    key.trim().trim_matches(['"', '\'']).trim_start_matches('-').to_lowercase().replace('-', "_")
}

/// In the order of their lines.
pub(super) fn fields_of<'a>(table: &'a DeTable<'a>, text: &'a str) -> Parsed<Vec<Field<'a>>> {
    let field = |(key, value): (&Spanned<toml::de::DeString>, _)| Field {
        name: spelling(key.get_ref()),
        value,
        text,
        offset: key.span().start,
    };
    let mut fields: Vec<_> = table.iter().map(field).collect();
    fields.sort_by_key(|field| field.offset);
    let mut seen = std::collections::HashSet::new();
    match fields.iter().find(|field| !seen.insert(field.name.clone())) {
        Some(again) => Err(again.fault(format!("{} is given twice", quoted(&again.name)))),
        None => Ok(fields),
    }
}

/// It is looked at before the other keys, since a newer file may hold some that we do not know.
pub(super) fn version(format: Option<&Field>, what: &str, newest: u64) -> Parsed<u64> {
    let format = format.ok_or_else(|| Fault::at(1, format!("{what} begins with `format = {newest}`")))?;
    match format.number(u64::MAX) {
        Ok(known) if known <= newest => Ok(known),
        Ok(newer) => {
            Err(format
                .fault(format!("format {newer} needs a newer SynQuake; this one reads format {newest}")))
        }
        Err(_) => Err(format.fault(format!("the format must be the number {newest}"))),
    }
}

pub(super) fn named<'f, 'a>(fields: &'f [Field<'a>], name: &str) -> Option<&'f Field<'a>> {
    fields.iter().find(|field| field.name == name)
}

impl<'a> Field<'a> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::at(line_at(self.text, self.offset), cause)
    }

    pub fn string(&self) -> Parsed<&str> {
        self.value
            .get_ref()
            .as_str()
            .ok_or_else(|| self.fault(format!("`{}` takes text in quotes", self.name)))
    }

    /// Plain text. A blank line parts two paragraphs.
    pub fn prose(&self, most: usize, line_end: &str) -> Parsed<String> {
        let lines: Vec<_> = self.string()?.lines().map(|line| line.replace(char::is_control, " ")).collect();
        let paragraphs = lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty());
        let tidy = |line: &String| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let joined = |lines: &[String]| lines.iter().map(tidy).collect::<Vec<_>>().join(line_end);
        let prose = paragraphs.map(joined).collect::<Vec<_>>().join("\n\n");
        if prose.chars().count() > most {
            return Err(self.fault(format!("`{}` is longer than {most} characters", self.name)));
        }
        Ok(prose)
    }

    /// A whole number, as people and scripts write it.
    pub fn whole(&self) -> Option<u64> {
        match self.value.get_ref() {
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::Float(number) => number.as_str().strip_suffix(".0")?.parse().ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub fn number(&self, most: u64) -> Parsed<u64> {
        let refusal = || self.fault(format!("`{}` must be a whole number from 1 to {most}", self.name));
        self.whole().filter(|number| (1..=most).contains(number)).ok_or_else(refusal)
    }

    pub fn among(
        &self,
        what: &str,
        given: &str,
        names: impl Iterator<Item = &'static str> + Clone,
    ) -> Parsed<&'static str> {
        let found = names.clone().find(|&name| name == as_name(given));
        found.ok_or_else(|| self.fault(Error::unknown_name(what, given, names)))
    }

    pub fn overlays(&self) -> Parsed<Overlays> {
        let given: Option<Vec<&str>> = match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| item.get_ref().as_str()).collect(),
            DeValue::String(text) => Some(text.split(',').collect()),
            _ => None,
        };
        let given =
            given.ok_or_else(|| self.fault("the overlays are a list, such as [\"leaves\", \"heat\"]"))?;
        let named = given.into_iter().filter(|name| !["", "none"].contains(&as_name(name).as_str()));
        named.map(|name| Overlay::read("overlay", name).map_err(|error| self.fault(error))).collect()
    }

    /// Unlike [`Self::prose`], it keeps the spaces that begin a line.
    pub fn markdown(&self, most: usize) -> Parsed<String> {
        self.prose(most, "\n")?;
        let lines = self
            .string()?
            .lines()
            .map(|line| line.replace('\t', "    ").replace(char::is_control, " ").trim_end().to_owned());
        Ok(Vec::from_iter(lines).join("\n").trim().into())
    }

    /// The keys of a table.
    pub fn fields(&self) -> Parsed<Vec<Field<'a>>> {
        match self.value.get_ref() {
            DeValue::Table(inner) => fields_of(inner, self.text),
            _ => Err(self.fault(format!("these stand on lines of their own, under `[{}]`", self.name))),
        }
    }

    /// The items of a list, each under this name.
    pub fn items(&self, wanted: &str) -> Parsed<Vec<Field<'a>>> {
        let items = self
            .value
            .get_ref()
            .as_array()
            .ok_or_else(|| self.fault(format!("`{}` is a list of {wanted}", self.name)))?;
        Ok(items
            .iter()
            .map(|value| Field {
                name: self.name.clone(),
                value,
                text: self.text,
                offset: value.span().start,
            })
            .collect())
    }

    pub fn parsed<T: serde::de::DeserializeOwned>(&self) -> Parsed<T> {
        T::deserialize(ValueDeserializer::from(self.value.clone())).map_err(|error| {
            let fault = formats::toml_fault(self.text, &error);
            if fault.line.is_some() { fault } else { self.fault(fault.cause) }
        })
    }
}
