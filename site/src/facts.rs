//! The code that dominates a region, cut down to what it establishes of the region's variables.
//!
//! A statement on tracked integers alone is copied, for the compiler to read. Any other statement
//! only makes the probe forget the variables that it may change.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_syntax::{
    BindingId, Body, Lexeme, NodeId, NodeKind, Span, TYPE_WORDS, Token, Tokens,
};

use crate::environment::Environment;
use crate::events::{Event, events_up_to};
use crate::obstacles::follows_macro;
use crate::probe::{any_value, declaration};
use crate::site::Site;
use crate::types::type_of_local;

/// These keep a probe small in a long function. Earlier statements are forgotten, not trusted.
const MAX_COPIED_STATEMENTS: usize = 24;
const MAX_TRACKED: usize = 12;
const MAX_DEPTH: usize = 8;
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
    let is_hidden = site.has_hidden_structure();
    let mut facts = Facts {
        body,
        tracked: own.collect(),
        environment: &mut site.environment,
        region,
        out: String::new(),
    };
    let mut events = events_up_to(body, site.candidate.first);
    if site.is_self_contained {
        events.retain(|event| matches!(event, Event::Run(id) if declares_constant(body, *id)));
    }
    let init = &body.nodes[site.candidate.first].init;
    if let Some(init) = init.as_ref().filter(|_| !is_hidden) {
        facts.track_others(init, behind_macros);
    }
    let (mut first, mut relevant) = (events.len(), 0);
    for (index, event) in events.iter().enumerate().rev() {
        if facts.matters(event) && relevant < MAX_COPIED_STATEMENTS {
            (first, relevant) = (index, relevant + 1);
            if !is_hidden && !matches!(event, Event::Forget(_)) && facts.span_of(event).len() < 400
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
                if let Some(counter) = facts.copy(body.tokens_in(counter)) {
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
        self.out += &format!("    {line}\n");
    }

    fn span_of(&self, event: &Event) -> Span {
        match event {
            Event::Run(id) => self.body.nodes[*id].span.clone(),
            Event::Test(span, _) | Event::Forget(span) | Event::NotNegative(span) => span.clone(),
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
            let mut type_name = String::new();
            if self.without_new_variants(|environment| {
                type_of_local(body, binding, environment)
                    .map(|found| type_name = found.in_probe)
                    .is_ok()
            }) {
                let name = format!("{}_{binding}", name.text);
                self.line(declaration(body.is_rust(), &name, &type_name));
                self.tracked.push(Tracked { binding, name, type_name });
            }
        }
    }

    /// Keeps what `change` defines only if it succeeds and every build agrees on it.
    fn without_new_variants(&mut self, change: impl FnOnce(&mut Environment) -> bool) -> bool {
        let mut attempt = self.environment.clone();
        let is_settled = change(&mut attempt)
            && attempt.assumptions.len() == self.environment.assumptions.len()
            && attempt.names[self.environment.names.len()..]
                .iter()
                .all(|name| name.alternatives.len() == 1 || name.name == "usize");
        if is_settled {
            *self.environment = attempt;
        }
        is_settled
    }

    /// The tokens as probe text, if they use nothing but tracked variables and constants.
    fn copy(&mut self, tokens: &[Token]) -> Option<String> {
        let body = self.body;
        let tracked = |token: &Token| {
            let binding = body.binding_at(token.start)?;
            Some(
                self.tracked
                    .iter()
                    .find(|tracked| tracked.binding == binding)
                    .map(|tracked| tracked.name.clone()),
            )
        };
        let is_plain = |(index, token): (usize, &Token)| match (token.lexeme, token.text) {
            (_, ".") => body.is_rust() && PURE_METHODS.contains(&tokens.text(index + 1)),
            (_, "&" | "*" | "!") if body.is_rust() || token.text != "!" => {
                (token.text == "!") != body.ends_operand(body.index_at(token.start))
            }
            (_, "?") => !body.is_rust(),
            (_, "{" | "}") => body.is_rust(),
            (
                _,
                "->" | "[" | "#" | ";" | "|" | "let" | "return" | "break" | "continue" | "while"
                | "loop" | "for" | "match",
            ) => token.text == "|" && body.ends_operand(body.index_at(token.start)),
            (Lexeme::Name, name) => match tracked(token) {
                Some(known) => known.is_some(),
                None => {
                    !name.to_lowercase().contains("assert")
                        && (tokens.text(index + 1) != "("
                            || tokens.before(index) == "."
                            || !name.contains(char::is_lowercase)
                            || self.environment.is_built_in(name)
                            || tokens.before(index) == "::")
                }
            },
            (lexeme, _) => matches!(lexeme, Lexeme::Number | Lexeme::Punctuation),
        };
        if !(1..=MAX_COPIED_TOKENS).contains(&tokens.len())
            || !tokens.iter().enumerate().all(is_plain)
        {
            return None;
        }
        let names: Vec<Option<String>> =
            tokens.iter().map(|token| tracked(token).flatten()).collect();
        let text = tokens
            .iter()
            .zip(&names)
            .map(|(token, name)| name.as_deref().unwrap_or(token.text))
            .join(" ");
        self.without_new_variants(|environment| {
            environment.require(tokens, &|index| names[index].is_some()).is_ok()
        })
        .then_some(text)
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
                self.line(format!("{name} = {};", any_value(self.body.is_rust(), type_name)));
            }
        }
    }

    /// A condition with each operand of `&&` and `||` that cannot be copied left open.
    fn condition(&mut self, span: &Span) -> String {
        let mut tokens = self.body.tokens_in(span);
        while tokens.text(0) == "(" && tokens.closing(0) + 1 == tokens.len() {
            tokens = &tokens[1..tokens.len() - 1];
        }
        if let Some(whole) = self.copy(tokens) {
            return whole;
        }
        let open = any_value(self.body.is_rust(), "bool");
        let changes = self.tracked.iter().any(|tracked| {
            self.body.may_change(tracked.binding, span)
                || span.contains(&self.body.bindings[tracked.binding].name.start)
        });
        if changes
            || tokens.outermost().any(|index| {
                matches!(tokens.text(index), "," | "?" | ";" | "=" | "let" | "or" | "and")
            })
        {
            self.forget(span);
            return open;
        }
        let mut either = Vec::new();
        for side in tokens.split_at_each("||") {
            either.push(
                side.split_at_each("&&")
                    .into_iter()
                    .map(|operand| self.copy(operand).unwrap_or_else(|| open.clone()))
                    .join(" && "),
            );
        }
        either.join(" || ")
    }

    /// A declaration or an expression.
    fn clause(&mut self, span: &Span) {
        let body = self.body;
        let tokens = body.tokens_in(span);
        let declared = self
            .tracked
            .iter()
            .filter(|tracked| span.contains(&body.bindings[tracked.binding].name.start));
        let declared = declared
            .map(|tracked| (body.bindings[tracked.binding].clone(), tracked.name.clone()))
            .sorted_by_key(|(local, _)| local.name.start)
            .collect_vec();
        let changes_others =
            self.tracked.iter().any(|tracked| body.may_change(tracked.binding, span));
        if declared.is_empty()
            && let Some(copy) = self.copy(tokens.split_at_each(";")[0])
        {
            return self.line(format!("{copy};"));
        }
        self.forget(span);
        for (local, name) in &declared {
            let value = local.init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
            if !changes_others {
                self.assign(name, value);
            } else if local.sole_statement.is_some() {
                self.assign_bounded(name, value);
            }
        }
        let target = body
            .binding_at(span.start)
            .filter(|_| tokens.text(1) == "=" && tokens.split_at_each(",").len() == 1);
        let value = tokens.get(2..).unwrap_or_default().split_at_each(";")[0];
        if let Some(name) = self
            .tracked
            .iter()
            .find(|tracked| Some(tracked.binding) == target)
            .map(|tracked| tracked.name.clone())
        {
            self.assign_bounded(&name, value);
        }
    }

    fn assign(&mut self, name: &str, value: &[Token]) {
        match self.copy(value) {
            Some(copy) => self.line(format!("{name} = ({copy});")),
            None => self.assign_bounded(name, value),
        }
    }

    /// `name` has been forgotten. A mask by a literal, or a cast, bounds it whatever is masked or cast.
    fn assign_bounded(&mut self, name: &str, value: &[Token]) {
        let is_looser = |index: usize| {
            matches!(value.text(index), "|" | "^" | "&&" | "||" | "?" | "," | "=" | "if" | "match")
        };
        if let [_, .., and, mask] = value
            && (and.text == "&" && mask.is_number() && !value.outermost().any(is_looser))
            && self.body.ends_operand(self.body.index_at(and.start))
        {
            return self.line(format!("{name} &= {};", mask.text));
        }
        let is_operand = |rest: &[Token]| {
            rest.outermost().all(|index| {
                rest[index].is_name() || matches!(rest.text(index), "(" | "[" | "." | "->" | "::")
            })
        };
        let cast = match (value.text(0), self.body.is_rust()) {
            ("(", false) => value
                .split_at_checked(value.closing(0) + 1)
                .map(|(cast, rest)| (&cast[1..cast.len() - 1], rest)),
            ("static_cast", false) => value
                .split_at_checked(value.closing_angle(1) + 1)
                .map(|(cast, rest)| (&cast[2..cast.len() - 1], rest)),
            _ => None,
        };
        let is_type = |words: &[Token]| {
            words.iter().all(|word| {
                TYPE_WORDS.contains(&word.text)
                    || word.text.ends_with("_t")
                    || matches!(word.text, "std" | "::")
            })
        };
        if let Some((words, _)) =
            cast.filter(|(words, rest)| is_type(words) && !rest.is_empty() && is_operand(rest))
            && let Some(type_name) = self.copy(words)
        {
            self.line(format!("{name} = {};", any_value(false, &type_name)));
        }
    }

    fn run(&mut self, id: NodeId, depth: usize) {
        let node = &self.body.nodes[id];
        let is_gated = self.body.is_conditional(&node.span, self.region.start);
        if node.has_error
            || depth > MAX_DEPTH
            || is_gated
            || self.has_label(&node.span)
            || follows_macro(self.body, id)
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
