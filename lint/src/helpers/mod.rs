//! Finds the project's own functions and macros that count bits or decimal digits. Their text only
//! proposes them: the compiler proves what each computes.

mod builds;
mod candidates;
mod definitions;
mod proof;
mod words;

use shiftlint_project::Build;

use crate::error::Error;
use crate::open_file::OpenFile;
use crate::reach::{DroppedHelper, HelperOrigin, ProjectHelper, Reach};
use crate::settings::ClzHelper;
use crate::tools::Tools;

/// What `shiftlint helper` prints.
pub const HEADER: &str = include_str!("floor_log2.h");
const NAME_IN_HEADER: &str = "floor_log2_u64";

pub fn find(
    tools: &Tools,
    file: &OpenFile,
    build: &Build,
    counts_decimals: bool,
) -> Result<Reach, Error> {
    let (mut all, mut dropped) = (Vec::new(), Vec::new());
    for chosen in &file.settings.clz_helpers {
        all.extend(
            candidates::chosen(tools, file, chosen)
                .map_err(|it| dropped.push(it))
                .unwrap_or_default(),
        );
    }
    all.extend(candidates::included(file, counts_decimals));
    if all.is_empty()
        && let Some(header) = tools.projects.small_header_with(NAME_IN_HEADER, &file.source().path)
    {
        let saved = ClzHelper { name: NAME_IN_HEADER.to_owned(), include: format!("\"{header}\"") };
        all.extend(candidates::chosen(tools, file, &saved).unwrap_or_default());
    }
    let (mut helpers, missing) = proof::proved(tools, file, build, &all)?;
    for ClzHelper { name, include } in &file.settings.clz_helpers {
        let is_own = |it: &&ProjectHelper| it.helper.name == *name;
        if all.iter().any(|it| is_own(&it)) && !helpers.iter().any(|it| is_own(&it)) {
            let name = name.clone();
            dropped.push(
                match missing.iter().find(|it| include.contains(*it)).or(missing.first()) {
                    Some(header) => DroppedHelper::MissingHeader { name, header: header.clone() },
                    None => DroppedHelper::NotProved(name),
                },
            );
        }
    }
    helpers.sort_by_key(|it| {
        let is_included = matches!(it.origin, HelperOrigin::Included(_));
        (is_included, it.helper.counts, it.helper.width, !it.helper.returns_int)
    });
    Ok(Reach { helpers, dropped, ..Reach::default() })
}
