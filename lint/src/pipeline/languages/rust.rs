//! The steps' view of Rust.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::probe::Model;
use shiftlint_lowering::rustc;
use shiftlint_site::{Answers, DEPENDS_ON_CFG, Inferred, Site, TypeAnswer, inference};
use shiftlint_syntax::{Language, Tokens};

use super::family::{Family, per_site};
use crate::error::Error;
use crate::other_builds::{Doubt, is_closed_in_rust, rust_doubts};
use crate::pipeline::batch::{Function, Resolved, Run};
use crate::pipeline::compile::remembered;
use crate::repair::Attempt;

const FUNCTIONS_PER_RUN: usize = 200;

pub struct Rust;

impl Family for Rust {
    /// Hygiene hides locals from all macros but those that are defined in their scope.
    fn behind_macros(&self, function: &Function) -> HashSet<String> {
        function.body.local_macro_names()
    }

    fn answers_quickly(&self) -> bool {
        true
    }

    fn ask_types(&self, Run { tools, .. }: Run, sites: &[Resolved]) -> (Vec<Answers>, Vec<Error>) {
        let functions = sites.chunk_by(|a, b| std::ptr::eq(a.function, b.function)).collect_vec();
        let question = |sites: &&[Resolved]| {
            let asks = sites.iter().map(|Resolved { site, .. }| {
                (site.whole_code(), site.open.iter().map(|open| open.0.as_str()).collect())
            });
            inference::question(sites[0].site.body, sites[0].site.symbols, &asks.collect_vec())
        };
        let (texts, depend_on_cfg): (Vec<String>, Vec<bool>) =
            functions.par_iter().map(question).unzip();
        let (inferred, errors) = remembered(
            tools,
            &texts.iter().map(String::as_str).collect_vec(),
            |_| (Language::Rust, (), FUNCTIONS_PER_RUN),
            |texts| Ok(inference::answer(&|it| rustc::type_check(&tools.compilers, it), texts)?),
        );
        let answers = itertools::izip!(functions, inferred, depend_on_cfg).flat_map(
            |(sites, inferred, depends_on_cfg)| {
                per_site(sites, (0..).map(|it| type_of(inferred.as_ref(), it, depends_on_cfg)))
            },
        );
        (answers.collect(), errors)
    }

    fn type_remedy(&self) -> &'static str {
        "annotate its type"
    }

    fn name_remedy(&self) -> &'static str {
        "give its value to a `const` in this crate, and use that"
    }

    fn models(&self, _: &Site, _: &str) -> &'static [Model] {
        &[Model::OverflowChecks, Model::NoOverflowChecks]
    }

    /// Safe Rust writes only through a reference that nothing else can use meanwhile.
    fn may_store_fault(&self, site: &Site) -> bool {
        site.body.header.has("unsafe") || site.body.tokens.has("unsafe")
    }

    fn is_closed(&self, site: &Site) -> bool {
        is_closed_in_rust(site)
    }

    fn doubts(
        &self,
        Resolved { function, site }: &Resolved,
        attempt: &Attempt,
        is_compiled: bool,
    ) -> Vec<Doubt> {
        rust_doubts(&function.file.open, site, attempt, is_compiled)
    }
}

fn type_of(inferred: Option<&Inferred>, number: usize, depends_on_cfg: bool) -> TypeAnswer {
    let name = inferred.ok_or("rustc failed")?.get(&number);
    let name = name.ok_or("it rests on code outside the function and the crate's plain items")?;
    let mark = depends_on_cfg.then(|| DEPENDS_ON_CFG.to_owned());
    Ok([name.clone()].into_iter().chain(mark).collect())
}
