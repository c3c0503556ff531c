//! What the steps ask of a language.

use std::collections::HashSet;

use shiftlint_lowering::probe::Model;
use shiftlint_site::{Answers, Site, TypeAnswer};

use crate::error::Error;
use crate::other_builds::Doubt;
use crate::pipeline::batch::{Function, Resolved, Run};
use crate::repair::Attempt;

pub trait Family: Sync {
    /// The names that macros may use in the function without the function spelling them.
    fn behind_macros(&self, function: &Function) -> HashSet<String>;

    /// Whether to ask for the types of every candidate. If not, types are guessed first, and the
    /// compiler is asked only about the candidates that then match.
    fn answers_quickly(&self) -> bool;

    /// The answers for each site. `sites` are sorted by file and function.
    fn ask_types(&self, run: Run, sites: &[Resolved]) -> (Vec<Answers>, Vec<Error>);

    /// What the user can do about an unknown type.
    fn type_remedy(&self) -> &'static str;

    /// The same for a name that has no definition.
    fn name_remedy(&self) -> &'static str;

    /// The builds in which to prove a probe of the site, the main one first.
    fn models(&self, site: &Site, probe: &str) -> &'static [Model];

    /// Whether a store that the loop would not have made can fault or race.
    fn may_store_fault(&self, site: &Site) -> bool;

    /// Whether its fix is safe although its function does not compile.
    fn is_closed(&self, site: &Site) -> bool;

    /// What a fix assumes, beyond the doubts that come with the compiler's reading of its function.
    fn doubts(&self, resolved: &Resolved, attempt: &Attempt, is_compiled: bool) -> Vec<Doubt>;
}

/// Deals out the answers to all open expressions of `sites`, in their order.
pub fn per_site(sites: &[Resolved], answers: impl IntoIterator<Item = TypeAnswer>) -> Vec<Answers> {
    let mut answers = answers.into_iter();
    let own =
        |it: &Resolved| it.site.open.iter().map(|it| it.0.clone()).zip(&mut answers).collect();
    sites.iter().map(own).collect()
}
