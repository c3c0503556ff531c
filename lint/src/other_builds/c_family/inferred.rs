//! Whether another build may have another type where the loop names none, as for `auto`.
//!
//! Overloads, base classes, operators and `using` all bear on the type of an expression without
//! being named in it. So a type that comes from the project's own declarations is settled only
//! where the project has just one build.

use std::collections::BTreeSet;

use shiftlint_lowering::report::{Definition, DefinitionId, DefinitionKind as Kind};
use shiftlint_project::IndexedFile;
use shiftlint_site::{Variable, Variation};
use shiftlint_syntax::{ExprId, ExprKind, NodeKind, Token, Tokens, covers, find_word};

use super::inquiry::{Inquiry, is_portable};
use super::mention::Mention;
use crate::other_builds::doubt::Doubt;

const DEDUCING_WORDS: [&str; 5] = ["auto", "__auto_type", "decltype", "__typeof__", "typeof"];

impl Inquiry<'_> {
    /// `own` are the definitions that the loop uses, directly or not.
    pub(super) fn doubt_about_deduction(&self, own: &BTreeSet<DefinitionId>) -> Option<Doubt> {
        let definitions = &self.report.definitions;
        let is_found_by_lookup = |id: DefinitionId| {
            let used = &definitions[id];
            self.home(used).is_some()
                && matches!(
                    used.kind,
                    Kind::Class | Kind::DependentClass | Kind::Variable | Kind::Other
                )
        };
        let may_vary = |&&id: &&DefinitionId| {
            self.is_deduced(&definitions[id])
                && self.closure(definitions[id].uses.clone()).into_iter().any(is_found_by_lookup)
        };
        let deduced = own.iter().find(may_vary).filter(|_| !self.has_one_build())?;
        Some(Doubt::DeducedType(definitions[*deduced].name.clone()))
    }

    /// What the rewrite leans on that neither the loop nor a probe names.
    pub(super) fn doubt_about_unnamed_types(&self) -> Option<Doubt> {
        let (site, body) = (self.site, self.site.body);
        let mut members = site
            .variables
            .iter()
            .filter(|it| matches!(body.exprs[it.expr].kind, ExprKind::Member(_)));
        // Before `A::f` a name is looked up outside `A`, and in the body inside it.
        let name = body.parameter_list().map_or(0, |open| open.saturating_sub(1));
        let mut result = body.header[..name].iter().filter(|_| body.header.before(name) == "::");
        let is_written = |it: &&Token| {
            let change = &self.attempt.change;
            find_word(&change.edits[change.rewrite].text, it.text).next().is_some()
        };
        let doubt = match () {
            () if self.is_operand_of_unknown() || self.goes_to_unread_type() => Doubt::Receiver,
            () if members.nth(1).is_some() => Doubt::Layout,
            () if self.may_be_volatile() => Doubt::Volatile,
            () => Doubt::about(
                result
                    .find(|it| {
                        it.is_name()
                            && !site.environment.is_built_in(it.text)
                            && !is_portable(it.text)
                            && is_written(it)
                    })?
                    .text,
            ),
        };
        (!self.has_one_build()).then_some(doubt)
    }

    /// Whether the rewrite's value is returned or stored as a type that a probe does not vary.
    fn goes_to_unread_type(&self) -> bool {
        let (body, change) = (self.site.body, &self.attempt.change);
        let is_deducing = |tokens: &[Token]| DEDUCING_WORDS.iter().any(|it| tokens.has(it));
        let is_chain = body.nodes[self.site.candidate.first].kind == NodeKind::Ternary;
        let result = &body.header[..body.parameter_list().unwrap_or(0)];
        let is_unread = |it: &Token| {
            matches!(it.text, "operator" | "decltype" | "__typeof__" | "typeof")
                || (self.site.symbols.is_macro(it.text) && self.may_change_a_declaration(it.text))
        };
        let returns = find_word(&change.edits[change.rewrite].text, "return").next().is_some();
        (is_chain && is_deducing(&body.tokens))
            || ((is_chain || returns) && result.iter().any(is_unread))
    }

    /// A template's `T &` or `T *` takes a volatile as readily as any other object.
    fn may_be_volatile(&self) -> bool {
        let is_indirect = |it: &Variable| {
            it.binding.is_none_or(|id| self.site.body.bindings[id].declared.is_shared)
        };
        self.site.has(Variation::ConfinedType)
            && self.site.variables.iter().any(is_indirect)
            && self
                .reading
                .file
                .neighbours()
                .any(|it| find_word(&it.source.text, "volatile").next().is_some())
    }

    /// Whether a chain of `?:` goes anywhere but into a local or a `return`. Its literals suit any
    /// type, and a formula does not.
    fn is_operand_of_unknown(&self) -> bool {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let Some(own) = body
            .sole_expr(&candidate.region)
            .filter(|_| body.nodes[candidate.first].kind == NodeKind::Ternary)
        else {
            return false;
        };
        let is_chain_or_literal = |&id: &ExprId| {
            covers(&body.exprs[id].span, &candidate.region)
                || matches!(body.tokens_of(id), [it] if it.is_number())
        };
        let mut outer = std::iter::successors(body.exprs[own].parent, |&id| body.exprs[id].parent);
        outer.any(|id| match body.parts(id) {
            (ExprKind::Parenthesized | ExprKind::Cast(_), _) => false,
            (ExprKind::Choice, &[_, then, otherwise]) => {
                ![then, otherwise].iter().all(is_chain_or_literal)
            }
            (ExprKind::Assign("=" | "+=" | "-="), &[target, _]) => body.local(target).is_none(),
            _ => true,
        })
    }

    fn is_deduced(&self, definition: &Definition) -> bool {
        let body = self.site.body;
        let local = body
            .bindings
            .iter()
            .find(|it| definition.kind == Kind::Local && it.name.start == definition.offset);
        let init = local.and_then(|it| body.sole_expr(it.init.as_ref()?));
        let Some(file) = self.home(definition).and_then(|home| self.indexed(home)) else {
            return false;
        };
        let Mention { tokens, index } = Mention::in_code(file.text(), definition.offset);
        // A cast says the type, whatever its operand is.
        let words = match init.map(|it| &body.exprs[it].kind) {
            Some(ExprKind::Cast(to)) if tokens.before(index) == "auto" => body.tokens_in(to),
            _ if definition.kind == Kind::Alias => &tokens,
            _ => &tokens[..index],
        };
        let behind =
            self.site.symbols.names_behind_macros(words.iter().map(|it| it.text.to_owned()));
        DEDUCING_WORDS.iter().any(|word| words.has(word) || behind.contains(*word))
    }

    /// Whether every build reads the same text of the project, and clang has read all of it.
    fn has_one_build(&self) -> bool {
        let is_unconditional = |file: &IndexedFile| {
            let text = file.text();
            self.reading.has_read(&file.source.path)
                && text.branches.len() <= usize::from(text.include_guard().is_some())
        };
        let mut own_files = (0..self.report.files.len()).filter(|&id| self.is_own_file(id));
        self.reading.file.neighbours().all(is_unconditional)
            && !self.follows_unknown_header()
            && own_files.all(|id| self.is_always_included(id))
    }
}
