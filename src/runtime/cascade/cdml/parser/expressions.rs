//! Expressions, by precedence climbing.

use super::{Parser, past_limit};
use crate::runtime::cascade::cdml::diagnostic::{Checked, Span, refuse};
use crate::runtime::cascade::cdml::lexer::TokenKind;
use crate::runtime::cascade::cdml::limits;
use crate::runtime::cascade::cdml::syntax::{COMPARISON, Expression, Form, OPERATORS, level_of};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Checked<Expression> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let (start, chosen) = (condition.span, parser.expression()?);
            parser.expect(":", "write `condition ? one : other`")?;
            let otherwise = parser.expression()?;
            parser.node(start, Form::Choice([condition, chosen, otherwise].into()))
        })
    }

    /// Takes operators of this level and tighter ones.
    fn binary(&mut self, loosest: usize) -> Checked<Expression> {
        let mut left = self.operand()?;
        while let Some(level) = level_of(self.peek().text).filter(|&level| level >= loosest) {
            let operator = self.eat_one_of(OPERATORS[level]).unwrap_or_default();
            let right = self.binary(level + 1)?;
            if level == COMPARISON && level_of(self.peek().text) == Some(COMPARISON) {
                return refuse(self.peek().span, "comparisons cannot be chained", "join them with `&&`");
            }
            left = self.node(left.span, Form::Binary(operator, left.into(), right.into()))?;
        }
        Ok(left)
    }

    pub(super) fn operand(&mut self) -> Checked<Expression> {
        let start = self.peek().span;
        if let Some(operator) = self.eat_one_of(&["-", "!"]) {
            let operand = self.nested(Self::operand)?;
            return self.node(start, Form::Unary(operator, operand.into()));
        }
        let mut value = self.primary()?;
        while let Some(opening) = self.eat_one_of(&[".", "["]) {
            let form = if opening == "." {
                Form::Field(value.into(), self.name("the name of a field")?)
            } else {
                let index = self.expression()?;
                self.expect("]", "close the bracket")?;
                Form::Index(value.into(), index.into())
            };
            value = self.node(start, form)?;
        }
        Ok(value)
    }

    fn primary(&mut self) -> Checked<Expression> {
        let first = self.peek();
        let form = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")", "close the parenthesis")?;
            inner.form
        } else if first.kind == TokenKind::Number {
            Form::Number(self.take().text.into())
        } else if let Some(word) = self.eat_one_of(&["true", "false"]) {
            Form::Bool(word == "true")
        } else if Self::is_name(first) {
            let name = self.name("a name")?;
            match self.eat("(") {
                true => Form::Call(name, self.list_in_parentheses(Self::expression)?),
                false => Form::Name(name),
            }
        } else {
            return Err(self.unexpected("a value", "a value is a number, a name, a call or a sum of them"));
        };
        self.node(first.span, form)
    }

    /// Later passes recurse over the tree, so its height is bounded here.
    fn node(&self, start: Span, form: Form) -> Checked<Expression> {
        let highest = |all: &[Expression]| all.iter().map(|it| it.height).max().unwrap_or(0);
        let height = 1 + match &form {
            Form::Number(_) | Form::Bool(_) | Form::Name(_) => 0,
            Form::Field(inner, _) | Form::Unary(_, inner) => inner.height,
            Form::Index(left, right) | Form::Binary(_, left, right) => left.height.max(right.height),
            Form::Call(_, arguments) => highest(arguments),
            Form::Choice(parts) => highest(&parts[..]),
        };
        if height > limits::EXPRESSION_HEIGHT {
            return Err(past_limit(
                self.last_span(),
                limits::EXPRESSION_HEIGHT,
                "operators on top of each other",
            ));
        }
        Ok(Expression { form, span: start.to(self.last_span()), height })
    }
}
