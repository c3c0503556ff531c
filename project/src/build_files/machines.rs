//! The cross compilers and machine flags that a makefile or a CMake file names.

use std::path::Path;

use bstr::ByteSlice;

use super::words::offset_in;
use crate::{compiler_names, flags};

/// What one line says of the machine.
#[derive(Debug)]
pub struct MachineLine {
    /// Filtered.
    pub flags: Vec<String>,
    /// It is no recipe, and under no condition.
    pub is_plain: bool,
    pub offset: usize,
}

/// Whether it links without the compiler's own library, where a builtin may be a missing function.
pub fn links_bare(text: &[u8]) -> bool {
    text.contains_str("-nostdlib") || text.contains_str("-nodefaultlibs")
}

/// PlatformIO's platforms are families of boards, which LLVM does not know.
pub(super) fn of_platformio(text: &str) -> Vec<MachineLine> {
    let machine = |line: &str| {
        let (key, value) = line.split_once('=')?;
        let family = value.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        (key.trim() == "platform" && !matches!(family, "" | "native")).then(|| MachineLine {
            flags: vec![format!("--target={family}")],
            is_plain: false,
            offset: offset_in(text, line),
        })
    };
    text.lines().filter_map(machine).collect()
}

pub(super) fn read(text: &str) -> Vec<MachineLine> {
    let (mut found, mut depth, mut is_continued, mut is_recipe) =
        (Vec::new(), 0usize, false, false);
    let is_bare = links_bare(text.as_bytes());
    for line in text.lines() {
        let code = line.split('#').next().unwrap_or_default();
        if !std::mem::replace(&mut is_continued, code.ends_with('\\')) {
            is_recipe = line.starts_with('\t');
        }
        let is_gap = |c: char| c.is_whitespace() || "()[],\"';".contains(c);
        let words: Vec<&str> = code.split(is_gap).filter(|it| !it.is_empty()).collect();
        match words.first().map(|it| it.to_lowercase()).as_deref() {
            _ if is_recipe && code.starts_with("\tif ") => {}
            Some(
                "if" | "ifeq" | "ifneq" | "ifdef" | "ifndef" | "function" | "macro" | "define",
            ) => depth += 1,
            Some("endif" | "endfunction" | "endmacro" | "endef") => depth = depth.saturating_sub(1),
            _ => {}
        }
        let mut flags = flags_in(&words);
        let is_hidden =
            is_bare && ["-mcpu=$", "-march=$", "-target=$"].iter().any(|it| code.contains(it));
        if is_hidden {
            flags = vec!["--target=unknown".to_owned()];
        }
        // `ARM_CC = ...`, `target: CFLAGS += ...` and a test of a flag hold for no more than themselves.
        let lead = code.split('=').next().unwrap_or_default().trim_end_matches(':');
        let is_for_one_port = ["_CC", "_CXX", "_CFLAGS"]
            .iter()
            .any(|it| lead.trim_end_matches([' ', '?', '+']).ends_with(it));
        let is_partial =
            is_for_one_port || lead.contains(':') || code.to_lowercase().contains("check");
        let is_plain = depth == 0 && !is_recipe && !is_partial && !is_hidden;
        found.extend((!flags.is_empty()).then(|| MachineLine {
            flags,
            is_plain,
            offset: offset_in(text, line),
        }));
    }
    found
}

fn flags_in(words: &[&str]) -> Vec<String> {
    let mut arguments = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let value = if word.starts_with('-') {
            word
        } else {
            word.rsplit_once("=").map_or(*word, |it| it.1)
        };
        let value = word.find("=-").map_or(value, |at| &word[at + 1..]);
        let name = value.rsplit(['/', '}']).next().unwrap_or(value).trim_start_matches('@');
        // A prefix such as `CROSS_COMPILE = arm-none-eabi-`.
        let program = if name.ends_with('-') { format!("{name}gcc") } else { name.to_owned() };
        let is_target = ["TRIPLE", "TARGET", "CROSS", "HOST"]
            .iter()
            .any(|it| words[0].contains(it) || words[index.saturating_sub(1)].ends_with(it))
            && (value.matches('-').count() > 1 || value.ends_with("-elf"))
            && compiler_names::is_triple(value);
        match compiler_names::cross_triple(&program).or(is_target.then_some(value)) {
            Some(triple) => arguments.push(format!("--target={triple}")),
            None => arguments.push(value.to_owned()),
        }
    }
    let mut kept = flags::filter(&arguments, Path::new("/"));
    // `cmake --build . --target install` names no machine.
    kept.retain(|flag| match flag.strip_prefix("--target=") {
        Some(triple) => compiler_names::is_triple(triple),
        None => flags::selects_machine(flag) && !flag.ends_with("=native"),
    });
    kept
}
