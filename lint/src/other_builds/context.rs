//! Whether another build could give the loop other start values, or read more of what it leaves.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use shiftlint_fixes::Span;
use shiftlint_lowering::report::{Definition, DefinitionId, DefinitionKind as Kind};

use super::{Inquiry, is_portable};
use crate::names;
use crate::syntax::body::Kind as NodeKind;
use crate::syntax::steps::ASSIGNMENTS;
use crate::text::{Token, Tokens, covers, tokenize};

/// These can lead control where the text shows no way, or make a name that the text does not show.
const STRUCTURE_WORDS: [&str; 8] =
    ["goto", "case", "default", "break", "continue", "for", "while", "##"];

/// Code of the function that another build may have otherwise.
struct Variation {
    /// As an assumption names it.
    subject: String,
    span: Span,
    /// The tokens of a conditional branch, or of each macro that is behind the span.
    varying: Vec<Vec<String>>,
}

fn owned(tokens: &[Token]) -> Vec<String> {
    tokens.iter().map(|token| token.text.to_owned()).collect()
}

fn changes_structure(words: &[String]) -> bool {
    let count = |wanted: &str| words.iter().filter(|word| *word == wanted).count();
    let is_harmless = |index: usize| {
        let rest = words[index..].iter().map(String::as_str).take(4).collect_vec();
        matches!(rest[..], ["while", "(", "0" | "false", ")"] | ["##", "__VA_ARGS__", ..])
    };
    let is_label = |index: usize| words[index] == ":" && count("?") == 0;
    count("{") != count("}")
        || (0..words.len()).any(|index| {
            is_label(index) || (STRUCTURE_WORDS.contains(&&*words[index]) && !is_harmless(index))
        })
}

