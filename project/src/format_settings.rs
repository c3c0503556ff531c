//! The settings of clang-format that hold for a file.

use std::path::Path;

use itertools::Itertools;

use crate::layout::{folder_of, own_folders};
use crate::memo::read_text;

/// Their texts, each after the one that it inherits from.
pub fn format_settings(file: &Path) -> Vec<String> {
    let in_folder = |it: &Path| {
        [".clang-format", "_clang-format"].iter().find_map(|name| read_text(&it.join(name)).ok())
    };
    let nearest_first = own_folders(folder_of(file)).filter_map(in_folder);
    let mut texts =
        nearest_first.take_while_inclusive(|it| it.contains("InheritParentConfig")).collect_vec();
    texts.reverse();
    texts
}
