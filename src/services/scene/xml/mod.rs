//! A scene's file. `docs/scenes.md` has the whole format.
//!
//! ```xml
//! <scene format="1" name="One ball" rate="60" seed="1">
//!   <variable name="gravity" type="vector" value="0, -9.81"/>
//!   <entity name="ball">
//!     <variable name="shape" type="text" value="circle"/>
//!     <aspect kind="physics"/>
//!     <script file="ball.rhai"><parameter name="jump" type="float" value="4"/></script>
//!   </entity>
//! </scene>
//! ```

#[cfg(test)]
mod tests;
mod values;

pub use values::parse_value;

use super::script::{FILE, SCRIPT};
use super::{AspectSpec, Asset, Description, EntityId, EntitySpec, Origin, Value};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats;
use crate::services::formats::{Fault, Parsed, line_at, quoted};
use roxmltree::{Document, Node, ParsingOptions};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

const FORMAT: u64 = 1;

pub fn read(file: &Asset) -> Result<Description> {
    let parsed = formats::decode_text(&file.bytes).and_then(|text| {
        // XML allows nothing before its declaration, but a pasted file often has a blank line there.
        let text = text.replacen("<?xml ", "<?top ", 1);
        let document = parse(&text)?;
        Reader::new(&file.path, &document).scene(document.root_element())
    });
    parsed.map_err(|fault| fault.in_file(Path::new(&file.path)))
}

fn parse(text: &str) -> Parsed<Document<'_>> {
    if text.trim().is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    // The parser compares each attribute of an element with all those before it.
    let crowded = text.split('<').find(|tag| {
        let is_element = !tag.starts_with(['!', '?']);
        is_element && tag.matches('=').count() > limits::SCENE_TAG_ATTRIBUTES
    });
    if let Some(tag) = crowded {
        let line = line_at(text, tag.as_ptr().addr() - text.as_ptr().addr());
        return Err(Fault::at(line, format!("a tag may have {} `=` at most", limits::SCENE_TAG_ATTRIBUTES)));
    }
    // Without a DTD there are no XML entities, which could expand without end or name other files.
    let options = ParsingOptions { nodes_limit: limits::SCENE_FILE_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            Fault::at(line_at(text, text.find("<!DOCTYPE").unwrap_or(0)), "a scene has no DOCTYPE: remove it")
        }
        roxmltree::Error::NodesLimitReached => {
            Fault::new(format!("there are more than {} XML nodes", limits::SCENE_FILE_NODES))
        }
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
            Fault::at(text.trim_end().lines().count(), "the file ends before its `</scene>`")
        }
        _ => Fault::at(error.pos().row as usize, format!("the XML is damaged: {error}")),
    })
}

struct Reader<'a> {
    path: &'a str,
    /// Where each line but the last ends.
    line_ends: Vec<usize>,
    /// The entities by name. `None` stands for several.
    ids: HashMap<&'a str, Option<EntityId>>,
}

impl<'a> Reader<'a> {
    fn new(path: &'a str, document: &'a Document) -> Self {
        let mut ids = HashMap::from([("scene", Some(EntityId::SCENE))]);
        let entities = document.root_element().children().filter(|node| node.has_tag_name("entity"));
        for (number, entity) in (1..).zip(entities) {
            let id = ids.entry(entity.attribute("name").unwrap_or_default());
            id.and_modify(|id| *id = None).or_insert(Some(EntityId { creator: 0, number }));
        }
        Self { path, line_ends: document.input_text().match_indices('\n').map(|end| end.0).collect(), ids }
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn fault(&self, node: Node, cause: impl std::fmt::Display) -> Fault {
        Fault::at(self.line_of(node.range().start), cause)
    }

    fn scene(&self, root: Node) -> Parsed<Description> {
        if !root.has_tag_name("scene") {
            let name = quoted(root.tag_name().name());
            return Err(self.fault(root, format!("this is not a scene: it holds a {name}, not a `scene`")));
        }
        match self.whole(root, "format", 1..=u64::MAX)? {
            Some(FORMAT) => {}
            Some(newer) => {
                return Err(self.fault(
                    root,
                    format!("format {newer} needs a newer SynQuake. This one reads format {FORMAT}"),
                ));
            }
            None => return Err(self.fault(root, format!("`scene` needs the attribute format=\"{FORMAT}\""))),
        }
        let children = self.children(
            root,
            &["format", "name", "rate", "seed"],
            &["entity", "variable", "aspect", SCRIPT],
        )?;
        let entities: Vec<_> = children.iter().filter(|node| node.has_tag_name("entity")).collect();
        if let Some(&&first_over) = entities.get(limits::SCENE_ENTITIES) {
            return Err(self
                .fault(first_over, format!("a scene may have {} entities at most", limits::SCENE_ENTITIES)));
        }
        let (usual, own) = (Description::default(), self.contents(root, &children)?);
        let stem = || Path::new(self.path).file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Description {
            name: if own.name.is_empty() { stem() } else { own.name },
            step_seconds: self
                .whole(root, "rate", 1..=limits::SCENE_RATE)?
                .map_or(usual.step_seconds, |rate| 1.0 / rate as f64),
            seed: self.whole(root, "seed", 0..=u64::MAX)?.unwrap_or(usual.seed),
            variables: own.variables,
            aspects: own.aspects,
            entities: entities.into_iter().map(|&node| self.entity(node)).collect::<Parsed<_>>()?,
        })
    }

