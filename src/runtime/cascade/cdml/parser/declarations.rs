//! What stands at the top level of a file.

use super::{Parser, past_limit};
use crate::runtime::cascade::cdml::diagnostic::{Checked, refuse, suggest};
use crate::runtime::cascade::cdml::limits;
use crate::runtime::cascade::cdml::syntax::{
    Composed, Constraint, Constraints, Declaration, Element, Function, Kind, Transformation, Typed,
};

const CATEGORIES: [&str; 3] = ["views", "modifies", "sends"];

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Checked<Declaration> {
        if let Some(kind) = Kind::ALL.into_iter().find(|kind| self.eat(kind.word())) {
            return self.transformation(kind).map(|it| Declaration::Transformation(it.into()));
        }
        match self.eat_one_of(&["struct", "extern", "const", "composed"]) {
            Some("struct") => self.structure(),
            Some("extern") => {
                let (name, example) =
                    (self.name("a name")?, "write `extern Name = rust { path::to::Type };`");
                self.expect("=", example)?;
                self.expect("rust", example)?;
                let path = self.rust_block()?;
                self.semicolon().map(|()| Declaration::Extern(name, path.trim().to_owned()))
            }
            Some("const") => {
                let typed = self.typed()?;
                self.expect("=", "a constant needs a value")?;
                let value = self.expression()?;
                self.semicolon().map(|()| Declaration::Constant(typed, value))
            }
            Some(_) => self.composed().map(Declaration::Composed),
            None => self.state_or_function(),
        }
    }

    fn structure(&mut self) -> Checked<Declaration> {
        let (name, mut fields) = (self.name("a name")?, Vec::new());
        self.expect("{", "a struct lists its fields in braces")?;
        while !self.eat("}") {
            if fields.len() == limits::FIELDS {
                return Err(past_limit(self.peek().span, limits::FIELDS, "fields"));
            }
            fields.push(self.typed()?);
            self.semicolon()?;
        }
        // As C++ has it.
        self.eat(";");
        Ok(Declaration::Struct(name, fields))
    }

    fn state_or_function(&mut self) -> Checked<Declaration> {
        if !Self::is_name(self.peek()) {
            let hint = "a file holds structs, constants, state, functions and transformations";
            return Err(self.unexpected("a declaration", hint));
        }
        let head = self.typed()?;
        if self.peek().text == "=" {
            return refuse(
                self.peek().span,
                "state has no initial value",
                "set it from Rust, or make it `const`",
            );
        }
        let base = &head.type_name.base;
        let meant = suggest(&base.text, Kind::ALL.map(Kind::word), "");
        let mistyped = || refuse(base.span, format!("`{base}` is not a kind of transformation"), &meant);
        if !self.eat("(") {
            if self.peek().text == "." && !meant.is_empty() {
                return mistyped();
            }
            return self.semicolon().map(|()| Declaration::State(head));
        }
        let parameters = match self.list_in_parentheses(Self::typed) {
            Err(_) if !meant.is_empty() => return mistyped(),
            parameters => parameters?,
        };
        let (constraints, body) = (self.constraints()?, self.block()?);
        Ok(Declaration::Function(Function { head, parameters, constraints, body }))
    }

    fn transformation(&mut self, kind: Kind) -> Checked<Transformation> {
        let name = self.dotted_name()?;
        let signature = match kind {
            Kind::Task => "()",
            Kind::Iterator | Kind::Sequence => "( Entity[] enemies as agent )",
            Kind::Consumer | Kind::Collector => "( Entity item )",
        };
        let example = &format!("it begins like `{} {name} {signature}`", kind.word());
        self.expect("(", example)?;
        let (mut item, mut element) = (None, None);
        match kind {
            Kind::Task => {}
            Kind::Iterator | Kind::Sequence => {
                let Typed { type_name, name: list } = self.typed()?;
                self.expect("as", example)?;
                element = Some(Element { type_name: Some(type_name), list, name: self.name("a name")? });
            }
            Kind::Consumer | Kind::Collector => item = Some(self.typed()?),
        }
        if kind == Kind::Consumer && self.eat("from") {
            let list = self.name("the name of a list")?;
            self.expect("as", "write `from enemies as agent`")?;
            element = Some(Element { type_name: None, list, name: self.name("a name")? });
        }
        let filter = (kind != Kind::Task && self.eat("where")).then(|| self.expression()).transpose()?;
        self.expect(")", example)?;
        let (constraints, body) = (self.constraints()?, self.block()?);
        Ok(Transformation { kind, name, item, element, filter, constraints, body })
    }

    fn composed(&mut self) -> Checked<Composed> {
        let (name, constraints, mut parts) = (self.dotted_name()?, self.constraints()?, Vec::new());
        self.expect("{", "its parts stand in braces, as in `{ look; hunt; }`")?;
        while !self.eat("}") {
            self.check_room(parts.len())?;
            parts.push(self.dotted_name()?);
            self.semicolon()?;
        }
        Ok(Composed { name, constraints, parts })
    }

    pub(super) fn constraints(&mut self) -> Checked<Constraints> {
        let mut all = Constraints::default();
        while let Some(category) = self.eat_one_of(&CATEGORIES) {
            self.check_room(all.views.len() + all.modifies.len() + all.sends.len())?;
            self.expect(":", &format!("write `{category}: name`"))?;
            match category {
                "views" => all.views.extend(self.list(Self::constraint)?),
                "modifies" => all.modifies.extend(self.list(Self::constraint)?),
                _ => all.sends.extend(self.list(|parser| {
                    let channel = parser.name("the name of a channel")?;
                    Ok((channel, parser.eat("=>").then(|| parser.link()).transpose()?))
                })?),
            }
        }
        if Self::is_name(self.peek()) && self.ahead(1).text == ":" {
            let hint = suggest(self.peek().text, CATEGORIES, "use `views`, `modifies` or `sends`");
            return refuse(
                self.peek().span,
                format!("`{}` is not a kind of constraint", self.peek().text),
                hint,
            );
        }
        Ok(all)
    }

    fn constraint(&mut self) -> Checked<Constraint> {
        let (data, mut after, mut before) = (self.name("the name of some data")?, Vec::new(), Vec::new());
        if self.peek().text == "." {
            let hint = format!("write `{data}`; the fields that the body touches are worked out");
            return refuse(self.peek().span, "a constraint names a whole variable", hint);
        }
        while let Some(operator) = self.eat_one_of(&["<", ">"]) {
            if operator == "<" { &mut after } else { &mut before }.push(self.link()?);
        }
        Ok(Constraint { data, after, before })
    }
}
