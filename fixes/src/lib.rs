//! Closed forms as text edits. Nothing here does I/O, and nothing here is trusted: the caller
//! compiles each rewrite and proves it.

pub mod layout;
pub mod plan;

mod c_family;
mod code;
mod rust;
mod statements;

pub use plan::{
    Destination, Dialect, Named, Plan, Rewrite, TEMPORARIES, Update, Value, ZeroCounter,
};
