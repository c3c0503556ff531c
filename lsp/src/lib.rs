//! The language server. It never writes a source file.
