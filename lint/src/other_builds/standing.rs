//! Whether a definition that clang has used is the one of every build. Whatever may declare the
//! same name counts against it, understood or not.

use std::path::PathBuf;

use itertools::Itertools;
use shiftlint_lowering::report::{Definition, DefinitionId, DefinitionKind as Kind, FileId};
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{
    Brace, Branch, Directive, Scope, Span, TYPE_WORDS, Text, Token, Tokens, find_word, is_unit,
    scope_of,
};

use super::Inquiry;

/// The file and offset of a name that is being declared.
pub type Place = (PathBuf, usize);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Standing {
    /// Every build has it.
    Settled,
    /// Every build has one of these, which are all at hand.
    OneOf(Vec<Place>),
    Unknown,
}

/// How far from a name its declaration is taken to reach.
const MAX_DECLARATION: usize = 4096;

/// The statement around a name, or its parameter: all up to the `;` or `{` that ends it.
fn declaration_around(text: &Text, offset: usize) -> (Vec<Token<'_>>, usize) {
    let rest = &text.code[offset..text.code.len().min(offset + MAX_DECLARATION)];
    let end = offset + rest.find([';', '{', '}']).map_or(rest.len(), |found| found + 1);
    let tokens = text.tokens(&(text.lead_up_to(offset).start..end));
    let index = tokens.partition_point(|token| token.start < offset);
    (tokens, index)
}

/// Whether the name at `offset` stands where a declaration, or a macro that makes one, would have it.
fn may_be_declared(text: &Text, offset: usize) -> bool {
    let (tokens, index) = declaration_around(text, offset);
    let (before, after) = (tokens.before(index), tokens.text(index + 1));
    let follows_type =
        index > 0 && tokens[index - 1].is_name() && !matches!(before, "return" | "case");
    let is_first = index == 0 && matches!(after, "=" | "," | ";" | "}");
    match tokens.enclosing(index) {
        Some(open) => {
            let callee = tokens.before(open);
            (!callee.is_empty() && !callee.contains(char::is_lowercase) || open == 1)
                && matches!(before, "(" | ",")
                && matches!(after, ")" | ",")
        }
        None if tokens.text(0) == "using" && before == "::" => true,
        None => {
            (follows_type || is_first || matches!(before, "*" | "&" | ">" | ","))
                && !tokens[..index]
                    .iter()
                    .rev()
                    .take_while(|it| it.text != ",")
                    .any(|it| it.text == "=")
                && (matches!(after, ";" | "=" | "," | "(" | "{" | "}" | "[" | ":")
                    || after.starts_with("__"))
        }
    }
}

/// Whether it is a macro whose body seems to declare the name.
fn declares(directive: &Directive, name: &str) -> bool {
    directive.name() == "define" && directive.code.contains(name) && {
        let tokens = directive.tokens();
        (3..tokens.len()).any(|index| {
            tokens.text(index) == name
                && (tokens[index - 1].is_name() || matches!(tokens.before(index), "{" | "," | ">"))
                && matches!(tokens.text(index + 1), "=" | ";" | "{" | "}" | "")
        })
    }
}

fn owner(text: &Text, offset: usize) -> Scope {
    text.braces_around(offset).next().map_or(Scope::Namespace, |brace| scope_of(text, brace))
}

impl<'a> Inquiry<'a> {
    pub(super) fn standing(&self, id: DefinitionId) -> Standing {
        let body = self.site.body;
        let branch = body.text.branches_around(self.loop_start()).next().map(|it| it.directive);
        let key = (id, body.function.body.start, branch);
        if let Some(known) = self.reading.standings.borrow().get(&key) {
            return known.clone();
        }
        // A macro in its own definition.
        self.reading.standings.borrow_mut().insert(key, Standing::Settled);
        let standing =
            self.find_standing(&self.report.definitions[id]).unwrap_or(Standing::Unknown);
        self.reading.standings.borrow_mut().insert(key, standing.clone());
        standing
    }

