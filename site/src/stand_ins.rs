//! What a probe has in the place of code that it cannot hold: a character, a library's call, or the
//! function's call of itself.

use shiftlint_syntax::{Edit, ExprId, ExprKind, Form, LastRung, NodeKind, Span, apply, blank_span};

use crate::reason::Unresolved;
use crate::site::Site;

impl Site<'_> {
    pub(crate) fn find_stand_ins(&mut self) -> Result<(), Unresolved> {
        let (body, language, candidate) = (self.body, self.language, self.candidate.clone());
        let mut edits = match &candidate.form {
            Form::Recursion { call } => {
                let unknown = || Unresolved::Unknown(body.name().to_owned());
                let result = self.declared_return_type().ok_or_else(unknown)?;
                language.as_loop(self, *call, &result.in_probe)
            }
            form if form.is_expression() => language.library_calls(self)?,
            Form::Ladder { last_rung: Some(_) } => {
                let end = candidate.region.end;
                vec![Edit::new(end..end, self.ladder_end())]
            }
            _ => Vec::new(),
        };
        let characters = self.exprs().into_iter().filter(|_| candidate.form == Form::Loop);
        edits.extend(characters.filter_map(|id| self.character(id)));
        for edit in &edits {
            blank_span(&mut self.code, candidate.region.start, &edit.span);
        }
        self.stand_ins = edits;
        Ok(())
    }

    /// What completes a ladder that lacks its last branch, the one with the error.
    fn ladder_end(&self) -> &'static str {
        match self.body.nodes[self.candidate.first].kind {
            NodeKind::Ternary => " : 0",
            NodeKind::Match => ", _ => 0 }",
            _ if self.body.returns_in(&self.candidate.region)
                && !self.body.is_function_result(self.candidate.last) =>
            {
                ""
            }
            _ => " else { 0 }",
        }
    }

    /// A rewrite's code as a probe has it: in the ladder's last rung, if that stays.
    pub fn in_last_rung(&self, code: String) -> String {
        let Some(LastRung { test, .. }) = self.candidate.form.last_rung() else { return code };
        match self.ladder_end() {
            "" => format!("if ({test}) {{ {code} }}"),
            " : 0" => format!("({test}) ? ({code}) : 0"),
            _ => format!("if ({test}) {{ {code} }} else {{ 0 }}"),
        }
    }

    /// The region as a probe has it.
    pub(crate) fn code_with_stand_ins(&self) -> String {
        let start = self.candidate.region.start;
        let moved = |edit: &Edit| {
            Edit::new(edit.span.start - start..edit.span.end - start, edit.text.clone())
        };
        let edits: Vec<Edit> = self.stand_ins.iter().map(moved).collect();
        String::from_utf8_lossy(&apply(self.code.as_bytes(), &edits)).into_owned()
    }

    /// An ASCII character as its number. Rust's is an integer only as a byte.
    fn character(&self, id: ExprId) -> Option<Edit> {
        let expr = Some(&self.body.exprs[id]).filter(|it| it.kind == ExprKind::Text)?;
        let text = self.body.spelling(&expr.span);
        let (prefix, inside) = text.strip_suffix('\'')?.split_once('\'')?;
        let value = match inside.as_bytes() {
            &[plain] => plain,
            [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
            [b'\\', ..] => u8::from_str_radix(&inside[1..], 8).ok()?,
            _ => return None,
        };
        let suffix = match prefix {
            "b" => "u8",
            _ if self.body.has_block_values() => return None,
            "U" => "u",
            _ => "",
        };
        value.is_ascii().then(|| Edit::new(expr.span.clone(), format!("{value}{suffix}")))
    }

    /// Makes a recursive call set the parameters instead: `open`, then `a = x`, `b = y` and so on,
    /// each after `separator`, and then `close`.
    pub(crate) fn assigning(&self, call: ExprId, [open, separator, close]: [&str; 3]) -> Vec<Edit> {
        let body = self.body;
        let (whole, mut edits) = (&body.exprs[call].span, Vec::new());
        let (mut copied, mut lead) = (whole.start, open);
        for (&argument, parameter) in body.exprs[call].operands[1..].iter().zip(body.parameters()) {
            let Span { start, end } = body.exprs[argument].span;
            edits.push(Edit::new(
                copied..start,
                format!("{lead}{separator} {} = ", parameter.name.text),
            ));
            (copied, lead) = (end, "");
        }
        edits.push(Edit::new(copied..whole.end, format!("{separator} {close}")));
        edits
    }

    /// Puts the region between two texts.
    pub(crate) fn enclosing(&self, before: String, after: &str) -> [Edit; 2] {
        let Span { start, end } = self.candidate.region;
        [Edit::new(start..start, before), Edit::new(end..end, after)]
    }
}
