//! The steps' view of C and C++.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::probe::Model;
use shiftlint_site::{Answers, Site, TypeAnswer, Variation};
use shiftlint_syntax::{Directive, find_word};

use super::family::{Family, per_site};
use crate::error::Error;
use crate::open_file::BuildContext;
use crate::other_builds::{Doubt, is_closed_in_c, toolchain_doubts};
use crate::pipeline::batch::{Function, Resolved, Run};
use crate::repair::Attempt;
use crate::type_questions::TypeQuestion;

const WIDE_TYPES: [&str; 3] = ["__int128", "__int128_t", "__uint128_t"];

pub struct CFamily;

impl Family for CFamily {
    fn behind_macros(&self, Function { file, body, .. }: &Function) -> HashSet<String> {
        let names = body.tokens.iter().filter(|token| token.is_name()).map(|token| token.text);
        let mut hidden = file.open.symbols.names_behind_macros(names.unique().map(String::from));
        // Such as `#pragma omp parallel for reduction(+: n)`.
        let directives = body.text.directives_in(&body.function.body).iter();
        let words = directives.filter(|it| it.name() == "pragma").flat_map(Directive::tokens);
        hidden.extend(words.map(|token| token.text.to_owned()));
        hidden
    }

    /// clang must compile the real translation unit.
    fn answers_quickly(&self) -> bool {
        false
    }

    fn ask_types(&self, run: Run, sites: &[Resolved]) -> (Vec<Answers>, Vec<Error>) {
        let files = sites.par_chunk_by(|a, b| a.function.file.index == b.function.file.index);
        let (answers, errors): (Vec<_>, Vec<_>) = files
            .map(|sites| match ask_clang(run, sites) {
                Ok(answers) => (per_site(sites, answers), None),
                Err(error) => (per_site(sites, []), Some(error)),
            })
            .unzip();
        (answers.concat(), errors.into_iter().flatten().collect())
    }

    fn type_remedy(&self) -> &'static str {
        "pass the project's flags after `--`, or its build folder with `-p`"
    }

    fn name_remedy(&self) -> &'static str {
        "make the header that defines it available, or pass its folder with `-- -I`"
    }

    fn models(&self, site: &Site, probe: &str) -> &'static [Model] {
        if site.has(Variation::OpenType) {
            &[Model::Lp64]
        } else if WIDE_TYPES.iter().any(|it| find_word(probe.as_bytes(), it).next().is_some()) {
            // A target without 128-bit integers cannot build such a loop at all.
            &[Model::Lp64, Model::Llp64]
        } else {
            &[Model::Lp64, Model::Llp64, Model::Ilp32, Model::Int16]
        }
    }

    fn may_store_fault(&self, _: &Site) -> bool {
        true
    }

    fn doubts(&self, Resolved { function, site }: &Resolved, _: &Attempt, _: bool) -> Vec<Doubt> {
        toolchain_doubts(&function.file.open, site)
    }

    fn is_closed(&self, site: &Site) -> bool {
        is_closed_in_c(site)
    }
}

/// `sites` are in one file.
fn ask_clang(run: Run, sites: &[Resolved]) -> Result<Vec<TypeAnswer>, Error> {
    let file = &sites[0].function.file.open;
    let BuildContext::C(build) = &file.context else { return Ok(Vec::new()) };
    let questions = sites.iter().flat_map(|Resolved { site, .. }| {
        let at = &site.body.nodes[site.candidate.first].span;
        site.open.iter().map(|open| TypeQuestion { at: at.clone(), expression: open.0.clone() })
    });
    let questions = questions.collect_vec();
    Ok(run.tools.types_in_context(run.depth, file.source(), build, &questions)?.unwrap_or_default())
}
