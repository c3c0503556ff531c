//! Makes a site of a candidate, step by step.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_project::SymbolTable;
use shiftlint_syntax::{
    Body, Candidate, ExprKind, Language, Lexeme, NodeId, NodeKind, Token, Tokens, blank_span,
    covers,
};

use crate::c_family::CFamily;
use crate::environment::Environment;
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
        let (language, region) = (language_of(body.language), &candidate.region);
        let mut code = body.code(region).to_owned();
        for absent in
            language.absent_parts(body, region).iter().chain(&body.nodes[candidate.first].init)
        {
            blank_span(&mut code, region.start, absent);
        }
        let mut site = Self {
            body,
            symbols,
            language,
            variables: Vec::new(),
            environment: Environment::new(body, symbols, language, candidate.first),
            code,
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
        site.environment.step_name =
            site.step_operand().and_then(|operand| operand.rsplit("::").next().map(String::from));
        site.reject_jumps()?;
        site.unwrap_results();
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
            "break" | "continue" => self.candidate.is_ladder,
            word => token.lexeme == Lexeme::Label && word != own_label,
        };
        if tokens.iter().any(leaves) { Err(NotInteger::Jumps) } else { Ok(()) }
    }

    /// Takes `Ok(` and `)` from around the region's results, if all of them have it.
    fn unwrap_results(&mut self) {
        let (body, region, last) = (self.body, self.candidate.region.clone(), self.candidate.last);
        let is_result = |&id: &NodeId| match body.nodes[id].kind {
            NodeKind::Return => covers(&region, &body.nodes[id].span),
            kind => kind == NodeKind::Simple && id == last,
        };
        let wrapped = |node: NodeId| {
            let call = body.value_of(node)?;
            let (ExprKind::Call, &[callee, value]) = body.parts(call) else { return None };
            Some((
                body.code(&body.exprs[callee].span),
                &body.exprs[call].span,
                &body.exprs[value].span,
            ))
        };
        let results = (self.candidate.first..body.nodes.len())
            .take_while(|&id| body.nodes[id].span.start < region.end);
        let Some(calls) = results.filter(is_result).map(wrapped).collect::<Option<Vec<_>>>() else {
            return;
        };
        self.wrapper = calls
            .iter()
            .map(|it| it.0)
            .all_equal_value()
            .ok()
            .filter(|it| self.language.wrappers().contains(it));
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
            .or(aliased
                .map(|(left, right)| Obstacle::Aliasing(left.text.clone(), right.text.clone())))
    }
}
