//! Typed values, as a scene's file and the command line spell them.

use super::Reader;
use crate::error::Error;
use crate::limits;
use crate::services::formats::{Parsed, quoted};
use crate::services::scene::Value;
use roxmltree::Node;

const TYPES: [&str; 8] = ["bool", "int", "float", "vector", "text", "entity", "list", "map"];

/// A value of one of the types that need no scene and have no parts.
pub fn parse_value(type_name: &str, text: &str) -> Result<Value, String> {
    // Word processors write a minus sign of their own.
    let word = text.trim().replace('−', "-");
    let float = |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite());
    let (value, example) = match type_name {
        "text" => return Ok(Value::text(text)),
        "bool" => (word.to_lowercase().parse().ok().map(Value::Bool), "true or false"),
        "int" => (word.parse().ok().map(Value::Int), "a whole number, such as -12"),
        "float" => (float(&word).map(Value::Float), "a number with a decimal point, such as 0.5"),
        "vector" => {
            let pair = word.trim_start_matches('(').trim_end_matches(')').trim();
            let parts = pair.split_once(',').or_else(|| pair.split_once(char::is_whitespace));
            let vector = parts.and_then(|(x, y)| Some(Value::Vector([float(x.trim())?, float(y.trim())?])));
            (vector, "two numbers, such as 0, -9.81")
        }
        other => return Err(format!("a value of the type {other} can be written only in the file")),
    };
    value.ok_or_else(|| format!("{} is no {type_name}: write {example}", quoted(text.trim())))
}

impl Reader<'_> {
    /// Variables, parameters, or the items of a map.
    pub(super) fn named_values<'n, 't: 'n>(
        &self,
        nodes: impl Iterator<Item = &'n Node<'n, 't>>,
        depth: usize,
    ) -> Parsed<Vec<(String, Value)>> {
        let mut values: Vec<(String, Value)> = Vec::new();
        for &node in nodes {
            let (value, tag) = (self.value(node, &["name", "type", "value"], depth)?, node.tag_name().name());
            let name = self.name(node)?.filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| self.fault(node, format!("`{tag}` needs the attribute `name`")))?;
            if values.iter().any(|earlier| earlier.0 == name) {
                return Err(self.fault(node, format!("the {tag} {} is given twice", quoted(name))));
            }
            if values.len() == limits::ENTITY_VARIABLES {
                return Err(self.fault(node, format!("there may be {} {tag}s here at most", values.len())));
            }
            value.check().map_err(|cause| self.fault(node, cause))?;
            values.push((name.into(), value));
        }
        Ok(values)
    }

    fn value(&self, node: Node, attributes: &[&str], depth: usize) -> Parsed<Value> {
        let type_name = node.attribute("type").unwrap_or_default().trim();
        let has_items = matches!(type_name, "list" | "map");
        let attributes = &attributes[..attributes.len() - usize::from(has_items)];
        let items = self.children(node, attributes, if has_items { &["item"] } else { &[] })?;
        if !TYPES.contains(&self.required(node, "type")?.trim()) {
            return Err(self.fault(node, Error::unknown_name("type", type_name, TYPES)));
        }
        if has_items && depth == limits::SCENE_VALUE_DEPTH {
            return Err(self.fault(node, format!("lists and maps may nest {depth} deep at most")));
        }
        match type_name {
            "map" => Ok(Value::Map(self.named_values(items.iter(), depth + 1)?.into())),
            "list" => {
                let items = items.iter().map(|&item| self.value(item, &["type", "value"], depth + 1));
                items.collect::<Parsed<_>>().map(Value::List)
            }
            "entity" => {
                let name = self.required(node, "value")?.trim();
                match self.ids.get(name) {
                    Some(&Some(id)) => Ok(Value::Entity(id)),
                    Some(None) => {
                        Err(self.fault(node, format!("several entities are named {}", quoted(name))))
                    }
                    None => Err(self.fault(node, format!("no entity is named {}", quoted(name)))),
                }
            }
            _ => {
                parse_value(type_name, self.required(node, "value")?).map_err(|cause| self.fault(node, cause))
            }
        }
    }
}
