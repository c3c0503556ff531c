//! Finds whatever may declare a name again where the loop would see it, in any build.
//!
//! A declaration must spell its name, in code or in a macro's body, or else paste it together.
//! So every mention counts unless it is certainly a use, or certainly out of sight.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_lowering::report::{Definition, DefinitionKind as Kind};
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Brace, Directive, Language, Scope, Text, Tokens, find_word, scope_of};

use super::inquiry::{Inquiry, Place};
use super::mention::{Effect, Mention, Role};

/// One search.
struct Search<'s, 'a> {
    inquiry: &'s Inquiry<'a>,
    role: Role,
    is_qualified: bool,

    /// What every build has in other scopes counts too: some build may look names up there.
    counts_all: bool,
    /// The scope that holds the definition.
    home: Scope,
    /// Only a declaration in a scope inside the definition's own can take its place.
    is_hidden_only_from_within: bool,
}

impl<'a> Inquiry<'a> {
    /// `file` holds the definition.
    pub(super) fn namesakes(&self, file: &'a IndexedFile, definition: &Definition) -> Vec<Place> {
        let body = self.site.body;
        let home = owner(file.text(), definition.offset);
        let is_type = matches!(definition.kind, Kind::Alias | Kind::Class);
        let is_in_own_scope = match &home {
            Scope::Class { names, .. } => {
                let classes = body.own_classes();
                !classes.is_empty() && classes.iter().all(|class| names.contains(class))
            }
            Scope::Code => true,
            // C has one scope outside functions, where a second definition does not compile.
            _ => body.language == Language::C && !self.reading.file.portability().also_cpp,
        };
        let is_qualified = self.is_qualified(&definition.name);
        let search = Search {
            inquiry: self,
            is_qualified,
            role: if is_type { Role::Type } else { Role::Value },
            counts_all: matches!(definition.kind, Kind::Alias | Kind::Constant | Kind::Variable),
            is_hidden_only_from_within: is_in_own_scope
                && !is_qualified
                && !body.tokens.has("using")
                && self.conditions(file, definition.offset).next().is_none(),
            home,
        };
        search.places(&definition.name, &mut HashSet::new())
    }

    fn is_qualified(&self, name: &str) -> bool {
        let body = self.site.body;
        let mut pairs = body.header.iter().chain(&body.tokens).tuple_windows();
        pairs.any(|(before, token)| token.text == name && matches!(before.text, "::" | "." | "->"))
    }
}

