//! The keys of `shiftlint.toml`. Their doc comments are the descriptions in the JSON schema.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use shiftlint_lowering::Target;
use shiftlint_project::{BuildSettings, FileError, flags};
use shiftlint_syntax::{Language, LineIndex, Location};

use super::list::List;
use crate::error::Error;
use crate::rules::{Rule, Selector, nearest};
use crate::settings::{ClzHelper, Settings, Spelling};

const HELPER_NAME: &str = "^(::)?[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z_][A-Za-z0-9_]*)*$";
const HEADER_NAME: &str = r#"^(<[A-Za-z0-9_./+-]+>|"[A-Za-z0-9_./+-]+"|[A-Za-z0-9_./+-]+)$"#;
const RUST_VERSION: &str = r"^1\.[0-9]{1,4}(\.[0-9]+)?$";

/// The settings of shiftlint for a folder and those below it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
#[schemars(title = "shiftlint.toml")]
pub(super) struct SettingsFile {
    /// The rules to run, in place of the default ones.
    select: Option<Vec<Selector>>,
    /// Rules to run besides the selected ones.
    extend_select: Vec<Selector>,
    /// The rules to leave out.
    ignore: Vec<Selector>,
    /// Files and folders to pass over, as .gitignore patterns from this file's folder.
    #[schemars(with = "Vec<String>")]
    exclude: Vec<Parsed<Pattern>>,
    /// The machines on which a rewrite must pay, each as `TRIPLE[:FEATURES]`.
    #[schemars(with = "Vec<String>")]
    targets: Vec<Parsed<Target>>,
    /// The lowest C standard that must compile the code, such as `c99`.
    #[schemars(with = "Option<String>")]
    c_standard: Option<Parsed<CStandard>>,
    /// The lowest C++ standard that must compile the code, such as `c++17`.
    #[schemars(with = "Option<String>")]
    cpp_standard: Option<Parsed<CppStandard>>,
    /// The lowest Rust version that must compile the code, such as `1.70`.
    #[schemars(with = "Option<String>", regex(pattern = RUST_VERSION))]
    rust_version: Option<Parsed<RustVersion>>,
    /// The compilers that must accept a fix in C or C++.
    compilers: Option<Vec<Compiler>>,
    /// More flags for clang. Only those that affect parsing or the target are kept.
    clang_flags: Vec<String>,
    /// The folder that holds compile_commands.json, from this file's folder.
    build_dir: Option<PathBuf>,
    /// The project's own function or macro that counts leading zeros, bits or decimal digits, for fixes to call. It may be a list.
    clz_helper: List<Helper>,
    /// How a fix writes its formula.
    spelling: Spelling,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Compiler {
    Clang,
    Gcc,
    Msvc,
    Tcc,
    Sdcc,
    Iar,
    Keil,
    Other,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Helper {
    /// The function's name, such as `absl::countl_zero`.
    #[schemars(with = "String", regex(pattern = HELPER_NAME))]
    name: Parsed<HelperName>,
    /// The header that declares it, such as `absl/numeric/bits.h` or `<bits.h>`.
    #[schemars(with = "String", regex(pattern = HEADER_NAME))]
    include: Parsed<HeaderName>,
}

pub fn schema() -> serde_json::Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<SettingsFile>().to_value()
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self, Mistake> {
        let bytes = std::fs::read(path).map_err(|error| Mistake::in_file(path, &error))?;
        let text = String::from_utf8_lossy(&bytes);
        toml::from_str(&text).map_err(|error| Mistake {
            path: path.into(),
            location: error
                .span()
                .map(|span| LineIndex::new(text.as_bytes()).locate(text.as_bytes(), span)),
            message: with_suggestion(error.message()),
        })
    }

    pub fn exclude(&self, folder: &Path) -> Result<Gitignore, ignore::Error> {
        let mut builder = GitignoreBuilder::new(folder);
        for Parsed(Pattern(pattern)) in &self.exclude {
            builder.add_line(None, pattern)?;
        }
        builder.build()
    }

    pub fn rules(&self) -> Vec<Rule> {
        let select = self.select.clone().unwrap_or(Rule::defaults().map(Selector::One).collect());
        let mut rules = Selector::rules(&[&select[..], &self.extend_select].concat());
        rules.retain(|rule| !self.ignore.iter().any(|selector| selector.includes(*rule)));
        rules
    }

    pub fn settings(self, folder: &Path) -> Settings {
        Settings {
            targets: self.targets.into_iter().map(|Parsed(target)| target).collect(),
            build: BuildSettings {
                c_standard: self.c_standard.map(|Parsed(CStandard(year))| year),
                cpp_standard: self.cpp_standard.map(|Parsed(CppStandard(year))| year),
                rust_version: self.rust_version.map(|Parsed(RustVersion(minor))| minor),
                lacks_builtins: self
                    .compilers
                    .map(|all| all.iter().any(|it| !matches!(it, Compiler::Clang | Compiler::Gcc))),
                clang_flags: flags::filter(&self.clang_flags, folder),
                build_dir: self.build_dir.map(|build_dir| folder.join(build_dir)),
            },
            clz_helpers: self
                .clz_helper
                .0
                .into_iter()
                .map(|helper| {
                    let (Parsed(HelperName(name)), Parsed(HeaderName(include))) =
                        (helper.name, helper.include);
                    ClzHelper { name, include }
                })
                .collect(),
            spelling: self.spelling,
        }
    }
}

/// Why a settings file cannot be used.
pub(super) struct Mistake {
    path: PathBuf,
    location: Option<Location>,
    message: String,
}

impl Mistake {
    pub fn in_file(path: &Path, cause: &dyn Display) -> Self {
        Self { path: path.into(), location: None, message: cause.to_string() }
    }

