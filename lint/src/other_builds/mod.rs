//! What the builds that were not compiled could read differently.
//!
//! The certificate covers the build at hand, and probes cover the alternatives that our own reading
//! knows of. Here clang's reading is held against that one, so that what neither covers is in doubt.

mod closed;
mod context;
mod doubt;
mod includes;
mod inferred;
mod inquiry;
mod lints;
mod macros;
mod mention;
mod names;
mod namesakes;
mod pasting;
mod standing;
mod templates;

pub use closed::is_closed;
pub use doubt::Doubts;
pub use inquiry::Reading;
pub use lints::doubt_about_lints;
