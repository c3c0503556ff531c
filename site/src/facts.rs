//! The code that dominates a region, cut down to what it establishes of the region's variables.
//!
//! A statement on tracked integers alone is copied, for the compiler to read. Any other statement
//! only makes the probe forget the variables that it may change.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_syntax::{
    BindingId, Body, ExprId, ExprKind, Node, NodeId, NodeKind, Span, Token, Tokens, names_integer,
};

use crate::environment::{Environment, Name, Variation};
use crate::events::{Event, events_up_to};
use crate::reason::Unresolved;
use crate::site::{Site, SiteLanguage, Type};

/// These keep a probe small in a long function. Earlier statements are forgotten, not trusted.
const MAX_COPIED_STATEMENTS: usize = 24;
const MAX_TRACKED: usize = 12;
const MAX_DEPTH: usize = 8;
/// A longer statement brings in no further variables.
const MAX_RELATING_BYTES: usize = 400;
/// clang overflows its stack on a long enough expression, and takes the other probes with it.
const MAX_COPIED_TOKENS: usize = 256;

const PURE_METHODS: [&str; 9] = [
    "abs",
    "unsigned_abs",
    "max",
    "min",
    "wrapping_add",
    "wrapping_sub",
    "wrapping_abs",
    "wrapping_neg",
    "saturating_sub",
];

struct Tracked {
    binding: BindingId,
    name: String,
    type_name: String,
}

struct Facts<'s, 'a> {
    body: &'a Body<'a>,
    language: &'static dyn SiteLanguage,
    environment: &'s mut Environment<'a>,
    region: Span,
    tracked: Vec<Tracked>,
    out: String,
}

/// Sets the site's `facts` and `tracked`.
pub(crate) fn establish(site: &mut Site, behind_macros: &HashSet<String>) {
    let (body, region) = (site.body, site.candidate.region.clone());
    let own = site.variables.iter().filter(|variable| !variable.escapes).filter_map(|variable| {
        Some(Tracked {
            binding: variable.binding?,
            name: variable.probe_name.clone(),
            type_name: variable.ty.in_probe.clone(),
        })
    });
    let init = &site.init();
    let is_hidden = body.has_hidden_structure(site.candidate.first);
    let mut facts = Facts {
        body,
        language: site.language,
        tracked: own.collect(),
        environment: &mut site.environment,
        region,
        out: String::new(),
    };
    let mut events = events_up_to(body, &site.candidate);
    if site.is_self_contained {
        events.retain(|event| matches!(event, Event::Run(id) if declares_constant(body, *id)));
    }

    if let Some(init) = init.as_ref().filter(|_| !is_hidden) {
        facts.track_others(init, behind_macros);
    }
    let (mut first, mut relevant) = (events.len(), 0);
    for (index, event) in events.iter().enumerate().rev() {
        if facts.matters(event) && relevant < MAX_COPIED_STATEMENTS {
            (first, relevant) = (index, relevant + 1);
            if !is_hidden
                && !matches!(event, Event::Forget(_))
                && facts.span_of(event).len() < MAX_RELATING_BYTES
            {
                facts.track_others(&facts.span_of(event), behind_macros);
            }
        }
    }
    for event in events[first..].iter().filter(|event| facts.matters(event)).collect_vec() {
        match event {
            Event::Run(id) => facts.run(*id, 0),
            Event::Test(span, holds) => {
                let condition = facts.condition(span);
                facts.line(format!(
                    "if ({}({condition})) {{ return; }}",
                    if *holds { "!" } else { "" }
                ));
            }
            Event::Forget(span) => facts.forget(span),
            Event::NotNegative(counter) => {
                if let Some(counter) = facts.copy(*counter) {
                    facts.line(format!("if ({counter} < 0) {{ return; }}"));
                }
            }
        }
    }
    if let Some(init) = init {
        facts.clause(init);
    }
    site.tracked = facts.tracked.iter().map(|tracked| tracked.binding).collect();
    site.facts = facts.out;
}

/// Whether the statement declares one constant, from no variable.
fn declares_constant(body: &Body, statement: NodeId) -> bool {
    let mut tokens = body.tokens_in(&body.nodes[statement].span).iter();
    body.bindings.iter().any(|it| it.sole_statement == Some(statement) && it.declared.is_const)
        && tokens.all(|token| body.binding_at(token.start).is_none())
}

impl Facts<'_, '_> {
    fn line(&mut self, line: String) {
        self.out += &format!("{line}\n");
    }

    fn span_of(&self, event: &Event) -> Span {
        match event {
            Event::Run(id) => self.body.nodes[*id].span.clone(),
            Event::Test(span, _) | Event::Forget(span) => span.clone(),
            Event::NotNegative(id) => self.body.exprs[*id].span.clone(),
        }
    }

