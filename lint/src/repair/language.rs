//! What differs between C or C++ and Rust in the repair of one site.

use shiftlint_fixes::{Dialect, Expression, Statement, Temporaries};
use shiftlint_recurrence::{Effect, Levels, Recurrence};
use shiftlint_site::{Type, Variable};
use shiftlint_syntax::{Binding, BindingId, Edit, Span, Use};

use super::attempt::NoRewrite;
use super::removal::{Leftovers, Removal};

/// One way to write a rewrite that every build of the file accepts.
#[derive(Clone, Debug)]
pub(super) struct Style {
    pub dialect: Dialect,
    /// The `#include`s, or the function, that it needs above.
    pub additions: Vec<Edit>,
    pub adds_include: bool,
    /// The loop stays for compilers that lack the builtin.
    pub is_guarded: bool,
    /// A declaration may follow a statement.
    pub mixes_declarations: bool,
    /// Such as `if constexpr (sizeof(T) <= 8)`. The loop stays for the types that fail it.
    pub type_test: Option<String>,
    /// What the value is cast to, since the rewrite is compiled for those types too.
    pub conversion: Option<&'static str>,
    /// The files that hold one of these have the body of the helper that it calls.
    pub body_words: Vec<String>,
    pub needs_certificate: bool,
    pub power_function: Option<String>,
}

impl Style {
    pub fn plain(dialect: Dialect) -> Self {
        Self {
            dialect,
            additions: Vec::new(),
            adds_include: false,
            is_guarded: false,
            mixes_declarations: true,
            type_test: None,
            conversion: None,
            body_words: Vec::new(),
            needs_certificate: false,
            power_function: None,
        }
    }

    pub fn keeps_loop(&self) -> bool {
        self.is_guarded || self.type_test.is_some()
    }
}

pub(super) trait Repairer {
    /// In order of preference.
    fn styles(&self, recurrence: &Recurrence) -> Result<Vec<Style>, NoRewrite>;
    /// Names that meet no other in any build. `input` is what is counted.
    fn temporaries(&self, input: &Variable, levels: &Levels) -> Temporaries;
    /// The type of a count, and after it those that a count converts to without a cast or a warning.
    fn count_types(&self) -> &'static [&'static str];
    /// Whether the code plainly has the first of those types. The project may define its last name.
    fn is_known_count(&self, code: &str, is_defined: bool) -> bool;
    /// Whether the compiler may not know the variable's type yet where the loop stands.
    fn is_uninferred(&self, variable: &Variable) -> bool;

    /// Whether a local that is no plain counter is also best declared where it gets its value.
    fn moves_declaration(&self, local: &Binding, effect: &Effect) -> bool;
    /// Whether a count may be returned as a `ty`, if the function's return type is not known.
    fn may_return_as(&self, ty: &Type) -> bool;
    /// Where the statement that the region holds really ends.
    fn region_end(&self) -> usize;

    /// The loop's own test, if the rewrite may run only when that holds.
    fn entry_test(&self, recurrence: &Recurrence) -> Option<Expression>;
    /// Whether statements in braces can stand for an expression.
    fn has_block_expressions(&self) -> bool;
    /// Whether these statements need braces of their own among those of a block.
    fn needs_scope(&self, statements: &[Statement], init: Option<&Span>, style: &Style) -> bool;
    /// The first index at which the statements take one that is no declaration.
    fn after_declarations(&self, statements: &[Statement]) -> usize;

    /// Whether every build that has the loop has the code at `offset`, in the loop's function.
    fn is_in_every_build(&self, offset: usize) -> bool;
    /// Whether such a mention keeps compilers from calling a local unused.
    fn counts_as_use(&self, mention: Use) -> bool;
    /// Whether a local that nothing after the loop mentions may hold a value that only the loop read.
    fn may_end_unread(&self, binding: BindingId, removal: &Removal) -> bool;
    /// Adds what the language needs besides the use of its locals.
    fn tidy(&self, removal: &Removal, leftovers: &mut Leftovers);
}
