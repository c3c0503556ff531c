//! What the text says: candidates, statements, and which declaration a name means.
//! It narrows the search and errs on the safe side. It never decides what a loop computes.

mod body;
mod c_family;
mod candidate;
mod concrete;
mod declaration;
mod edit;
mod expression;
mod forms;
mod language;
mod lexer;
mod lines;
mod parse;
pub mod prefilter;
mod purpose;
mod resemblance;
mod rust;
mod scope;
mod sightings;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod tree;
mod usage;
mod words;

pub use body::{Body, Function};
pub use candidate::{Candidate, Form, Format, Found, LastRung, Operand, ResultType};
pub use declaration::{Declared, TYPE_WORDS, declarators, names_integer, type_tokens};
pub use edit::{Edit, Span, apply, covers};
pub use language::Language;
pub use lexer::{Lexeme, is_name_byte};
pub use lines::{LineIndex, Location, content_start, line_start, next_line, without_bom};
pub use parse::{MAX_NESTING, function_around};
pub use prefilter::{Hit, Trigger};
pub use purpose::{Oracle, RUNTIME_HELPER, Twin, is_test_path};
pub use resemblance::{resembles_counting_loop, resembles_ladder};
pub use rust::is_in_foreign_macro;
pub use scope::{Scope, namespaces_around, rust_owners, scope_of, without_templates};
pub use source::{FileKind, Source, is_unit};
pub use steps::{ASSIGNMENTS, stepping_method};
pub use text::{Brace, Branch, Directive, Macro, Text, blank_span, find_word};
pub use tokens::{Token, Tokens, tokenize};
pub use tree::{Binding, BindingId, ExprId, ExprKind, Node, NodeId, NodeKind, Use};
pub use words::{C_WORDS, PRIMITIVES, RUST_WORDS, is_standard};
