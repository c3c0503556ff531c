//! What the text says: candidates, statements, and which declaration a name means.
//! It narrows the search and errs on the safe side. It never decides what a loop computes.

pub mod body;
pub mod candidate;
pub mod declaration;
pub mod function;
pub mod parse;
pub mod prefilter;
pub mod purpose;
pub mod steps;
pub mod usage;
