//! A candidate made ready for the compiler: its variables, their types, and the code before it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use shiftlint_project::SymbolTable;
use shiftlint_syntax::{
    Binding, BindingId, Body, Candidate, NodeKind, Span, Tokens, blank_span, operand_after,
    own_steps, tokenize,
};

use crate::environment::{Environment, Unresolved};
use crate::{facts, obstacles};

/// The types that an expression has, or why clang could not tell.
pub type TypeAnswer = Result<Vec<String>, String>;

/// What a compiler has said of types, by expression.
pub type Answers = HashMap<String, TypeAnswer>;

/// A type as the probe and as the source write it.
#[derive(Clone, Debug, Default)]
pub struct Type {
    pub in_probe: String,
    pub in_source: String,
}

/// Something that the loop reads or writes: a local, a member, an element, what a pointer points to.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// Its first mention in the region.
    pub span: Span,
    pub text: String,
    pub probe_name: String,
    pub ty: Type,
    /// If it is just a local.
    pub binding: Option<BindingId>,
    /// Code that does not name it may read or change it.
    pub escapes: bool,
    pub is_written: bool,
    pub is_live: bool,
    pub is_in_union: bool,
    /// Its type is the compiler's answer.
    pub is_answered: bool,
    /// The expression that a `match` tests, which may be computed only once.
    pub is_computed: bool,
}

/// How a region's own value leaves it.
#[derive(Clone, Debug)]
pub struct Yield {
    pub ty: Type,
    pub is_function_result: bool,
}

