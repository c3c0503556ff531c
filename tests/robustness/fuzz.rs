//! Seeded mutations of source files, build files and flags. Whatever they mean, shiftlint must
//! neither crash nor hang on them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_project::flags;

use crate::support::{binary, cases, command, run, setting};

const FILES_PER_RUN: usize = 50;

/// Separated by spaces; `~` is a space and `$` a line end.
const FRAGMENTS: &str = "( ) { } [ ] < > , ; : :: . -> = * & && | ? ! # \" ' \\ \\$ $ \r /* */ // \
    R\"x( )x\" r#\" \"# b' 'a 'a: 1'000 0x 1e+ 340282366920938463463374607431768211456 0 128 >>= /= \
    é 𝄞 \u{feff} $#if~0$ $#ifdef~A$ $#else$ $#elif$ $#endif$ $#define~ $#define~v~n$ $#include~ \
    $#pragma~ while do for loop if else return break continue goto match switch case => let mut fn \
    const static auto typedef using struct enum class template<class~T> namespace operator impl mod \
    use type as macro_rules! #[cfg(a)] [&] || sizeof decltype( v n unsigned u8 \
    //~shiftlint:~allow( /*~shiftlint:~allow-file(digit-count-loop)~*/ //~shiftlint:~allow(varint-size-loop)$";

const BUILD_FILES: [(&str, &str); 7] = [
    (
        "CMakeLists.txt",
        "project(a CXX)\nset(S 20)\nif(MSVC)\nset(CMAKE_CXX_STANDARD ${S})\nendif()\n",
    ),
    ("Makefile", "STD ?= c11\nCFLAGS += -std=$(STD) \\\n -Iinclude\nall: ; $(CC) a.c\n"),
    ("meson.build", "project('a', 'cpp', default_options: ['cpp_std=c++17'])\n"),
    ("compile_flags.txt", "-std=c++20\n-I\ninclude\n-DSTEP=7\n"),
    (
        "compile_commands.json",
        r#"[{"directory": ".", "file": "0.c", "command": "cc -DA=\"b c\" 0.c"}]"#,
    ),
    ("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\nrust-version = \"1.60\"\n"),
    (".clang-format", "IndentWidth: 2\nColumnLimit: 80\nUseTab: Never\n"),
];

/// One seed for each run, and enough runs for `SHIFTLINT_TEST_FILES`.
fn seeds() -> Range<u64> {
    let first = setting("SEED").unwrap_or(0);
    first..first + setting("FILES").unwrap_or(300usize).div_ceil(FILES_PER_RUN) as u64
}

fn mutate(rng: &mut Rng, text: &mut Vec<u8>) {
    // Most of a real file is never read closely.
    let steps = [">>", "/="].iter().flat_map(|step| text.find_iter(step)).collect_vec();
    let middle = rng.choice(steps).filter(|_| rng.u8(..4) > 0);
    let near =
        middle.map_or(0..=text.len(), |at| at.saturating_sub(200)..=text.len().min(at + 100));
    let mut start = rng.usize(near.clone());
    while rng.u8(..8) > 0 && text.get(start).is_some_and(u8::is_ascii_alphanumeric) {
        start += 1;
    }
    let stretch = |rng: &mut Rng, start: usize| {
        start..text.len().min(start + rng.choice([1, 1, 3, 10, 60]).unwrap())
    };
    let (own, elsewhere) = (stretch(rng, start), rng.usize(near));
    let (span, new) = match rng.u8(..20) {
        0 => (start..text.len(), Vec::new()),
        1 => (0..start, Vec::new()),
        2 | 3 => (own, vec![rng.u8(1..)]),
        4..=7 => (own, Vec::new()),
        8..=10 => (start..start, text[stretch(rng, elsewhere)].to_vec()),
        _ => {
            let fragment = rng.choice(FRAGMENTS.split(' ').collect_vec()).unwrap();
            let fragment = fragment.replace('~', " ").replace('$', "\n");
            if rng.bool() {
                (own, fragment.into())
            } else {
                (start..start, format!(" {fragment} ").into())
            }
        }
    };
    text.splice(span, new);
}

fn mutated(rng: &mut Rng, mut text: Vec<u8>) -> Vec<u8> {
    (0..rng.u8(1..=3)).for_each(|_| mutate(rng, &mut text));
    text
}

/// The fixtures, or the files named line by line in the file `SHIFTLINT_TEST_SOURCES`.
fn sources() -> Vec<PathBuf> {
    let listed =
        |list: PathBuf| fs::read_to_string(list).unwrap().lines().map(PathBuf::from).collect();
    setting("SOURCES").map_or_else(cases, listed)
}

/// What went wrong in checking and fixing `path`, if anything did.
fn crash(folder: &Path, path: &str) -> Option<String> {
    let options = ["--select=all", "--diff", "--unsafe-fixes", path];
    let output = run(command(binary(), folder).args(options));
    let has_crashed =
        !matches!(output.status.code(), Some(0..=2)) || output.stderr.contains_str("panicked");
    has_crashed.then(|| format!("{}: {}", output.status, output.stderr.as_bstr()))
}

#[test]
fn no_mutated_file_causes_a_crash_or_a_hang() {
    let sources = sources();
    let try_seed = |seed: u64| {
        let (rng, folder) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let write = |name: &str, text| fs::write(folder.path().join(name), text).unwrap();
        for (name, text) in rng.choose_multiple(BUILD_FILES, 2) {
            write(name, mutated(rng, text.into()));
        }
        let mut names = Vec::new();
        for index in 0..FILES_PER_RUN {
            let source = rng.choice(&sources).unwrap();
            names.push(format!("{index}.{}", source.extension().unwrap().display()));
            write(&names[index], mutated(rng, fs::read(source).unwrap()));
        }
        let in_all = crash(folder.path(), ".")?;
        let alone =
            names.iter().find_map(|name| Some((name.as_str(), crash(folder.path(), name)?)));
        let (name, what) = alone.unwrap_or((".", in_all));
        Some(format!("seed {seed}, {}: {what}", folder.keep().join(name).display()))
    };
    let crashes: Vec<String> = seeds().into_par_iter().filter_map(try_seed).collect();
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
}

#[test]
fn no_mutated_flag_lets_a_plugin_through() {
    let line = "-std=c++20 /std:c11 -I inc -isystem /usr/é -DA=1 -U B -x c++ --target=avr -include a.h \
        -Xclang -load -Xclang a.so -fplugin=a.so -fpass-plugin=a.so @more -o out -B bin -march=native";
    for seed in seeds().start * 1000..seeds().end * 1000 {
        let text = mutated(&mut Rng::with_seed(seed), line.into());
        let arguments = text.to_str_lossy().split(' ').map(String::from).collect_vec();
        let kept = flags::filter(&arguments, Path::new("/project"));
        let is_harmless = |flag: &String| {
            let forbidden = ["-X", "-fplugin", "-fpass", "-load", "-o", "-B"];
            flag.starts_with('-') && !forbidden.iter().any(|start| flag.starts_with(start))
        };
        assert!(kept.iter().all(is_harmless), "{arguments:?} gave {kept:?}");
        assert_eq!(flags::filter(&kept, Path::new("/project")), kept, "{arguments:?}");
    }
}
