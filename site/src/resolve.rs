//! Turns the definitions of one name into the alternatives of a probe.

use itertools::Itertools;
use shiftlint_project::{Symbol, SymbolKind, free_names};
use shiftlint_syntax::{Language, PRIMITIVES, Scope, Tokens, tokenize};

use crate::environment::{Environment, Unresolved, Variation};
use crate::generics::Parameter;

impl Environment<'_> {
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
        if let Some(known) = self.get(name) {
            // A probe has one scope, so it cannot hold both `A::kBits` and `B::kBits`.
            return match &known.found_in {
                Some(earlier) if *earlier != scopes => {
                    Err(Unresolved::NotInteger(format!("it uses two things named `{name}`")))
                }
                _ => Ok(()),
            };
        }
        if self.is_built_in(name) {
            return self.resolve_built_in(name, is_called);
        }
        if let Some((sign, bits)) =
            name.strip_suffix("_t").and_then(|name| name.split_once("int_fast"))
        {
            let types = ["8", "16", "32", "64"].into_iter().skip_while(|width| *width != bits);
            self.define(
                name,
                types.map(|width| format!("#define {name} {sign}int{width}_t")).collect(),
                Variation::Fixed,
            );
            return Ok(());
        }
        match self.parameter(name) {
            Some(Parameter::Type(signs)) => self.define_generic(name, signs),
            Some(Parameter::Value { is_int }) if self.step_name.as_deref() == Some(name) => {
                self.define_step(name, Vec::new()).has_count_type = is_int
            }
            Some(Parameter::Value { .. }) => {
                return Err(Unresolved::NotInteger(format!(
                    "it depends on the parameter `{name}`"
                )));
            }
            None if self.resolving.iter().any(|outer| outer == name)
                || self.resolving.len() > 24 =>
            {
                return Err(Unresolved::Unknown(name.to_owned()));
            }
            None => {
                self.resolving.push(name.to_owned());
                let result = self.look_up(name, scopes, is_called);
                self.resolving.pop();
                result?;
            }
        }
        Ok(())
    }

    /// A file may give even these names another symbol.
    fn resolve_built_in(&mut self, name: &str, is_called: bool) -> Result<(), Unresolved> {
        if matches!(name, "likely" | "unlikely") && is_called {
            return self.look_up(name, Vec::new(), true);
        }
        let is_type = PRIMITIVES.contains(&name) || name.ends_with("_t");
        let redefines = |definition: &SymbolKind| {
            self.body.is_rust() || matches!(definition, SymbolKind::Macro { .. })
        };
        let found = match () {
            () if !is_type => Vec::new(),
            () if self.body.is_rust() => self.symbols.lookup(name, self.offset()),
            () => self.symbols.own_symbols(name, self.offset()),
        };
        if found.iter().any(|symbol| redefines(&symbol.kind) && !symbol.item.contains("fn ")) {
            return Err(Unresolved::NotInteger(format!(
                "the project gives `{name}` a meaning of its own"
            )));
        }
        let is_alias = |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Type(_));
        if found.iter().any(is_alias) && !self.resolving.iter().any(|outer| outer == name) {
            self.resolving.push(name.to_owned());
            let result = self.look_up(name, self.classes.clone(), false);
            self.resolving.pop();
            result?;
            // The file's own typedef may be for other compilers, or in another scope.
            let known = self.names.last_mut().expect("just defined");
            known.aliased = None;
            known.alternatives.push(String::new());
        }
        if matches!(name, "usize" | "isize") && self.get("usize").is_none() {
            let narrow = "type usize = u32; type isize = i32;".to_owned();
            self.define("usize", vec![String::new(), narrow], Variation::PointerWidth);
        }
        Ok(())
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
            self.assume(format!("`{name}` is the member of that name in the files at hand"));
        }
        (found, has_several)
    }

    fn look_up(
        &mut self,
        name: &str,
        scopes: Vec<String>,
        is_called: bool,
    ) -> Result<(), Unresolved> {
        let (found, has_several) = self.in_scope(name, &scopes);
        let definitions = found.iter().map(|symbol| &symbol.kind).collect_vec();
        let mut failure = match is_called {
            true => Unresolved::NotInteger(format!("it calls `{name}`")),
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
            self.assume(format!(
                "no build uses the definitions of `{name}` that are not plain integers"
            ));
        }
        let (lines, used): (Vec<String>, Vec<&SymbolKind>) = usable.into_iter().unzip();
        let may_be_overridden = definitions.iter().any(|definition| matches!(definition, SymbolKind::Macro { is_default: true, text } if !text.starts_with('(')));
        match (may_be_overridden, self.step_name.as_deref() == Some(name)) {
            (true, true) => _ = self.define_step(name, lines),
            (true, false) => {
                self.assume(format!("no build defines `{name}` differently"));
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
                SymbolKind::Constant { type_name, .. } => {
                    type_name == if self.body.is_rust() { "u32" } else { "int" }
                }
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
                return Err(not_integer(name));
            }
            SymbolKind::Type(type_name) => {
                self.require_text(type_name)?;
                self.alias(name, type_name)
            }
            SymbolKind::Constant { type_name, value } => {
                self.require_text(type_name)?;
                self.require_text(value)?;
                match self.body.is_rust() {
                    true => format!("const {name}: {type_name} = {value};"),
                    false => format!("const {type_name} {name} = {value};"),
                }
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
                    return Err(Unresolved::NotInteger(format!(
                        "the macro `{name}` names variables of its own"
                    )));
                }
                self.require(&tokens, &|index| !free.contains(&index))?;
                format!("#define {name}{}", text.trim_end())
            }
            SymbolKind::Variable(_) | SymbolKind::Other => return Err(not_integer(name)),
        })
    }
}

fn not_integer(name: &str) -> Unresolved {
    Unresolved::NotInteger(format!("`{name}` is no built-in integer type or constant"))
}