#[derive(Clone)]
pub struct Site<'a> {
    pub body: &'a Body<'a>,
    pub symbols: &'a SymbolTable<'a>,
    pub candidate: Candidate,
    /// By slot.
    pub variables: Vec<Variable>,
    pub environment: Environment<'a>,
    /// The region as the default build sees it, less the first clause of a `for`.
    pub code: String,
    pub return_type: Option<Type>,
    pub yields: Option<Yield>,
    /// `Ok` or `Some`, if all that the region returns is wrapped in it. `code` leaves it out.
    pub wrapper: Option<&'a str>,
    /// Probe statements for what the code before the region establishes.
    pub facts: String,
    /// The locals that `facts` says something of.
    pub tracked: Vec<BindingId>,
    /// It relies on no code around the loop, and leaves every variable as the loop does.
    pub is_self_contained: bool,
    /// The expressions whose types are only guessed, with the cause.
    pub open: Vec<(String, String)>,
    /// Why there can be no fix.
    pub obstacle: Option<String>,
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
        let mut site = Self {
            body,
            symbols,
            variables: Vec::new(),
            environment: Environment::new(body, symbols, candidate.first),
            code: default_code(body, &candidate),
            return_type: None,
            yields: None,
            wrapper: None,
            facts: String::new(),
            tracked: Vec::new(),
            is_self_contained: false,
            open: Vec::new(),
            obstacle: None,
            candidate,
        };
        site.environment.step_name =
            site.step_operand().and_then(|operand| operand.rsplit("::").next().map(String::from));
        site.reject_jumps()?;
        site.unwrap_results();
        site.find_variables(answers)?;
        site.find_result_types(answers)?;
        let hidden = behind_macros();
        site.judge_variables(hidden);
        facts::establish(&mut site, hidden);
        site.obstacle = site.obstacle.take().or_else(|| obstacles::find(&site));
        Ok(site)
    }

    /// The same loop, as if any code could change its variables before it and read them after it.
    pub fn self_contained(&self, behind_macros: &HashSet<String>) -> Self {
        let mut site = Self { is_self_contained: true, ..self.clone() };
        for variable in &mut site.variables {
            let local = variable.binding.map(|id| &self.body.bindings[id]);
            let is_outer = |it: &Binding| !self.candidate.region.contains(&it.name.start);
            if local.is_some_and(|local| is_outer(local) && !local.declared.is_const) {
                (variable.escapes, variable.is_live) = (true, true);
            }
        }
        facts::establish(&mut site, behind_macros);
        site
    }

    /// The first shift amount, unless it is a literal or a variable that the loop changes.
    pub fn step_operand(&self) -> Option<String> {
        let tokens = self.body.tokens_in(&self.candidate.region);
        let own = own_steps(tokens)
            .into_iter()
            .find(|(_, step)| step.is_shift)
            .map(|(_, step)| step.amount);
        let stride = || {
            tokens
                .iter()
                .position(|token| token.text == "+=")
                .filter(|_| tokens.has(">>"))
                .map(|index| operand_after(tokens, index))
        };
        let amount = own.or_else(stride)?;
        amount.iter().any(|token| token.is_name()).then(|| self.body.spelling(&amount.span()))
    }

    fn unwrap_results(&mut self) {
        let (body, region) = (self.body, self.candidate.region.clone());
        let tokens = body.tokens_in(&region);
        let tail = Some(&body.nodes[self.candidate.last])
            .filter(|last| last.kind == NodeKind::Simple)
            .map(|last| last.span.start);
        let values = (0..tokens.len())
            .filter(|&index| tokens.before(index) == "return" || Some(tokens[index].start) == tail);
        let is_whole = |index: usize| {
            tokens.text(index + 1) == "("
                && matches!(tokens.text(tokens.closing(index + 1) + 1), ";" | "," | "}" | "")
        };
        let wrapper = values
            .clone()
            .map(|index| is_whole(index).then(|| tokens.text(index)))
            .all_equal_value()
            .ok()
            .flatten();
        self.wrapper =
            wrapper.filter(|wrapper| body.is_rust() && matches!(*wrapper, "Ok" | "Some"));
        for index in values.filter(|_| self.wrapper.is_some()) {
            let unwrapped = [
                tokens[index].span(),
                tokens[index + 1].span(),
                tokens[tokens.closing(index + 1)].span(),
            ];
            unwrapped.iter().for_each(|span| blank_span(&mut self.code, region.start, span));
        }
    }

    fn reject_jumps(&self) -> Result<(), Unresolved> {
        let tokens = self.body.tokens_in(&self.candidate.region);
        let leaves = |word: &str| self.candidate.is_ladder && tokens.has(word);
        let own_label =
            tokens.first().filter(|token| token.text.starts_with('\'')).map(|token| token.text);
        let has_foreign_label = tokens
            .iter()
            .any(|token| token.text.starts_with('\'') && Some(token.text) != own_label);
        if ["goto", "case", "default", "throw", "co_return"].iter().any(|word| tokens.has(word))
            || leaves("break")
            || leaves("continue")
            || has_foreign_label
        {
            return Err(Unresolved::NotInteger("control jumps into it or out of it".to_owned()));
        }
        Ok(())
    }

    /// Whether a macro may open a loop around the region, which the tree would not show.
    pub(crate) fn has_hidden_structure(&self) -> bool {
        self.body.ancestors(self.candidate.first).any(|id| {
            self.body.nodes[id].kind == NodeKind::Broken || obstacles::follows_macro(self.body, id)
        })
    }

    fn judge_variables(&mut self, behind_macros: &HashSet<String>) {
        let (body, candidate, is_hidden) =
            (self.body, &self.candidate, self.has_hidden_structure());
        for variable in &mut self.variables {
            let Some(binding) = variable.binding else { continue };
            let is_const = body.bindings[binding].declared.is_const;
            variable.escapes = !is_const
                && (is_hidden
                    || behind_macros.contains(body.bindings[binding].name.text)
                    || body.escapes(binding, &candidate.region));
            variable.is_written = body.may_change(binding, &candidate.region);
            variable.is_live =
                !is_const && (variable.escapes || body.is_live_after(binding, candidate.last));
        }
    }

    /// Whether the expression is of some built-in integer type, because Rust made it from literals.
    pub fn is_surely_integer(&self, expression: &str) -> bool {
        let binding = self
            .variables
            .iter()
            .find(|variable| variable.text == expression)
            .map(|variable| variable.binding);
        let init = binding.map(|binding| self.body.bindings[binding?].init.clone());
        let is_literal = |init: Span| {
            self.body
                .tokens_in(&init)
                .iter()
                .all(|token| token.integer().is_some() || token.text == "-")
        };
        self.body.is_rust() && init.is_none_or(|init| init.is_some_and(is_literal))
    }

    /// Whether the variable has 32 bits on a 32-bit target and 64 on a 64-bit one.
    pub fn is_pointer_sized(&self, slot: usize) -> bool {
        let name = self.underlying_type(slot).replace("unsigned ", "");
        [
            "usize",
            "isize",
            "size_t",
            "ssize_t",
            "ptrdiff_t",
            "uintptr_t",
            "intptr_t",
            "long",
            "long int",
        ]
        .contains(&name.as_str())
    }

    /// A variable's type, through the aliases that every build agrees on.
    pub fn underlying_type(&self, slot: usize) -> &str {
        let mut name = self.variables[slot].ty.in_probe.as_str();
        loop {
            name = name.rsplit("::").next().unwrap_or(name);
            match self.environment.get(name).and_then(|known| known.aliased.as_deref()) {
                Some(aliased) if !aliased.ends_with(name) => name = aliased,
                _ => return name,
            }
        }
    }

    pub fn return_slot(&self) -> usize {
        self.variables.len()
    }

    pub fn value_slot(&self) -> usize {
        self.variables.len() + 1
    }
}

fn default_code(body: &Body, candidate: &Candidate) -> String {
    let region = &candidate.region;
    let mut code = body.code(region).to_owned();
    let mut absent: Vec<Span> = body.nodes[candidate.first].init.iter().cloned().collect();
    // No macro is defined, so `#ifndef` and `#else` are the sides that count.
    for branch in body.text.branches_in(region) {
        let opens_with =
            |index: usize| body.text.directives[body.text.branches[index].directive].tokens();
        let is_negated =
            opens_with(branch.group).text(0) == "ifndef" || opens_with(branch.group).text(1) == "!";
        if (body.text.directives[branch.directive].name() == "else") == is_negated {
            absent.push(branch.span.start..branch.span.end.min(region.end));
        }
    }
    let tokens = tokenize(body.code(region), region.start, body.language);
    for index in (0..tokens.len()).filter(|&index| body.is_rust() && tokens.text(index) == "#") {
        let attribute = &tokens[index..=tokens.closing(index + 1)];
        let gated = body
            .nodes_in(&(attribute.span().end..region.end))
            .next()
            .filter(|_| attribute.has("cfg") && !attribute.has("not"));
        absent.push(
            attribute.span().start
                ..gated.map_or(attribute.span().end, |statement| statement.span.end),
        );
    }
    absent.iter().for_each(|span| blank_span(&mut code, region.start, span));
    code
}
