//! A file of generated loops, all made from one seed.

use std::fs;

use fastrand::Rng;
use shiftlint_lint::Language;

use crate::support::compilers::{Build, builds};
use crate::support::subject::Subject;
use crate::support::verify::PART;
use crate::support::{command, run, words};
use crate::writer::Writer;

pub const LOOPS: usize = 50;

pub struct Batch {
    pub subject: Subject,
    /// Of each loop, from part 1 on.
    pub kinds: Vec<&'static str>,
}

impl Batch {
    /// The languages take turns, and every fourth file also gets the unsafe fixes.
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (language, name, standards) = match seed % 3 {
            0 => (Language::C, "loops.c", &["-std=c99", "-std=gnu11", "-std=c17"][..]),
            1 => (
                Language::Cpp,
                "loops.cpp",
                &["-std=c++20", "-std=c++20", "-std=c++11", "-std=gnu++17"][..],
            ),
            _ => (Language::Rust, "lib.rs", &["--edition=2021"][..]),
        };
        let is_rust = language == Language::Rust;
        let prelude =
            if is_rust { include_str!("prelude.rs.in") } else { include_str!("prelude.h") };
        let (mut text, mut kinds) = (prelude.to_owned(), Vec::new());
        for part in 1..=LOOPS {
            let function = Writer::new(rng, language, part).function();
            text += &format!("\n{PART}{part}\n{}\n", function.text);
            kinds.push(function.kind);
        }
        match rng.u8(..8) {
            0 => text = text.replace('\n', "\r\n"),
            1 => text = text.replace("    ", "\t"),
            _ => {}
        }
        let mut subject = Subject::new(name, text.into_bytes());
        subject.flags = words(rng.choice(standards).unwrap());
        subject.options =
            words(if seed % 4 == 3 { "--select=all --unsafe-fixes" } else { "--select=all" });
        if is_rust {
            subject.original = formatted(&subject);
            fs::write(subject.path(), &subject.original).unwrap();
            if let Some(version) = rng.choice([None, None, Some("1.50"), Some("1.70")]).unwrap() {
                declare_version(&subject, version);
            }
        }
        Self { subject, kinds }
    }

    /// The second build also takes the other side of each `#ifdef` and `cfg`, and Rust wraps in it.
    /// An unsafe fix may assume that there is no such build.
    pub fn builds(&self) -> Vec<Build> {
        let [first, second] = builds(&self.subject);
        let with = |build: Build, flags: &str| [build, words(flags)].concat();
        match (self.subject.language(), self.subject.takes_unsafe_fixes()) {
            (Language::Rust, true) => vec![with(first, "-Cpanic=abort")],
            (Language::Rust, false) => {
                vec![with(first, "-Cpanic=abort"), with(second, "-Cpanic=abort --cfg=other_build")]
            }
            (_, true) => vec![first, second],
            (_, false) => vec![first, with(second, "-DOTHER_BUILD -funsigned-char")],
        }
    }
}

/// shiftlint reads the one file and clippy the other.
fn declare_version(subject: &Subject, version: &str) {
    let package =
        format!("[package]\nname = \"loops\"\nedition = \"2021\"\nrust-version = \"{version}\"\n");
    fs::write(subject.folder().join("Cargo.toml"), package + "[lib]\npath = \"lib.rs\"\n").unwrap();
    fs::write(subject.folder().join("clippy.toml"), format!("msrv = \"{version}\"\n")).unwrap();
}

/// The subject's present text as rustfmt would have it.
pub fn formatted(subject: &Subject) -> Vec<u8> {
    let source = fs::File::open(subject.path()).unwrap();
    let output = run(command("rustfmt", subject.folder()).arg("--edition=2021").stdin(source));
    assert!(output.status.success(), "rustfmt: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
