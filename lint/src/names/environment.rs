//! The definitions that a probe needs, with every alternative that some build may have.

use itertools::Itertools;

use super::generics::{self, Parameter, Signs};
use super::{Definition, Library, PRIMITIVES, c_family};
use crate::syntax::body::{Body, NodeId};
use crate::syntax::declaration::TYPE_WORDS;
use crate::text::{Token, Tokens, tokenize};

/// Why a name cannot stand in a probe.
#[derive(Clone, Debug, PartialEq)]
pub enum Unresolved {
    /// It is known, and it is no built-in number. The text says so.
    NotInteger(String),
    /// No definition of this name is at hand.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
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
    pub freedom: Freedom,
    /// The one type that it is an alias of.
    pub aliased: Option<String>,
    /// A constant, so that a compiler warns when nothing uses it.
    pub warns_if_unused: bool,
    pub has_count_type: bool,
}

#[derive(Clone)]
pub struct Environment<'a> {
    body: &'a Body<'a>,
    library: &'a Library<'a>,
    at: NodeId,
    /// The name of the shift amount, which may be a parameter.
    pub step_name: Option<String>,
    /// Each after those that it uses.
    pub names: Vec<Name>,
    pub assumptions: Vec<String>,
    resolving: Vec<String>,
}

const C_WORDS: [&str; 27] = [
    "if",
    "else",
    "while",
    "do",
    "for",
    "break",
    "continue",
    "return",
    "sizeof",
    "static_cast",
    "true",
    "false",
    "const",
    "constexpr",
    "auto",
    "register",
    "decltype",
    "__typeof__",
    "typename",
    "and",
    "or",
    "not",
    "__builtin_expect",
    "likely",
    "unlikely",
    "maybe_unused",
    "__extension__",
];
const RUST_WORDS: [&str; 18] = [
    "if",
    "else",
    "while",
    "loop",
    "for",
    "in",
    "break",
    "continue",
    "return",
    "match",
    "let",
    "mut",
    "as",
    "true",
    "false",
    "_",
    "size_of",
    "size_of_val",
];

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

/// The names of `<stdint.h>`, `<stddef.h>` and `<limits.h>`, which every probe has.
fn is_standard(name: &str) -> bool {
    static STANDARD: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let types = r"u?int(_least)?(8|16|32|64)_t|u?int(max|ptr)_t|s?size_t|ptrdiff_t|wchar_t";
        let macros = r"U?INT(8|16|32|64|MAX|PTR)_(C|MAX|MIN)|(U?(CHAR|SHRT|INT|LONG|LLONG)|SCHAR|SIZE)_(MAX|MIN)|CHAR_BIT";
        regex::Regex::new(&format!("^({types}|{macros})$")).expect("a valid pattern")
    });
    STANDARD.is_match(name)
}

impl<'a> Environment<'a> {
    pub fn new(body: &'a Body<'a>, library: &'a Library<'a>, at: NodeId) -> Self {
        let (step_name, names, assumptions, resolving) = Default::default();
        Self { body, library, at, step_name, names, assumptions, resolving }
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
        self.require(&tokenize(text, 0, self.body.is_rust()), &|_| false)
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
                self.resolve("usize", false)?;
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
                () if is_associated && index == path_start => self.resolve(root, false)?,
                () if after == "::"
                    || (is_qualified
                        && (is_associated || tokens.before(index - 1).starts_with('>'))
                        && (is_rust || tokens.has("numeric_limits"))) => {}
                () if is_library && (is_rust || !token.text.contains("_fast")) => {
                    if !is_rust
                        && !is_standard(token.text)
                        && !token.text.starts_with("make_unsigned")
                        && token.text != "numeric_limits"
                    {
                        return Err(Unresolved::NotInteger(format!(
                            "it uses `std::{}`",
                            token.text
                        )));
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
                () => self.resolve(token.text, after == "(")?,
            }
        }
        Ok(())
    }

    fn offset(&self) -> usize {
        self.body.nodes[self.at].span.start
    }

    fn is_alias(&self, name: &str) -> bool {
        name.starts_with('$')
            || self
                .library
                .meanings(name, self.offset())
                .iter()
                .any(|meaning| matches!(meaning.definition, Definition::Type(_)))
    }

    pub fn define(&mut self, name: &str, alternatives: Vec<String>, freedom: Freedom) -> &mut Name {
        let (aliased, warns_if_unused, has_count_type) = Default::default();
        self.names.push(Name {
            name: name.to_owned(),
            alternatives,
            freedom,
            aliased,
            warns_if_unused,
            has_count_type,
        });
        self.names.last_mut().expect("just pushed")
    }

    fn alias(&self, name: &str, type_name: &str) -> String {
        if self.body.is_rust() {
            format!("type {name} = {type_name};")
        } else {
            format!("typedef {type_name} {name};")
        }
    }

    pub fn define_type(&mut self, name: &str, types: &[&str], freedom: Freedom) {
        self.define(
            name,
            types.iter().map(|type_name| self.alias(name, type_name)).collect(),
            freedom,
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
            if signs.is_some() { Freedom::ConfinedType } else { Freedom::OpenType },
        );
    }

    /// The type of a parameter that is written with `auto`.
    pub fn define_auto(&mut self, name: &str, written: &str) {
        self.define_generic(name, generics::concept_signs(&tokenize(written, 0, false)));
    }

    fn define_step(&mut self, name: &str, known: Vec<String>) -> &mut Name {
        let amounts = [4, 7, 3, 8, 1, 2, 5, 6].into_iter().chain(9..128);
        let constant = |amount: u32| match self.body.is_rust() {
            true => format!("const {name}: u32 = {amount};"),
            false => format!("#define {name} {amount}"),
        };
        let alternatives = known.into_iter().chain(amounts.map(constant)).collect();
        self.define(name, alternatives, Freedom::Step)
    }

