//! Makes an attempt of a plan: its statements, with all that must stand beside them, as edits.

use itertools::Itertools;
use shiftlint_fixes::{Line, Plan, Statement};
use shiftlint_recurrence::{Count, Effect, Recurrence, Shape};
use shiftlint_site::{Site, Subject, Variation, Yield};
use shiftlint_syntax::{BindingId, Hit, Span, Text, covers, next_line};

use super::attempt::{Attempt, Caveat, NoRewrite};
use super::declarations;
use super::fold::Fold;
use super::language::{Repairer, Style};
use super::locals;
use super::placement::Place;
use super::removal::{Leftovers, Removal};
use crate::change::Change;

pub(super) struct Rewriter<'r> {
    pub site: &'r Site<'r>,
    pub hits: &'r [Hit],
    pub language: &'r dyn Repairer,
    pub style: &'r Style,
    pub recurrence: &'r Recurrence,
    pub effects: &'r [&'r Effect],
    pub fold: Fold,
}

fn is_tail(statement: &Statement) -> bool {
    matches!(statement, Statement::Tail(_))
}

impl Rewriter<'_> {
    pub fn attempt(&self, plan: &Plan, count: Count, group: usize) -> Result<Attempt, NoRewrite> {
        let (site, body, style) = (self.site, self.site.body, self.style);
        let (folded, replaced) = self.replaced();
        let original = self.original(&replaced);
        let model = plan.for_probe();
        let code = Line::joined(&model.print(&self.statements(&model, &count, &original)?));
        let replacement = Subject { code: site.in_last_rung(code), ..original.clone() };
        let plan = &self.without_copy(plan);
        let mut statements = self.statements(plan, &count, &original)?;
        let is_clumsy = style.is_guarded
            && plan.value.most_bits > 64
            && statements.iter().any(Statement::adds_name);

        let written = [self.names_in(&statements)?, super::embedded::kept_names(site)].concat();
        let init = self.kept_init(&written);
        let span = init.as_ref().map_or(replaced.start, |init| init.end)..replaced.end;
        let undeclared = folded.into_iter().collect();
        let removal = Removal { site, hits: self.hits, plan, span, undeclared, written: &written };
        let mut leftovers = locals::tidy(self.language, style, removal);
        self.complete(&mut statements, &mut leftovers)?;
        let statements = self.with_source(statements, &replaced, init.as_ref());
        let place = Place {
            site,
            language: self.language,
            style,
            span: replaced,
            deleted: leftovers.deleted,
        };
        let placed = place.fill(plan, statements, init.as_ref())?;

        let mut edits = vec![placed.edit.clone()];
        edits.extend(leftovers.edits.into_iter().chain(style.additions.clone()));
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        if edits.iter().tuple_combinations().any(|(left, right)| left.overlaps(right)) {
            return Err(NoRewrite::DoesNotFit);
        }
        let is_generic =
            site.environment.names.iter().any(|name| name.variation != Variation::Fixed);
        let change = Change {
            rewrite: edits.iter().position(|edit| *edit == placed.edit).expect("it is among them"),
            edits,
            joint_edits: leftovers.joint_edits,
            region: site.candidate.region.clone(),
            init: body.nodes[site.candidate.first].init.clone(),
            kept_init: placed.init,
            adds_include: style.adds_include,
            template: is_generic.then(|| body.name().to_owned()),
            body_words: style.body_words.clone(),
            differs: self.recurrence.flaw.is_some() || self.recurrence.shape == Shape::Formatting,
        };
        let mut assumptions = leftovers.assumptions;
        let open = site.type_test.as_ref().filter(|it| it.is_open && style.conversion.is_some());
        assumptions.extend(open.map(|it| Caveat::Converts(it.type_name.clone())));
        assumptions.extend(self.has_commented_rungs().then_some(Caveat::CommentedRungs));
        Ok(Attempt {
            count,
            group,
            change,
            original,
            replacement,
            names: written.into_iter().collect(),
            needs_certificate: style.needs_certificate,
            is_guarded: style.is_guarded,
            keeps_first_test: plan.keeps_first_test,
            is_clumsy,
            assumptions,
        })
    }

    fn without_copy(&self, plan: &Plan) -> Plan {
        let (mut plan, input) = (plan.clone(), &self.site.variables[self.recurrence.input]);
        let is_only_counted = plan.value.text == input.text
            && !plan.value.is_uninferred
            && plan.updates.iter().all(|it| it.source.as_ref() != Some(&input.text));
        if let Some(name) =
            declarations::original_of(self.site, self.style, input).filter(|_| is_only_counted)
        {
            plan.value.text = name.to_owned();
        }
        plan
    }

    /// With the line of the last rung, which may end the ladder.
    fn has_commented_rungs(&self) -> bool {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let lines = candidate.region.start..next_line(body.source, candidate.region.end);
        candidate.form.is_ladder()
            && !self.style.keeps_loop()
            && !body.text.comments_in(&lines).is_empty()
    }

    /// The local whose declaration is folded into the rewrite, and the code that this replaces.
    fn replaced(&self) -> (Option<BindingId>, Span) {
        let (folded, end) = match self.fold {
            Fold::Return { binding, statement, .. } | Fold::Tail { binding, statement } => {
                (Some(binding), self.site.body.nodes[statement].span.end)
            }
            Fold::Declaration { binding, .. } => (Some(binding), self.language.region_end()),
            Fold::None | Fold::Init => (None, self.language.region_end()),
        };
        (folded, self.site.candidate.region.start..end)
    }

    /// The loop's subject, with the statement that is folded into the rewrite.
    fn original(&self, replaced: &Span) -> Subject {
        let (site, mut subject) = (self.site, self.site.subject());
        subject.code += site.body.code(&(site.candidate.region.end..replaced.end));
        match (&self.fold, self.effects) {
            (Fold::Return { ty, .. }, [effect]) => {
                (subject.return_type, subject.ended) = (Some(ty.clone()), Some(effect.slot))
            }
            (Fold::Tail { .. }, [effect]) => {
                let ty = site.variables[effect.slot].ty.clone();
                subject.yields = Some(Yield { ty, is_function_result: false });
                subject.ended = Some(effect.slot);
            }
            _ => {}
        }
        subject
    }

    /// Those of the plan, made to start and end as the loop does.
    fn statements(
        &self,
        plan: &Plan,
        count: &Count,
        original: &Subject,
    ) -> Result<Vec<Statement>, NoRewrite> {
        let mut statements = plan.rewrite(count)?;
        if original.yields.as_ref().is_some_and(|yields| yields.is_function_result)
            && let Some(last) = statements.last_mut()
            && let Statement::Return(value) = last
        {
            *last = Statement::Tail(value.clone());
        }
        if let (Fold::None, Some(test)) = (&self.fold, self.language.entry_test(self.recurrence)) {
            statements = vec![Statement::If { test, then: statements }];
        }
        Ok(statements)
    }

    /// Whether they give a value, in a place that takes no statement.
    fn is_bare_expression(&self, statements: &[Statement]) -> bool {
        !self.language.has_block_expressions() && statements.last().is_some_and(is_tail)
    }

    /// The names in the pieces of the source that they hold, once for each use.
    fn names_in(&self, statements: &[Statement]) -> Result<Vec<String>, NoRewrite> {
        let quotes = statements.iter().flat_map(Statement::quotes).collect_vec();
        if let Some(scrutinee) = self.site.variables.iter().find(|variable| variable.is_computed)
            && quotes.iter().filter(|quote| **quote == scrutinee.text).count() != 1
        {
            return Err(NoRewrite::ComputesTwice(scrutinee.text.clone()));
        }
        let text = Text::new(quotes.join("\n").as_bytes(), self.site.body.language);
        let names = text.tokens(&(0..text.code.len())).into_iter().filter(|token| token.is_name());
        Ok(names.map(|token| token.text.to_owned()).collect())
    }

    /// The first clause of a `for`, unless nothing needs it any more.
    fn kept_init(&self, written: &[String]) -> Option<Span> {
        let body = self.site.body;
        let init = body.nodes[self.site.candidate.first].init.clone()?;
        let declared = body.bindings.iter().positions(|local| init.contains(&local.name.start));
        let is_needless = declared.exactly_one().is_ok_and(|id| {
            declarations::is_needless(self.site, id, written)
                && !written.iter().any(|name| name == body.bindings[id].name.text)
        });
        (!is_needless && !matches!(self.fold, Fold::Init)).then_some(init)
    }

    /// Adds what probes leave out: the `Ok` or `Some` around the result, and the discards.
    fn complete(
        &self,
        statements: &mut Vec<Statement>,
        leftovers: &mut Leftovers,
    ) -> Result<(), NoRewrite> {
        if let Some(wrapper) = self.site.wrapper
            && let Some(Statement::Return(value) | Statement::Tail(value)) = statements.last_mut()
        {
            *value = value.passed_to(wrapper);
        }
        // In old C nothing may come between a moved declaration and the declarations after it.
        let ends_in_declaration = matches!(self.fold, Fold::Declaration { .. });
        let has_no_room = self.is_bare_expression(statements)
            || (ends_in_declaration && !self.style.mixes_declarations);
        if has_no_room && !leftovers.before_stores.is_empty() {
            return Err(NoRewrite::LeavesUnused);
        }
        let leaves = |it: &Statement| is_tail(it) || matches!(it, Statement::Return(_));
        let end = statements.iter().position(leaves).unwrap_or(statements.len());
        statements.splice(end..end, leftovers.after_stores.drain(..));
        let start = if ends_in_declaration {
            statements.len()
        } else {
            self.language.after_declarations(statements)
        };
        statements.splice(start..start, leftovers.before_stores.drain(..));
        Ok(())
    }

    /// Puts the loop's comments and the kept first clause of its `for` in front.
    fn with_source(
        &self,
        mut own: Vec<Statement>,
        replaced: &Span,
        init: Option<&Span>,
    ) -> Vec<Statement> {
        let body = self.site.body;
        let bytes = |span: &Span| body.source[span.clone()].to_vec();
        let stays =
            |comment: &Span| self.style.keeps_loop() || init.is_some_and(|it| covers(it, comment));
        let comments = body.text.comments_in(replaced).iter().filter(|comment| !stays(comment));
        let mut all = comments.map(bytes).map(Statement::SourceComment).collect_vec();
        if let Some(init) = init {
            all.push(Statement::Init(bytes(init)));
            let is_declaration = body.bindings.iter().any(|local| init.contains(&local.name.start));
            if !is_declaration
                && !self.style.mixes_declarations
                && own.iter().any(Statement::adds_name)
            {
                own = vec![Statement::Block(own)];
            }
        }
        [all, own].concat()
    }
}
