//! Closed forms as typed statements, and those as text edits. Nothing here does I/O, and nothing
//! here is trusted: the caller compiles each rewrite and proves it.

mod c_family;
mod decimal;
mod dialects;
mod expression;
mod helper;
mod layout;
mod mask;
mod plan;
mod rust;
mod spelling;
mod statement;
#[cfg(test)]
mod tests;
mod writer;

pub use expression::Expression;
pub use helper::{Counts, Helper, Takes};
pub use layout::{Guard, HAS_BUILTIN, Layout, Line, Placed};
pub use plan::{Destination, Dialect, Named, Plan, Temporaries, Update, Value, ZeroCounter};
pub use spelling::Inexpressible;
pub use statement::Statement;
