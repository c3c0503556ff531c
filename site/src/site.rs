//! A candidate made ready for the compiler: its variables, their types, and the code before it.

use std::collections::HashMap;

use itertools::Itertools;
use shiftlint_project::SymbolTable;
use shiftlint_syntax::{
    BindingId, Body, Candidate, Edit, ExprId, ExprKind, Form, Node, Span, Token, Tokens, find_word,
    stepping_method,
};

use crate::environment::{Environment, ProbeLanguage};
use crate::reason::{Obstacle, Unresolved};

/// The types that an expression has, or why clang could not tell.
pub type TypeAnswer = Result<Vec<String>, String>;

/// Appended to an answer that one of several `cfg`-gated aliases may have decided.
pub const DEPENDS_ON_CFG: &str = "cfg";

/// What a compiler has said of types, by expression.
pub type Answers = HashMap<String, TypeAnswer>;

/// A type as the probe and as the source write it.
#[derive(Clone, Debug, Default)]
pub struct Type {
    pub in_probe: String,
    pub in_source: String,
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self { in_probe: name.to_owned(), in_source: name.to_owned() }
    }
}

/// Something that the loop reads or writes: a local, a member, an element, what a pointer points to.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// Its first mention in the region.
    pub expr: ExprId,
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
    /// What a `match` tests or an expression counts, which may be computed only once.
    pub is_computed: bool,
}

/// How a region's own value leaves it.
#[derive(Clone, Debug)]
pub struct Yield {
    pub ty: Type,
    pub is_function_result: bool,
}

/// Lets only built-in integer types of up to 64 bits through to a rewrite. The rest keep the loop.
#[derive(Clone, Debug)]
pub struct TypeTest {
    pub type_name: String,
    /// What it must test besides the size.
    pub standard_trait: Option<&'static str>,
    /// Nothing else keeps a class from the template.
    pub is_open: bool,
}

/// What differs between the languages in making a site.
pub(crate) trait SiteLanguage: ProbeLanguage {
    /// What the default build leaves out of the region.
    fn absent_parts(&self, body: &Body, region: &Span) -> Vec<Span>;
    /// What a result may be wrapped in and still be a count.
    fn wrappers(&self) -> &'static [&'static str] {
        &[]
    }
    /// Whether a name that is no local, and that the loop only reads, is a variable.
    fn is_outer_variable(&self, site: &Site, name: &str) -> bool;

    fn type_of_local(
        &self,
        environment: &mut Environment,
        id: BindingId,
    ) -> Result<Type, Unresolved>;
    fn type_of_place(
        &self,
        site: &mut Site,
        variable: &mut Variable,
        place: ExprId,
    ) -> Result<Type, Unresolved>;
    /// What stands in for a type until a compiler has been asked.
    fn guessed_type(&self) -> &'static str;
    /// What other builds may have where the compiler has answered so.
    fn supposed_types(
        &self,
        environment: &mut Environment,
        answered: &[&str],
    ) -> Result<&'static [&'static str], Unresolved>;
    /// How a fix names the type of an expression.
    fn spelt_type(&self, body: &Body, expression: &str, answered: &str) -> String;
    /// The return type, where that comes before the function's name.
    fn leading_result<'t, 'a>(&self, body: &'t Body<'a>) -> Option<&'t [Token<'a>]>;
    /// That of a small literal. `None` where it is inferred.
    fn literal_type(&self) -> Option<&'static str>;
    /// That of the region's own value, if it has one.
    fn yielded_type(&self, site: &mut Site, answers: &Answers) -> Result<Option<Type>, Unresolved>;

    /// Stand-ins that make a loop of a function whose one `call` is of itself.
    fn as_loop(&self, site: &Site, call: ExprId, result_type: &str) -> Vec<Edit>;

    /// Stand-ins for what an expression calls.
    fn library_calls(&self, site: &Site) -> Result<Vec<Edit>, Unresolved>;

    /// That of a text's length, from the call of `callee`.
    fn length_type(&self, callee: &str) -> &'static str;

    fn obstacle(&self, site: &Site) -> Option<Obstacle>;
    fn may_overlap(&self, body: &Body, left: &Variable, right: &Variable) -> bool;
}

#[derive(Clone)]
pub struct Site<'a> {
    pub body: &'a Body<'a>,
    pub symbols: &'a SymbolTable<'a>,
    pub(crate) language: &'static dyn SiteLanguage,
    pub candidate: Candidate,
    /// By slot.
    pub variables: Vec<Variable>,
    pub environment: Environment<'a>,
    /// The region as the default build sees it, less the first clause of a `for`.
    pub code: String,
    /// What probes have in the place of some parts of the region. `code` leaves those out.
    pub(crate) stand_ins: Vec<Edit>,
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
    pub type_test: Option<TypeTest>,
    /// Why there can be no fix.
    pub obstacle: Option<Obstacle>,
}

