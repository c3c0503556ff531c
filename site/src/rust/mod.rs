//! Sites and probes in Rust.

pub mod inference;
mod language;
mod names;

pub use names::Rust;
