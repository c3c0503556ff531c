//! Puts a rewrite in the loop's place, and folds the counter's declaration and return into it.

use itertools::Itertools;
use shiftlint_fixes::layout::{Layout, in_block};
use shiftlint_fixes::{Plan, Rewrite};
use shiftlint_recurrence::{Affine, Count, Effect, Int, Outcome, Recurrence};
use shiftlint_site::{Site, Subject, Type, Variable, Variation, Yield};
use shiftlint_syntax::{
    ASSIGNMENTS, BindingId, Hit, NodeId, NodeKind, Span, Text, Tokens, covers, next_line,
};

use super::attempt::Attempt;
use super::dialect::Style;
use super::leftovers;
use super::leftovers::{has_trivial_declaration, is_changed_elsewhere};
use crate::change::Change;

/// What becomes of a lone counter that starts as a literal.
#[derive(Clone, Debug)]
pub(super) enum Fold {
    None,
    /// `for (n = 0; ...)` becomes `n = count`.
    Init,
    /// Its declaration moves to the loop's place. `head` is that, up to the `=`.
    Declaration {
        binding: BindingId,
        head: String,
    },
    /// It goes, and the `return n` after the loop returns the count.
    Return {
        binding: BindingId,
        statement: NodeId,
        ty: Type,
    },
    /// It goes, and the count ends the Rust block.
    Tail {
        binding: BindingId,
        statement: NodeId,
    },
}

pub(super) struct Rewriter<'s, 'a> {
    site: &'s Site<'a>,
    hits: &'s [Hit],
    style: &'s Style,
    pub fold: Fold,
    slot: usize,
    /// The loop's own test, if the rewrite may run only when that holds.
    first_test: Option<String>,
}

fn fold(site: &Site, style: &Style, effect: &Effect) -> Option<Fold> {
    let (body, candidate) = (site.body, &site.candidate);
    let variable = site.variables.get(effect.slot).filter(|variable| !variable.escapes)?;
    let is_power = effect.outcome == Outcome::Multiplied(Affine { base: 0, stride: 1 })
        && effect.start == Some(Int::ONE);
    // A count that wraps below zero would be written as a literal that fits only this build.
    let is_count = matches!(effect.outcome, Outcome::Counter { of: None, start: Some(_), amount }
        if Int::from(amount.base) >> (effect.ty.width - 1).max(15) <= 0);
    let binding = variable.binding.filter(|_| is_count || (is_power && body.is_rust()))?;
    // gcc takes `n++` for a use, and a start value for none.
    if !leftovers::is_always_named(site, binding, &(candidate.region.end..usize::MAX)) {
        return None;
    }
    let local = &body.bindings[binding];
    let init =
        body.nodes[candidate.first].init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
    if matches!(init, [name, equals, value] if name.text == local.name.text && equals.text == "=" && value.is_number())
    {
        return Some(Fold::Init);
    }
    let declaration = local
        .sole_statement
        .filter(|_| !style.is_guarded && has_trivial_declaration(body, binding))?;
    let (earlier, later) = body.siblings(candidate.first);
    let between = &earlier[earlier
        .binary_search(&declaration)
        .ok()
        .filter(|_| body.is_in_block(candidate.first))?
        + 1..];
    let gap = body.nodes[declaration].span.end..init.span().end.max(candidate.region.start);
    // A jump to a later label would pass the moved declaration by.
    let is_straight = !body.labels.iter().any(|label| local.scope.contains(label))
        && body.text.directives_in(&(local.name.start..gap.end)).is_empty();
    if body.is_named_in(binding, &gap)
        || !is_straight
        || candidate.first != candidate.last
        || variable.ty.in_source.starts_with("decltype")
    {
        return None;
    }
    let next = later
        .first()
        .copied()
        .filter(|&next| body.text.directives_in(&(gap.end..body.nodes[next].span.end)).is_empty());
    let only_reader =
        next.filter(|&next| !body.is_named_in(binding, &(body.nodes[next].span.end..usize::MAX)));
    if let Some(statement) = only_reader {
        let words = body
            .tokens_in(&body.nodes[statement].span)
            .iter()
            .map(|token| token.text)
            .collect_vec();
        match words[..] {
            ["return", name, ";"] | ["return", "(", name, ")", ";"] if name == local.name.text => {
                // The counter's own type may decide what an unknown return type makes of it.
                let own = || {
                    (body.is_rust() || variable.ty.in_source == "int").then(|| variable.ty.clone())
                };
                if let Some(ty) = site.return_type.clone().or_else(own) {
                    return Some(Fold::Return { binding, statement, ty });
                }
            }
            [name] if name == local.name.text && body.is_tail(statement) => {
                return Some(Fold::Tail { binding, statement });
            }
            _ => {}
        }
    }
    let span = &body.nodes[declaration].span;
    let tokens = body.tokens_in(span);
    let head_end =
        tokens[tokens.outermost().find(|&index| tokens.text(index) == "=")? - 1].span().end;
    let mut head = body.spelling(&(span.start..head_end));
    if local.mutability.is_some() && !is_changed_elsewhere(body, binding, &candidate.region) {
        head = head.replacen("mut ", "", 1);
    }
    let may_move = style.mixes_declarations
        || between.iter().all(|&id| body.nodes[id].kind == NodeKind::Declaration);
    (may_move && !head.contains('\n') && (init.is_empty() || style.mixes_declarations))
        .then_some(Fold::Declaration { binding, head })
}