    /// A macro's parameter, or a template's.
    fn parameter(&self, name: &str) -> Option<Parameter> {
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

    fn resolve(&mut self, name: &str, is_called: bool) -> Result<(), Unresolved> {
        if self.get(name).is_some() {
            return Ok(());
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
                Freedom::Fixed,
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
                let result = self.look_up(name, is_called);
                self.resolving.pop();
                result?;
            }
        }
        Ok(())
    }

    /// A file may give even these names another meaning.
    fn resolve_built_in(&mut self, name: &str, is_called: bool) -> Result<(), Unresolved> {
        if matches!(name, "likely" | "unlikely") && is_called {
            return self.look_up(name, true);
        }
        let is_type = PRIMITIVES.contains(&name) || name.ends_with("_t");
        let redefines = |definition: &Definition| {
            self.body.is_rust() || matches!(definition, Definition::Macro { .. })
        };
        let meanings = match () {
            () if !is_type => Vec::new(),
            () if self.body.is_rust() => self.library.meanings(name, self.offset()),
            () => self.library.own_meanings(name, self.offset()),
        };
        if meanings
            .iter()
            .any(|meaning| redefines(&meaning.definition) && !meaning.item.contains("fn "))
        {
            return Err(Unresolved::NotInteger(format!(
                "the project gives `{name}` a meaning of its own"
            )));
        }
        if matches!(name, "usize" | "isize") && self.get("usize").is_none() {
            let narrow = "type usize = u32; type isize = i32;".to_owned();
            self.define("usize", vec![String::new(), narrow], Freedom::PointerWidth);
        }
        Ok(())
    }

    fn look_up(&mut self, name: &str, is_called: bool) -> Result<(), Unresolved> {
        let definitions = self
            .library
            .meanings(name, self.offset())
            .into_iter()
            .map(|meaning| meaning.definition)
            .collect_vec();
        let mut failure = match is_called {
            true => Unresolved::NotInteger(format!("it calls `{name}`")),
            false => Unresolved::Unknown(name.to_owned()),
        };
        let mut usable: Vec<(String, &Definition)> = Vec::new();
        let mut is_partial = false;
        for definition in &definitions {
            let mut attempt = self.clone();
            match attempt.spell(name, definition) {
                Ok(line) if usable.iter().any(|known| known.0 == line) => {}
                Ok(line) => {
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
        let (lines, used): (Vec<String>, Vec<&Definition>) = usable.into_iter().unzip();
        let may_be_overridden = definitions.iter().any(|definition| matches!(definition, Definition::Macro { is_default: true, text } if !text.starts_with('(')));
        match (may_be_overridden, self.step_name.as_deref() == Some(name)) {
            (true, true) => _ = self.define_step(name, lines),
            (true, false) => {
                self.assume(format!("no build defines `{name}` differently"));
                self.define(name, lines, Freedom::Fixed);
            }
            _ => _ = self.define(name, lines, Freedom::Fixed),
        }
        let known = self.names.last_mut().expect("just defined");
        known.warns_if_unused =
            used.iter().any(|definition| matches!(definition, Definition::Constant { .. }));
        known.has_count_type = used.iter().all(|definition| match definition {
            Definition::Constant { type_name, .. } => {
                type_name == if self.body.is_rust() { "u32" } else { "int" }
            }
            Definition::Enumerator { underlying, .. } => underlying.is_empty(),
            Definition::Macro { text, .. } => {
                text.trim_matches([' ', '(', ')']).parse::<u8>().is_ok()
            }
            _ => false,
        });
        if let [Definition::Type(aliased)] = used[..] {
            known.aliased = Some(aliased.clone());
        }
        Ok(())
    }

    /// The probe's line for one definition, once all that it uses is defined.
    fn spell(&mut self, name: &str, definition: &Definition) -> Result<String, Unresolved> {
        Ok(match definition {
            Definition::Type(type_name) if type_name.contains(['*', '&', '[']) => {
                return Err(not_integer(name));
            }
            Definition::Type(type_name) => {
                self.require_text(type_name)?;
                self.alias(name, type_name)
            }
            Definition::Constant { type_name, value } => {
                self.require_text(type_name)?;
                self.require_text(value)?;
                match self.body.is_rust() {
                    true => format!("const {name}: {type_name} = {value};"),
                    false => format!("const {type_name} {name} = {value};"),
                }
            }
            Definition::Enumerator { underlying, value } => {
                self.require_text(underlying)?;
                self.require_text(value)?;
                format!(
                    "enum {}{underlying} {{ {name} = {value} }};",
                    if underlying.is_empty() { "" } else { ": " }
                )
            }
            Definition::Macro { text, .. } => {
                let tokens = tokenize(text, 0, false);
                let free: Vec<usize> = c_family::free_names(text, &tokens).collect();
                let is_local = |&index: &usize| {
                    self.body.bindings.iter().any(|local| local.name.text == tokens.text(index))
                };
                if free.iter().any(is_local)
                    || ["->", ".", "#", "##", "["].iter().any(|operator| tokens.has(operator))
                {
                    return Err(Unresolved::NotInteger(format!(
                        "the macro `{name}` names variables of its own"
                    )));
                }
                self.require(&tokens, &|index| !free.contains(&index))?;
                format!("#define {name}{}", text.trim_end())
            }
            Definition::Variable(_) | Definition::Other => return Err(not_integer(name)),
        })
    }
}

fn not_integer(name: &str) -> Unresolved {
    Unresolved::NotInteger(format!("`{name}` is no built-in integer type or constant"))
}
