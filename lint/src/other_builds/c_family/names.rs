//! Whether the probes cover every meaning that a name in the loop can have.

use std::collections::BTreeSet;

use itertools::Itertools;
use shiftlint_lowering::report::{Definition, DefinitionId, DefinitionKind as Kind, SOURCE};
use shiftlint_site::{Name, Variation};
use shiftlint_syntax::{Tokens, names_integer};

use super::closed::may_be_declared_again;
use super::inquiry::{Inquiry, Standing, is_portable};
use crate::other_builds::doubt::Doubt;

const CONTROL_WORDS: [&str; 7] = ["while", "for", "do", "if", "else", "break", "return"];

impl Inquiry<'_> {
    /// `own` are the definitions that the loop uses, directly or not.
    pub(super) fn doubts_about_names(&self, own: &BTreeSet<DefinitionId>) -> Vec<Doubt> {
        let mut doubts: Vec<Doubt> = own.iter().filter_map(|&id| self.doubt_about(id)).collect();
        doubts.extend(self.misread_local());
        let tokens = self.site.body.header.iter().chain(&self.site.body.tokens);
        let words = tokens.filter(|token| token.is_name()).map(|token| token.text).unique();
        doubts.extend(words.filter(|word| self.is_macro_of_an_includer(word)).map(Doubt::about));
        let in_loop = self.site.body.tokens_in(&self.site.candidate.region);
        let is_redefined = |word: &&str| {
            in_loop.has(word) && self.macro_rivals(word).is_none_or(|it| !it.is_empty())
        };
        doubts.extend(CONTROL_WORDS.into_iter().filter(is_redefined).map(Doubt::about));
        doubts.extend(self.pasted_temporary());
        doubts.extend(self.varying_stride());
        doubts.extend(self.varying_namespace_alias().map(Doubt::about));
        let dropped = self.dropped_constants().into_iter().filter(|&id| !self.may_be_dropped(id));
        doubts.extend(dropped.map(|id| Doubt::about(&self.report.definitions[id].name)));
        doubts
    }

    /// The rewrite multiplies a stride by a signed count, which warns in a build that makes it unsigned.
    fn varying_stride(&self) -> Option<Doubt> {
        let body = self.site.body;
        let is_added = |offset| matches!(body.tokens.before(body.index_at(offset)), "+=" | "-=");
        let mut strides = self.uses_in_loop().filter(|used| is_added(used.0)).map(|used| used.1);
        let varying = strides.find(|&id| {
            let definition = &self.report.definitions[id];
            self.home(definition).is_some() && self.standing(id) != Standing::Settled
        })?;
        Some(Doubt::DeducedType(self.report.definitions[varying].name.clone()))
    }

    fn pasted_temporary(&self) -> Option<Doubt> {
        let change = &self.attempt.change;
        let written = String::from_utf8_lossy(&change.edits[change.rewrite].text);
        let words = written.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut new = words.filter(|it| it.contains('_') && !self.site.body.tokens.has(it));
        new.find(|it| self.may_be_pasted(it)).map(|it| Doubt::Captured(it.to_owned()))
    }

    /// The first qualifier in the function that is an alias under some `#if`.
    fn varying_namespace_alias(&self) -> Option<&str> {
        let tokens = self.site.body.header.iter().chain(&self.site.body.tokens);
        let qualifiers =
            tokens.tuple_windows().filter(|(it, next)| it.is_name() && next.text == "::");
        qualifiers.map(|pair| pair.0.text).filter(|name| *name != "std").unique().find(|name| {
            let alias = format!("namespace {name} =");
            self.site.symbols.files().any(|file| {
                let mut places = memchr::memmem::find_iter(&file.source.text, &alias);
                places.any(|at| self.conditions(file, at).next().is_some())
            })
        })
    }

    fn in_probe(&self, definition: &Definition) -> Option<&Name> {
        let name = definition.name.strip_suffix(":auto").map(|name| format!("type_of_{name}"));
        self.site.environment.get(name.as_ref().unwrap_or(&definition.name))
    }

    fn doubt_about(&self, id: DefinitionId) -> Option<Doubt> {
        let definition = &self.report.definitions[id];
        let (name, in_probe) = (&definition.name, self.in_probe(definition));
        let is_free = in_probe.is_some_and(|it| it.variation != Variation::Fixed);
        let is_covered = match (definition.kind, self.home(definition)) {
            (Kind::TypeParameter, _) => {
                let is_confined = self.has_trait_test()
                    || (!self.function.reached_by_class.contains(&self.loop_start())
                        && !self.may_lack_constraints());
                return match (is_free && self.function.has_every_type, is_confined) {
                    (true, true) => None,
                    (true, false) => Some(Doubt::OpenType(name.clone())),
                    (false, _) => Some(Doubt::Instances(name.clone())),
                };
            }
            (Kind::ValueParameter, _) => {
                is_free && !self.may_be_given_zero() && self.is_proved_for_each(name)
            }
            (Kind::DependentClass, _) => false,
            (_, None) if is_portable(name) => !self.is_macro_of_an_includer(name),
            (Kind::Macro | Kind::FunctionMacro, None) => is_free && self.is_step_alone(name),
            // A probe has the widths that a system's type may have, unless it took a namesake for it.
            (_, None) => in_probe.is_none_or(|it| it.origins.is_empty()),
            (Kind::Local, Some(_)) => {
                self.standing(id) == Standing::Settled && !self.may_be_hidden(definition)
            }
            (_, Some(_)) => self.is_covered(id, in_probe),
        };
        (!is_covered).then(|| Doubt::about(name))
    }

    /// Whether code that another build has may declare the local's name again, nearer to the loop.
    fn may_be_hidden(&self, definition: &Definition) -> bool {
        let body = self.site.body;
        let binding = body.bindings.iter().position(|it| it.name.start == definition.offset);
        let may_vary = |offset: usize| {
            let statement = body.nodes_around(offset).next().map(|id| &body.nodes[id].span);
            let mut tokens = statement.into_iter().flat_map(|span| body.tokens_in(span));
            !self.is_unconditional(SOURCE, offset)
                || tokens.any(|token| self.macro_standing(token) != Standing::Settled)
        };
        binding.is_some_and(|id| may_be_declared_again(self.site, id, &may_vary))
    }

    /// With a type parameter only the smaller shift amounts are proved. They speak for the others
    /// only if the loop does nothing with the amount but shift by it.
    fn is_proved_for_each(&self, step: &str) -> bool {
        let in_loop = self.site.body.tokens_in(&self.site.candidate.region);
        !self.site.has(Variation::ConfinedType)
            || in_loop.iter().filter(|it| it.text == step).count() <= 1
    }

    /// Outside the loop, a step may guard it against amounts that no probe has, such as zero.
    fn is_step_alone(&self, name: &str) -> bool {
        let (body, region) = (self.site.body, &self.site.candidate.region);
        body.tokens_in(&(0..region.start)).iter().all(|token| token.text != name)
    }

    fn is_covered(&self, id: DefinitionId, in_probe: Option<&Name>) -> bool {
        let definition = &self.report.definitions[id];
        let origins = in_probe.map_or(&[][..], |it| &it.origins);
        if in_probe.is_some_and(|it| it.variation == Variation::Step)
            && definition.kind == Kind::Macro
        {
            return self.is_step_alone(&definition.name);
        }
        // Our reading has taken it for an alias or a constant, and clang for something else.
        if matches!(definition.kind, Kind::Class | Kind::Other) && !origins.is_empty() {
            return false;
        }
        let own = definition.file.map(|file| (self.reading.path(file).clone(), definition.offset));
        match self.standing(id) {
            Standing::Settled => {
                origins.is_empty() || own.is_some_and(|own| origins.contains(&own))
            }
            Standing::OneOf(places) => places.iter().all(|place| origins.contains(place)),
            Standing::Unknown => false,
        }
    }

    /// A probe of another variable than clang's proves nothing of other builds.
    fn misread_local(&self) -> Option<Doubt> {
        let body = self.site.body;
        self.uses_in_loop().find_map(|(offset, id)| {
            let definition = &self.report.definitions[id];
            let token = body.tokens.get(body.index_at(offset))?;
            let ours = body.binding_at(offset).map(|binding| body.bindings[binding].name.start);
            let is_same = match (definition.kind, ours) {
                (_, Some(start)) => definition.file == Some(SOURCE) && start == definition.offset,
                // A parameter that our reading has missed is a place of its own in the probe.
                (Kind::Local, None) => {
                    self.in_probe(definition).is_some()
                        || self
                            .site
                            .variables
                            .iter()
                            .any(|it| it.is_answered && it.text == token.text)
                }
                _ => true,
            };
            (token.text == definition.name && !is_same).then(|| Doubt::about(&definition.name))
        })
    }

    /// The constants that the rewrite has worked into its own numbers.
    fn dropped_constants(&self) -> Vec<DefinitionId> {
        let (body, kept, init) = (self.site.body, &self.attempt.names, &self.attempt.change.init);
        let is_dropped = |offset: usize| {
            !kept.contains(body.tokens.text(body.index_at(offset)))
                && init.as_ref().is_none_or(|init| !init.contains(&offset))
        };
        let mut pending: Vec<DefinitionId> =
            self.uses_in_loop().filter(|used| is_dropped(used.0)).map(|used| used.1).collect();
        let mut found = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let definition = &self.report.definitions[id];
            if matches!(definition.kind, Kind::Constant | Kind::Macro | Kind::Local)
                && found.insert(id)
            {
                pending.extend(&definition.uses);
            }
        }
        let is_number = |it: &Definition| it.kind != Kind::Local && !self.is_type_macro(it);
        found.into_iter().filter(|&id| is_number(&self.report.definitions[id])).collect()
    }

    fn is_type_macro(&self, definition: &Definition) -> bool {
        let is_word = |word: &String| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        definition.kind == Kind::Macro
            && definition.words.iter().all(is_word)
            && definition.words.iter().any(|word| names_integer(word))
    }

    fn may_be_dropped(&self, id: DefinitionId) -> bool {
        let definition = &self.report.definitions[id];
        match self.home(definition) {
            None => is_portable(&definition.name) || definition.kind == Kind::Constant,
            Some(file) => file == SOURCE && self.standing(id) == Standing::Settled,
        }
    }
}
