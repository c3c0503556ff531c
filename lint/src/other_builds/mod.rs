//! What the builds that were not compiled could read differently. Whatever neither the certificate
//! nor a probe covers is in doubt.

mod c_family;
mod closed;
mod doubt;
mod rust;

pub use c_family::{Reading, is_closed_in_c, toolchain_doubts};
pub use doubt::{Doubt, Doubts};
pub use rust::{is_closed_in_rust, rust_doubts};
