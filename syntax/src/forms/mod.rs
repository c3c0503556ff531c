//! The candidates that are no loop, one file for each form.

mod formatting;
mod ladder;
mod logarithm;
mod recursion;
mod smear;
