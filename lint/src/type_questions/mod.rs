//! Asks clang for the types of expressions in the real translation unit.

#[cfg(test)]
mod tests;
mod type_probe;
mod types;

pub use type_probe::TypeQuestion;