impl<'a> Search<'_, 'a> {
    fn files_with(&self, word: &str) -> Vec<&'a IndexedFile> {
        let files = self.inquiry.site.symbols.files().chain(self.inquiry.siblings());
        files.filter(|file| find_word(&file.source.text, word).next().is_some()).collect()
    }

    /// `seen` are the macros that have been followed.
    fn places(&self, name: &str, seen: &mut HashSet<&'a str>) -> Vec<Place> {
        let mut places = Vec::new();
        for file in self.files_with(name) {
            let in_code = find_word(file.text().code.as_bytes(), name)
                .filter(|&at| self.is_in_sight(file, at) && self.may_declare_in_code(file, at));
            places.extend(in_code.map(|at| (file.source.path.clone(), at)));
            for (carrier, mention) in mentions_in_macros(file, name) {
                let is_carried = match mention.read(self.role) {
                    // It is just another name for it.
                    _ if mention.tokens.len() == 1 => {
                        seen.insert(carrier) && !self.places(carrier, seen).is_empty()
                    }
                    Effect::Use => false,
                    Effect::Argument { callee } if !self.may_be_declaring_macro(callee) => false,
                    _ => self.is_expanded_in_sight(carrier, seen),
                };
                let at = mention.tokens[mention.index].start;
                places.extend(is_carried.then(|| (file.source.path.clone(), at)));
            }
        }
        places
    }

    fn may_declare_in_code(&self, file: &'a IndexedFile, at: usize) -> bool {
        let is_counted = self.inquiry.may_differ(file, at)
            || (self.counts_all && !self.is_in_own_code(file, at));
        match Mention::in_code(file.text(), at).read(self.role) {
            Effect::Use => false,
            Effect::Declaration => is_counted,
            Effect::Parameter => is_counted && self.is_in_own_code(file, at),
            Effect::Argument { callee } => {
                (self.inquiry.may_differ(file, at) || self.inquiry.may_expand_differently(callee))
                    && self.may_be_declaring_macro(callee)
            }
        }
    }

    /// A macro that is not at hand, or a macro's parameter, is told by its capitals.
    fn may_be_declaring_macro(&self, callee: &str) -> bool {
        let is_name = callee.starts_with(|first: char| first.is_alphabetic() || first == '_');
        is_name
            && (!callee.contains(char::is_lowercase)
                || callee.len() == 1
                || self.inquiry.reading.file.may_have_macro(callee))
    }

    fn is_expanded_in_sight(&self, name: &'a str, seen: &mut HashSet<&'a str>) -> bool {
        seen.insert(name)
            && self.files_with(name).into_iter().any(|file| {
                find_word(file.text().code.as_bytes(), name).any(|at| self.is_in_sight(file, at))
                    || mentions_in_macros(file, name)
                        .any(|it| self.is_expanded_in_sight(it.0, seen))
            })
    }

    /// In a function around the loop, or in the header of such a function, class or template.
    fn is_in_own_code(&self, file: &IndexedFile, at: usize) -> bool {
        let (text, start) = (file.text(), self.inquiry.loop_start());
        std::ptr::eq(file, &self.inquiry.site.symbols.own)
            && text.braces_around(start).any(|brace| {
                text.lead_up_to(brace.span.start).contains(&at)
                    || (brace.span.contains(&at) && scope_of(text, brace) == Scope::Code)
            })
    }

    fn is_in_sight(&self, file: &'a IndexedFile, at: usize) -> bool {
        let text = file.text();
        let is_own_class =
            |names: &[String]| names.iter().any(|name| self.home.names().contains(name));
        let is_in_other_function =
            || text.braces_around(at).any(|brace| scope_of(text, brace) == Scope::Code);
        match (owner(text, at), &self.home) {
            _ if self.is_in_own_code(file, at) => true,
            _ if is_in_other_function() || !self.inquiry.may_come_first(file, at) => false,
            (Scope::Class { names, .. }, _) if is_own_class(&names) => true,
            _ if self.is_hidden_only_from_within => false,
            // In `A::name`, only a class that is derived or nested can hide the other's member.
            (Scope::Class { .. }, Scope::Class { .. }) if self.is_qualified => {
                let mut classes = text.braces_around(at).filter(|it| is_class(text, it));
                classes.next().is_some_and(|it| text.header_of(it).has(":"))
                    || classes.next().is_some()
            }
            _ => true,
        }
    }
}

fn is_class(text: &Text, brace: &Brace) -> bool {
    matches!(scope_of(text, brace), Scope::Class { .. })
}

/// An enumerator belongs to what holds its enum.
fn owner(text: &Text, offset: usize) -> Scope {
    let mut scopes = text.braces_around(offset).map(|brace| scope_of(text, brace));
    scopes.find(|scope| *scope != Scope::Enum).unwrap_or(Scope::Namespace)
}

/// Each with the name of its macro. A parameter is no mention.
fn mentions_in_macros<'a>(
    file: &'a IndexedFile,
    name: &str,
) -> impl Iterator<Item = (&'a str, Mention<'a>)> {
    let defines = file.text().directives.iter().filter(move |it| it.code.contains(name));
    defines.filter_map(Directive::as_macro).filter(move |it| !it.parameters.has(name)).flat_map(
        move |definition| {
            let indices = definition.body.iter().positions(|it| it.text == name).collect_vec();
            let mention = move |index| Mention { tokens: definition.body.clone(), index };
            indices.into_iter().map(move |index| (definition.name.text, mention(index)))
        },
    )
}
