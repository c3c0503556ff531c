//! Where a project begins, and what its folders are for.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use crate::files::is_vendored_folder;

pub const MANIFEST: &str = "Cargo.toml";

const BUILD_FILES: &[&str] = &[
    "CMakeLists.txt",
    "Makefile",
    "Makefile.am",
    "GNUmakefile",
    "makefile",
    "meson.build",
    "configure.ac",
    "compile_commands.json",
    "compile_flags.txt",
    "build/compile_commands.json",
    "shiftlint.toml",
    "MODULE.bazel",
    "WORKSPACE",
    "BUILD.bazel",
    "BUILD.gn",
    "SConstruct",
    "xmake.lua",
    "premake5.lua",
    "platformio.ini",
    "Cargo.toml",
];

const SIDE_FOLDER_WORDS: &str = "test tests testing testsuite unittest unittests example examples \
    sample samples demo demos doc docs bench benches benchmark benchmarks fuzz fuzzing fuzzers";

/// The folder of a file.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// `folder` and those above it, short of any that unrelated projects share, such as the home folder.
pub fn own_folders(folder: &Path) -> impl Iterator<Item = &Path> {
    static SHARED: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        temporary.into_iter().chain(dirs::home_dir()).collect()
    });
    folder.ancestors().take_while(|above| !SHARED.iter().any(|shared| shared.starts_with(above)))
}

/// The top of the project that `folder` is in: its repository, else the top-most folder with a
/// build file, else the top-most of the `named` folders. `None` for a lone file.
pub fn project_root(folder: &Path, named: &[PathBuf]) -> Option<PathBuf> {
    if let Some(repository) = own_folders(folder).find(|above| above.join(".git").exists()) {
        return Some(repository.into());
    }
    let is_named = |above: &&Path| named.iter().any(|named| named == above);
    let built = own_folders(folder)
        .filter(|above| BUILD_FILES.iter().any(|name| above.join(name).is_file()))
        .last();
    let root = match built {
        // Its headers may lie beside it.
        Some(built) if is_source_folder(built) => built.parent().filter(is_named).or(Some(built)),
        Some(built) => Some(built),
        None => folder.ancestors().filter(is_named).last(),
    };
    root.map(Path::to_owned)
}

/// Where Cargo seeks its settings for a file, nearest first.
pub fn cargo_configurations(file: &Path) -> impl Iterator<Item = PathBuf> {
    let in_folder = |it: &Path| [".cargo/config.toml", ".cargo/config"].map(|name| it.join(name));
    own_folders(folder_of(file)).flat_map(in_folder)
}

pub fn is_source_folder(folder: &Path) -> bool {
    ["src", "source", "lib"].iter().any(|name| folder.ends_with(name))
}

/// The number of leading components that two paths share.
pub fn nearness(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// Whether `other` is in a vendored folder that `file` is not in.
pub fn is_vendored_apart(other: &Path, file: &Path) -> bool {
    // Each folder in a vendored folder is a project of its own.
    let from_last_shared = folder_of(other).iter().skip(nearness(other, file).saturating_sub(1));
    let mut names = from_last_shared.filter_map(|name| name.to_str());
    folders_apart(other, file).next().is_some() && names.any(is_vendored_folder)
}

/// Whether `other` is in a folder of vendored code, tests or examples that `file` is not in.
pub fn is_side_project(other: &Path, file: &Path) -> bool {
    is_vendored_apart(other, file) || folders_apart(other, file).any(is_side_name)
}

fn folders_apart<'a>(other: &'a Path, file: &Path) -> impl Iterator<Item = &'a str> {
    folder_of(other).iter().skip(nearness(other, file)).filter_map(|name| name.to_str())
}

fn is_side_name(name: &str) -> bool {
    let mut words = name.split(['-', '_', '.']);
    words.any(|word| SIDE_FOLDER_WORDS.split(' ').any(|side| side.eq_ignore_ascii_case(word)))
}

pub fn plain_suffix(name: impl AsRef<Path>) -> PathBuf {
    let components = name.as_ref().components();
    components.skip_while(|part| matches!(part, Component::CurDir | Component::ParentDir)).collect()
}
