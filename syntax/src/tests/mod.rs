//! Each test reads a short function.

mod lexing;
mod trees;
mod uses;

use crate::body::Body;
use crate::language::Language;
use crate::parse::function_around;
use crate::text::Text;

/// Calls `check` with the last function of `code`.
fn with_body<T>(language: Language, code: &str, check: impl FnOnce(&Body) -> T) -> T {
    let text = Text::new(code.as_bytes(), language);
    let function = function_around(&text, code.rfind('}').unwrap()).unwrap();
    check(&Body::new(&text, code.as_bytes(), language, function))
}
