//! Sites and probes in Rust.

pub mod inference;
mod language;
mod names;
mod stand_ins;

pub use names::Rust;