    fn entity(&self, node: Node) -> Parsed<EntitySpec> {
        self.contents(node, &self.children(node, &["name"], &["variable", "aspect", SCRIPT])?)
    }

    /// What a scene and an entity have in common.
    fn contents(&self, node: Node, children: &[Node]) -> Parsed<EntitySpec> {
        let aspects = children.iter().filter(|node| node.has_tag_name("aspect") || node.has_tag_name(SCRIPT));
        Ok(EntitySpec {
            name: self.name(node)?.unwrap_or_default().into(),
            variables: self.named_values(children.iter().filter(|node| node.has_tag_name("variable")), 0)?,
            aspects: aspects.map(|&node| self.aspect(node)).collect::<Parsed<_>>()?,
        })
    }

    fn aspect(&self, node: Node) -> Parsed<AspectSpec> {
        let is_script = node.has_tag_name(SCRIPT);
        let main = if is_script { FILE } else { "kind" };
        let mut parameters =
            self.named_values(self.children(node, &[main, "name"], &["parameter"])?.iter(), 0)?;
        let given = self.required(node, main)?.trim();
        if is_script {
            parameters.insert(0, (FILE.into(), Value::text(given)));
        }
        let kind = if is_script { SCRIPT } else { given };
        let origin = Some(Origin { file: self.path.into(), line: Some(self.line_of(node.range().start)) });
        Ok(AspectSpec {
            kind: kind.into(),
            name: self.name(node)?.unwrap_or(kind).into(),
            parameters,
            origin,
        })
    }

    /// An element's children. Whatever it has besides what is listed is a slip, and is refused.
    fn children<'n, 't>(
        &self,
        node: Node<'n, 't>,
        attributes: &[&str],
        elements: &[&str],
    ) -> Parsed<Vec<Node<'n, 't>>> {
        let within = node.tag_name().name();
        let unknown = |what: &str, given: &str, valid: &[&str]| match valid {
            [] => format!("this `{within}` cannot hold a {}", quoted(given)),
            _ => format!("in `{within}`, {}", Error::unknown_name(what, given, valid.iter().copied())),
        };
        // An attribute with a prefix belongs to some other program, such as an editor's schema.
        if let Some(stray) =
            node.attributes().find(|it| it.namespace().is_none() && !attributes.contains(&it.name()))
        {
            return Err(Fault::at(
                self.line_of(stray.range().start),
                unknown("attribute", stray.name(), attributes),
            ));
        }
        for child in node.children() {
            let (name, text) =
                (child.tag_name().name(), child.text().filter(|_| child.is_text()).unwrap_or_default());
            if child.is_element() && !elements.contains(&name) {
                return Err(self.fault(child, unknown("element", name, elements)));
            }
            if !text.trim().is_empty() {
                let line = self.line_of(child.range().start + text.len() - text.trim_start().len());
                return Err(Fault::at(
                    line,
                    format!("`{within}` holds no text, but here is {}", quoted(text.trim())),
                ));
            }
        }
        Ok(node.children().filter(Node::is_element).collect())
    }

    fn required<'n>(&self, node: Node<'n, '_>, attribute: &str) -> Parsed<&'n str> {
        let missing =
            || self.fault(node, format!("`{}` needs the attribute `{attribute}`", node.tag_name().name()));
        node.attribute(attribute).ok_or_else(missing)
    }

    fn name<'n>(&self, node: Node<'n, '_>) -> Parsed<Option<&'n str>> {
        match node.attribute("name").map(str::trim) {
            Some(name) if name.len() > limits::SCENE_NAME_BYTES => {
                Err(self.fault(node, format!("a name may have {} bytes at most", limits::SCENE_NAME_BYTES)))
            }
            name => Ok(name),
        }
    }

    fn whole(&self, node: Node, attribute: &str, range: RangeInclusive<u64>) -> Parsed<Option<u64>> {
        let Some(text) = node.attribute(attribute) else { return Ok(None) };
        text.trim().parse().ok().filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            let to = if *range.end() == u64::MAX { String::new() } else { format!(" to {}", range.end()) };
            self.fault(
                node,
                format!(
                    "`{attribute}` must be a whole number from {}{to}, not {}",
                    range.start(),
                    quoted(text)
                ),
            )
        })
    }
}