    fn find_standing(&self, definition: &Definition) -> Option<Standing> {
        let id = self.home(definition)?;
        let (file, offset, name) = (self.indexed(id)?, definition.offset, &*definition.name);
        let is_macro = matches!(definition.kind, Kind::Macro | Kind::FunctionMacro);
        let is_doubtful = self.is_before_unknown_header(id, offset)
            || (!is_macro
                && (self.is_split(id, definition) || self.may_be_hidden_unseen(file, definition)));
        if is_doubtful || !self.is_always_included(id) || self.is_macro_of_an_includer(name) {
            return None;
        }
        if !is_macro && definition.kind != Kind::Local && self.may_be_pasted(name) {
            return None;
        }
        let mut places = self.macro_rivals(name)?;
        if !is_macro && definition.kind != Kind::Local {
            places.extend(self.declared_rivals(name, &owner(file.text(), offset)));
        }
        let own = (self.reading.path(id).clone(), offset);
        places.retain(|place| *place != own);
        if places.is_empty() && self.is_unconditional(id, offset) {
            return Some(Standing::Settled);
        }
        places.push(own);
        self.is_on_every_side(file, offset, &places).then_some(Standing::OneOf(places))
    }

    /// Whether code that only some builds have may put the name together with `##`.
    fn may_be_pasted(&self, name: &str) -> bool {
        let pastings = self.reading.pastings.get_or_init(|| self.pastings());
        pastings.iter().any(|pasting| pasting.can_make(name))
    }

    /// Whether a header that is not at hand may declare the name in a namespace nearer to the loop.
    fn may_be_hidden_unseen(&self, file: &IndexedFile, definition: &Definition) -> bool {
        let namespaces = |text: &Text, offset: usize| {
            let is_named = |brace: &&Brace| {
                let header = text.header_of(brace);
                header.has("namespace") && header.before(header.len()) != "namespace"
            };
            text.braces_around(offset).filter(is_named).count()
        };
        namespaces(file.text(), definition.offset)
            < namespaces(self.site.body.text, self.loop_start())
            && self.follows_unknown_header()
    }

    /// Whether a directive, or a macro that another build has, stands within its declaration.
    fn is_split(&self, id: FileId, definition: &Definition) -> bool {
        let Some(text) = self.indexed(id).map(IndexedFile::text) else { return true };
        let (tokens, index) = declaration_around(text, definition.offset);
        let own: &[Token] = match tokens.enclosing(index.min(tokens.len())) {
            // A parameter's neighbours are not its concern.
            Some(open) if definition.kind == Kind::Local => {
                let list = &tokens[open + 1..tokens.closing(open).max(open + 1)];
                let mut parts = list.split_at_each(",").into_iter();
                parts.find(|part| part.span().contains(&definition.offset)).unwrap_or(list)
            }
            _ => &tokens,
        };
        let mut span: Span = own.span();
        if owner(text, definition.offset) == Scope::Enum {
            span = text.braces_around(definition.offset).next().map_or(span, |it| it.span.clone());
        }
        if definition.kind == Kind::Constant && own.before(own.len()) == "{" {
            span.end = text.braces_around(span.end).next().map_or(span.end, |it| it.span.end);
        }
        let is_type =
            matches!(definition.kind, Kind::Alias | Kind::Variable | Kind::Constant | Kind::Local);
        let mut before_name =
            own.iter().filter(|it| is_type && it.is_name() && it.start < definition.offset);
        text.directives_in(&span).iter().any(|it| it.name() != "pragma")
            || before_name.any(|token| self.may_change_a_type(token.text))
    }

    /// Whether some build has a macro of this name that holds a type's word, and some has not.
    fn may_change_a_type(&self, name: &str) -> bool {
        let texts = self.site.symbols.macro_texts(name);
        let holds_type = |text: &String| {
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.any(|word| TYPE_WORDS.contains(&word) || word == "volatile")
        };
        self.site.environment.get(name).is_none()
            && texts.iter().any(holds_type)
            && self.macro_rivals(name).is_none_or(|rivals| !rivals.is_empty())
    }

    pub(super) fn is_macro_of_an_includer(&self, name: &str) -> bool {
        self.siblings().any(|file| file.defines_macro(name))
    }

    /// Whether some build may have this place although the one at hand does not, or the reverse.
    pub(super) fn is_rival(&self, file: &'a IndexedFile, offset: usize) -> bool {
        !self.reading.has_read(&file.source.path) || self.conditions(file, offset).next().is_some()
    }

