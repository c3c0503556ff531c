//! The headers that a file has in every build.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use itertools::Itertools;

use crate::files::absolute;
use crate::projects::Projects;
use crate::scan::includes;
use crate::symbols::{IndexedFile, SymbolTable};

/// Each header that is included under no `#if`, directly or not, with the offset from which the file
/// has it. One that is not the project's stands under its bare name.
pub type CertainIncludes = HashMap<PathBuf, usize>;

impl Projects {
    pub fn certain_includes(&self, symbols: &SymbolTable) -> CertainIncludes {
        let by_path: HashMap<_, _> = symbols.files().map(|it| (&it.source.path, it)).collect();
        let direct = |from: &IndexedFile| {
            let (text, own) = (from.text(), &from.source.path);
            let certain = text.directives.iter().filter(|it| {
                it.name() == "include" && text.branches_around(it.span.start).next().is_none()
            });
            let found = certain.filter_map(|directive| {
                let include = includes(&from.source.text[directive.span.clone()]).pop()?;
                let beside = absolute(&own.with_file_name(&include.name));
                let path = match include.quoted && by_path.contains_key(&beside) {
                    true => Some(beside),
                    false => self
                        .files_ending_with(include.name.as_ref(), own)
                        .into_iter()
                        .at_most_one()
                        .ok()?,
                };
                Some((path.unwrap_or(include.name.into()), directive.span.end))
            });
            found.collect_vec()
        };
        let mut starts = HashMap::new();
        for (first, start) in direct(&symbols.own) {
            let mut pending = vec![first];
            while let Some(path) = pending.pop() {
                if let Entry::Vacant(entry) = starts.entry(path) {
                    let included = by_path.get(entry.key()).into_iter().flat_map(|it| direct(it));
                    pending.extend(included.map(|it| it.0));
                    entry.insert(start);
                }
            }
        }
        starts
    }
}
