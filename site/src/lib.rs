//! A candidate in its function: its names, their uses, and its probe. Nothing here is trusted.

mod environment;
mod events;
mod facts;
mod generics;
pub mod inference;
mod obstacles;
mod places;
mod probe;
mod resolve;
mod site;
mod types;
mod variants;

pub use environment::{Name, Unresolved, Variation};
pub use generics::Parameter;
pub use inference::Inferred;
pub use probe::Subject;
pub use site::{Answers, Site, Type, TypeAnswer, Variable, Yield};
