//! The definitions that a probe needs, with every alternative that some build may have.

use std::path::PathBuf;

use shiftlint_project::{SymbolKind, SymbolTable};
use shiftlint_syntax::{
    Body, C_WORDS, Language, NodeId, PRIMITIVES, RUST_WORDS, TYPE_WORDS, Token, Tokens,
    is_standard, tokenize,
};

use crate::generics;
use crate::generics::{Parameter, Signs};

/// Why a name cannot stand in a probe.
#[derive(Clone, Debug, PartialEq)]
pub enum Unresolved {
    /// It is known, and it is no built-in number. The text says so.
    NotInteger(String),
    /// No definition of this name is at hand.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variation {
    /// The alternatives are those of the source.
    Fixed,
    /// A type parameter that must be a built-in integer.
    ConfinedType,
    /// A type parameter that may be anything.
    OpenType,
    /// A shift amount that a build or an instantiation chooses. Only the first alternative is known to occur.
    Step,
    /// Rust's `usize`, whose second alternative has 32 bits.
    PointerWidth,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub name: String,
    /// Each is a definition in the probe's language.
    pub alternatives: Vec<String>,
    /// How many of the last ones no build at hand has. A fix holds for them, but they make no finding.
    pub supposed: usize,
    pub variation: Variation,
    /// The one type that it is an alias of.
    pub aliased: Option<String>,
    /// A constant, so that a compiler warns when nothing uses it.
    pub warns_if_unused: bool,
    pub has_count_type: bool,
    /// The files and offsets of the definitions that the alternatives come from.
    pub origins: Vec<(PathBuf, usize)>,
    /// Where it was looked for, if it has definitions in other places too.
    pub(crate) found_in: Option<Vec<String>>,
}

#[derive(Clone)]
pub struct Environment<'a> {
    pub(crate) body: &'a Body<'a>,
    pub(crate) symbols: &'a SymbolTable<'a>,
    at: NodeId,
    /// The name of the shift amount, which may be a parameter.
    pub step_name: Option<String>,
    /// Each after those that it uses.
    pub names: Vec<Name>,
    pub assumptions: Vec<String>,
    /// The names whose definitions are being read, outermost first.
    pub(crate) resolving: Vec<String>,
    /// The classes whose members an unqualified name may mean.
    pub classes: Vec<String>,
}

const UNSIGNED_TYPES: [&str; 7] = [
    "unsigned long long",
    "unsigned __int128",
    "unsigned",
    "unsigned short",
    "unsigned char",
    "unsigned long",
    "bool",
];
const SIGNED_TYPES: [&str; 6] = ["long long", "__int128", "int", "short", "signed char", "long"];

