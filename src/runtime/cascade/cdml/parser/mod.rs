//! Recursive descent over the grammar in `docs/cdml.md`. It stops at the first error.

mod declarations;
mod expressions;
mod statements;

use super::diagnostic::{Checked, Diagnostic, Span, refuse};
use super::lexer::{self, Token, TokenKind};
use super::limits;
use super::syntax::{Declaration, Name, TypeName, Typed};

const KEYWORDS: [&str; 25] = [
    "as",
    "break",
    "collector",
    "composed",
    "const",
    "consumer",
    "continue",
    "else",
    "extern",
    "false",
    "for",
    "if",
    "in",
    "iterator",
    "modifies",
    "return",
    "rust",
    "sends",
    "sequence",
    "struct",
    "task",
    "true",
    "views",
    "where",
    "while",
];

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    links: usize,
}

pub fn parse(text: &str) -> Checked<Vec<Declaration>> {
    let (mut parser, mut declarations) =
        (Parser { tokens: lexer::tokens(text)?, next: 0, depth: 0, links: 0 }, Vec::new());
    while parser.peek().kind != TokenKind::End {
        if declarations.len() == limits::DECLARATIONS {
            return Err(past_limit(parser.peek().span, limits::DECLARATIONS, "declarations"));
        }
        declarations.push(parser.declaration()?);
    }
    Ok(declarations)
}

pub fn past_limit(span: Span, limit: usize, what: &str) -> Diagnostic {
    Diagnostic::new(span, format!("this is past the limit of {limit} {what}"), "split it into smaller parts")
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token<'a> {
        self.next += 1;
        self.tokens[(self.next - 1).min(self.tokens.len() - 1)]
    }

    /// Of the token that was taken last.
    fn last_span(&self) -> Span {
        self.tokens[self.next.clamp(1, self.tokens.len()) - 1].span
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_one_of(&[text]).is_some()
    }

    fn eat_one_of<'t>(&mut self, texts: &[&'t str]) -> Option<&'t str> {
        let found = texts.iter().copied().find(|&text| text == self.peek().text);
        self.next += usize::from(found.is_some());
        found
    }

    fn expect(&mut self, text: &str, hint: &str) -> Checked<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"), hint)) }
    }

    /// The caret goes where the semicolon belongs, since the next token is often lines away.
    fn semicolon(&mut self) -> Checked<()> {
        let end = self.last_span().end;
        let missing = |error| Diagnostic { span: Span { start: end, end }, ..error };
        self.expect(";", "end it with a semicolon").map_err(missing)
    }

    fn unexpected(&self, wanted: &str, hint: &str) -> Diagnostic {
        let token = self.peek();
        let found = match token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Rust => "a block of Rust".into(),
            _ => format!("`{}`", token.text),
        };
        Diagnostic::new(token.span, format!("expected {wanted}, but found {found}"), hint)
    }

    fn is_name(token: Token) -> bool {
        token.kind == TokenKind::Word && !KEYWORDS.contains(&token.text)
    }

    fn name(&mut self, what: &str) -> Checked<Name> {
        match self.peek() {
            token if Self::is_name(token) => Ok(Name { text: self.take().text.into(), span: token.span }),
            Token { kind: TokenKind::Word, text, .. } => {
                Err(self.unexpected(what, &format!("`{text}` is a keyword, and cannot be a name")))
            }
            _ => Err(self.unexpected(what, "a name begins with a letter")),
        }
    }

    /// `AI.initiateHunt`.
    fn dotted_name(&mut self) -> Checked<Name> {
        let mut name = self.name("the name of a transformation")?;
        while self.eat(".") {
            let next = self.name("a name")?;
            name = Name { text: format!("{name}.{next}"), span: name.span.to(next.span) };
            if name.text.len() > limits::NAME_LETTERS {
                return Err(past_limit(name.span, limits::NAME_LETTERS, "letters in a name"));
            }
        }
        Ok(name)
    }

    /// The transformation after a `=>`, a `<` or a `>`.
    fn link(&mut self) -> Checked<Name> {
        self.links += 1;
        if self.links > limits::LINKS {
            return Err(past_limit(self.last_span(), limits::LINKS, "flows and orders"));
        }
        self.dotted_name()
    }

    fn typed(&mut self) -> Checked<Typed> {
        let (base, is_list) = (self.name("a type")?, self.eat("["));
        if is_list {
            self.expect("]", "a list's type has no length, as in `int[]`")?;
        }
        let mut name = self.name("a name");
        if let (Err(error), false) = (&mut name, self.peek().kind == TokenKind::Word) {
            error.hint = "a type comes first and then a name, as in `int count`".into();
        }
        Ok(Typed { type_name: TypeName { base, is_list }, name: name? })
    }

    /// One or more, with commas between them.
    fn list<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut entries = vec![entry(self)?];
        while self.eat(",") {
            self.check_room(entries.len())?;
            entries.push(entry(self)?);
        }
        Ok(entries)
    }

    fn check_room(&self, entries: usize) -> Checked<()> {
        if entries < limits::LIST_ENTRIES {
            return Ok(());
        }
        Err(past_limit(self.peek().span, limits::LIST_ENTRIES, "entries"))
    }

    /// What follows an opening parenthesis, up to the closing one.
    fn list_in_parentheses<T>(&mut self, entry: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let entries = if self.peek().text == ")" { Vec::new() } else { self.list(entry)? };
        self.expect(")", "put commas between the entries, and close the parenthesis")?;
        Ok(entries)
    }

    /// Every recursion of the parser goes through here.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == limits::NESTING {
            let message = format!("this is nested deeper than the limit of {}", limits::NESTING);
            return refuse(self.peek().span, message, "move the inner part into a function");
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    /// Without its braces.
    fn rust_block(&mut self) -> Checked<String> {
        if self.peek().kind != TokenKind::Rust {
            return Err(self.unexpected("`{`", "the Rust stands in braces"));
        }
        let text = self.take().text;
        Ok(text[1..text.len() - 1].to_owned())
    }
}
