//! The command line, driven through the binary.

mod certifying;
mod changes;
mod fixing;
mod formats;
mod help;
mod projects;
mod reporting;
mod repository;
mod sandbox;
mod saved_files;
mod scope;
mod settings;
mod suppression;
mod writing;
