//! Whether the probes cover every meaning that a name in the loop can have.

use std::collections::BTreeSet;

use shiftlint_lowering::report::{
    Definition, DefinitionId, DefinitionKind as Kind, FileId, SOURCE,
};

use super::closed::may_be_declared_again;
use super::{Inquiry, is_portable};
use crate::names::environment::{Freedom, Name};
use crate::names::{self, Indexed};
use crate::text::{Tokens, find_word, tokenize};

fn means_the_same(name: &str) -> String {
    format!("`{name}` means the same in every build")
}

impl Inquiry<'_> {
    /// `own` are the definitions that the loop uses, directly or not.
    pub(super) fn doubts_about_names(&self, own: &BTreeSet<DefinitionId>) -> Vec<String> {
        let all = own.iter().map(|&id| &self.report.definitions[id]);
        let mut doubts: Vec<String> = all.filter_map(|it| self.doubt_about(it)).collect();
        doubts.extend(self.misread_local());
        let dropped = self.dropped_constants().into_iter().filter(|it| !self.may_be_dropped(it));
        doubts.extend(dropped.map(|definition| means_the_same(&definition.name)));
        doubts
    }

    fn in_probe(&self, definition: &Definition) -> Option<&Name> {
        let name = definition.name.strip_suffix(":auto").map(|name| format!("type_of_{name}"));
        self.site.environment.get(name.as_ref().unwrap_or(&definition.name))
    }

    fn doubt_about(&self, definition: &Definition) -> Option<String> {
        let (name, in_probe) = (&definition.name, self.in_probe(definition));
        let is_free = in_probe.is_some_and(|it| it.freedom != Freedom::Fixed);
        let is_covered = match (definition.kind, self.home(definition)) {
            (Kind::TypeParameter, _) => {
                let is_confined = !self.function.reached_by_class.contains(&self.loop_start());
                return match (is_free && self.function.has_every_type, is_confined) {
                    (true, true) => None,
                    (true, false) => Some(format!("`{name}` is a built-in integer type")),
                    (false, _) => {
                        Some(format!("the instances at hand have every `{name}` that occurs"))
                    }
                };
            }
            (Kind::ValueParameter, _) => is_free,
            (Kind::DependentClass, _) => false,
            (_, None) if is_portable(name) => true,
            (Kind::Macro | Kind::FunctionMacro, None) => is_free,
            // A probe has the widths that a system's type may have, unless it took a namesake for it.
            (_, None) => in_probe.is_none_or(|it| it.origins.is_empty()),
            (Kind::Local, Some(file)) => self.is_local_certain(definition, file),
            (_, Some(file)) => self.is_covered(definition, file, in_probe),
        };
        (!is_covered).then(|| means_the_same(name))
    }

    fn is_local_certain(&self, definition: &Definition, file: FileId) -> bool {
        let body = self.site.body;
        let binding = body.bindings.iter().position(|it| it.name.start == definition.offset);
        let is_conditional = |offset: usize| {
            !self.is_unconditional(SOURCE, offset)
                || body.nodes_around(offset).next().is_some_and(|statement| {
                    let mut tokens = body.tokens_in(&body.nodes[statement].span).iter();
                    tokens.any(|token| self.has_varying_macro(token.text))
                })
        };
        file == SOURCE
            && self.is_unconditional(SOURCE, definition.offset)
            && !self.has_directive_in_declaration(definition.offset)
            && binding.is_none_or(|id| !may_be_declared_again(self.site, id, &is_conditional))
    }

    /// Such as a type that an `#if` chooses, with the name after the `#endif`.
    fn has_directive_in_declaration(&self, name: usize) -> bool {
        let text = self.site.body.text;
        let lead = text.tokens(&text.lead_up_to(name));
        let own = lead.rsplit(|token| matches!(token.text, "(" | ",")).next().unwrap_or_default();
        let is_parameter = name < self.site.body.function.body.start;
        let first = if is_parameter { own.first() } else { lead.first() };
        first.is_some_and(|first| !text.directives_in(&(first.start..name)).is_empty())
    }

    fn is_covered(&self, definition: &Definition, file: FileId, in_probe: Option<&Name>) -> bool {
        let mut rivals = self.rivals(&definition.name, Some(definition));
        let is_certain = self.is_certain(file, definition.offset);
        let origins = in_probe.map_or(&[][..], |it| &it.origins);
        let is_origin = |path: &std::path::Path, offset: usize| {
            origins.iter().any(|origin| origin.0 == path && origin.1 == offset)
        };
        match definition.kind {
            // The standard fixes its width, whoever defines it.
            Kind::Alias if is_portable(&definition.name) && definition.name.contains("int") => {
                return true;
            }
            Kind::Variable => {
                let owner = self.site.library.all_meanings(&definition.name, self.loop_start());
                let own = |it: &names::Meaning| it.offset == definition.offset;
                let owner = owner.into_iter().find(|it| own(&it.1)).map(|it| it.1.owner);
                rivals.retain(|it| owner.as_ref().is_none_or(|owner| *owner == it.owner));
            }
            Kind::Class | Kind::Other if !origins.is_empty() => return false,
            _ => {}
        }
        let is_known = match origins {
            [] => is_certain,
            _ => {
                is_origin(self.reading.path(file), definition.offset)
                    && (is_certain || self.has_origin_on_every_side(definition, file, origins))
            }
        };
        let is_step = in_probe.is_some_and(|it| it.freedom == Freedom::Step);
        is_step && definition.kind == Kind::Macro
            || is_known
                && rivals.iter().all(|rival| is_origin(&rival.file, rival.offset))
                && !self.may_come_from_elsewhere(definition, file)
    }

    /// Whether each `#if` around the definition has another, or an `#error`, on each of its sides.
    fn has_origin_on_every_side(
        &self,
        definition: &Definition,
        file: FileId,
        origins: &[(std::path::PathBuf, usize)],
    ) -> bool {
        let Some(indexed) = self.indexed(file) else { return false };
        let (text, path) = (indexed.text(), self.reading.path(file));
        let own = || origins.iter().filter(|origin| origin.0 == *path).map(|origin| origin.1);
        let is_complete = |group: usize| {
            let sides = text.branches[group..].iter().filter(|side| side.group == group);
            sides.clone().any(|side| text.directives[side.directive].name() == "else") && { sides }
                .all(|side| {
                    own().any(|offset| side.span.contains(&offset))
                        || text.directives_in(&side.span).iter().any(|it| it.name() == "error")
                })
        };
        let mut conditions =
            own().chain([definition.offset]).flat_map(|it| self.conditions(indexed, it));
        self.is_always_included(file) && conditions.all(|branch| is_complete(branch.group))
    }

    /// From a header of the same name in another folder, from the template that the header is made
    /// from, or for a macro from a later header that is not at hand.
    fn may_come_from_elsewhere(&self, definition: &Definition, file: FileId) -> bool {
        let (library, name) = (self.site.library, &definition.name);
        if file == SOURCE {
            let later = self.site.body.text.directives_in(&(definition.offset..self.loop_start()));
            let mut includes = later.iter().filter(|directive| directive.name() == "include");
            return definition.kind == Kind::Macro
                && includes.any(|include| {
                    let line = self.site.body.spelling(&include.span);
                    let header = line.split('"').nth(1).map(|it| it.trim_start_matches(['.', '/']));
                    header
                        .is_some_and(|it| !library.files().any(|own| own.source.path.ends_with(it)))
                });
        }
        let path = self.reading.path(file);
        let namesakes = self.reading.linter.projects.namesakes(path, &library.own.source.path);
        namesakes.into_iter().any(|other| match other.path.file_name() == path.file_name() {
            true if library.files().any(|known| known.source.path == other.path) => false,
            true => !Indexed::new(other, false).meanings_of(name).is_empty(),
            false => find_word(&other.text, name).next().is_some(),
        })
    }

    /// A probe of another variable than clang's proves nothing of other builds.
    fn misread_local(&self) -> Option<String> {
        let body = self.site.body;
        self.uses_in_loop().find_map(|(offset, id)| {
            let definition = &self.report.definitions[id];
            let token = body.tokens.get(body.index_at(offset))?;
            let ours = body.binding_at(offset).map(|binding| body.bindings[binding].name.start);
            let is_same = match (definition.kind, ours) {
                (_, Some(start)) => definition.file == Some(SOURCE) && start == definition.offset,
                (Kind::Local, None) => self.in_probe(definition).is_some(),
                _ => true,
            };
            (token.text == definition.name && !is_same).then(|| means_the_same(&definition.name))
        })
    }

    /// The constants that the rewrite has worked into its own numbers.
    fn dropped_constants(&self) -> Vec<&Definition> {
        let (body, code) = (self.site.body, &self.attempt.replacement.code);
        let (kept, init) = (tokenize(code, 0, false), &self.attempt.change.init);
        let is_dropped = |offset: usize| {
            !kept.has(body.tokens.text(body.index_at(offset)))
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
        let found = found.into_iter().map(|id| &self.report.definitions[id]);
        found.filter(|it| it.kind != Kind::Local && !self.is_type_macro(it)).collect()
    }

    fn is_type_macro(&self, definition: &Definition) -> bool {
        let is_word = |word: &String| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
        definition.kind == Kind::Macro
            && definition.words.iter().all(is_word)
            && definition.words.iter().any(|word| crate::syntax::declaration::names_integer(word))
    }

    fn may_be_dropped(&self, definition: &Definition) -> bool {
        match self.home(definition) {
            None => is_portable(&definition.name) || definition.kind == Kind::Constant,
            Some(file) => {
                file == SOURCE
                    && self.is_certain(file, definition.offset)
                    && self.rivals(&definition.name, Some(definition)).is_empty()
            }
        }
    }
}
