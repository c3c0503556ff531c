//! Sites and probes in C and C++.

mod generics;
mod language;
mod names;
mod type_test;
mod types;

pub use names::CFamily;
