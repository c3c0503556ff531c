//! Finds the variables of a region, and defines its other names.

use itertools::Itertools;
use shiftlint_syntax::{
    Binding, ExprId, ExprKind, NodeKind, Operand, Span, Tokens, covers, tokenize,
};

use crate::environment::Variation;
use crate::reason::{NotInteger, Unresolved};
use crate::site::{Answers, Site, Type, Variable};

/// Slots are bits of a word, and real loops have a handful.
const MAX_VARIABLES: usize = 16;

impl<'a> Site<'a> {
    /// Those of the region that the default build has.
    pub fn exprs(&self) -> Vec<ExprId> {
        let (body, region) = (self.body, &self.candidate.region);
        let is_present =
            |&id: &ExprId| self.code.as_bytes()[body.exprs[id].span.start - region.start] != b' ';
        body.exprs_in(region).filter(is_present).collect()
    }

    pub(crate) fn find_variables(&mut self, answers: &Answers) -> Result<(), Unresolved> {
        let (body, exprs) = (self.body, self.exprs());
        if exprs.iter().any(|&id| body.exprs[id].kind == ExprKind::Text) {
            return Err(NotInteger::Text.into());
        }
        let written = exprs
            .iter()
            .filter_map(|&id| body.target(id))
            .map(|id| body.tokens_of(id).joined())
            .collect_vec();
        let mut places = Vec::from_iter(match self.candidate.form.operand().cloned() {
            Some(operand) => Some(self.add_operand(operand, answers)?),
            None => self.add_scrutinee(answers)?,
        });
        for id in exprs {
            let span = &body.exprs[id].span;
            if places.last().is_some_and(|last| covers(last, span)) {
                continue;
            }
            self.reject_template_call(id)?;
            if self.is_variable(id, &written) {
                places.push(span.clone());
                self.add_variable(id, &written, answers)?;
            }
        }
        if self.variables.len() > MAX_VARIABLES {
            return Err(NotInteger::TooManyVariables.into());
        }
        let code = self.code.clone();
        let tokens = tokenize(&code, self.candidate.region.start, body.language);
        let is_declared = |offset: usize| {
            body.binding_at(offset).is_some()
                || self.inner_bindings().any(|it| it.name.start == offset)
                || body.labels.contains(&offset)
                || places.iter().any(|place| place.contains(&offset))
        };
        let is_bound = tokens.iter().map(|token| is_declared(token.start)).collect_vec();
        self.environment.require(&tokens, &|index| is_bound[index])
    }

    /// Those that the region declares, but for the first clause of a `for`.
    fn inner_bindings(&self) -> impl Iterator<Item = &'a Binding<'a>> {
        let (body, region) = (self.body, &self.candidate.region);
        let init = self.init().unwrap_or_default();
        let later = body.bindings.iter().rev().take_while(|it| it.scope.start > region.start);
        later.filter(move |it| region.contains(&it.name.start) && !init.contains(&it.name.start))
    }

    /// A probe could not define the template.
    fn reject_template_call(&self, id: ExprId) -> Result<(), NotInteger> {
        let (body, name) = (self.body, self.body.tokens_of(id));
        let is_instance = body.call_of(id).is_some() && name.before(name.len()).starts_with('>');
        match name.iter().position(|token| token.text == "<").filter(|_| is_instance) {
            Some(open) => Err(NotInteger::Calls(name.before(open).to_owned())),
            None => Ok(()),
        }
    }

    /// Makes the whole of `match v.len() as u32` one variable.
    fn add_scrutinee(&mut self, answers: &Answers) -> Result<Option<Span>, Unresolved> {
        let (body, first) = (self.body, &self.body.nodes[self.candidate.first]);
        let tested = first
            .condition
            .as_ref()
            .filter(|_| first.kind == NodeKind::Match && !self.candidate.form.is_expression())
            .and_then(|it| body.sole_expr(it));
        let Some(expr) = tested.filter(|&it| body.root_of_place(it).is_none()) else {
            return Ok(None);
        };
        self.add_computed(expr, answers).map(Some)
    }

