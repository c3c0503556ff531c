//! What the text says: candidates, statements, and which declaration a name means.
//! It narrows the search and errs on the safe side. It never decides what a loop computes.

mod body;
mod candidate;
mod declaration;
mod edit;
mod function;
mod language;
mod lexer;
mod lines;
mod parse;
pub mod prefilter;
mod purpose;
mod rust_macros;
mod source;
mod steps;
mod text;
mod tokens;
mod usage;
mod words;

pub use body::{Binding, BindingId, Body, NodeId, NodeKind};
pub use candidate::{Candidate, Found};
pub use declaration::{Declared, TYPE_WORDS, declarators, names_integer, type_tokens};
pub use edit::{Edit, Span, apply, covers};
pub use function::{
    Function, Scope, function_around, parameter_list, rust_owners, scope_of, without_templates,
};
pub use language::Language;
pub use lexer::{Lexeme, is_name_byte};
pub use lines::{LineIndex, Location, content_start, line_start, next_line, without_bom};
pub use parse::MAX_NESTING;
pub use prefilter::Hit;
pub use purpose::is_test_path;
pub use rust_macros::is_in_foreign_macro;
pub use source::{FileKind, Source, is_unit};
pub use steps::{ASSIGNMENTS, Step, assigned_by, operand_after, own_steps, written_names};
pub use text::{Brace, Branch, Directive, Macro, Text, blank_span, find_word};
pub use tokens::{Token, Tokens, tokenize};
pub use usage::Use;
pub use words::{C_WORDS, PRIMITIVES, RUST_WORDS, is_standard};
