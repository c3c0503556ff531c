//! The definitions in a file and in the headers or modules at hand, found without a compiler.

mod c_family;
mod rust;
mod symbol;
mod table;

pub use c_family::free_names;
pub use symbol::{Symbol, SymbolKind};
pub use table::{IndexCache, IndexedFile, SymbolTable};