impl<'a> Environment<'a> {
    pub fn new(body: &'a Body<'a>, symbols: &'a SymbolTable<'a>, at: NodeId) -> Self {
        let (step_name, names, assumptions, resolving) = Default::default();
        Self {
            body,
            symbols,
            at,
            classes: body.own_classes(),
            step_name,
            names,
            assumptions,
            resolving,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        self.names.iter().find(|known| known.name == name)
    }

    /// Whether a probe knows the word without being told.
    pub fn is_built_in(&self, word: &str) -> bool {
        if self.body.is_rust() {
            RUST_WORDS.contains(&word) || PRIMITIVES.contains(&word)
        } else {
            C_WORDS.contains(&word) || TYPE_WORDS.contains(&word) || is_standard(word)
        }
    }

    pub fn assume(&mut self, assumption: String) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub fn require_text(&mut self, text: &str) -> Result<(), Unresolved> {
        self.require(&tokenize(text, 0, self.body.language), &|_| false)
    }

    /// Defines every name among the tokens, but for those at the indices that `is_bound` accepts.
    pub fn require(
        &mut self,
        tokens: &[Token],
        is_bound: &dyn Fn(usize) -> bool,
    ) -> Result<(), Unresolved> {
        let is_rust = self.body.is_rust();
        let mut path_start = 0;
        for (index, token) in tokens.iter().enumerate() {
            if token.is_number() && token.text.ends_with("size") {
                self.resolve("usize", "", false)?;
            }
            if !token.is_name() {
                continue;
            }
            let (before, after) = (tokens.before(index), tokens.text(index + 1));
            let is_qualified = before == "::"
                && index >= 2
                && (tokens[index - 2].is_name() || tokens.before(index - 1).starts_with('>'));
            path_start = if is_qualified { path_start } else { index };
            let root = tokens.text(path_start);
            if is_bound(index) || matches!(before, "." | "->") {
                continue;
            }
            if matches!(
                token.text,
                "volatile" | "_Atomic" | "atomic" | "struct" | "enum" | "union" | "class"
            ) || token.text.starts_with("atomic_")
            {
                return Err(Unresolved::NotInteger(format!("an operand is `{}`", token.text)));
            }
            let is_library =
                matches!(root, "std" | "core") || (is_rust && matches!(root, "mem" | "cmp"));
            let is_associated =
                is_rust && (PRIMITIVES.contains(&root) || (root != "Self" && self.is_alias(root)));
            match () {
                () if is_associated && index == path_start => self.resolve(root, "", false)?,
                () if after == "::"
                    || (is_qualified
                        && (is_associated || tokens.before(index - 1).starts_with('>'))
                        && (is_rust || tokens.has("numeric_limits"))) => {}
                () if is_library && (is_rust || !token.text.contains("_fast")) => {
                    if !is_rust && token.text.ends_with("_type") {
                        return Err(Unresolved::Unknown(tokens[path_start..=index].joined()));
                    }
                    if !is_rust
                        && !is_standard(token.text)
                        && !token.text.starts_with("make_unsigned")
                        && !matches!(token.text, "numeric_limits" | "min" | "max")
                    {
                        return Err(Unresolved::NotInteger(format!(
                            "it uses `std::{}`",
                            token.text
                        )));
                    }
                    if token.text.ends_with("_t") && is_standard(token.text) {
                        self.resolve(token.text, "", false)?;
                    }
                }
                () if is_qualified
                    && (!tokens[index - 2].is_name()
                        || generics::parameter(self.body, self.at, root).is_some()) =>
                {
                    if !tokens.has("make_unsigned") {
                        return Err(Unresolved::Unknown(tokens[path_start..=index].joined()));
                    }
                }
                () => self.resolve(
                    token.text,
                    if is_qualified { tokens.before(index - 1) } else { "" },
                    after == "(",
                )?,
            }
        }
        Ok(())
    }

    pub(crate) fn offset(&self) -> usize {
        self.body.nodes[self.at].span.start
    }

    fn is_alias(&self, name: &str) -> bool {
        name.starts_with('$')
            || self
                .symbols
                .lookup(name, self.offset())
                .iter()
                .any(|symbol| matches!(symbol.kind, SymbolKind::Type(_)))
    }

    pub fn define(
        &mut self,
        name: &str,
        alternatives: Vec<String>,
        variation: Variation,
    ) -> &mut Name {
        let (aliased, warns_if_unused, has_count_type) = Default::default();
        self.names.push(Name {
            supposed: 0,
            name: name.to_owned(),
            alternatives,
            variation,
            aliased,
            warns_if_unused,
            has_count_type,
            origins: Vec::new(),
            found_in: None,
        });
        self.names.last_mut().expect("just pushed")
    }

    pub(crate) fn alias(&self, name: &str, type_name: &str) -> String {
        if self.body.is_rust() {
            format!("type {name} = {type_name};")
        } else {
            format!("typedef {type_name} {name};")
        }
    }

    pub fn define_type(&mut self, name: &str, types: &[&str], variation: Variation) {
        self.define(
            name,
            types.iter().map(|type_name| self.alias(name, type_name)).collect(),
            variation,
        );
    }

    /// Defines `name` as each built-in integer type that `signs` allows, or as any.
    pub fn define_generic(&mut self, name: &str, signs: Option<Signs>) {
        let types = match signs {
            _ if self.body.is_rust() => {
                PRIMITIVES[..11].iter().copied().filter(|name| *name != "usize").collect()
            }
            Some(Signs::Unsigned) => UNSIGNED_TYPES.to_vec(),
            Some(Signs::Signed) => SIGNED_TYPES.to_vec(),
            Some(Signs::Both) => [&UNSIGNED_TYPES[..], &SIGNED_TYPES].concat(),
            None => [&UNSIGNED_TYPES[..5], &SIGNED_TYPES[..5]].concat(),
        };
        self.define_type(
            name,
            &types,
            if signs.is_some() { Variation::ConfinedType } else { Variation::OpenType },
        );
    }

    /// The type of a parameter that is written with `auto`.
    pub fn define_auto(&mut self, name: &str, written: &str) {
        self.define_generic(name, generics::concept_signs(&tokenize(written, 0, Language::C)));
    }

    pub(crate) fn define_step(&mut self, name: &str, known: Vec<String>) -> &mut Name {
        let amounts = [4, 7, 3, 8, 1, 2, 5, 6].into_iter().chain(9..128);
        let constant = |amount: u32| match self.body.is_rust() {
            true => format!("const {name}: u32 = {amount};"),
            false => format!("#define {name} {amount}"),
        };
        // A build may also give an unsigned amount, or an expression without parentheses.
        let spelt = ["4u", "5 - 1"].map(|amount| format!("#define {name} {amount}"));
        let spelt = spelt.into_iter().filter(|_| !known.is_empty()).collect::<Vec<_>>();
        let alternatives = known.into_iter().chain(spelt).chain(amounts.map(constant)).collect();
        self.define(name, alternatives, Variation::Step)
    }

    /// A macro's parameter, or a template's.
    pub(crate) fn parameter(&self, name: &str) -> Option<Parameter> {
        let is_step = self.step_name.as_deref() == Some(name);
        if name.starts_with('$')
            || (self.body.function.is_macro
                && self.body.header.get(2..).is_some_and(|list| list.has(name)))
        {
            return Some(if is_step {
                Parameter::Value { is_int: false }
            } else {
                Parameter::Type(None)
            });
        }
        if !self.body.is_rust() {
            return generics::parameter(self.body, self.at, name);
        }
        let declares = |header: &[Token]| {
            header.windows(3).any(|run| {
                matches!(run[0].text, "<" | ",") && run[1].text == "const" && run[2].text == name
            })
        };
        let mut headers = self
            .body
            .text
            .braces_around(self.offset())
            .map(|brace| self.body.text.header_of(brace));
        headers.any(|header| declares(&header)).then_some(Parameter::Value { is_int: false })
    }
}