/// A store where the loop runs no round could fault, or race with another thread.
fn first_test(site: &Site, recurrence: &Recurrence) -> Option<String> {
    let (body, node) = (site.body, &site.body.nodes[site.candidate.first]);
    let is_outside = |variable: &Variable| {
        variable.binding.is_none_or(|id| body.bindings[id].declared.is_shared)
    };
    let may_store_in_vain = recurrence.stairs.iter().any(|stair| stair.trips == 0)
        && site.variables.iter().any(|variable| variable.is_written && is_outside(variable));
    let mut test = body.tokens_in(node.condition.as_ref().filter(|_| node.kind == NodeKind::Loop)?);
    if test.text(0) == "(" && test.closing(0) + 1 == test.len() {
        test = &test[1..test.len() - 1];
    }
    let changes =
        test.iter().any(|it| ASSIGNMENTS.contains(&it.text) || matches!(it.text, "++" | "--"));
    let is_plain = !changes && !body.is_rust() && body.text.comments_in(&test.span()).is_empty();
    (may_store_in_vain && is_plain)
        .then(|| body.spelling(&test.span()))
        .filter(|it| !it.contains('\n'))
}

fn returned_value(line: &str) -> &str {
    &line["return ".len()..line.len() - 1]
}

impl<'s, 'a> Rewriter<'s, 'a> {
    pub fn new(
        site: &'s Site<'a>,
        hits: &'s [Hit],
        style: &'s Style,
        recurrence: &Recurrence,
        effects: &[&Effect],
    ) -> Self {
        let lone = effects.iter().exactly_one().ok();
        let fold = lone.and_then(|effect| fold(site, style, effect)).unwrap_or(Fold::None);
        let slot = lone.map_or(0, |effect| effect.slot);
        Self { site, hits, style, fold, slot, first_test: first_test(site, recurrence) }
    }

    /// The loop's subject, with the statement that is folded into the rewrite.
    fn original(&self, replaced: &Span) -> Subject {
        let (site, mut subject) = (self.site, self.site.subject());
        subject.code += site.body.code(&(site.candidate.region.end..replaced.end));
        match &self.fold {
            Fold::Return { ty, .. } => {
                (subject.return_type, subject.ended) = (Some(ty.clone()), Some(self.slot))
            }
            Fold::Tail { .. } => {
                subject.yields = Some(Yield {
                    ty: site.variables[self.slot].ty.clone(),
                    is_function_result: false,
                });
                subject.ended = Some(self.slot);
            }
            _ => {}
        }
        subject
    }

    /// The first clause of a `for`, unless nothing needs it any more.
    fn kept_init(&self, rewritten: &Text) -> Option<Span> {
        let body = self.site.body;
        let init = body.nodes[self.site.candidate.first]
            .init
            .clone()
            .filter(|_| !matches!(self.fold, Fold::Init))?;
        let declared = (0..body.bindings.len())
            .filter(|&id| init.contains(&body.bindings[id].name.start))
            .exactly_one()
            .ok();
        let tokens = rewritten.tokens(&(0..rewritten.code.len()));
        let is_needless = declared.is_some_and(|id| {
            has_trivial_declaration(body, id) && !tokens.has(body.bindings[id].name.text)
        });
        (!is_needless).then_some(init)
    }

    /// Whether a new declaration can stand in the loop's place without braces of its own.
    fn may_declare_here(&self, init: Option<&Span>) -> bool {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let names = init
            .into_iter()
            .flat_map(|init| body.bindings.iter().filter(|local| init.contains(&local.name.start)));
        let is_unique = |name: &str| {
            body.header
                .iter()
                .chain(&body.tokens)
                .all(|token| token.text != name || candidate.region.contains(&token.start))
        };
        let is_at_top = body
            .siblings(candidate.first)
            .0
            .iter()
            .all(|&id| body.nodes[id].kind == NodeKind::Declaration)
            && body.text.directives_in(&body.function.body).is_empty();
        // Another fix in the function might choose the same name for its temporary.
        let mut others =
            self.hits.iter().map(Hit::start).filter(|it| !candidate.region.contains(it));
        let is_only_loop = !others.any(|start| body.function.body.contains(&start));
        body.is_rust()
            || ((self.style.mixes_declarations || is_at_top)
                && body.labels.is_empty()
                && is_only_loop
                && { names }.all(|local| is_unique(local.name.text)))
    }

