//! Repairs in C and C++.

mod digit_counter;
mod include;
mod library;
mod styles;
mod type_test;
mod unused;

use shiftlint_fixes::{Expression, Statement, Temporaries};
use shiftlint_project::IndexedFile;
use shiftlint_recurrence::{Effect, Levels, Recurrence};
use shiftlint_site::{Site, Type, Variable};
use shiftlint_syntax::{
    Binding, BindingId, Hit, NodeKind, Span, Tokens, Use, find_word, function_around,
};

use super::attempt::NoRewrite;
use super::language::{Repairer, Style};
use super::removal::{Leftovers, Removal};
use crate::open_file::OpenFile;

pub(super) struct CFamily<'c> {
    pub site: &'c Site<'c>,
    pub file: &'c OpenFile<'c>,
}

impl CFamily<'_> {
    /// Whether the word at `offset` is in the body of a function that cannot hold the loop, as the
    /// temporaries of earlier fixes are.
    fn is_in_other_function(&self, file: &IndexedFile, offset: usize) -> bool {
        let (text, is_own) = (file.text(), file.source.path == self.file.source().path);
        function_around(text, offset).is_some_and(|function| {
            let header = text.tokens(&function.header);
            // What follows a macro in capitals may be a namespace or a class.
            let is_function = text
                .language
                .parameter_list(&header)
                .is_some_and(|open| header.before(open).contains(char::is_lowercase));
            let includes =
                text.directives_in(&function.body).iter().any(|it| it.name() == "include");
            let holds_loop = is_own && function.body.contains(&self.site.candidate.region.start);
            is_function && !function.is_macro && !includes && !holds_loop
        })
    }
}

impl Repairer for CFamily<'_> {
    fn styles(&self, recurrence: &Recurrence) -> Result<Vec<Style>, NoRewrite> {
        styles::all(self.site, self.file, recurrence.levels.radix)
    }

    /// C has no hygiene, and a header cannot know all of its includers. So a temporary is named for
    /// what it counts, and any word in a file at hand may be another build's name.
    fn temporaries(&self, input: &Variable, levels: &Levels) -> Temporaries {
        let tokens = self.site.body.tokens_in(&input.span);
        let name = tokens.outermost().map(|index| &tokens[index]).filter(|it| it.is_name()).last();
        let prefix = name.map(|name| name.text.trim_matches('_').to_lowercase() + "_");
        Temporaries::new(&prefix.unwrap_or_default(), levels, |name| {
            let occurs = |file: &IndexedFile| {
                find_word(&file.source.text, name).any(|at| !self.is_in_other_function(file, at))
            };
            self.site.symbols.is_macro(name) || self.file.neighbours().any(occurs)
        })
    }

    fn count_types(&self) -> &'static [&'static str] {
        &["int", "long", "long long", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"]
    }

    fn is_known_count(&self, code: &str, _: bool) -> bool {
        code == "CHAR_BIT"
    }

    fn is_uninferred(&self, _: &Variable) -> bool {
        false
    }

    fn moves_declaration(&self, _: &Binding, _: &Effect) -> bool {
        false
    }

    /// The counter's own type may decide what the return type makes of it.
    fn may_return_as(&self, ty: &Type) -> bool {
        ty.in_source == "int"
    }

    fn region_end(&self) -> usize {
        self.site.candidate.region.end
    }

    /// A store where the loop runs no round could fault, or race with another thread.
    fn entry_test(&self, recurrence: &Recurrence) -> Option<Expression> {
        let (body, node) = (self.site.body, &self.site.body.nodes[self.site.candidate.first]);
        let is_stored_outside = |it: &Variable| {
            it.is_written && it.binding.is_none_or(|id| body.bindings[id].declared.is_shared)
        };
        let may_store_in_vain = recurrence.stairs.iter().any(|stair| stair.trips == 0)
            && self.site.variables.iter().any(is_stored_outside);
        let test =
            body.sole_expr(node.condition.as_ref().filter(|_| node.kind == NodeKind::Loop)?)?;
        let test = &body.exprs[test].span;
        let changes = body.exprs_in(test).any(|id| body.target(id).is_some());
        let text = body.spelling(test);
        let is_plain = !changes && body.text.comments_in(test).is_empty() && !text.contains('\n');
        (may_store_in_vain && is_plain).then(|| Expression::quoted(&text))
    }

    fn has_block_expressions(&self) -> bool {
        false
    }

    fn needs_scope(&self, statements: &[Statement], init: Option<&Span>, style: &Style) -> bool {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let is_from_init = |local: &&Binding| init.is_some_and(|it| it.contains(&local.name.start));
        let mut from_init = body.bindings.iter().filter(is_from_init).peekable();
        let declares = from_init.peek().is_some() || statements.iter().any(Statement::adds_name);
        // Unseen code may govern just one statement here, or use the name of a temporary.
        if self.site.is_self_contained {
            return declares || statements.iter().filter(|it| !it.is_comment()).count() > 1;
        }
        let has_namesake = |local: &Binding| {
            let mut all = body.header.iter().chain(&body.tokens);
            all.any(|it| it.text == local.name.text && !candidate.region.contains(&it.start))
        };
        let earlier = body.siblings(candidate.first).0;
        let is_at_top = earlier.iter().all(|&id| body.nodes[id].kind == NodeKind::Declaration)
            && body.text.directives_in(&body.function.body).is_empty();
        // Another fix in the function might choose the same name for its temporary.
        let is_other_loop =
            |start| body.function.body.contains(&start) && !candidate.region.contains(&start);
        declares
            && (!(style.mixes_declarations || is_at_top)
                || !body.labels.is_empty()
                || self.file.hits.iter().map(Hit::start).any(is_other_loop)
                || from_init.any(has_namesake))
    }

    fn after_declarations(&self, statements: &[Statement]) -> usize {
        statements.iter().rposition(Statement::adds_name).map_or(0, |last| last + 1)
    }

    /// It is under no `#if` of its own, and in no macro's arguments, which the macro may drop.
    fn is_in_every_build(&self, offset: usize) -> bool {
        let body = self.site.body;
        let may_be_macro = |name: &str| {
            let is_capitals =
                name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
            is_capitals || name.contains("assert") || self.file.may_have_macro(name)
        };
        let is_macro_call = |open: usize| {
            body.tokens.text(open) == "("
                && body.ends_operand(open)
                && may_be_macro(body.tokens.before(open))
        };
        unused::is_unconditional(self.site, offset)
            && !body.brackets_around(body.index_at(offset)).any(is_macro_call)
    }

    /// A macro may do nothing but set its argument.
    fn counts_as_use(&self, mention: Use) -> bool {
        mention == Use::Read
    }

    /// What looks like a read of an array or a struct may only set a part of it.
    fn may_end_unread(&self, binding: BindingId, _: &Removal) -> bool {
        self.site.variables.iter().all(|variable| variable.binding != Some(binding))
    }

    fn tidy(&self, removal: &Removal, leftovers: &mut Leftovers) {
        unused::keep_definitions(removal, leftovers);
        unused::keep_stores_read(self, removal, leftovers);
    }
}
