//! A copy of as much of a Rust crate as some of its functions need, which rustc can compile alone.
//!
//! The copy keeps the crate's modules, and in each module that a name is sought in, everything
//! that may bind that name. So rustc resolves the names, and whatever is left out either does not
//! matter or makes the copy fail to compile.

mod attributes;
mod generics;
mod hidden_impls;
mod items;
mod macros;
mod other_uses;
mod owners;
mod print;
mod select;
mod tree;

pub use print::{CopyOptions, PrintedCopy};
pub use select::{Breadth, Selection};
pub use tree::{CrateTree, ItemId};
