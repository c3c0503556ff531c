//! How Rust lowers to the tree.

mod grammar;
mod macros;
mod uses;

pub use grammar::Rust;
pub use macros::is_in_foreign_macro;