    pub fn attempt(
        &self,
        mut rewrite: Rewrite,
        plan: &Plan,
        count: Count,
        group: usize,
    ) -> Result<Attempt, String> {
        let (site, body, candidate) = (self.site, self.site.body, &self.site.candidate);
        let (folded, last) = match self.fold {
            Fold::Return { binding, statement, .. } | Fold::Tail { binding, statement } => {
                (Some(binding), statement)
            }
            Fold::Declaration { binding, .. } => (Some(binding), candidate.last),
            Fold::None | Fold::Init => (None, candidate.last),
        };
        let replaced = candidate.region.start..body.nodes[last].span.end;
        let original = self.original(&replaced);
        if original.yields.as_ref().is_some_and(|yields| yields.is_function_result) {
            let returned = rewrite.lines.pop_if(|line| line.starts_with("return "));
            rewrite.yielded = returned.map(|line| returned_value(&line).to_owned());
        }
        if !body.is_rust()
            && rewrite.yielded.is_some()
            && (self.style.is_guarded || !rewrite.lines.is_empty())
        {
            return Err(
                "its rewrite needs statements, and it stands inside an expression".to_owned()
            );
        }
        if let (Some(test), Fold::None) = (&self.first_test, &self.fold) {
            let inner = rewrite.lines.iter().map(|line| format!("\t{line}"));
            rewrite.lines =
                [format!("if ({test}) {{")].into_iter().chain(inner).chain(["}".into()]).collect();
            rewrite.declares = false;
        }
        let code = rewrite.lines.iter().chain(&rewrite.yielded).join("\n");
        if let Some(wrapper) = site.wrapper {
            let returned = rewrite.lines.pop_if(|line| line.starts_with("return "));
            rewrite.lines.extend(
                returned.map(|line| format!("return {wrapper}({});", returned_value(&line))),
            );
            rewrite.yielded = rewrite.yielded.map(|value| format!("{wrapper}({value})"));
        }
        if let Some(scrutinee) = site.variables.iter().find(|variable| variable.is_computed)
            && code.matches(&scrutinee.text).count() != 1
        {
            return Err(format!("its rewrite would compute `{}` twice", scrutinee.text));
        }
        let rewritten = Text::new(code.as_bytes(), body.language);
        let init = self.kept_init(&rewritten);
        let written = rewritten.tokens(&(0..code.len()));
        let removed = init.as_ref().map_or(replaced.start, |init| init.end)..replaced.end;
        let leftovers = leftovers::tidy(
            site,
            self.hits,
            plan,
            &removed,
            &written,
            folded,
            !self.style.is_guarded && !site.is_self_contained,
        );
        // rustc would warn of a store that nothing reads.
        let unread = leftovers::unread_stores(site, plan).map(|name| format!("let _ = {name};"));
        let end = rewrite.lines.iter().position(|line| line.starts_with("return "));
        let end = end.unwrap_or(rewrite.lines.len());
        rewrite.lines.splice(end..end, unread);
        if !leftovers.lines.is_empty() && !body.is_rust() && rewrite.yielded.is_some() {
            return Err("its rewrite would leave a name unused".to_owned());
        }
        let is_kept = |comment: &&Span| {
            self.style.is_guarded || init.as_ref().is_some_and(|init| covers(init, comment))
        };
        let comments = body.text.comments_in(&replaced).iter().filter(|comment| !is_kept(comment));
        let mut lines = comments.map(|comment| body.source[comment.clone()].to_vec()).collect_vec();
        lines.extend(init.iter().map(|init| [&body.source[init.clone()], b";"].concat()));
        // In old C, declarations come first.
        let declarations = rewrite
            .lines
            .iter()
            .rposition(|line| line.starts_with("const ") || line == "};")
            .map_or(0, |last| last + 1);
        let is_folded_declaration = matches!(self.fold, Fold::Declaration { .. });
        let position = if is_folded_declaration { rewrite.lines.len() } else { declarations };
        if is_folded_declaration && !self.style.mixes_declarations && !leftovers.lines.is_empty() {
            return Err("its rewrite would leave a name unused".to_owned());
        }
        rewrite.lines.splice(position..position, leftovers.lines);
        let init_declares = init
            .as_ref()
            .is_some_and(|init| body.bindings.iter().any(|local| init.contains(&local.name.start)));
        let mut own = rewrite
            .lines
            .iter()
            .chain(&rewrite.yielded)
            .flat_map(|code| code.lines().map(Vec::from))
            .collect_vec();
        if init.is_some() && !init_declares && rewrite.declares && !self.style.mixes_declarations {
            own = in_block(own);
        }
        lines.extend(own);
        let declares = rewrite.declares || init_declares;
        // Unseen code may govern just one statement here, or use the name of a temporary.
        let needs_scope = match site.is_self_contained && !body.is_rust() {
            true => {
                declares
                    || lines.iter().filter(|it| it.ends_with(b";") && it[0] != b'\t').count() > 1
            }
            false => declares && !self.may_declare_here(init.as_ref()),
        };
        let lines = self.fitted(lines, &rewrite, needs_scope, &replaced);
        let rest_of_line = body.tokens_in(&(replaced.end..next_line(body.source, replaced.end)));
        // After the `#endif` such a word would start a line, and gcc would find that misleading.
        if self.style.is_guarded
            && ["if", "else", "for", "while"].iter().any(|it| rest_of_line.has(it))
        {
            return Err("its rewrite cannot be fitted into these lines".to_owned());
        }
        let next = body.tokens.get(body.index_at(replaced.end)).filter(|next| next.text == ",");
        // rustfmt puts no comma after an arm's block.
        let is_arm_block = body.tokens.before(body.index_at(replaced.start)) == "=>"
            && lines.first().is_some_and(|line| line == b"{");
        let comma = next.filter(|comma| is_arm_block && comma.start == replaced.end);
        let end = comma.map_or(replaced.end, |comma| comma.span().end);
        let layout = Layout::new(body.source, replaced.start..end);
        let main =
            if self.style.is_guarded { layout.guard(&lines) } else { layout.replace(&lines) };
        let mut edits = vec![main.clone()];
        let declaration = folded.and_then(|binding| body.bindings[binding].sole_statement);
        edits.extend(declaration.map(|statement| {
            Layout::new(body.source, body.nodes[statement].span.clone()).delete()
        }));
        edits.extend(leftovers.edits.into_iter().chain(self.style.include.clone()));
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        if edits.iter().tuple_combinations().any(|(left, right)| left.overlaps(right)) {
            return Err("its rewrite cannot be fitted into these lines".to_owned());
        }
        let assumptions = rewrite
            .adds_table
            .then(|| "a table of 20 powers of ten (160 bytes) may be added".to_owned());
        let replacement = Subject { code, ..original.clone() };
        let is_generic =
            site.environment.names.iter().any(|name| name.variation != Variation::Fixed);
        let change = Change {
            rewrite: edits.iter().position(|edit| *edit == main).expect("it is among them"),
            edits,
            joint_edits: leftovers.joint_edits,
            region: candidate.region.clone(),
            init: body.nodes[candidate.first].init.clone(),
            adds_include: self.style.include.is_some(),
            template: is_generic.then(|| body.name().to_owned()),
            calls_helper: self.style.header.is_some(),
        };
        Ok(Attempt {
            count,
            group,
            change,
            original,
            replacement,
            header: self.style.header.clone(),
            assumptions: assumptions.into_iter().chain(self.style.assumption.clone()).collect(),
        })
    }