impl Site<'_> {
    /// The first shift amount, unless it is a literal.
    pub fn step_operand(&self) -> Option<String> {
        let body = self.body;
        let exprs = body.exprs_in(&self.candidate.region);
        let written = exprs.clone().filter_map(|id| body.last_name(body.target(id)?)).collect_vec();
        let is_written = |id: ExprId| written.iter().any(|name| body.tokens_of(id).has(name));
        let is_stored = |id: ExprId| {
            let mut outer = std::iter::successors(Some(id), |&it| body.exprs[it].parent);
            outer.any(|it| body.exprs[it].kind == ExprKind::Assign("="))
        };
        let is_shifting = |method: ExprId| {
            body.last_name(method).and_then(|name| stepping_method(name.as_bytes())) == Some(true)
        };
        let own = |id: ExprId| match body.parts(id) {
            (ExprKind::Assign(">>=" | "<<="), &[_, amount]) => Some(amount),
            (ExprKind::Binary(">>" | "<<"), &[value, amount])
                if is_written(value) && is_stored(id) =>
            {
                Some(amount)
            }
            (ExprKind::Call, &[method, amount]) if is_shifting(method) && is_stored(id) => {
                Some(amount)
            }
            _ => None,
        };
        // In `v >> shift`, what is added to `shift`.
        let shifts = exprs.clone().any(|id| body.exprs[id].kind == ExprKind::Binary(">>"));
        let stride = |id: ExprId| match body.parts(id) {
            (ExprKind::Assign("+="), &[_, amount]) if shifts => Some(amount),
            _ => None,
        };
        let amount = exprs.clone().find_map(own).or_else(|| exprs.clone().find_map(stride))?;
        body.tokens_of(amount)
            .iter()
            .any(Token::is_name)
            .then(|| body.spelling(&body.exprs[amount].span))
    }

    /// Whether the expression has some built-in integer type, which a literal takes by inference.
    pub fn is_surely_integer(&self, expression: &str) -> bool {
        let body = self.body;
        let is_literal = |variable: &Variable| {
            let init = variable.binding.and_then(|id| body.bindings[id].init.as_ref());
            init.is_some_and(|it| {
                body.tokens_in(it).iter().all(|it| it.integer().is_some() || it.text == "-")
            })
        };
        self.language.literal_type().is_none()
            && self.variables.iter().find(|it| it.text == expression).is_none_or(is_literal)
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

    /// The first clause of the `for` that is the candidate.
    pub(crate) fn init(&self) -> Option<Span> {
        self.body.nodes[self.candidate.first]
            .init
            .clone()
            .filter(|_| self.candidate.form == Form::Loop)
    }

    /// The region, with the error that ends a ladder. Unlike the region, it always parses.
    pub fn whole_code(&self) -> Span {
        let Candidate { form, region, last, .. } = &self.candidate;
        region.start..form.last_rung().map_or(region.end, |_| self.body.nodes[*last].span.end)
    }

    /// Whether the variable may hold far less than its type allows, for all that the probe knows.
    pub fn has_unread_start(&self, slot: usize) -> bool {
        let Variable { probe_name, ty, escapes, binding, .. } = &self.variables[slot];
        let assigned =
            self.facts.lines().filter_map(|it| it.strip_prefix(&format!("{probe_name} = ")));
        let mut fresh =
            assigned.filter(|value| find_word(value.as_bytes(), probe_name).next().is_none());
        *escapes
            || binding.is_some_and(|it| self.may_be_checked_by_call(it))
            || fresh
                .next_back()
                .is_some_and(|it| it.starts_with(&self.language.any_value(&ty.in_probe)))
    }

    /// An earlier statement that names it may assert, or call a function that never returns.
    fn may_be_checked_by_call(&self, binding: BindingId) -> bool {
        let (body, start) = (self.body, self.candidate.region.start);
        let statement_of = |&index: &usize| {
            let around = body.nodes_around(body.tokens[index].start).map(|it| &body.nodes[it]);
            around.take_while(|it| it.span.end <= start).last()
        };
        let calls = |node: &Node| {
            body.tokens_in(&node.span).windows(2).any(|pair| {
                let is_callee = pair[0].is_name() && !matches!(pair[0].text, "if" | "return");
                is_callee && matches!(pair[1].text, "(" | "!")
            })
        };
        body.mentions_in(binding, &(0..start)).iter().filter_map(statement_of).any(calls)
    }

    pub fn return_slot(&self) -> usize {
        self.variables.len()
    }

    pub fn value_slot(&self) -> usize {
        self.variables.len() + 1
    }
}
