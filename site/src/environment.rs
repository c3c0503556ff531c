//! The definitions that a probe needs, with every alternative that some build may have.

use std::path::PathBuf;

use shiftlint_project::SymbolTable;
use shiftlint_syntax::{Body, NodeId, Token, Tokens};

use crate::reason::{Guess, NotInteger, Unresolved};

/// What decides which of its alternatives a name has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Variation {
    /// The alternatives are those of the source.
    #[default]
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

#[derive(Clone, Debug, Default)]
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
    /// It is an `int`, or in Rust a `u32`.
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
    pub(crate) language: &'static dyn ProbeLanguage,
    pub(crate) at: NodeId,
    /// The name of the shift amount, which may be a parameter.
    pub step_name: Option<String>,
    /// Each after those that it uses.
    pub names: Vec<Name>,
    pub assumptions: Vec<Guess>,
    /// The names whose definitions are being read, outermost first.
    pub(crate) resolving: Vec<String>,
    /// The classes whose members an unqualified name may mean.
    pub classes: Vec<String>,
}

/// What a probe calls its function.
pub(crate) const PROBE_NAME: &str = "SHIFTLINT_PROBE";

/// A parameter of a template or a macro.
pub(crate) enum Parameter {
    /// `is_confined` if it can be none but these types.
    Type {
        types: Vec<&'static str>,
        is_confined: bool,
    },
    Value {
        is_int: bool,
    },
}

/// A name in code that a probe copies.
pub(crate) struct NameUse<'t, 'a> {
    /// With its qualifiers.
    pub path: &'t [Token<'a>],
    pub next: &'a str,
    /// All that is copied.
    pub all: &'t [Token<'a>],
}

impl<'a> NameUse<'_, 'a> {
    pub fn name(&self) -> &'a str {
        self.path.before(self.path.len())
    }

    pub fn root(&self) -> &'a str {
        self.path.text(0)
    }

    /// The token before the last `::`, or nothing.
    pub fn qualifier(&self) -> &'a str {
        self.path.text(self.path.len().wrapping_sub(3))
    }

    /// As in `traits<T>::name`.
    pub fn follows_arguments(&self) -> bool {
        self.qualifier().starts_with('>')
    }
}

/// What differs between the languages in a probe: its names, and how it is written.
pub(crate) trait ProbeLanguage: Sync {
    /// Whether a probe knows the word without being told.
    fn is_built_in(&self, word: &str) -> bool;
    fn parameter(&self, environment: &Environment, name: &str) -> Option<Parameter>;
    /// Defines what the probe needs for one name.
    fn require(&self, environment: &mut Environment, used: &NameUse) -> Result<(), Unresolved>;
    /// A project may give even a built-in name another meaning.
    fn resolve_built_in(
        &self,
        environment: &mut Environment,
        name: &str,
        is_called: bool,
    ) -> Result<(), Unresolved>;
    /// What a count of leading zeros has.
    fn count_type(&self) -> &'static str;

    fn alias(&self, name: &str, type_name: &str) -> String;
    fn constant(&self, name: &str, type_name: &str, value: &str) -> String;
    fn step(&self, name: &str, amount: &str) -> String;
    fn variable(&self, name: &str, type_name: &str, value: &str) -> String;
    /// A value of which the compiler knows nothing.
    fn any_value(&self, type_name: &str) -> String;
    /// The markers of where the code under test starts and ends.
    fn input(&self, slot: usize, name: &str) -> String;
    fn output(&self, slot: usize, name: &str) -> String;
    /// The whole probe. `macros` are those that its body defines.
    fn function(&self, body: &str, macros: &[&str]) -> String;
}

impl<'a> Environment<'a> {
    pub(crate) fn new(
        body: &'a Body<'a>,
        symbols: &'a SymbolTable<'a>,
        language: &'static dyn ProbeLanguage,
        at: NodeId,
    ) -> Self {
        let ((step_name, names, assumptions, resolving), classes) =
            (Default::default(), body.own_classes());
        Self { body, symbols, language, at, classes, step_name, names, assumptions, resolving }
    }

    pub fn get(&self, name: &str) -> Option<&Name> {
        self.names.iter().find(|known| known.name == name)
    }

    pub fn is_built_in(&self, word: &str) -> bool {
        self.language.is_built_in(word)
    }

    pub(crate) fn assume(&mut self, guess: Guess) {
        if !self.assumptions.contains(&guess) {
            self.assumptions.push(guess);
        }
    }

    /// Keeps what `change` defines only if it succeeds.
    pub(crate) fn attempt<T, E>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut changed = self.clone();
        change(&mut changed).inspect(|_| *self = changed)
    }

    pub(crate) fn offset(&self) -> usize {
        self.body.nodes[self.at].span.start
    }

    pub(crate) fn fresh_type_name(&self) -> String {
        format!("type{}", self.names.len())
    }

    pub(crate) fn define(
        &mut self,
        name: &str,
        alternatives: Vec<String>,
        variation: Variation,
    ) -> &mut Name {
        self.names.push_mut(Name {
            name: name.to_owned(),
            alternatives,
            variation,
            ..Name::default()
        })
    }

    pub(crate) fn define_type(&mut self, name: &str, types: &[&str], variation: Variation) {
        self.define(
            name,
            types.iter().map(|it| self.language.alias(name, it)).collect(),
            variation,
        );
    }

    /// `known` are the definitions at hand, which come before all other amounts.
    pub(crate) fn define_step(&mut self, name: &str, known: Vec<String>) -> &mut Name {
        // A build may also give a macro an unsigned amount, or an expression without parentheses.
        let spelt = ["4u", "5 - 1"].into_iter().filter(|_| !known.is_empty()).map(String::from);
        let amounts = [4, 7, 3, 8, 1, 2, 5, 6].into_iter().chain(9..128).map(|it| it.to_string());
        let others: Vec<String> =
            spelt.chain(amounts).map(|amount| self.language.step(name, &amount)).collect();
        self.define(name, [known, others].concat(), Variation::Step)
    }

    pub(crate) fn define_parameter(
        &mut self,
        name: &str,
        parameter: Parameter,
    ) -> Result<(), NotInteger> {
        match parameter {
            Parameter::Type { types, is_confined: true } => {
                self.define_type(name, &types, Variation::ConfinedType)
            }
            Parameter::Type { types, .. } => self.define_type(name, &types, Variation::OpenType),
            Parameter::Value { is_int } if self.step_name.as_deref() == Some(name) => {
                self.define_step(name, Vec::new()).has_count_type = is_int
            }
            Parameter::Value { .. } => return Err(NotInteger::Parameter(name.to_owned())),
        }
        Ok(())
    }
}
