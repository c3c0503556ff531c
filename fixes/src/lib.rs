//! Closed forms as typed statements, and those as text edits. Nothing here does I/O, and nothing
//! here is trusted: the caller compiles each rewrite and proves it.

mod c_family;
mod dialects;
mod expression;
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
pub use layout::{Layout, Line, Placed};
pub use plan::{Destination, Dialect, Named, Plan, Temporaries, Update, Value, ZeroCounter};
pub use spelling::Inexpressible;
pub use statement::Statement;
