//! `n.to_string().len()`, `format!("{n}").len()`, `std::to_string(n).size()` and
//! `snprintf(NULL, 0, "%u", n)`.

use std::sync::LazyLock;

use regex::Regex;

use crate::body::Body;
use crate::candidate::{Candidate, Form, Format, Operand};
use crate::edit::Span;
use crate::tokens::Tokens;
use crate::tree::{ExprId, ExprKind};

/// Text around the number, with no escape.
const TEXT: &str = r#"[ -~&&[^"%{}\\]]*"#;
const DECIMAL: Format = Format { radix: 10, is_signed: None, padding: 0 };

impl Body<'_> {
    pub(crate) fn formatting_at(&self, offset: usize) -> Option<Candidate> {
        let callee = self.name_at(offset)?;
        let start = self.exprs[callee].span.start;
        let operand = |id: ExprId| {
            let expr = self.unparenthesized(id);
            Operand { expr, span: self.exprs[expr].span.clone() }
        };
        let (operand, format, end) = if self.last_name(callee) == Some("format") {
            let (operand, format, end) = self.format_macro(self.index_at(offset) + 2)?;
            (operand, format, self.measured_up_to(end)?)
        } else {
            let call = self.call_of(callee)?;
            let end = self.exprs[call].span.end;
            match (
                self.last_name(callee)?,
                &self.exprs[callee].operands[..],
                &self.exprs[call].operands[1..],
            ) {
                ("to_string", &[value], []) if self.has_block_values() => {
                    (operand(value), DECIMAL, self.measured_up_to(end)?)
                }
                ("to_string", [], &[value]) if !self.has_block_values() => {
                    (operand(value), DECIMAL, self.measured_up_to(end)?)
                }
                ("snprintf", [], &[.., size, text, value]) if self.has_no_buffer(size) => {
                    (operand(value), printf_format(&self.spelling(&self.exprs[text].span))?, end)
                }
                _ => return None,
            }
        };
        let is_constant =
            self.exprs[operand.expr].kind != ExprKind::Text && self.is_constant(operand.expr);
        let is_literal = self.exprs[operand.expr].kind == ExprKind::Text
            && operand.span == self.exprs[operand.expr].span;
        let part = operand.expr;
        self.in_expression(Form::Formatting { operand, format }, part, start..end)
            .filter(|_| !is_constant && !is_literal)
    }

    /// Whether `size` is 0, and the second argument.
    fn has_no_buffer(&self, size: ExprId) -> bool {
        let index = self.index_at(self.exprs[size].span.start);
        self.tokens_of(size).joined() == "0" && self.tokens.before(index - 2) == "("
    }

    /// The end of the `.len()` or the like that comes straight after `offset`.
    fn measured_up_to(&self, offset: usize) -> Option<usize> {
        let rest = &self.tokens[self.index_at(offset)..];
        let is_next =
            |call: &&[&str]| call.iter().enumerate().all(|(index, word)| rest.text(index) == *word);
        let calls: [&[&str]; 4] = [
            &[".", "len", "(", ")"],
            &[".", "size", "(", ")"],
            &[".", "length", "(", ")"],
            &[".", "chars", "(", ")", ".", "count", "(", ")"],
        ];
        calls.into_iter().find(is_next).map(|call| rest[call.len() - 1].span().end)
    }

    /// `open` is the index of the macro's parenthesis. Also gives where that is closed.
    fn format_macro(&self, open: usize) -> Option<(Operand, Format, usize)> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r#"^"({TEXT})\{{([a-z_]\w*)?(?::([xXob]))?\}}({TEXT})"$"#))
                .expect("a valid pattern")
        });
        let close = self.tokens.closing(open);
        let arguments = self.tokens.get(open + 1..close)?.split_at_each(",");
        let spans: Vec<Span> =
            arguments.iter().filter(|it| !it.is_empty()).map(|it| it.span()).collect();
        let text = self.spelling(spans.first()?);
        let found = PATTERN.captures(&text)?;
        let operand = match (found.get(2), &spans[..]) {
            (Some(name), [text]) => Operand {
                expr: self.sole_expr(text)?,
                span: text.start + name.start()..text.start + name.end(),
            },
            (None, [_, value]) => {
                let expr = self.sole_expr(value)?;
                Operand { expr, span: self.exprs[expr].span.clone() }
            }
            _ => return None,
        };
        let padding = found[1].len() + found[4].len();
        let format = found
            .get(3)
            .map_or(Format { padding, ..DECIMAL }, |it| conversion(it.as_str(), padding));
        Some((operand, format, self.tokens[close].span().end))
    }
}

fn printf_format(literal: &str) -> Option<Format> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let named = r#""\s*PRI([diuxXo])(?:32|64|MAX|PTR)"#;
        Regex::new(&format!(r#"^"({TEXT})%(?:(?:ll?|[zjt])?([diuxXo])({TEXT})"|{named})$"#))
            .expect("a valid pattern")
    });
    let found = PATTERN.captures(literal)?;
    let padding = found[1].len() + found.get(3).map_or(0, |text| text.len());
    Some(conversion(found.get(2).or(found.get(4))?.as_str(), padding))
}

fn conversion(letter: &str, padding: usize) -> Format {
    let radix = match letter {
        "x" | "X" => 16,
        "o" => 8,
        "b" => 2,
        _ => 10,
    };
    Format { radix, is_signed: Some(matches!(letter, "d" | "i")), padding }
}
