//! Holds clang's reading of the build at hand against our own reading of all builds.

mod closed;
mod context;
mod includes;
mod inferred;
mod inquiry;
mod macros;
mod mention;
mod names;
mod namesakes;
mod odd_spellings;
mod pasting;
mod standing;
mod templates;
mod toolchains;

pub use closed::is_closed_in_c;
pub use inquiry::Reading;
pub use toolchains::toolchain_doubts;
