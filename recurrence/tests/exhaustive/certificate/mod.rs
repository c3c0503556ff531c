//! Whole functions, written in a small language and lowered to IR as a compiler would.

mod directed;
mod generator;
mod lowering;
mod mutants;
mod sites;
mod soundness;
mod syntax;
mod world;