    /// Makes the one variable of an expression. No guess may stand for its type, since the same
    /// text is right for a real number or a string.
    fn add_operand(
        &mut self,
        Operand { expr, span }: Operand,
        answers: &Answers,
    ) -> Result<Span, Unresolved> {
        let body = self.body;
        if body.exprs[expr].kind == ExprKind::Text {
            let text = body.spelling(&span);
            let binding = body
                .bindings
                .iter()
                .rposition(|it| it.name.text == text && it.scope.contains(&span.start));
            let binding = Some(binding.ok_or_else(|| NotInteger::Name(text.clone()))?);
            let mut variable = Variable {
                expr,
                span: span.clone(),
                probe_name: text.clone(),
                text,
                binding,
                ..Variable::default()
            };
            self.find_type(&mut variable, answers)?;
            self.variables.push(variable);
            return Ok(span);
        }
        if body.root_of_place(expr).is_none() {
            self.add_computed(expr, answers)?;
            let only_reads = |id: ExprId| match body.parts(id) {
                (ExprKind::Call, &[method]) => {
                    matches!(body.exprs[method].kind, ExprKind::Member("size" | "length" | "len"))
                }
                (ExprKind::Call | ExprKind::Unknown | ExprKind::Nested, _) => false,
                _ => body.target(id).is_none(),
            };
            self.variables[0].is_computed = !body.exprs_in(&span).all(only_reads);
            return Ok(span);
        }
        let guesses = self.environment.assumptions.len();
        self.add_variable(expr, &[], answers)?;
        let type_name = self.environment.get(self.underlying_type(0));
        let is_open = type_name.is_some_and(|it| it.variation == Variation::OpenType);
        if is_open || self.environment.assumptions.len() > guesses {
            self.environment.assumptions.truncate(guesses);
            let text = self.variables[0].text.clone();
            self.variables[0].ty = self.answered_type(&text, None, &text, answers)?;
        }
        Ok(span)
    }

    fn add_computed(&mut self, expr: ExprId, answers: &Answers) -> Result<Span, Unresolved> {
        let body = self.body;
        let span = body.exprs[expr].span.clone();
        let text = body.spelling(&span);
        let ty = match &body.exprs[expr].kind {
            ExprKind::Cast(to)
                if self.environment.attempt(|it| it.require_text(body.code(to))).is_ok() =>
            {
                Type::named(body.code(to))
            }
            _ => self.answered_type(&text, None, &text, answers)?,
        };
        let probe_name = "scrutinee".to_owned();
        self.variables.push(Variable {
            expr,
            span: span.clone(),
            text,
            probe_name,
            ty,
            is_computed: true,
            ..Variable::default()
        });
        Ok(span)
    }

    /// `written` spells each object that the region assigns.
    fn is_variable(&self, id: ExprId, written: &[String]) -> bool {
        let body = self.body;
        let Some(root) = body.root_of_place(id) else { return false };
        let start = body.exprs[root].span.start;
        let declaration = body.local(root).map_or(start, |local| body.bindings[local].name.start);
        if self.inner_bindings().any(|it| it.name.start == declaration) {
            return false;
        }
        let (path, name) = (body.tokens_of(root), body.last_name(root).unwrap_or_default());
        body.local(root).is_some()
            || root != id
            || written.contains(&path.joined())
            || (!self.environment.is_built_in(name)
                && path.text(0) != "std"
                && self.language.is_outer_variable(self, name))
    }

    fn add_variable(
        &mut self,
        expr: ExprId,
        written: &[String],
        answers: &Answers,
    ) -> Result<(), Unresolved> {
        let (body, span) = (self.body, self.body.exprs[expr].span.clone());
        let spelt = |id: ExprId| body.tokens_of(id).joined();
        if self.variables.iter().any(|known| spelt(known.expr) == spelt(expr)) {
            return Ok(());
        }
        let subscripts = body
            .exprs_in(&span)
            .filter(|&id| body.exprs[id].kind == ExprKind::Index)
            .flat_map(|id| &body.exprs[id].operands[1..]);
        let moves =
            |id: ExprId| body.exprs[id].kind == ExprKind::Call || written.contains(&spelt(id));
        if subscripts.flat_map(|&id| body.exprs_in(&body.exprs[id].span)).any(moves) {
            return Err(NotInteger::MovingSubscript.into());
        }
        let (binding, text) = (body.local(expr), body.spelling(&span));
        let is_plain = binding.is_some() && text != "self";
        let mut variable = Variable {
            probe_name: if is_plain {
                spelt(expr)
            } else {
                format!("place{}", self.variables.len())
            },
            is_written: written.contains(&spelt(expr)),
            escapes: true,
            is_live: true,
            expr,
            span,
            text,
            binding,
            ..Variable::default()
        };
        self.find_type(&mut variable, answers)?;
        self.variables.push(variable);
        Ok(())
    }
}
