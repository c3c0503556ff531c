//! The stand-ins of C and C++. Their macros are in the probes' prelude.

use std::f64::consts;

use bstr::ByteSlice;
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{
    Edit, ExprId, Form, Format, Language, NodeKind, Scope, Span, Tokens, covers, find_word,
    is_name_byte, scope_of,
};

use crate::reason::{NotInteger, Unresolved};
use crate::site::Site;

const REAL_FUNCTIONS: [&str; 7] = ["log", "log2", "log10", "floor", "ceil", "trunc", "fabs"];
const REAL_CONSTANTS: [(&str, f64); 4] = [
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
];

/// Each call of the function by itself becomes one more round, and each result is added up.
pub fn as_loop(site: &Site, call: ExprId, result_type: &str) -> Vec<Edit> {
    let mut edits = site.assigning(call, ["(shiftlint_again = 1", ",", "0)"]);
    let before = format!("{result_type} shiftlint_sum = 0; for (;;) {{ int shiftlint_again = 0; ");
    edits.extend(site.enclosing(before, " }"));
    for node in site.body.nodes_in(&site.candidate.region).filter(|it| it.kind == NodeKind::Return)
    {
        let Span { start, end } = node.span;
        edits.push(Edit::new(start..start + "return".len(), "{ shiftlint_sum += "));
        edits.push(Edit::new(
            end - 1..end,
            "; if (shiftlint_again) continue; return shiftlint_sum; }",
        ));
    }
    edits
}

pub fn library_calls(site: &Site) -> Result<Vec<Edit>, Unresolved> {
    let (body, region) = (site.body, &site.candidate.region);
    let Some(operand) = site.candidate.form.operand() else { return Ok(Vec::new()) };
    let names = body.exprs_in(region).filter(|&id| !covers(&operand.span, &body.exprs[id].span));
    let mut names = names.filter(|&id| body.exprs[id].operands.is_empty());
    if let Form::Formatting { format, .. } = site.candidate.form {
        names.next().map(|callee| require_library(site, callee)).transpose()?;
        return Ok(vec![Edit::new(region.clone(), length(body.code(&operand.span), format))]);
    }
    require_maths_header(site)?;
    names.filter_map(|id| real_name(site, id).transpose()).collect()
}

fn length(operand: &str, Format { radix, is_signed, padding }: Format) -> String {
    let reading = match is_signed {
        Some(true) => "SHIFTLINT_SIGNED",
        Some(false) => "SHIFTLINT_UNSIGNED",
        None => "",
    };
    format!("{padding} + SHIFTLINT_LENGTH({radix}, {reading}({operand}))")
}

fn real_name(site: &Site, id: ExprId) -> Result<Option<Edit>, Unresolved> {
    let body = site.body;
    let (span, name) = (&body.exprs[id].span, body.last_name(id).unwrap_or_default());
    if body.call_of(id).is_none() {
        let constant = REAL_CONSTANTS.iter().find(|it| it.0 == name);
        return Ok(constant.map(|it| Edit::new(span.clone(), it.1.to_string())));
    }
    let single = name.strip_suffix('f').filter(|it| REAL_FUNCTIONS.contains(it));
    let stand_in = match single {
        Some(name) => format!("SHIFTLINT_FLOAT({name}, "),
        None if matches!(name, "abs" | "labs" | "llabs") => "SHIFTLINT_ABS(".to_owned(),
        None if !REAL_FUNCTIONS.contains(&name) => return Ok(None),
        None if body.tokens_of(id).has("std") || sees_overloads(site, name) => {
            format!("SHIFTLINT_OVERLOADED({name}, ")
        }
        None => format!("SHIFTLINT_DOUBLE({name}, "),
    };
    require_library(site, id)?;
    let open = body.tokens[body.index_at(span.end)].span();
    Ok(Some(Edit::new(span.start..open.end, stand_in)))
}

/// Whether a plain call with a `float` is computed in `float`.
fn sees_overloads(site: &Site, name: &str) -> bool {
    let signs = ["<math.h>", "using namespace std", &format!("using std::{name};")];
    let shows = |file: &IndexedFile| signs.iter().any(|it| file.source.text.contains_str(it));
    site.body.language == Language::Cpp && site.symbols.files().any(shows)
}

/// Fails if the callee may be one of the project's own.
fn require_library(site: &Site, callee: ExprId) -> Result<(), NotInteger> {
    let (body, path) = (site.body, site.body.tokens_of(callee));
    let name = path.before(path.len());
    let is_own = match path.joined().trim_start_matches("::").strip_suffix(name) {
        Some("std::") => false,
        Some("") => {
            body.local(callee).is_some() || site.symbols.files().any(|it| declares(it, name))
        }
        _ => true,
    };
    let has_generic_maths = |file: &IndexedFile| file.source.text.contains_str("<tgmath.h>");
    let is_generic = REAL_FUNCTIONS.contains(&name) && site.symbols.files().any(has_generic_maths);
    if is_own || is_generic || site.symbols.is_macro(name) {
        Err(NotInteger::Redefined(name.to_owned()))
    } else {
        Ok(())
    }
}

/// Whether the name follows a type outside all functions, or a `using` brings in another's.
fn declares(file: &IndexedFile, name: &str) -> bool {
    let bytes = &file.source.text[..];
    find_word(bytes, name).any(|at| {
        let (before, after) =
            (bytes[..at].trim_ascii_end(), bytes[at + name.len()..].trim_ascii_start());
        let follows_type = before.last().is_some_and(|&it| is_name_byte(it) || b">&".contains(&it));
        let is_imported =
            before.ends_with(b"::") && !before.ends_with(b"std::") && after.starts_with(b";");
        let is_outside = || {
            let text = file.text();
            text.code[at..].starts_with(name)
                && text.braces_around(at).all(|it| scope_of(text, it) != Scope::Code)
        };
        let is_pointer = before.ends_with(b"(*") && after.starts_with(b")");
        let is_declarator = follows_type && after.first().is_some_and(|it| b"(=;{".contains(it));
        is_imported || ((is_pointer || is_declarator) && is_outside())
    })
}

/// Without a sign of the maths library, a plain `log2` may come from a header that is not at hand.
fn require_maths_header(site: &Site) -> Result<(), NotInteger> {
    let tokens = site.body.tokens_in(&site.candidate.region);
    let includes = |file: &IndexedFile| {
        ["<math.h>", "<cmath>"].iter().any(|it| file.source.text.contains_str(it))
    };
    let is_real = ["std", "floor", "ceil", "floorf", "ceilf", "double", "float"]
        .iter()
        .any(|it| tokens.has(it));
    let name = tokens.iter().find(|it| it.text.starts_with("log")).map_or("", |it| it.text);
    if is_real || site.symbols.files().any(includes) {
        Ok(())
    } else {
        Err(NotInteger::Calls(name.to_owned()))
    }
}
