//! Blocks and statements.

use super::Parser;
use crate::runtime::cascade::cdml::diagnostic::{Checked, refuse};
use crate::runtime::cascade::cdml::lexer::TokenKind;
use crate::runtime::cascade::cdml::syntax::{Expression, Form, Name, Statement};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Checked<Vec<Statement>> {
        self.nested(|parser| {
            parser.expect("{", "a body stands in braces, even if it is one statement")?;
            let (opening, mut statements) = (parser.last_span(), Vec::new());
            while !parser.eat("}") {
                if parser.peek().kind == TokenKind::End {
                    return refuse(opening, "this block never ends", "close it with `}`");
                }
                statements.push(parser.statement()?);
            }
            Ok(statements)
        })
    }

    fn statement(&mut self) -> Checked<Statement> {
        let span = self.peek().span;
        let statement = match self.eat_one_of(&["if", "while", "for", "rust", "return", "break", "continue"])
        {
            Some("if") => return self.branches(),
            Some("while") => return Ok(Statement::While(self.condition()?, self.block()?)),
            Some("for") => return self.for_loop(),
            Some("rust") => return Ok(Statement::Rust(self.constraints()?, self.rust_block()?)),
            Some("return") => {
                Statement::Return(span, (self.peek().text != ";").then(|| self.expression()).transpose()?)
            }
            Some(jump) => Statement::Jump(Name { text: jump.into(), span }),
            None => self.simple_statement()?,
        };
        self.semicolon().map(|()| statement)
    }

    fn simple_statement(&mut self) -> Checked<Statement> {
        let begins_list_type = self.ahead(1).text == "[" && self.ahead(2).text == "]";
        if Self::is_name(self.peek()) && (self.ahead(1).kind == TokenKind::Word || begins_list_type) {
            let typed = self.typed()?;
            return Ok(Statement::Declare(typed, self.eat("=").then(|| self.expression()).transpose()?));
        }
        if self.ahead(1).text == "<<" {
            let channel = self.name("the name of a channel or a list")?;
            self.take();
            return Ok(Statement::Send(channel, self.expression()?));
        }
        if self.peek().text == "clear" && self.ahead(1).text == "(" {
            self.next += 2;
            let list = self.name("the name of a list")?;
            return self.expect(")", "write `clear(list);`").map(|()| Statement::Clear(list));
        }
        let place = self.operand()?;
        match self.eat_one_of(&["=", "+=", "-=", "*=", "/=", "%="]) {
            Some(operator) => Ok(Statement::Assign(place, operator, self.expression()?)),
            None if matches!(place.form, Form::Call(..)) => refuse(
                place.span,
                "this call does nothing",
                "a function changes nothing, so use what it returns",
            ),
            None => Err(self.unexpected("an assignment", "write `x = 1;`, `x += 1;` or `channel << x;`")),
        }
    }

    fn condition(&mut self) -> Checked<Expression> {
        self.expect("(", "a condition stands in parentheses")?;
        let condition = self.expression()?;
        let hint = if self.peek().text == "=" { "compare with `==`" } else { "close the parenthesis" };
        self.expect(")", hint).map(|()| condition)
    }

    fn branches(&mut self) -> Checked<Statement> {
        let mut arms = vec![(self.condition()?, self.block()?)];
        while self.eat("else") {
            if !self.eat("if") {
                return Ok(Statement::If(arms, self.block()?));
            }
            self.check_room(arms.len())?;
            arms.push((self.condition()?, self.block()?));
        }
        Ok(Statement::If(arms, Vec::new()))
    }

    fn for_loop(&mut self) -> Checked<Statement> {
        let example = "write `for ( int i in 0..n )` or `for ( Entity other in enemies )`";
        self.expect("(", example)?;
        let variable = self.typed()?;
        self.expect("in", example)?;
        let (first, end) = (self.expression()?, self.eat("..").then(|| self.expression()).transpose()?);
        self.expect(")", example)?;
        Ok(Statement::For(variable, first, end, self.block()?))
    }
}
