//! A candidate in its function: its names, their uses, and its probe. Nothing here is trusted.

mod assemble;
mod c_family;
mod environment;
mod events;
mod facts;
mod places;
mod probe;
mod reason;
mod resolve;
mod rust;
mod site;
mod stand_ins;
#[cfg(test)]
mod tests;
mod types;
mod variants;

pub use environment::{Name, Variation};
pub use probe::Subject;
pub use reason::{Guess, NotInteger, Obstacle, Unresolved};
pub use rust::inference::Inferred;
pub use rust::{Rust, inference};
pub use site::{Answers, DEPENDS_ON_CFG, Site, Type, TypeAnswer, TypeTest, Variable, Yield};
