//! Compiles a source as it is and with its fixes, and has each function certified.

use std::collections::HashMap;
use std::ops::Range;

use inkwell::context::Context;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shiftlint_recurrence::certificate::{Annotated, Mismatch, Note, SiteId, SiteProof, certify};

use crate::clang::{self, Job, Product};
use crate::report::Report;
use crate::translate::Variable;
use crate::{Error, translate};

/// A site's instructions are told by their lines, which are numbered far past those of any file.
const FIRST_SITE_LINE: u32 = 1 << 27;
const LINES_PER_SITE: u32 = 1 << 12;

/// The line mark that makes what follows a part of the site.
pub fn first_line_of(site: SiteId) -> u32 {
    FIRST_SITE_LINE + site as u32 * LINES_PER_SITE
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub before: Report,
    pub after: Report,
    /// Each function of the IR that has a site, or that is not proved to stay as it was.
    pub verdicts: Vec<FunctionVerdict>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionVerdict {
    pub sites: Vec<SiteId>,
    pub proofs: Result<Vec<SiteProof>, Mismatch>,
}

pub(crate) fn compare(before: &Job, after: &Job) -> Result<Comparison, Error> {
    let compile = |job: &Job| {
        let site_at = |line: u32| {
            let site = (line.checked_sub(FIRST_SITE_LINE)? / LINES_PER_SITE) as usize;
            (site < job.sites.len()).then_some(site)
        };
        let context = Context::create();
        let (report, module) = clang::compile(job, Product::Functions, &context);
        let functions = module.map(|module| translate::annotated(&module, &site_at)).transpose()?;
        Ok::<_, Error>((report, functions.unwrap_or_default()))
    };
    let ((before, old), (after, new)) = (compile(before)?, compile(after)?);
    Ok(Comparison { before, after, verdicts: verdicts(&old, &new) })
}

/// The comparison of two modules that a compiler has written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct IrComparison {
    pub variables: [Vec<Variable>; 2],
    pub verdicts: Vec<FunctionVerdict>,
}

/// `sites` are sorted, and have the same lines in both modules.
pub(crate) fn compare_ir(ir: [&[u8]; 2], sites: &[Range<usize>]) -> Result<IrComparison, Error> {
    let site_at = |line: u32| {
        let site = sites.partition_point(|lines| lines.end <= line as usize);
        sites.get(site)?.contains(&(line as usize)).then_some(site)
    };
    let read = |ir| {
        let context = Context::create();
        let module = translate::parse(ir, &context)?;
        Ok::<_, Error>((translate::variables(&module), translate::annotated(&module, &site_at)?))
    };
    let (before, after) = (read(ir[0])?, read(ir[1])?);
    Ok(IrComparison { verdicts: verdicts(&before.1, &after.1), variables: [before.0, after.0] })
}

/// By its symbol, in either of rustc's manglings.
fn is_closure_in_site(function: &Annotated) -> bool {
    let name = &function.function.name;
    (name.contains("$u7b$closure$u7d$") || name.starts_with("_RNC"))
        && function.terminator_sites.iter().all(Option::is_some)
}

fn without_sites(function: &Annotated) -> Annotated {
    let notes = function.notes.iter().map(|note| Note { site: None, ..note.clone() }).collect();
    Annotated { notes, terminator_sites: Vec::new(), ..function.clone() }
}

pub(crate) fn verdicts(before: &[Annotated], after: &[Annotated]) -> Vec<FunctionVerdict> {
    let after: HashMap<&str, &Annotated> =
        after.iter().map(|it| (&*it.function.name, it)).collect();
    let verdict = |before: &Annotated| {
        let sites = before.notes.iter().filter_map(|note| note.site).sorted().dedup().collect_vec();
        let proofs = match after.get(&*before.function.name) {
            // Only a loop has called it. Any other caller would differ.
            None if sites.is_empty() || is_closure_in_site(before) => return None,
            None => Err(Mismatch::Signature),
            // Also an instance of a template for which the loop has stayed.
            Some(&after) if without_sites(after) == without_sites(before) => return None,
            Some(after) => certify(before, after),
        };
        (!sites.is_empty() || proofs.is_err()).then_some(FunctionVerdict { sites, proofs })
    };
    before.iter().filter_map(verdict).collect()
}