    pub fn to_error(&self) -> Error {
        let (path, message) = (self.path.clone(), self.message.clone());
        match self.location {
            Some(Location { line, column, .. }) => Error::Settings { path, line, column, message },
            None => Error::File(FileError { path, message }),
        }
    }
}

/// serde lists the valid names after the unknown one, all in backticks.
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let kind = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        _ => return message.into(),
    };
    let unknown = names.next().unwrap_or_default();
    format!("unknown {kind} `{unknown}`; did you mean `{}`?", nearest(unknown, names))
}

/// A string that is checked as it is read, so that an error points at it.
struct Parsed<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
    }
}

struct Pattern(String);

impl FromStr for Pattern {
    type Err = ignore::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = text.strip_prefix("./").map_or(text.into(), |rest| format!("/{rest}"));
        GitignoreBuilder::new("").add_line(None, &pattern)?;
        Ok(Self(pattern))
    }
}

struct CStandard(u16);

impl FromStr for CStandard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        year_of(text, Language::C, "a C standard, such as `c99`").map(Self)
    }
}

struct CppStandard(u16);

impl FromStr for CppStandard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        year_of(text, Language::Cpp, "a C++ standard, such as `c++17`").map(Self)
    }
}

fn year_of(name: &str, language: Language, wanted: &str) -> Result<u16, String> {
    match flags::standard(&name.to_lowercase()) {
        Some((found, year)) if found == language => Ok(year),
        _ => Err(format!("`{name}` is not {wanted}")),
    }
}

struct RustVersion(u32);

impl FromStr for RustVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        require(text, RUST_VERSION, "a Rust version, such as `1.70`")?;
        let minor = text.split('.').nth(1).unwrap_or_default();
        minor.parse().map(Self).map_err(|error| error.to_string())
    }
}

/// It is pasted into code that gets compiled, as is a `HeaderName`.
struct HelperName(String);

impl FromStr for HelperName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        require(text, HELPER_NAME, "a function's name, such as `absl::countl_zero`")?;
        Ok(Self(text.into()))
    }
}

struct HeaderName(String);

impl FromStr for HeaderName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        require(text, HEADER_NAME, "a header's name, such as `absl/numeric/bits.h`")?;
        Ok(Self(if text.starts_with(['<', '"']) { text.into() } else { format!("\"{text}\"") }))
    }
}

fn require(text: &str, pattern: &str, wanted: &str) -> Result<(), String> {
    let matches = regex::Regex::new(pattern).expect("the pattern is valid").is_match(text);
    if matches { Ok(()) } else { Err(format!("`{}` is not {wanted}", text.escape_debug())) }
}
