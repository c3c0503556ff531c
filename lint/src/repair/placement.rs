//! Gives statements the braces, parentheses or comma that the loop's place calls for.

use shiftlint_fixes::{Expression, Guard, Layout, Line, Placed, Plan, Statement};
use shiftlint_site::Site;
use shiftlint_syntax::{NodeKind, Span, Tokens, next_line};

use super::attempt::NoRewrite;
use super::language::{Repairer, Style};

/// The code that a rewrite replaces.
pub(super) struct Place<'p> {
    pub site: &'p Site<'p>,
    pub language: &'p dyn Repairer,
    pub style: &'p Style,
    pub span: Span,
    /// The declarations that go with it.
    pub deleted: Vec<Span>,
}

impl Place<'_> {
    /// `init` is the first clause of a `for`, if the statements keep it.
    pub fn fill(
        &self,
        plan: &Plan,
        mut statements: Vec<Statement>,
        init: Option<&Span>,
    ) -> Result<Placed, NoRewrite> {
        if let Some(placed) = self.embed(plan, &statements)? {
            return Ok(placed);
        }
        let (body, first, mut span) =
            (self.site.body, self.site.candidate.first, self.span.clone());
        let before = body.tokens.before(body.index_at(span.start));
        let after = body.tokens.text(body.index_at(span.end));
        let rest_of_line = body.tokens_in(&(span.end..next_line(body.source, span.end)));
        // After the `#endif` such a word would start a line, and gcc would find that misleading.
        let is_misleading = ["if", "else", "for", "while"].iter().any(|it| rest_of_line.has(it));
        let has_test = self.style.type_test.is_some();
        if (self.style.is_guarded && is_misleading) || (has_test && !body.is_in_block(first)) {
            return Err(NoRewrite::DoesNotFit);
        }
        let is_one_line = plan.print(&statements).len() == 1;
        let mut comma: &[u8] = b"";
        match &mut statements[..] {
            all if body.is_in_block(first) && body.nodes[first].kind != NodeKind::Ternary => {
                if !has_test && self.language.needs_scope(all, init, self.style) {
                    statements = self.scoped(statements);
                }
            }
            [Statement::Tail(value)] if is_one_line && before != "else" => {
                let mut around = body.nodes_around(span.start).map(|id| &body.nodes[id]);
                let is_closure_body = before == "|"
                    && around.any(|it| {
                        it.kind == NodeKind::Lambda
                            && body
                                .tokens_in(&(it.span.start..span.start))
                                .iter()
                                .filter(|token| token.text == "|")
                                .count()
                                == 2
                    });
                let stands_alone = (is_closure_body
                    || matches!(before, "=" | "(" | "," | "return" | "+=" | "["))
                    && matches!(after, ";" | ")" | "," | "}" | "]");
                if before == "=>" {
                    comma = if after == "," { b"" } else { b"," };
                } else if !stands_alone {
                    *value = value.passed_to("");
                }
            }
            // The body of a C `if` or the like.
            [_] if is_one_line && !self.language.has_block_expressions() => {}
            _ => {
                statements = vec![Statement::Block(statements)];
                // rustfmt puts no comma after an arm's block.
                span.end += usize::from(before == "=>" && body.source.get(span.end) == Some(&b','));
            }
        }
        let mut placed = self.place(span, &plan.print(&statements));
        placed.edit.text.extend(comma);
        Ok(placed)
    }

    /// Puts the lines in the place of `span`, or beside it if the style keeps that.
    pub fn place(&self, span: Span, lines: &[Line]) -> Placed {
        let layout = Layout::new(self.site.body.source, span);
        let guard = Guard {
            needs_builtin: self.style.is_guarded,
            type_test: self.style.type_test.as_deref(),
            moved: self.deleted.clone(),
        };
        if self.style.keeps_loop() { layout.guard(lines, &guard) } else { layout.replace(lines) }
    }

    /// In braces. A declaration of the source stays outside, because its variable must outlive them.
    fn scoped(&self, mut statements: Vec<Statement>) -> Vec<Statement> {
        let mut outside = Vec::new();
        for statement in &mut statements {
            if let Statement::Declaration { name, head, value } = statement.clone() {
                let target = Expression::quoted(&name);
                *statement = Statement::Assignment { target, operator: "", value };
                // Before C++20, a function with a variable that lacks a value is not `constexpr`.
                outside.push(Statement::Declaration { name, head, value: Expression::quoted("0") });
            }
        }
        outside.push(Statement::Block(statements));
        outside
    }
}
