//! Sites and probes in C and C++.

mod generics;
mod language;
mod names;
mod stand_ins;
mod type_test;
mod types;

pub use names::CFamily;
