//! `if (v < 0x80) return 1; if (v < 0x4000) return 2; ...`, also as `?:`, `match` or a tree.

use crate::body::Body;
use crate::candidate::{Candidate, Form, LastRung};
use crate::declaration::names_integer;
use crate::edit::Span;
use crate::tokens::{Token, Tokens};
use crate::tree::{ExprId, ExprKind, Node, NodeId, NodeKind};

/// A ladder of twenty decimal rungs has about 250.
const MAX_LADDER_TOKENS: usize = 600;
const MAX_RUNGS: usize = 40;
/// The matcher takes no fewer.
const MIN_RUNGS: usize = 4;

/// A test and the branch that it leads to, or what is left after all tests.
struct Rung {
    node: NodeId,
    /// That of the branch.
    span: Span,
    result: Option<ExprId>,
}

impl Body<'_> {
    pub(crate) fn ladder_at(&self, token: &Token) -> Option<Candidate> {
        let first =
            self.nodes_around(token.start).find(|&id| self.nodes[id].kind != NodeKind::Arm)?;
        let node = &self.nodes[first];
        let (rungs, end) = match node.kind {
            NodeKind::Match => self.arms_of(first),
            NodeKind::Ternary if self.tests(first, token) => self.choices_from(first)?,
            NodeKind::If if self.tests(first, token) => self.ifs_from(first, token),
            _ => return None,
        };
        let mut counts: Vec<_> = rungs.iter().map(|it| self.count_of(it.result?)).collect();
        let even = even_run(&counts);
        if even < 3 && node.kind != NodeKind::Match && even_run(counts.get(1..)?) >= 3 {
            // The first is no rung, and the next test is a hit of its own.
            return None;
        }
        let end_span = end.as_ref().map(|end| &end.span).filter(|_| even == rungs.len());
        counts.push(end.as_ref().and_then(|end| self.count_of(end.result?)));
        let goes_on =
            even_run(&counts) > even || end_span.is_some_and(|it| self.is_last_test(it, token));
        let mut candidate = match even >= MIN_RUNGS && !goes_on {
            true => self.up_to_rung(first, &rungs[even - 1])?,
            false => self.whole_ladder(first, rungs.last()?.node, token),
        };
        let is_chained = |&outer: &NodeId| {
            self.nodes[outer].otherwise == Some(first) && self.tests(outer, token)
        };
        candidate.shown.start =
            self.nodes[node.parent.filter(is_chained).unwrap_or(first)].span.start;
        let tests = self.tests_in(&candidate.region) + usize::from(node.kind == NodeKind::Match);
        (tests >= 3 && self.is_only_arithmetic(&candidate.region)).then_some(candidate)
    }

    /// How many choices a ladder makes.
    pub fn tests_in(&self, region: &Span) -> usize {
        let first = self.nodes.partition_point(|node| node.span.start < region.start);
        let nodes = self.nodes[first..].iter().take_while(|node| node.span.start < region.end);
        let tests = nodes.map(|node| match node.kind {
            NodeKind::If | NodeKind::Ternary | NodeKind::Arm => 1,
            // Its last arm takes what is left.
            NodeKind::Match => -1,
            _ => 0,
        });
        tests.sum::<isize>().max(0) as usize
    }

    fn tests(&self, id: NodeId, token: &Token) -> bool {
        self.nodes[id].condition.as_ref().is_some_and(|it| self.tokens_in(it).has(token.text))
    }

    /// The tests that follow each other through `else` or past a `return`, and what ends them.
    fn ifs_from(&self, first: NodeId, token: &Token) -> (Vec<Rung>, Option<Rung>) {
        let (mut rungs, mut last) = (Vec::new(), first);
        loop {
            rungs.push(self.branch(last, self.nodes[last].then.unwrap_or(last)));
            let otherwise = self.nodes[last].otherwise;
            let next = otherwise.or_else(|| self.after(self.statement_of(first, last)));
            let is_rung = |&id: &NodeId| {
                let leaves = self.returns_in(&self.nodes[id].span) || self.is_function_result(id);
                self.nodes[id].kind == NodeKind::If
                    && self.tests(id, token)
                    && (otherwise.is_some() || leaves)
            };
            match next.filter(is_rung).filter(|_| rungs.len() < MAX_RUNGS) {
                Some(rung) => last = rung,
                None => return (rungs, next.map(|end| self.branch(end, end))),
            }
        }
    }

    fn choices_from(&self, first: NodeId) -> Option<(Vec<Rung>, Option<Rung>)> {
        let (mut rungs, mut rest) = (Vec::new(), self.sole_expr(&self.nodes[first].span)?);
        let rung =
            |node, id: ExprId| Rung { node, span: self.exprs[id].span.clone(), result: Some(id) };
        while let (ExprKind::Choice, &[_, then, otherwise]) = self.parts(rest) {
            let is_own = |&id: &NodeId| self.nodes[id].span == self.exprs[rest].span;
            rungs.push(rung(self.nodes_around(self.exprs[rest].span.start).find(is_own)?, then));
            rest = otherwise;
        }
        Some((rungs, Some(rung(first, rest))))
    }

    fn arms_of(&self, first: NodeId) -> (Vec<Rung>, Option<Rung>) {
        let arms =
            self.nodes[first].children.iter().filter(|&&it| self.nodes[it].kind == NodeKind::Arm);
        let rung = |&arm: &NodeId| match self.nodes[arm].then {
            Some(then) => self.branch(arm, then),
            None => {
                let result = self
                    .exprs_in(&self.nodes[arm].span)
                    .filter(|&it| self.exprs[it].parent.is_none())
                    .last();
                let span = result.map_or(&self.nodes[arm].span, |it| &self.exprs[it].span).clone();
                Rung { node: arm, span, result }
            }
        };
        let mut rungs: Vec<Rung> = arms.map(rung).collect();
        let end = rungs.pop();
        (rungs, end)
    }

    fn branch(&self, node: NodeId, branch: NodeId) -> Rung {
        Rung { node, span: self.nodes[branch].span.clone(), result: self.result_of(branch) }
    }

    /// The statement that is `first` or follows it, and holds `node`.
    fn statement_of(&self, first: NodeId, node: NodeId) -> NodeId {
        let mut outwards = std::iter::once(node).chain(self.ancestors(node));
        outwards.find(|&it| self.nodes[it].parent == self.nodes[first].parent).unwrap_or(first)
    }

    /// What runs if a statement that may return does not.
    fn after(&self, statement: NodeId) -> Option<NodeId> {
        let may_return =
            self.is_in_block(statement) && self.returns_in(&self.nodes[statement].span);
        self.siblings(statement).1.first().copied().filter(|_| may_return)
    }

    fn whole_ladder(&self, first: NodeId, last_rung: NodeId, token: &Token) -> Candidate {
        let (node, form) = (&self.nodes[first], Form::Ladder { last_rung: None });
        let is_returned = |&parent: &NodeId| {
            let value = self.value_of(parent).map(|it| &self.exprs[it].span);
            node.kind == NodeKind::Ternary
                && self.nodes[parent].kind == NodeKind::Return
                && value == Some(&node.span)
        };
        if let Some(statement) = node.parent.filter(is_returned) {
            return self.of_statements(form, statement, statement);
        }
        let last = self.statement_of(first, last_rung);
        let is_result = |&id: &NodeId| {
            let span = &self.nodes[id].span;
            let leaves = self.returns_in(span) || self.is_function_result(id);
            node.kind == NodeKind::If
                && (self.is_plain_result(id) || (leaves && self.is_last_test(span, token)))
        };
        self.of_statements(form, first, self.after(last).filter(is_result).unwrap_or(last))
    }

    /// Such as `return v < 0x100 ? 7 : 8`.
    fn is_last_test(&self, span: &Span, token: &Token) -> bool {
        let tokens = self.tokens_in(span);
        let compares = ["<", "<=", ">", ">=", "!=", "=="].iter().any(|it| tokens.has(it));
        compares && tokens.has(token.text) && self.is_only_arithmetic(span)
    }

    fn up_to_rung(&self, first: NodeId, rung: &Rung) -> Option<Candidate> {
        let (start, node) = (self.nodes[first].span.start, &self.nodes[rung.node]);
        let result = self.exprs[rung.result?].span.clone();
        let (test, lead) = match node.kind {
            NodeKind::Arm => self.joined_arms(first, node, result.start)?,
            _ => (
                self.code(node.condition.as_ref()?).to_owned(),
                [start..start, node.span.start..result.start],
            ),
        };
        let form = Form::Ladder { last_rung: Some(LastRung { test, lead, result }) };
        let (last, region) = (self.statement_of(first, rung.node), start..rung.span.end);
        Some(Candidate { form, first, last, shown: region.clone(), region })
    }

    /// One pattern from the start of the first arm's range to the end of the last arm's.
    fn joined_arms(
        &self,
        first: NodeId,
        last: &Node,
        result: usize,
    ) -> Option<(String, [Span; 2])> {
        let whole = &self.nodes[first];
        let value = self
            .sole_expr(whole.condition.as_ref()?)
            .filter(|&it| self.root_of_place(it).is_some())?;
        let pattern = |arm: &Node| self.tokens_in(&arm.span).split(|it| it.text == "=>").next();
        let is_range = |token: &Token| token.text.starts_with("..");
        let low = pattern(self.nodes_in(&whole.span).find(|it| it.kind == NodeKind::Arm)?)?
            .split(is_range)
            .next()?;
        let range = pattern(last)?;
        let range = &range[range.iter().position(is_range)?..];
        let (value, below) =
            (self.code(&self.exprs[value].span), if range.text(0) == ".." { "<" } else { "<=" });
        let test =
            format!("{value} >= {} && {value} {below} {}", low.joined(), range[1..].joined());
        Some((test, [whole.span.start..low.last()?.span().end, range[0].start..result]))
    }

    /// What a branch gives, if it does nothing else.
    fn result_of(&self, branch: NodeId) -> Option<ExprId> {
        let node = &self.nodes[branch];
        match (node.kind, &node.children[..]) {
            (NodeKind::Block, &[only]) => self.result_of(only),
            (NodeKind::Return, _) => self.value_of(branch),
            (NodeKind::Simple, _) if self.is_tail(branch) => self.value_of(branch),
            _ => None,
        }
    }

    /// A literal, perhaps in an `Ok` or a `Some`.
    fn count_of(&self, result: ExprId) -> Option<i128> {
        let literal = match self.tokens_of(self.unparenthesized(result)) {
            [literal] => literal,
            [wrapper, _, literal, _] if matches!(wrapper.text, "Ok" | "Some") => literal,
            _ => return None,
        };
        literal.integer()?.try_into().ok()
    }

    fn is_only_arithmetic(&self, region: &Span) -> bool {
        // A macro, a cast, a hint and Rust's `Ok` or `len()` all look like calls.
        let is_function_call = |id: ExprId| {
            let name = self.last_name(id).unwrap_or_default();
            self.exprs[id].kind == ExprKind::Name
                && self.call_of(id).is_some()
                && name.contains(char::is_lowercase)
                && !names_integer(name)
                && !matches!(
                    name,
                    "likely" | "unlikely" | "__builtin_expect" | "Ok" | "Some" | "size_of"
                )
        };
        self.tokens_in(region).len() < MAX_LADDER_TOKENS
            && !self
                .exprs_in(region)
                .any(|id| self.exprs[id].kind == ExprKind::Text || is_function_call(id))
            && !self.nodes_in(region).any(|inner| {
                inner.has_error
                    || matches!(
                        inner.kind,
                        NodeKind::Loop | NodeKind::Declaration | NodeKind::Lambda
                    )
            })
    }
}

/// How many of the first counts are literals that change by one stride.
fn even_run(counts: &[Option<i128>]) -> usize {
    let &[Some(first), Some(second), ..] = counts else { return 0 };
    let expected =
        (0..).map(|level| Some(first.wrapping_add((second - first).wrapping_mul(level))));
    counts
        .iter()
        .zip(expected)
        .take_while(|(count, expected)| *count == expected && first != second)
        .count()
}