    /// The `#define`s of a name that some build has and another lacks. `None` if some build takes
    /// the macro away.
    pub(super) fn macro_rivals(&self, name: &str) -> Option<Vec<Place>> {
        let mut places = Vec::new();
        for file in
            self.site.symbols.files().filter(|it| find_word(&it.source.text, name).next().is_some())
        {
            if !file.defines_macro(name)
                && memchr::memmem::find(&file.source.text, b"undef").is_none()
            {
                continue;
            }
            let directives =
                file.text().directives.iter().filter(|it| matches!(it.name(), "define" | "undef"));
            let own = directives
                .filter(|it| it.code.contains(name) && it.tokens().text(1) == name)
                .collect_vec();
            for (index, directive) in
                own.iter().enumerate().filter(|it| self.is_rival(file, it.1.span.start))
            {
                let branch = |it: &Directive| {
                    file.text().branches_around(it.span.start).next().map(|it| it.directive)
                };
                match (directive.name(), own.get(index + 1)) {
                    ("define", _) => {
                        places.push((file.source.path.clone(), directive.tokens()[1].start))
                    }
                    (_, Some(next))
                        if next.name() == "define" && branch(next) == branch(directive) => {}
                    _ => return None,
                }
            }
        }
        Some(places)
    }

    fn declared_rivals(&self, name: &str, own_scope: &Scope) -> Vec<Place> {
        let (symbols, function) = (self.site.symbols, &self.site.body.function.body);
        let own_text = symbols.own.text();
        // Then any namesake in any namespace may be the one that is meant.
        let has_varying_using = ["using", "inline"].iter().any(|word| {
            find_word(own_text.code.as_bytes(), word).any(|at| {
                own_text.code[at + word.len()..].trim_start().starts_with("namespace")
                    && self.is_rival(&symbols.own, at)
            })
        });
        let mut places = Vec::new();
        // A unit's own names come after its includes.
        let headers = self.siblings().filter(|it| !is_unit(&it.source.path));
        for file in symbols
            .files()
            .chain(headers)
            .filter(|it| find_word(&it.source.text, name).next().is_some())
        {
            let text = file.text();
            let in_macros =
                text.directives.iter().filter(|it| declares(it, name)).map(|it| it.span.start);
            let in_macros = in_macros.filter(|&at| self.is_rival(file, at));
            places.extend(in_macros.map(|offset| (file.source.path.clone(), offset)));
            let is_visible = |offset: usize| match (owner(text, offset), own_scope) {
                (Scope::Code, _) => std::ptr::eq(file, &symbols.own) && function.contains(&offset),
                (other @ Scope::Class { .. }, Scope::Class { .. }) => other == *own_scope,
                _ => true,
            };
            let offsets = find_word(text.code.as_bytes(), name)
                .filter(|&at| has_varying_using || self.is_rival(file, at))
                .filter(|&at| may_be_declared(text, at) && is_visible(at));
            places.extend(offsets.map(|offset| (file.source.path.clone(), offset)));
        }
        places
    }

    /// Whether each side of each `#if` around `offset` has one of the places, or an `#error`.
    pub(super) fn is_on_every_side(
        &self,
        file: &'a IndexedFile,
        offset: usize,
        places: &[Place],
    ) -> bool {
        let text = file.text();
        let errors =
            text.directives.iter().filter(|it| it.name() == "error").map(|it| it.span.start + 1);
        let own = places.iter().filter(|place| place.0 == file.source.path).map(|place| place.1);
        let marks = own.chain(errors).collect_vec();
        self.conditions(file, offset)
            .last()
            .is_none_or(|outermost| is_filled(text, outermost.group, &marks))
    }
}

/// Whether every way through an `#if` meets one of the marks.
fn is_filled(text: &Text, group: usize, marks: &[usize]) -> bool {
    let sides = text.branches[group..].iter().filter(|side| side.group == group).collect_vec();
    let is_met = |side: &&Branch| {
        marks.iter().filter(|mark| side.span.contains(mark)).any(|&mark| {
            let mut inner =
                text.branches_around(mark).take_while(|it| it.directive != side.directive);
            inner.by_ref().last().is_none_or(|nested| is_filled(text, nested.group, marks))
        })
    };
    sides.iter().any(|side| text.directives[side.directive].name() == "else")
        && sides.iter().all(is_met)
}
