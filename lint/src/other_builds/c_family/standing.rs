//! Whether a definition that clang has used is the one of every build. Whatever may declare the
//! same name counts against it, understood or not.

use itertools::Itertools;
use shiftlint_lowering::report::{Definition, DefinitionId, DefinitionKind as Kind, FileId};
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Brace, Scope, Span, Text, Token, Tokens, scope_of};

use super::inquiry::{Inquiry, Place, Standing};
use super::mention::Mention;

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
            places.extend(self.namesakes(file, definition));
        }
        let own = (self.reading.path(id).clone(), offset);
        places.retain(|place| *place != own);
        if places.is_empty() && self.is_unconditional(id, offset) {
            return Some(Standing::Settled);
        }
        places.push(own);
        self.is_on_every_side(file, offset, &places).then_some(Standing::OneOf(places))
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
        let Mention { tokens, index } = Mention::in_code(text, definition.offset);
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
        if let Some(brace) = text.braces_around(definition.offset).next()
            && scope_of(text, brace) == Scope::Enum
        {
            span = text.header_of(brace).span().start..brace.span.end;
        }
        if definition.kind == Kind::Constant && own.before(own.len()) == "{" {
            span.end = text.braces_around(span.end).next().map_or(span.end, |it| it.span.end);
        }
        let is_function = definition.kind == Kind::Other && tokens.text(index + 1) == "(";
        // The names in an initialiser have standings of their own.
        let mut declarator =
            own.iter().take_while(|it| it.start <= definition.offset || it.text != "=");
        text.directives_in(&span).iter().any(|it| it.name() != "pragma")
            || (!is_function
                && declarator.any(|it| {
                    self.site.environment.get(it.text).is_none()
                        && self.may_change_a_declaration(it.text)
                }))
    }

    /// Whether each side of each `#if` around `offset` has one of the places, or an `#error`.
    pub(super) fn is_on_every_side(
        &self,
        file: &'a IndexedFile,
        offset: usize,
        places: &[Place],
    ) -> bool {
        let own = places.iter().filter(|place| place.0 == file.source.path).map(|place| place.1);
        let marks = own.collect_vec();
        self.conditions(file, offset)
            .last()
            .is_none_or(|outermost| file.text().is_on_every_side(outermost.group, &marks))
    }
}
