//! Drives `shiftlint lsp` as an editor does, with the real compilers.

mod actions;
mod client;
mod diagnostics;
mod protocol;
mod reload;
mod resilience;
mod session;
mod speed;