    /// Adds the braces, parentheses or comma that the loop's place calls for.
    fn fitted(
        &self,
        mut lines: Vec<Vec<u8>>,
        rewrite: &Rewrite,
        needs_scope: bool,
        replaced: &Span,
    ) -> Vec<Vec<u8>> {
        let (body, first) = (self.site.body, self.site.candidate.first);
        let before = body.tokens.before(body.index_at(replaced.start));
        let after = body.tokens.text(body.index_at(replaced.end));
        if body.is_in_block(first) && body.nodes[first].kind != NodeKind::Ternary {
            return match &self.fold {
                // The counter must outlive the braces.
                Fold::Declaration { head, .. } if needs_scope => {
                    let name = &self.site.variables[self.slot].text;
                    lines
                        .iter_mut()
                        .filter(|line| line.starts_with(head.as_bytes()))
                        .for_each(|line| _ = line.splice(..head.len(), name.bytes()));
                    [vec![format!("{head};").into_bytes()], in_block(lines)].concat()
                }
                _ if needs_scope => in_block(lines),
                _ => lines,
            };
        }
        let is_one_line = lines.len() == 1 && !rewrite.declares;
        if !is_one_line || (body.is_rust() && (rewrite.yielded.is_none() || before == "else")) {
            return in_block(lines);
        }
        let stands_alone = matches!(before, "=" | "(" | "," | "=>" | "return" | "|" | "+=" | "[")
            && (matches!(after, ";" | ")" | "," | "}" | "]") || before == "=>");
        match () {
            () if rewrite.yielded.is_some() && !stands_alone => {
                vec![[b"(", &lines[0][..], b")"].concat()]
            }
            () if before == "=>" && after != "," => vec![[&lines[0][..], b","].concat()],
            () => lines,
        }
    }
}
