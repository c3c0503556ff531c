//! Whether another build could give the loop other start values, or read more of what it leaves.

use std::collections::BTreeSet;

use itertools::Itertools;
use shiftlint_lowering::report::{DefinitionId, DefinitionKind as Kind};
use shiftlint_syntax::{
    ASSIGNMENTS, Branch, Directive, Language, NodeKind, Span, Token, Tokens, covers, is_standard,
    tokenize,
};

use super::inquiry::{Inquiry, Standing, is_portable};
use crate::other_builds::doubt::Doubt;

/// These can lead control where the text shows no way, or make a name that the text does not show.
const STRUCTURE_WORDS: [&str; 8] =
    ["goto", "case", "default", "break", "continue", "for", "while", "##"];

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
    pub(super) fn doubt_about_context(&self, own: &BTreeSet<DefinitionId>) -> Option<Doubt> {
        if self.has_bearing_directive() {
            return Some(Doubt::Directives);
        }
        self.bearing_name(own).map(|name| Doubt::Surroundings(name.to_owned()))
    }

    /// Code under an `#if` is harmless only as whole statements on other locals.
    fn has_bearing_directive(&self) -> bool {
        let body = self.site.body;
        let (text, inside) = (body.text, &body.function.body);
        let whole = self.function.span.start.min(body.header.span().start)..self.function.span.end;
        let own_groups = text.branches_around(self.loop_start()).map(|it| it.group).collect_vec();
        // A handler under an `#if` may follow the last one that clang has read.
        let next = text.tokens(&(whole.end..text.code.len().min(whole.end + 256)));
        let mut branches =
            text.branches_in(&whole).iter().filter(|it| !own_groups.contains(&it.group));
        let bears = |branch: &Branch| {
            let tokens = body.tokens_in(&branch.span);
            let first = text.branches[branch.group].span.start;
            let ends_statement = |word: &str| matches!(word, ";" | "{" | "}");
            let is_known = |token: &Token| {
                !token.is_name()
                    || body.binding_at(token.start).is_some()
                    || self.site.environment.is_built_in(token.text)
            };
            !covers(inside, &branch.span)
                || !ends_statement(body.tokens.before(body.index_at(first)))
                || tokens.last().is_some_and(|last| !ends_statement(last.text))
                || tokens.text(0) == "else"
                || !tokens.iter().all(is_known)
                || self.mentions_relevant(&branch.span, &[])
                || changes_structure(&owned(tokens))
        };
        // A build with OpenMP reads the names in a pragma.
        let names_local = |directive: &Directive| {
            directive.name() == "pragma"
                && body.bindings.iter().any(|it| directive.tokens().has(it.name.text))
        };
        next.text(0) == "catch"
            || branches.any(bears)
            || text
                .directives_in(&whole)
                .iter()
                .any(|it| matches!(it.name(), "include" | "define" | "undef") || names_local(it))
    }

    fn uses_at(&self, offset: usize) -> impl Iterator<Item = DefinitionId> {
        self.function.uses.iter().filter(move |used| used.0 == offset).map(|used| used.1)
    }

    /// That of the macros which a token stands for, in this build or in another. `OneOf` if each
    /// build's words are at hand.
    pub(super) fn macro_standing(&self, token: &Token) -> Standing {
        let symbols = self.site.symbols;
        let is_macro = |id: &DefinitionId| {
            matches!(self.report.definitions[*id].kind, Kind::Macro | Kind::FunctionMacro)
        };
        let expanded = self.uses_at(token.start).filter(is_macro).collect_vec();
        let of_expanded = expanded.iter().map(|&id| {
            let definition = &self.report.definitions[id];
            match (self.home(definition), definition.file) {
                (Some(_), _) if !is_standard(&definition.name) => self.standing(id),
                _ if is_portable(&definition.name) => Standing::Settled,
                // A system's macro may drop its arguments, but knows nothing of our locals.
                (_, Some(_)) => Standing::OneOf(Vec::new()),
                (_, None) => Standing::Unknown,
            }
        });
        let is_at_hand = token.is_name() && symbols.is_macro(token.text);
        let names = is_at_hand.then(|| token.text.to_owned());
        let behind = symbols.names_behind_macros(names.clone().into_iter());
        // What only other builds expand is known as far as all its definitions are.
        let of_others = names.into_iter().chain(behind).filter(|name| {
            symbols.is_macro(name)
                && !is_standard(name)
                && !expanded.iter().any(|&id| self.report.definitions[id].name == *name)
        });
        let of_others = of_others.map(|name| match self.macro_rivals(&name) {
            Some(places) if places.is_empty() => Standing::Settled,
            _ => Standing::Unknown,
        });
        let doubt = |standing: &Standing| match standing {
            Standing::Settled => 0,
            Standing::OneOf(_) => 1,
            Standing::Unknown => 2,
        };
        of_expanded.chain(of_others).max_by_key(doubt).unwrap_or(Standing::Settled)
    }

    fn may_vary(&self, id: DefinitionId) -> bool {
        let definition = &self.report.definitions[id];
        match (definition.kind, self.home(definition)) {
            (Kind::TypeParameter | Kind::ValueParameter | Kind::DependentClass, _) => true,
            (_, None) if definition.name.ends_with("is_constant_evaluated") => true,
            (Kind::Macro | Kind::FunctionMacro | Kind::Alias, None) => {
                !is_portable(&definition.name)
            }
            (_, None) => false,
            (_, Some(_)) => self.standing(id) != Standing::Settled,
        }
    }

    /// The first name around the loop that another build may read otherwise, with some effect on it.
    fn bearing_name(&self, own: &BTreeSet<DefinitionId>) -> Option<&str> {
        let (body, region) = (self.site.body, &self.site.candidate.region);
        let bears = |token: &&Token| {
            let span = || self.statement_around(token.start);
            match self.macro_standing(token) {
                Standing::Unknown => true,
                _ if token.text == "assert" && self.reading.file.project_has("assert.h") => true,
                _ if self.is_plain_assertion(token) => false,
                Standing::OneOf(places) => {
                    let hidden = self.words_behind(token);
                    (!places.is_empty() && self.may_lead_further(token, &hidden))
                        || self.mentions_relevant(&span(), &hidden)
                        || hidden.iter().any(|it| changes_structure(it))
                }
                Standing::Settled => {
                    let mut used = self.closure(self.uses_at(token.start));
                    used.retain(|id| !own.contains(id));
                    let may_vary =
                        || token.text == "consteval" || used.iter().any(|&id| self.may_vary(id));
                    self.may_be_unseen_macro(token)
                        || (may_vary() && self.mentions_relevant(&span(), &[]))
                }
            }
        };
        // An operator may be a call too.
        let has_meaning =
            |token: &&Token| token.is_name() || self.uses_at(token.start).next().is_some();
        let outside = body.tokens.iter().filter(|token| !region.contains(&token.start));
        outside.filter(has_meaning).find(bears).map(|token| token.text)
    }

    /// Whether a macro that varies has a name in it, or may be pasted into one. That may be any macro.
    fn may_lead_further(&self, token: &Token, hidden: &[Vec<String>]) -> bool {
        let (body, symbols) = (self.site.body, self.site.symbols);
        let is_open = |word: &String| {
            word.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && !word.starts_with("__builtin")
                && !self.site.environment.is_built_in(word)
        };
        let mut brackets = body.brackets_around(body.index_at(token.start));
        hidden.iter().flatten().any(is_open)
            || brackets.any(|open| symbols.is_macro(body.tokens.before(open)))
    }

    /// Whether some build may have a macro in place of one of the project's functions.
    fn may_be_unseen_macro(&self, token: &Token) -> bool {
        let is_doubtful = |id: DefinitionId| {
            self.home(&self.report.definitions[id]).is_some()
                && self.standing(id) == Standing::Unknown
        };
        let tokens = &self.site.body.tokens;
        tokens.text(self.site.body.index_at(token.start) + 1) == "("
            && self.uses_at(token.start).any(is_doubtful)
    }

    /// The tokens of each macro that may stand behind a token, less their parameters.
    fn words_behind(&self, token: &Token) -> Vec<Vec<String>> {
        let symbols = self.site.symbols;
        let expanded =
            self.uses_at(token.start).map(|id| self.report.definitions[id].words.clone());
        let behind = symbols.names_behind_macros([token.text.to_owned()].into_iter());
        let names = behind.iter().map(String::as_str).chain([token.text]);
        let at_hand = names.flat_map(|name| symbols.macro_texts(name)).map(|text| {
            let tokens = tokenize(&text, 0, Language::C);
            let (parameters, rest) =
                tokens.split_at(if text.starts_with('(') { tokens.closing(0) + 1 } else { 0 });
            let is_free = |token: &&Token| !token.is_name() || !parameters.has(token.text);
            rest.iter().filter(is_free).map(|token| token.text.to_owned()).collect()
        });
        expanded.chain(at_hand).collect()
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
            && !self.site.symbols.is_macro("assert")
            && tokens.text(open) == "("
            && (open + 1..tokens.closing(open)).all(only_reads)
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

    /// Whether the span, or the macros in it, name a variable whose value the rewrite relies on, or
    /// that it leaves unwritten.
    fn mentions_relevant(&self, span: &Span, hidden: &[Vec<String>]) -> bool {
        let (site, body) = (self.site, self.site.body);
        let is_in_loop =
            body.ancestors(site.candidate.first).any(|it| body.nodes[it].kind == NodeKind::Loop);
        let may_come_first =
            span.start < self.loop_start() || is_in_loop || !body.labels.is_empty();
        let left_unwritten = site.variables.iter().filter(|it| it.is_written && !it.is_live);
        let tracked =
            site.tracked.iter().filter(|_| may_come_first).map(|&it| body.bindings[it].name.text);
        let relevant = left_unwritten.map(|variable| &*variable.text).chain(tracked).collect_vec();
        let own = body.tokens_in(span).iter().map(|token| token.text);
        let mut words = own.chain(hidden.iter().flatten().map(String::as_str));
        covers(span, &site.candidate.region) || words.any(|word| relevant.contains(&word))
    }
}
