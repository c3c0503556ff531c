//! Files, builds, headers, manifests and toolchains. Nothing of a project is ever run.

mod build;
mod build_files;
mod compiler_names;
mod compilers;
mod configuration;
mod cpp20;
mod crate_copy;
mod database;
pub mod files;
pub mod flags;
mod format_settings;
mod generated;
pub mod git;
mod headers;
mod ignores;
mod includes;
mod layout;
mod lints;
mod machines;
mod memo;
mod origin;
mod portability;
mod projects;
mod rust;
mod rust_modules;
mod rust_versions;
mod saved_header;
mod scan;
mod snapshot;
mod standards;
mod symbols;
#[cfg(test)]
mod tests;
mod tree;
mod unit;

pub use configuration::{Build, BuildSettings, Crate, Machine, Portability};
pub use crate_copy::{Breadth, CopyOptions, CrateTree, ItemId, PrintedCopy, Selection};
pub use files::{FileError, absolute};
pub use format_settings::format_settings;
pub use includes::{Includes, is_system_header};
pub use memo::Stamp;
pub use origin::Origin;
pub use projects::Projects;
pub use scan::includes;
pub use symbols::{IndexedFile, Symbol, SymbolKind, SymbolTable, free_names};
pub use unit::TranslationUnit;
