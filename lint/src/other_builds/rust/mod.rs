//! What a Rust fix assumes beyond its certificate: of constants in other files, of lints that are
//! not run here, of panics that are caught, and of a scope that no compiler has read.

mod closed;
mod expectations;
mod idioms;
mod lints;
mod uncompiled;
mod unwinding;

use shiftlint_site::Site;
use shiftlint_syntax::Tokens;

use super::doubt::Doubt;
use crate::open_file::OpenFile;
use crate::repair::Attempt;

pub use closed::is_closed_in_rust;

/// If the function `is_compiled`, rustc has read the rewrite. If not, its bytes are judged here.
pub fn rust_doubts(
    file: &OpenFile,
    site: &Site,
    attempt: &Attempt,
    is_compiled: bool,
) -> Vec<Doubt> {
    let (body, change) = (site.body, &attempt.change);
    let written = &change.edits[change.rewrite].text;
    let code = String::from_utf8_lossy(written);
    let first = lints::doubt(file, &code, is_compiled)
        .or_else(|| idioms::doubt(file, site, &change.edits, &code))
        .or_else(|| {
            expectations::doubt(file, &(body.function.header.start..body.function.body.end))
        })
        .or_else(|| unwinding::doubt(body, &change.region))
        .or_else(|| {
            (!is_compiled).then(|| uncompiled::doubt(body.text, &change.region, written))?
        });
    dropped_constants(site, attempt).chain(first).collect()
}

/// A rewrite may work a constant into its own numbers only if that is the file's own.
fn dropped_constants(site: &Site, attempt: &Attempt) -> impl Iterator<Item = Doubt> {
    let constants = site.environment.names.iter().filter(|it| it.warns_if_unused);
    let dropped = constants.filter(|it| !attempt.names.contains(&it.name));
    let in_loop = site.body.tokens_in(&site.candidate.region);
    let drops_any = dropped.clone().any(|it| in_loop.has(&it.name));
    let own = &site.symbols.own.source.path;
    let foreign =
        dropped.filter(move |it| drops_any && it.origins.iter().any(|origin| origin.0 != *own));
    foreign.map(|it| Doubt::ForeignConstant(it.name.clone()))
}