impl Inquiry<'_> {
    /// `own` are the definitions that the loop itself uses, which the probes vary.
    pub(super) fn doubt_about_context(&self, own: &BTreeSet<DefinitionId>) -> Option<String> {
        let mut variations = self.directives();
        variations.extend(self.varying_names(own));
        let bearing = variations.into_iter().find(|variation| self.bears_on_loop(variation))?;
        Some(format!("no build reads {} differently", bearing.subject))
    }

    fn directives(&self) -> Vec<Variation> {
        let body = self.site.body;
        let (text, whole) = (body.text, &body.function.body);
        let own_groups = text.branches_around(self.loop_start()).map(|it| it.group).collect_vec();
        let branches = text.branches_in(whole).iter().filter(|it| !own_groups.contains(&it.group));
        let branches = branches.map(|branch| {
            let tokens = body.tokens_in(&branch.span);
            let first = text.branches[branch.group].span.start;
            let ends_statement = |word: &str| matches!(word, ";" | "{" | "}");
            let is_whole = ends_statement(body.tokens.before(body.index_at(first)))
                && tokens.last().is_none_or(|last| ends_statement(last.text))
                && tokens.text(0) != "else";
            let mut varying = vec![if is_whole { owned(tokens) } else { vec!["{".to_owned()] }];
            let defines =
                text.directives_in(&branch.span).iter().filter(|it| it.name() == "define");
            varying.extend(defines.map(|define| owned(&define.tokens())));
            Variation {
                subject: "the `#if` in its function".to_owned(),
                span: branch.span.clone(),
                varying,
            }
        });
        let includes = text.directives_in(whole).iter().filter(|it| it.name() == "include");
        let includes = includes.map(|include| Variation {
            subject: "the `#include` in its function".to_owned(),
            span: include.span.clone(),
            varying: vec![vec!["{".to_owned()]],
        });
        branches.chain(includes).collect()
    }

    /// Whether some build defines the macro otherwise, or another macro behind it, or not at all.
    pub(super) fn has_varying_macro(&self, name: &str) -> bool {
        let library = self.site.library;
        let behind = library.names_behind_macros([name.to_owned()].into_iter());
        behind.iter().map(String::as_str).chain([name]).filter(|it| library.is_macro(it)).any(
            |name| {
                let is_macro =
                    |it: &names::Meaning| matches!(it.definition, names::Definition::Macro { .. });
                !is_portable(name) && self.rivals(name, None).iter().any(is_macro)
            },
        )
    }

    fn may_vary(&self, definition: &Definition) -> bool {
        let is_macro = matches!(definition.kind, Kind::Macro | Kind::FunctionMacro);
        match (definition.kind, self.home(definition)) {
            (Kind::TypeParameter | Kind::ValueParameter | Kind::DependentClass, _) => true,
            (_, None) if definition.name.ends_with("is_constant_evaluated") => true,
            (_, None) => {
                (is_macro || definition.kind == Kind::Alias) && !is_portable(&definition.name)
            }
            (Kind::Local, Some(file)) => !self.is_certain(file, definition.offset),
            (_, Some(file)) => {
                !self.is_certain(file, definition.offset)
                    || !self.rivals(&definition.name, Some(definition)).is_empty()
            }
        }
    }

    fn varying_names(&self, own: &BTreeSet<DefinitionId>) -> Vec<Variation> {
        let (body, region) = (self.site.body, &self.site.candidate.region);
        let is_around =
            |offset: &usize| body.function.body.contains(offset) && !region.contains(offset);
        let uses =
            self.function.uses.iter().copied().filter(|used| is_around(&used.0)).into_group_map();
        let names = body.tokens.iter().filter(|token| token.is_name() && is_around(&token.start));
        let varying_macros: HashSet<&str> = (names.clone().map(|token| token.text).unique())
            .filter(|name| self.site.library.is_macro(name) && self.has_varying_macro(name))
            .collect();
        let used = uses.values().flatten().copied();
        let mut varying = self.closure(used);
        varying.retain(|id| !own.contains(id) && self.may_vary(&self.report.definitions[*id]));
        let variation = |token: &Token| {
            let direct = uses.get(&token.start).map_or(&[][..], Vec::as_slice);
            let is_varying = varying_macros.contains(token.text)
                || token.text == "consteval"
                || (!varying.is_empty()
                    && !self.closure(direct.iter().copied()).is_disjoint(&varying));
            (is_varying && !self.is_plain_assertion(token)).then(|| {
                let words = direct.iter().map(|&id| self.report.definitions[id].words.clone());
                Variation {
                    subject: format!("`{}`", token.text),
                    span: self.statement_around(token.start),
                    varying: words.collect(),
                }
            })
        };
        names.filter_map(variation).collect()
    }

    /// No probe takes `assert` for a guard, so one that only reads a value cannot mislead it.
    fn is_plain_assertion(&self, token: &Token) -> bool {
        let (body, tokens) = (self.site.body, &self.site.body.tokens);
        let open = body.index_at(token.start) + 1;
        let only_reads = |index: usize| {
            let word = tokens.text(index);
            !ASSIGNMENTS.contains(&word)
                && !matches!(word, "++" | "--" | "&" | "<<" | ">>")
                && (word != "(" || !tokens[index - 1].is_name())
        };
        token.text == "assert"
            && !self.site.library.is_macro("assert")
            && tokens.text(open) == "("
            && (open + 1..tokens.closing(open))
                .all(|index| only_reads(index) && !self.unmentioned().contains(&tokens.text(index)))
    }

    /// With all that it governs. If that holds the loop, only what comes before the loop's block.
    fn statement_around(&self, offset: usize) -> Span {
        let (body, region) = (self.site.body, &self.site.candidate.region);
        let is_statement = |&id: &usize| {
            body.is_in_block(id) || matches!(body.nodes[id].kind, NodeKind::Block | NodeKind::Label)
        };
        let node = body.nodes_around(offset).find(is_statement).map(|id| &body.nodes[id]);
        let Some(node) = node.filter(|it| !it.has_error && it.kind != NodeKind::Block) else {
            // The parser has not understood it, so it may govern all that follows.
            return body.text.lead_up_to(offset).start..body.function.body.end;
        };
        let ends_well = matches!(body.tokens.before(body.index_at(node.span.end)), ";" | "}");
        match node.then.map(|then| body.nodes[then].span.start) {
            Some(inner) if covers(&node.span, region) && offset < inner => node.span.start..inner,
            _ if ends_well => node.span.clone(),
            _ => node.span.start..body.function.body.end,
        }
    }

    /// The loop's variables that the rewrite no longer names, and that a compiler may find unused.
    fn unmentioned(&self) -> Vec<&str> {
        let kept = tokenize(&self.attempt.replacement.code, 0, false);
        let locals = self.site.variables.iter().filter(|variable| variable.binding.is_some());
        let unwritten = locals.filter(|it| !it.is_written).map(|variable| &*variable.text);
        unwritten.filter(|name| !kept.has(name)).collect()
    }

    fn bears_on_loop(&self, Variation { span, varying, .. }: &Variation) -> bool {
        let (site, body) = (self.site, self.site.body);
        let (tokens, library) = (body.tokens_in(span), site.library);
        let mut hidden = varying.clone();
        let names =
            tokens.iter().filter(|token| token.is_name()).map(|token| token.text.to_owned());
        let behind = library.names_behind_macros(names.clone());
        for text in names.chain(behind).unique().flat_map(|name| library.macro_texts(&name)) {
            let tokens = tokenize(&text, 0, false);
            let parameters = if text.starts_with('(') { tokens.closing(0) + 1 } else { 0 };
            let (parameters, rest) = tokens.split_at(parameters);
            let is_free = |token: &&Token| {
                !token.is_name() || token.text == "__VA_ARGS__" || !parameters.has(token.text)
            };
            hidden.push(rest.iter().filter(is_free).map(|token| token.text.to_owned()).collect());
        }
        let is_in_loop =
            body.ancestors(site.candidate.first).any(|it| body.nodes[it].kind == NodeKind::Loop);
        let may_come_first =
            span.start < self.loop_start() || is_in_loop || !body.labels.is_empty();
        let left_unwritten = site.variables.iter().filter(|it| it.is_written && !it.is_live);
        let mut relevant: Vec<&str> = left_unwritten.map(|variable| &*variable.text).collect();
        relevant.extend(self.unmentioned());
        if may_come_first {
            relevant.extend(site.tracked.iter().map(|&binding| body.bindings[binding].name.text));
        }
        let mut words =
            tokens.iter().map(|it| it.text).chain(hidden.iter().flatten().map(String::as_str));
        covers(span, &site.candidate.region)
            || words.any(|word| relevant.contains(&word))
            || hidden.iter().any(|words| changes_structure(words))
    }
}
