//! How C and C++ lower to the tree.

mod grammar;
mod uses;

pub use grammar::CFamily;
