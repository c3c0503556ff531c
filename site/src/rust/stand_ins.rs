//! The stand-ins of Rust. The probes' prelude has the methods that `core` lacks.

use bstr::ByteSlice;
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Edit, ExprId, Form, Token, Tokens};

use crate::reason::NotInteger;

use crate::site::Site;

/// Each call of the function by itself becomes one more round, and each result is added up.
pub fn as_loop(site: &Site, call: ExprId, result_type: &str) -> Vec<Edit> {
    let mut edits = site.assigning(call, ["({ shiftlint_again = true", ";", "0 })"]);
    let before = format!(
        "let mut shiftlint_sum: {result_type} = 0; \
         loop {{ let mut shiftlint_again = false; shiftlint_sum += loop {{ break {{ "
    );
    edits.extend(site.enclosing(before, " } }; if !shiftlint_again { return shiftlint_sum; } }"));
    let returns =
        site.body.tokens_in(&site.candidate.region).iter().filter(|it| it.text == "return");
    edits.extend(returns.map(|keyword| Edit::new(keyword.span(), "break")));
    edits
}

/// Fails if the crate has its own `format!`, or a `to_string` that is tried before the library's.
pub fn require_library(site: &Site) -> Result<(), NotInteger> {
    let used = site.body.tokens_in(&site.candidate.region);
    let is_own = |&(name, signs): &(&str, [&str; 2])| {
        let defines = |it: &IndexedFile| signs.iter().any(|sign| it.source.text.contains_str(sign));
        used.has(name) && site.symbols.files().any(defines)
    };
    let definitions = [
        ("format", ["macro_rules! format ", "macro_rules! format{"]),
        ("to_string", ["fn to_string(self)", "fn to_string(mut self)"]),
    ];
    definitions
        .into_iter()
        .find(is_own)
        .map_or(Ok(()), |it| Err(NotInteger::Redefined(it.0.into())))
}

pub fn library_calls(site: &Site) -> Vec<Edit> {
    let (body, region) = (site.body, &site.candidate.region);
    match &site.candidate.form {
        Form::Formatting { operand, format } => {
            let (value, padding) = (body.spelling(&operand.span), format.padding);
            vec![Edit::new(
                region.clone(),
                format!("({padding} + ({value}).shiftlint_length({})) as usize", format.radix),
            )]
        }
        &Form::Successors { callee } => {
            let options =
                body.tokens_in(region).iter().filter(|it| matches!(it.text, "Some" | "None"));
            let in_full = |name: &Token| Edit::new(name.span(), format!("Option::{}", name.text));
            let callee = Edit::new(body.exprs[callee].span.clone(), "core::iter::successors");
            // A probe's `usize` may have 32 bits.
            options
                .map(in_full)
                .chain([callee, Edit::new(region.end..region.end, " as usize")])
                .collect()
        }
        _ => Vec::new(),
    }
}
