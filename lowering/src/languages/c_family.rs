//! C and C++. The linked-in clang compiles probes; an installed one only links timing programs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::front_end::{FrontEnd, Model, ProbeSetup, Texts};
use crate::clang::Job;
use crate::compiler::{Compiler, Input, Output, remember};
use crate::report::Compiled;
use crate::worker::Probes;
use crate::{Error, Language};

/// Where the linked-in clang takes itself to be if none is installed.
pub(super) const DEFAULT_DRIVER: &str = "/usr/bin/clang";
/// The versions that a name such as `clang-22` is tried with.
const CLANG_VERSIONS: std::ops::Range<u32> = 11..32;

const REMEDY: &str = "Install clang (`apt install clang`), or name one with --clang PATH";

pub(super) const TEXTS: Texts = Texts {
    compiler: "clang",
    prelude: include_str!("prelude.h"),
    declaration: " = SHIFTLINT_ANY(",
    input_marker: "SHIFTLINT_IN(",
    driver: &[include_str!("prelude.h"), include_str!("driver.h")],
    start: |slot, constant, column| match constant.map(|bits| (bits >> 64, bits as u64)) {
        Some((high, low)) => format!("slot == {slot} ? ((shiftlint_word){high}u << 64 | {low}u) :"),
        None => format!("slot == {slot} ? shiftlint_column({column}) :"),
    },
    main_model: Model::Lp64,
};

pub(super) struct Clang {
    pub compiler: Compiler,
    /// The one that the user has named.
    chosen: Option<PathBuf>,
    driver: Mutex<Option<PathBuf>>,
}

impl Clang {
    pub fn new(search_path: &OsStr, chosen: Option<PathBuf>) -> Self {
        Self { compiler: Compiler::new(search_path, REMEDY), chosen, driver: Mutex::default() }
    }

    /// The user's choice, or else the plain name, or else the newest.
    pub fn find(&self) -> Result<PathBuf, Error> {
        let compiler = &self.compiler;
        if let Some(chosen) = &self.chosen {
            return compiler
                .find(chosen)
                .ok_or(compiler.missing(chosen, "there is no such program"));
        }
        let numbered = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}"));
        let found =
            ["clang".to_owned()].into_iter().chain(numbered).find_map(|it| compiler.find(it));
        found.ok_or_else(|| compiler.missing("clang", "it is not on the PATH"))
    }

    pub fn driver(&self) -> Result<PathBuf, Error> {
        remember(&self.driver, || match self.find() {
            Ok(path) => Ok(dunce::canonicalize(&path).unwrap_or(path)),
            Err(error) if self.chosen.is_some() => Err(error),
            Err(_) => Ok(DEFAULT_DRIVER.into()),
        })
    }
}

fn dialect(language: Language) -> &'static str {
    match language {
        Language::C => "-x c -std=gnu17 -Werror=implicit-function-declaration -Werror=implicit-int",
        _ => "-x c++ -std=gnu++20 -fno-exceptions -Wno-register",
    }
}

impl FrontEnd for Clang {
    fn identity(&self) -> Result<String, Error> {
        Ok(self.driver()?.display().to_string())
    }

    fn prepare(&self, setup: &ProbeSetup, text: String) -> Result<Compiled<Probes>, Error> {
        let model = match setup.model {
            // On x86-64, Windows would pass the markers a 128-bit integer through memory.
            Model::Llp64 => "--target=aarch64-w64-mingw32",
            Model::Ilp32 => "--target=i686-unknown-none-elf -funsigned-char -fshort-wchar",
            Model::Int16 => "--target=msp430",

            _ => "--target=x86_64-unknown-none-elf",
        };

        let own =
            [dialect(setup.language), model, "-O0 -w -ferror-limit=0 -ffreestanding -nostdlibinc"];
        let flags = own.into_iter().flat_map(str::split_whitespace);
        let arguments = [self.driver()?.into()].into_iter().chain(flags.map(OsString::from));
        Ok(Ok(Probes::Source(Job::of_text(arguments, text))))
    }

    fn build(&self, language: Language, text: &str, program: &Path) -> Result<Output, Error> {
        let flags = "-fno-crash-diagnostics -O2 -w -fsigned-char -falign-functions=64 - -o";
        let mut command = self.compiler.command(&self.find()?);
        command.args(dialect(language).split(' ')).args(flags.split(' ')).arg(program);
        self.compiler.run(&mut command, text.as_bytes(), Input::Crate)
    }
}
