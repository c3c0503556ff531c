//! Whether a header that is at hand is only one of the forms that builds give it.

use std::path::Path;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::{FileKind, is_unit};

use crate::build_files::{is_cmake_or_meson, is_makefile};
use crate::projects::Projects;
use crate::tree::{FileTree, any_text, file_name};

impl Projects {
    /// Whether the header is outside `user`'s project or in a build folder, has a template, or is
    /// written by a build file.
    pub fn may_be_generated(&self, header: &Path, user: &Path) -> bool {
        let Some(root) = self.root_of(user) else { return false };
        let mut apart = header.ancestors().skip(1).take_while(|folder| !user.starts_with(folder));
        !header.starts_with(&root)
            || apart.any(is_build_folder)
            || self.generated.get(header, || {
                let tree = self.trees.get(&root);
                has_template(&tree, header) || is_written_by_a_build(&tree, header)
            })
    }
}

fn is_build_folder(folder: &Path) -> bool {
    let name = file_name(folder).to_string_lossy().to_lowercase();
    name.contains("build")
        || name.starts_with("gen")
        || name == "out"
        || folder.join("CMakeCache.txt").is_file()
}

/// For `config.h`, a file such as `config.h.in`, `config.def.h` or `config_h.cmake` that holds
/// declarations.
fn has_template(tree: &FileTree, header: &Path) -> bool {
    let stem = header.file_stem().unwrap_or_default().as_encoded_bytes();
    let is_named_after = |other: &&Path| {
        let rest = file_name(other).as_encoded_bytes().strip_prefix(stem);
        let is_plain_source =
            other.file_stem() == header.file_stem() && FileKind::of(other).is_some();
        !is_plain_source
            && !is_unit(other)
            && rest.is_some_and(|it| it.starts_with(b".") || it.starts_with(b"_h."))
    };
    let named = tree.files.iter().map(|it| &**it).filter(is_named_after).collect_vec();
    any_text(&named, |_, text| {
        !text.contains(&0)
            && ["define", "undef", "include", "typedef", "const"]
                .iter()
                .any(|it| text.contains_str(it))
    })
}

/// Whether it is the target of a rule, or a later operand of a command that writes files.
fn is_written_by_a_build(tree: &FileTree, header: &Path) -> bool {
    let name = regex::escape(&file_name(header).to_string_lossy());
    let writing = r"(?i:\b(cp|ln|mv|copy\w*|configure_file|create_link))\W+\S+\s.*|(?i:\boutput|AC_CONFIG_(HEADERS?|FILES|LINKS|COMMANDS)|file\s*\(\s*write)\W+|\s>\s*";
    let pattern = format!(r"(?m-u)^(\S*/)?{name}\s*:|({writing})(\S*[/\x22'\[])?\b{name}\b");
    let Ok(writes) = Regex::new(&pattern) else { return true };
    let is_script = |path: &&Path| {
        is_makefile(path)
            || is_cmake_or_meson(path)
            || path.extension().is_some_and(|it| it == "sh" || it == "ac")
            || path.ends_with("configure")
    };
    any_text(&tree.files.iter().map(|it| &**it).filter(is_script).collect_vec(), |_, text| {
        writes.is_match(text)
    })
}