    fn matters(&self, event: &Event) -> bool {
        let span = self.span_of(event);
        self.touches(&span) || self.has_label(&span)
    }

    fn touches(&self, span: &Span) -> bool {
        let touches = |tracked: &Tracked| {
            span.contains(&self.body.bindings[tracked.binding].name.start)
                || !self.body.mentions_in(tracked.binding, span).is_empty()
        };
        self.tracked.iter().any(touches)
    }

    fn has_label(&self, span: &Span) -> bool {
        let labels = &self.body.labels;
        labels
            .get(labels.partition_point(|&label| label < span.start))
            .is_some_and(|label| span.contains(label))
    }

    /// Also tracks the plain integers that the span relates to the tracked ones.
    fn track_others(&mut self, span: &Span, behind_macros: &HashSet<String>) {
        let body = self.body;
        for binding in
            body.tokens_in(span).iter().filter_map(|token| body.binding_at(token.start)).unique()
        {
            let name = body.bindings[binding].name;
            let is_new = self.tracked.len() < MAX_TRACKED
                && self.tracked.iter().all(|tracked| tracked.binding != binding);
            if !is_new
                || behind_macros.contains(name.text)
                || body.is_conditional(&name.span(), self.region.start)
                || body.escapes(binding, &self.region)
            {
                continue;
            }
            let language = self.language;
            if let Some(Type { in_probe: type_name, .. }) =
                self.without_new_variants(|it| language.type_of_local(it, binding))
            {
                let name = format!("{}_{binding}", name.text);
                self.line(language.variable(&name, &type_name, &language.any_value(&type_name)));
                self.tracked.push(Tracked { binding, name, type_name });
            }
        }
    }

    /// Keeps what `change` defines only if it succeeds and every build agrees on it.
    fn without_new_variants<T>(
        &mut self,
        change: impl FnOnce(&mut Environment) -> Result<T, Unresolved>,
    ) -> Option<T> {
        let (names, assumptions) =
            (self.environment.names.len(), self.environment.assumptions.len());
        let is_settled =
            |name: &Name| name.alternatives.len() == 1 || name.variation == Variation::PointerWidth;
        let checked = |it: &mut Environment| {
            let result = change(it).ok();
            result
                .filter(|_| {
                    it.assumptions.len() == assumptions && it.names[names..].iter().all(is_settled)
                })
                .ok_or(())
        };
        self.environment.attempt(checked).ok()
    }

    fn name_of(&self, binding: BindingId) -> Option<String> {
        self.tracked.iter().find(|it| it.binding == binding).map(|it| it.name.clone())
    }

    /// Whether this one operation is arithmetic on its operands.
    fn is_arithmetic(&self, id: ExprId) -> bool {
        let body = self.body;
        let is_callee = body.call_of(id).is_some();
        match body.exprs[id].kind {
            ExprKind::Member(method) => is_callee && PURE_METHODS.contains(&method),
            // A macro or a cast. A release build leaves an assertion out.
            ExprKind::Name => body.last_name(id).is_some_and(|name| {
                let is_macro = !name.contains(char::is_lowercase);
                !name.to_lowercase().contains("assert")
                    && (!is_callee
                        || is_macro
                        || self.environment.is_built_in(name)
                        || body.tokens_of(id).has("::"))
            }),
            ExprKind::Text
            | ExprKind::Dereference
            | ExprKind::Borrow { .. }
            | ExprKind::Index
            | ExprKind::List
            | ExprKind::Unknown => false,
            _ => true,
        }
    }

    /// The expression as probe text, if it uses nothing but tracked variables and constants.
    fn copy(&mut self, id: ExprId) -> Option<String> {
        let (body, span, tokens) = (self.body, &self.body.exprs[id].span, self.body.tokens_of(id));
        let only_chooses = |node: &Node| {
            matches!(
                node.kind,
                NodeKind::If | NodeKind::Ternary | NodeKind::Block | NodeKind::Simple
            )
        };
        let is_plain = tokens.len() <= MAX_COPIED_TOKENS
            && !tokens.has(";")
            && !tokens.has("let")
            && body.nodes_in(span).all(only_chooses)
            && body.exprs_in(span).all(|id| self.is_arithmetic(id));
        let word = |token: &Token| {
            body.binding_at(token.start).map_or(Some(token.text.to_owned()), |it| self.name_of(it))
        };
        let words: Vec<String> =
            is_plain.then(|| tokens.iter().map(word).collect::<Option<_>>())??;
        self.without_new_variants(|it| {
            it.require(tokens, &|index| body.binding_at(tokens[index].start).is_some())
        })?;
        Some(words.join(" "))
    }

