//! The old standards that scripts, CI files and other build systems name.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::bytes::{Captures, Regex};
use shiftlint_syntax::{Language, is_unit};

use crate::build_files::{is_build_file, is_cmake_or_meson, is_tool_file};
use crate::configuration::NamedStandard;
use crate::flags;
use crate::layout::{is_side_project, is_vendored_apart};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::tree::filter_texts;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?-u)\b(c|gnu)\+\+(?<cpp>(98|03|0x|1[147yz])\b|\$)",
        r#"|((?i:(cxx|cpp)_?(std|standard))_?["': =\[>]*|STDCXX[(_]\[?|stdcpp)(?<setting>(98|1[147])\b|\$)"#,
        r#"|(?<c89>std[=:](c|gnu)(89|90)\b|(^|[\s"'=])-ansi\b|\bC_STANDARD["': =]*90\b|_C_STANDARD=90\b)"#,
    ))
    .expect("a valid pattern")
});

impl Projects {
    /// Which files such a build compiles is not known. Any of them may include a header.
    pub(crate) fn older_standard(&self, file: &Path, language: Language) -> Option<(u16, Origin)> {
        let root = self.root_of(file)?;
        let all = self.named_standards.get(&root, || Arc::new(self.named_standards_in(&root)));
        let is_apart = if is_unit(file) { is_side_project } else { is_vendored_apart };
        let bears = |it: &&NamedStandard| it.origin.path().is_some_and(|it| !is_apart(it, file));
        let own = all.iter().filter(|it| it.language == language).filter(bears);
        own.min_by_key(|it| it.year).map(|it| (it.year, it.origin.clone()))
    }

    fn named_standards_in(&self, root: &Path) -> Vec<NamedStandard> {
        let tree = self.trees.get(root);
        let is_searched =
            |it: &&Path| (is_build_file(it) || is_tool_file(it)) && !is_cmake_or_meson(it);
        let paths = tree.files.iter().map(|it| &**it).filter(is_searched).collect_vec();
        let in_file = |path: &Path, text: &[u8]| {
            let named = NAME.captures_iter(text).filter(|_| !text.contains(&0));
            let named =
                named.filter_map(|it| Some((standard(&it, text)?, it.get_match().end() - 1)));
            let named = named.unique_by(|it| it.0).map(|((language, year), offset)| {
                NamedStandard { language, year, origin: Origin::at(path, text, offset) }
            });
            Some(named.collect_vec())
        };
        filter_texts(&paths, in_file).into_iter().flat_map(|it| it.1).collect()
    }
}

/// A variable may have any value that stands in the same file.
fn standard(found: &Captures, text: &[u8]) -> Option<(Language, u16)> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)[\s"'=,\[](98|03|11|14)[\s"',;\]]"#).expect("a valid pattern")
    });
    let cpp = |digits: &[u8]| flags::standard(&format!("c++{}", str::from_utf8(digits).ok()?));
    match found.name("cpp").or(found.name("setting")).map(|it| it.as_bytes()) {
        None => flags::standard("c89"),
        Some(b"$") => VALUE.captures_iter(text).filter_map(|it| cpp(&it[1])).min(),
        Some(digits) => cpp(digits),
    }
}
