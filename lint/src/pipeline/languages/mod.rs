//! What the steps do differently for C and C++, and for Rust.

mod c_family;
mod family;
mod rust;

use shiftlint_syntax::Language;

pub fn family(language: Language) -> &'static dyn family::Family {
    match language {
        Language::C | Language::Cpp => &c_family::CFamily,
        Language::Rust => &rust::Rust,
    }
}
