//! Makes a site of a candidate, step by step.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_project::SymbolTable;
use shiftlint_syntax::{
    Body, Candidate, ExprId, ExprKind, Language, Lexeme, Node, NodeKind, Token, Tokens, blank_span,
};

use crate::c_family::CFamily;
use crate::environment::Environment;
use crate::events::{Event, events_up_to};
use crate::facts;
use crate::reason::{NotInteger, Obstacle, Unresolved};
use crate::rust::Rust;
use crate::site::{Answers, Site, SiteLanguage, Variable};

fn language_of(language: Language) -> &'static dyn SiteLanguage {
    match language {
        Language::C | Language::Cpp => &CFamily,
        Language::Rust => &Rust,
    }
}

impl<'a> Site<'a> {
    /// `behind_macros` are the names that the function's macros use.
    pub fn new(
        body: &'a Body<'a>,
        symbols: &'a SymbolTable<'a>,
        candidate: Candidate,
        behind_macros: &dyn Fn() -> &'a HashSet<String>,
        answers: &Answers,
    ) -> Result<Self, Unresolved> {
        let (language, region) = (language_of(body.language), candidate.region.clone());
        let mut site = Self {
            body,
            symbols,
            language,
            variables: Vec::new(),
            environment: Environment::new(body, symbols, language, candidate.first),
            code: body.code(&region).to_owned(),
            stand_ins: Vec::new(),
            return_type: None,
            yields: None,
            wrapper: None,
            facts: String::new(),
            tracked: Vec::new(),
            is_self_contained: false,
            open: Vec::new(),
            type_test: None,
            obstacle: None,
            candidate,
        };
        for absent in language.absent_parts(body, &region).iter().chain(&site.init()) {
            blank_span(&mut site.code, region.start, absent);
        }
        site.environment.step_name =
            site.step_operand().and_then(|operand| operand.rsplit("::").next().map(String::from));
        site.reject_jumps()?;
        site.reject_pinned_operand()?;
        site.unwrap_results();
        site.find_stand_ins()?;
        site.find_variables(answers)?;
        site.find_result_types(answers)?;
        site.judge_variables(behind_macros());
        facts::establish(&mut site, behind_macros());
        site.obstacle = site.obstacle.take().or_else(|| site.find_obstacle());
        Ok(site)
    }

    /// The same loop, as if any code could change its variables before it and read them after it.
    pub fn self_contained(&self, behind_macros: &HashSet<String>) -> Self {
        let mut site = Self { is_self_contained: true, ..self.clone() };
        for variable in &mut site.variables {
            let local = variable.binding.map(|id| &self.body.bindings[id]);
            if local.is_some_and(|it| {
                !self.candidate.region.contains(&it.name.start) && !it.declared.is_const
            }) {
                (variable.escapes, variable.is_live) = (true, true);
            }
        }
        facts::establish(&mut site, behind_macros);
        site
    }

    fn reject_jumps(&self) -> Result<(), NotInteger> {
        let tokens = self.body.tokens_in(&self.candidate.region);
        let own_label = tokens.text(0);
        let leaves = |token: &Token| match token.text {
            "goto" | "case" | "default" | "throw" | "co_return" => true,
            "break" | "continue" => self.candidate.form.is_ladder(),
            word => token.lexeme == Lexeme::Label && word != own_label,
        };
        if tokens.iter().any(leaves) { Err(NotInteger::Jumps) } else { Ok(()) }
    }

    /// After `if (v == limit())` the probe would still take `v` for any value.
    fn reject_pinned_operand(&self) -> Result<(), NotInteger> {
        let body = self.body;
        let Some(operand) = self.candidate.form.operand() else { return Ok(()) };
        let name = body.tokens_in(&operand.span).joined();
        let is_fixed =
            |id: ExprId| body.tokens_of(id).iter().all(|it| body.binding_at(it.start).is_none());
        let pins = |event: &Event| {
            let (test, holds) = match event {
                Event::Test(test, holds) => (test, *holds),
                Event::Run(id)
                    if let Node { kind: NodeKind::If, condition: Some(test), span, .. } =
                        &body.nodes[*id]
                        && body.returns_in(span) =>
                {
                    (test, false)
                }
                _ => return false,
            };
            matches!(body.sole_expr(test).map(|it| body.parts(it)), Some((ExprKind::Binary(operator), &[left, right]))
                if *operator == if holds { "==" } else { "!=" } && body.tokens_of(left).joined() == name && is_fixed(right))
        };
        if events_up_to(body, &self.candidate).iter().any(pins) {
            Err(NotInteger::Pinned(name))
        } else {
            Ok(())
        }
    }

    /// Takes `Ok(` and `)` from around the region's results. If one lacks them, no probe compiles.
    fn unwrap_results(&mut self) {
        let (body, region) = (self.body, self.candidate.region.clone());
        let wrapped = |call: ExprId| {
            let (ExprKind::Call, &[callee, value]) = body.parts(call) else { return None };
            let (name, expr) = (body.code(&body.exprs[callee].span), &body.exprs[call]);
            let is_result = body.nodes[expr.node].kind == NodeKind::Return
                || body.is_function_result(expr.node)
                || (body.nodes[expr.node].kind == NodeKind::Arm
                    && body.is_function_result(self.candidate.last));
            (expr.parent.is_none() && is_result && self.language.wrappers().contains(&name))
                .then_some((name, &expr.span, &body.exprs[value].span))
        };
        let calls = body.exprs_in(&region).filter_map(wrapped).collect_vec();
        self.wrapper = calls.iter().map(|it| it.0).all_equal_value().ok();
        for (_, call, value) in calls.into_iter().filter(|_| self.wrapper.is_some()) {
            blank_span(&mut self.code, region.start, &(call.start..value.start));
            blank_span(&mut self.code, region.start, &(value.end..call.end));
        }
    }

    fn judge_variables(&mut self, behind_macros: &HashSet<String>) {
        let (body, candidate) = (self.body, &self.candidate);
        let is_hidden = body.has_hidden_structure(candidate.first);
        for variable in &mut self.variables {
            let Some(binding) = variable.binding else { continue };
            let local = &body.bindings[binding];
            variable.escapes = !local.declared.is_const
                && (is_hidden
                    || behind_macros.contains(local.name.text)
                    || body.escapes(binding, &candidate.region));
            variable.is_written = body.may_change(binding, &candidate.region);
            variable.is_live = !local.declared.is_const
                && (variable.escapes || body.is_live_after(binding, candidate.last));
        }
    }

    fn find_obstacle(&self) -> Option<Obstacle> {
        let (body, first) = (self.body, self.candidate.first);
        let has_attribute =
            body.ancestors(first).take(1).any(|id| body.nodes[id].kind == NodeKind::Attribute);
        let has_label = body.labels.iter().any(|label| self.candidate.region.contains(label));
        let overlap = |&(left, right): &(&Variable, &Variable)| {
            (left.is_written || right.is_written) && self.language.may_overlap(body, left, right)
        };
        let aliased = self.variables.iter().tuple_combinations().find(overlap);
        self.language
            .obstacle(self)
            .or((has_attribute || body.follows_macro(first)).then_some(Obstacle::AfterMacro))
            .or(has_label.then_some(Obstacle::Label))
            .or((body.nodes[first].init != self.init()).then_some(Obstacle::InHeader))
            .or(aliased
                .map(|(left, right)| Obstacle::Aliasing(left.text.clone(), right.text.clone())))
    }
}