    fn forget(&mut self, span: &Span) {
        let is_joined = self.has_label(span);
        for index in 0..self.tracked.len() {
            let Tracked { binding, name, type_name } = &self.tracked[index];
            let local = &self.body.bindings[*binding];
            if (is_joined && !local.declared.is_const)
                || span.contains(&local.name.start)
                || self.body.may_change(*binding, span)
            {
                self.line(format!("{name} = {};", self.language.any_value(type_name)));
            }
        }
    }

    fn changes_tracked(&self, span: &Span) -> bool {
        self.tracked.iter().any(|tracked| self.body.may_change(tracked.binding, span))
    }

    fn condition(&mut self, span: &Span) -> String {
        let test = self.body.sole_expr(span);
        if let Some(whole) = test.and_then(|it| self.copy(it)) {
            return whole;
        }
        match test.filter(|_| !self.changes_tracked(span)) {
            Some(test) => self.partly_open(test),
            None => {
                self.forget(span);
                self.language.any_value("bool")
            }
        }
    }

    /// A test with each operand of `&&` and `||` that cannot be copied left open.
    fn partly_open(&mut self, id: ExprId) -> String {
        match self.body.parts(self.body.unparenthesized(id)) {
            (ExprKind::Binary(operator @ ("&&" | "||")), &[left, right]) => {
                format!("({}) {operator} ({})", self.partly_open(left), self.partly_open(right))
            }
            _ => self.copy(id).unwrap_or_else(|| self.language.any_value("bool")),
        }
    }

    /// A declaration or an expression.
    fn clause(&mut self, span: &Span) {
        let body = self.body;
        let declared = self.tracked.iter().map(|it| (&body.bindings[it.binding], it.name.clone()));
        let declared = declared
            .filter(|it| span.contains(&it.0.name.start))
            .sorted_by_key(|it| it.0.name.start)
            .collect_vec();
        let whole = body.sole_expr(span).filter(|_| declared.is_empty());
        if let Some(copy) = whole.and_then(|it| self.copy(it)) {
            return self.line(format!("{copy};"));
        }
        let changes_others = self.changes_tracked(span);
        self.forget(span);
        for (local, name) in &declared {
            let Some(value) = local.init.as_ref().and_then(|init| body.sole_expr(init)) else {
                continue;
            };
            match (!changes_others).then(|| self.copy(value)).flatten() {
                Some(copy) => self.line(format!("{name} = ({copy});")),
                None if !changes_others || local.sole_statement.is_some() => {
                    self.bound(name, value)
                }
                None => {}
            }
        }
        if let Some((ExprKind::Assign("="), &[target, value])) = whole.map(|it| body.parts(it))
            && let Some(name) = body.local(target).and_then(|it| self.name_of(it))
        {
            self.bound(&name, value);
        }
    }

    /// `name` has been forgotten. A mask by a literal, or a cast, bounds it whatever is masked or cast.
    fn bound(&mut self, name: &str, value: ExprId) {
        let body = self.body;
        match body.parts(body.unparenthesized(value)) {
            (ExprKind::Binary("&"), &[_, mask]) if body.exprs[mask].kind == ExprKind::Number => {
                self.line(format!("{name} &= {};", body.code(&body.exprs[mask].span)))
            }
            (ExprKind::Cast(to), _) => {
                let is_integer = body
                    .tokens_in(to)
                    .iter()
                    .all(|it| names_integer(it.text) || matches!(it.text, "std" | "::"));
                if is_integer
                    && self.without_new_variants(|it| it.require_text(body.code(to))).is_some()
                {
                    self.line(format!("{name} = {};", self.language.any_value(body.code(to))));
                }
            }
            _ => {}
        }
    }

    fn run(&mut self, id: NodeId, depth: usize) {
        let node = &self.body.nodes[id];
        let is_gated = self.body.is_conditional(&node.span, self.region.start);
        if node.has_error
            || depth > MAX_DEPTH
            || is_gated
            || self.has_label(&node.span)
            || self.body.follows_macro(id)
        {
            return self.forget(&node.span);
        }
        match (node.kind, &node.condition, node.then) {
            (NodeKind::Return | NodeKind::Jump, ..) => self.line("return;".to_owned()),
            (NodeKind::Block, ..) if node.children.len() <= MAX_COPIED_STATEMENTS => {
                node.children.iter().for_each(|&child| self.run(child, depth + 1))
            }
            (NodeKind::If, Some(condition), Some(then)) => {
                let condition = self.condition(condition);
                self.line(format!("if ({condition}) {{"));
                self.run(then, depth + 1);
                self.line("} else {".to_owned());
                node.otherwise.into_iter().for_each(|otherwise| self.run(otherwise, depth + 1));
                self.line("}".to_owned());
            }
            (NodeKind::Declaration | NodeKind::Simple, ..) if self.touches(&node.span) => {
                self.clause(&node.span)
            }
            _ => self.forget(&node.span),
        }
    }
}
