//! Turns the definitions of one name into the alternatives of a probe.

use itertools::Itertools;
use shiftlint_project::{Symbol, SymbolKind, free_names};
use shiftlint_syntax::{Language, Scope, Token, Tokens, tokenize};

use crate::environment::{Environment, NameUse, Variation};
use crate::reason::{Guess, NotInteger, Unresolved};

/// How many definitions may lead from one to the next.
const MAX_DEPTH: usize = 24;
const NOT_PLAIN: [&str; 7] = ["volatile", "_Atomic", "atomic", "struct", "enum", "union", "class"];

impl Environment<'_> {
    pub(crate) fn require_text(&mut self, text: &str) -> Result<(), Unresolved> {
        self.require(&tokenize(text, 0, self.body.language), &|_| false)
    }

    /// Defines every name among the tokens, but for those at the indices that `is_bound` accepts.
    pub(crate) fn require(
        &mut self,
        tokens: &[Token],
        is_bound: &dyn Fn(usize) -> bool,
    ) -> Result<(), Unresolved> {
        let mut path_start = 0;
        for (index, token) in tokens.iter().enumerate() {
            if token.is_number() && token.text.ends_with("size") {
                self.resolve("usize", "", false)?;
            }
            let is_qualified = matches!(tokens[..index], [.., owner, colons] if colons.text == "::" && (owner.is_name() || owner.text.starts_with('>')));
            path_start = if token.is_name() && !is_qualified { index } else { path_start };
            if !token.is_name() || is_bound(index) || matches!(tokens.before(index), "." | "->") {
                continue;
            }
            if NOT_PLAIN.contains(&token.text) || token.text.starts_with("atomic_") {
                return Err(NotInteger::Qualified(token.text.to_owned()).into());
            }
            let used = NameUse {
                path: &tokens[path_start..=index],
                next: tokens.text(index + 1),
                all: tokens,
            };
            self.language.require(self, &used)?;
        }
        Ok(())
    }

    /// `qualifier` is the name before the `::`, or empty.
    pub(crate) fn resolve(
        &mut self,
        name: &str,
        qualifier: &str,
        is_called: bool,
    ) -> Result<(), Unresolved> {
        let scopes = if matches!(qualifier, "" | "Self") {
            self.classes.clone()
        } else {
            vec![qualifier.to_owned()]
        };
        match self.get(name).map(|known| &known.found_in) {
            // A probe has one scope, so it cannot hold both `A::kBits` and `B::kBits`.
            Some(Some(earlier)) if *earlier != scopes => {
                Err(NotInteger::Namesakes(name.to_owned()).into())
            }
            Some(_) => Ok(()),
            None if self.is_built_in(name) => self.language.resolve_built_in(self, name, is_called),
            None => match self.language.parameter(self, name) {
                Some(parameter) => Ok(self.define_parameter(name, parameter)?),
                None => self.look_up(name, scopes, is_called),
            },
        }
    }

    pub(crate) fn is_resolving(&self, name: &str) -> bool {
        self.resolving.iter().any(|outer| outer == name)
    }

    /// Defines the name from the files at hand.
    pub(crate) fn look_up(
        &mut self,
        name: &str,
        scopes: Vec<String>,
        is_called: bool,
    ) -> Result<(), Unresolved> {
        if self.is_resolving(name) || self.resolving.len() > MAX_DEPTH {
            return Err(Unresolved::Unknown(name.to_owned()));
        }
        self.resolving.push(name.to_owned());
        let result = self.define_from_symbols(name, scopes, is_called);
        self.resolving.pop();
        result
    }

    /// The definitions that the name may mean in one of `scopes`, and whether there are others.
    fn in_scope(&mut self, name: &str, scopes: &[String]) -> (Vec<Symbol>, bool) {
        let mut found = self.symbols.lookup(name, self.offset());
        let has_several = found.len() > 1;
        // Such as the member `u32` of a union.
        if found.iter().any(|symbol| matches!(symbol.kind, SymbolKind::Type(_))) {
            found.retain(|symbol| !matches!(symbol.kind, SymbolKind::Variable(_)));
        }
        let is_member = |symbol: &Symbol| matches!(symbol.owner, Scope::Class { .. });
        let is_own =
            |symbol: &Symbol| symbol.owner.names().iter().any(|owner| scopes.contains(owner));
        if found.iter().any(is_own) {
            found
                .retain(|symbol| is_own(symbol) || matches!(symbol.kind, SymbolKind::Macro { .. }));
        } else if scopes.is_empty() && !found.iter().all(is_member) {
            found.retain(|symbol| !is_member(symbol));
        } else if !found.is_empty() && found.iter().all(is_member) {
            self.assume(Guess::Member(name.to_owned()));
        }
        (found, has_several)
    }

    fn define_from_symbols(
        &mut self,
        name: &str,
        scopes: Vec<String>,
        is_called: bool,
    ) -> Result<(), Unresolved> {
        let (found, has_several) = self.in_scope(name, &scopes);
        let definitions = found.iter().map(|symbol| &symbol.kind).collect_vec();
        let mut failure = match is_called {
            true => NotInteger::Calls(name.to_owned()).into(),
            false => Unresolved::Unknown(name.to_owned()),
        };
        let mut usable: Vec<(String, &SymbolKind)> = Vec::new();
        let mut is_partial = false;
        for Symbol { kind: definition, owner, block, .. } in &found {
            let mut attempt = self.clone();
            // A macro's names are read where it is used; all others where they are written.
            if block.is_none()
                && !matches!(definition, SymbolKind::Macro { .. })
                && !owner.names().iter().any(|name| self.classes.contains(name))
            {
                attempt.classes = owner.names().to_vec();
            }
            match attempt.spell(name, definition) {
                Ok(line) if usable.iter().any(|known| known.0 == line) => {}
                Ok(line) => {
                    attempt.classes = std::mem::take(&mut self.classes);
                    *self = attempt;
                    usable.push((line, definition));
                }
                Err(cause) => (failure, is_partial) = (cause, true),
            }
        }
        if usable.is_empty() {
            return Err(failure);
        }
        if is_partial {
            self.assume(Guess::IntegerDefinitions(name.to_owned()));
        }
        let (lines, used): (Vec<String>, Vec<&SymbolKind>) = usable.into_iter().unzip();
        let may_be_overridden = definitions.iter().any(|definition| matches!(definition, SymbolKind::Macro { is_default: true, text } if !text.starts_with('(')));
        match (may_be_overridden, self.step_name.as_deref() == Some(name)) {
            (true, true) => _ = self.define_step(name, lines),
            (true, false) => {
                self.assume(Guess::Default(name.to_owned()));
                self.define(name, lines, Variation::Fixed);
            }
            _ => _ = self.define(name, lines, Variation::Fixed),
        }
        let known = self.names.last_mut().expect("just defined");
        known.origins = found.iter().map(|it| (it.file.clone(), it.offset)).collect();
        known.found_in = has_several.then_some(scopes);
        known.warns_if_unused =
            used.iter().any(|definition| matches!(definition, SymbolKind::Constant { .. }));
        known.has_count_type = !may_be_overridden
            && used.iter().all(|definition| match definition {
                SymbolKind::Constant { type_name, .. } => type_name == self.language.count_type(),
                SymbolKind::Enumerator { underlying, .. } => underlying.is_empty(),
                SymbolKind::Macro { text, .. } => {
                    text.trim_matches([' ', '(', ')']).parse::<u8>().is_ok()
                }
                _ => false,
            });
        if let [SymbolKind::Type(aliased)] = used[..] {
            known.aliased = Some(aliased.clone());
        }
        Ok(())
    }

    /// The probe's line for one definition, once all that it uses is defined.
    fn spell(&mut self, name: &str, definition: &SymbolKind) -> Result<String, Unresolved> {
        Ok(match definition {
            SymbolKind::Type(type_name) if type_name.contains(['*', '&', '[']) => {
                return Err(NotInteger::Name(name.to_owned()).into());
            }
            SymbolKind::Type(type_name) => {
                self.require_text(type_name)?;
                self.language.alias(name, type_name)
            }
            SymbolKind::Constant { type_name, value } => {
                self.require_text(type_name)?;
                self.require_text(value)?;
                self.language.constant(name, type_name, value)
            }
            SymbolKind::Enumerator { underlying, value } => {
                self.require_text(underlying)?;
                self.require_text(value)?;
                format!(
                    "enum {}{underlying} {{ {name} = {value} }};",
                    if underlying.is_empty() { "" } else { ": " }
                )
            }
            SymbolKind::Macro { text, .. } => {
                let tokens = tokenize(text, 0, Language::C);
                // Without arguments, `UL` in `_AC(x, UL)` is a suffix to paste and no call of `UL(x)`.
                let is_inert = |&index: &usize| {
                    let texts = self.symbols.macro_texts(tokens.text(index));
                    tokens.text(index + 1) != "("
                        && !texts.is_empty()
                        && texts.iter().all(|text| text.starts_with('('))
                };
                let free = free_names(text, &tokens).filter(|index| !is_inert(index)).collect_vec();
                let pastes_name =
                    |&index: &usize| tokens.before(index) == "##" || tokens.text(index + 1) == "##";
                let is_local = |&index: &usize| {
                    self.body.bindings.iter().any(|local| local.name.text == tokens.text(index))
                };
                if free.iter().any(is_local)
                    || free.iter().any(pastes_name)
                    || ["->", ".", "#", "["].iter().any(|operator| tokens.has(operator))
                {
                    return Err(NotInteger::Macro(name.to_owned()).into());
                }
                self.require(&tokens, &|index| !free.contains(&index))?;
                format!("#define {name}{}", text.trim_end())
            }
            SymbolKind::Variable(_) | SymbolKind::Other => {
                return Err(NotInteger::Name(name.to_owned()).into());
            }
        })
    }
}
