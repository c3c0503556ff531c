//! Closed forms as text edits. Nothing here does I/O.

pub mod edit;

pub use edit::{Edit, Span, apply};
