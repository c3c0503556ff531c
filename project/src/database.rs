//! compile_commands.json and compile_flags.txt.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use shiftlint_syntax::{FileKind, Language};

use crate::files::{FileError, absolute, real_path};
use crate::flags;
use crate::layout::{folder_of, nearness, own_folders};
use crate::memo::{Memo, read_text};
use crate::tree::file_name;

const COMMANDS: &str = "compile_commands.json";
const FLAGS: &str = "compile_flags.txt";
const LAUNCHERS: &[&str] = &["ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env"];

pub enum Database {
    /// The same filtered flags for every file.
    Flags(Vec<String>),
    Commands(Commands),
}

pub struct Commands {
    path: PathBuf,
    entries: Vec<Entry>,
    by_name: HashMap<OsString, Vec<usize>>,
    /// What headers have taken from their includers.
    pub borrowed: Memo<Result<Vec<Command>, FileError>>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// One compilation of a file.
#[derive(Clone, Debug)]
pub struct Command {
    pub language: Language,
    /// Filtered.
    pub flags: Vec<String>,
    pub msvc: bool,
}

type Loaded = Result<Arc<Database>, FileError>;

#[derive(Default)]
pub struct Databases {
    in_folder: Memo<Option<PathBuf>>,
    loaded: Memo<Loaded>,
}

impl Databases {
    /// The database of `build_dir`, else the nearest one at or above `file`.
    pub fn for_file(
        &self,
        file: &Path,
        build_dir: Option<&Path>,
    ) -> Result<Option<Arc<Database>>, FileError> {
        let path = match build_dir {
            Some(named) => Some(named_database(named)?),
            None => own_folders(folder_of(file))
                .find_map(|folder| self.in_folder.get(folder, || discover(folder))),
        };
        path.map(|path| self.loaded.get(&path, || load(&path))).transpose()
    }
}

fn database_in(folder: &Path) -> Option<PathBuf> {
    [COMMANDS, FLAGS].into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn named_database(named: &Path) -> Result<PathBuf, FileError> {
    let path = absolute(named);
    database_in(&path).or(path.is_file().then_some(path)).ok_or_else(|| FileError {
        path: named.into(),
        message: format!(
            "has no {COMMANDS} or {FLAGS}. Give -p a configured build folder; \
             CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        ),
    })
}

/// Looks in `folder`, then in build folders such as `build`, `build/debug` and `out/build/x64`.
fn discover(folder: &Path) -> Option<PathBuf> {
    database_in(folder).or_else(|| {
        let mut level = subfolders(folder, |name| {
            name.to_lowercase().split(['-', '_', '.']).any(|word| word.starts_with("build"))
                || name == "out"
        });
        for _ in 0..3 {
            let mut databases = level.iter().map(|folder| folder.join(COMMANDS));
            if let Some(found) = databases.find(|path| path.is_file()) {
                return Some(found);
            }
            // Below a configured folder lie only the builds of its dependencies.
            level.retain(|folder| !folder.join("CMakeCache.txt").exists());
            level = level.iter().flat_map(|folder| subfolders(folder, |_| true)).collect();
        }
        None
    })
}

fn subfolders(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(&wanted))
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()))
        .map(|entry| entry.path())
        .sorted()
        .collect()
}

fn load(path: &Path) -> Loaded {
    let bad = |message| FileError { path: path.into(), message };
    let text = read_text(path).map_err(|cause| bad(format!("cannot be read: {cause}")))?;
    let folder = folder_of(path);
    if path.ends_with(FLAGS) {
        let lines: Vec<_> = text.lines().map(|line| line.trim().to_owned()).collect();
        return Ok(Arc::new(Database::Flags(flags::filter(&lines, folder))));
    }
    let mut entries: Vec<Entry> =
        serde_json::from_str(&text).map_err(|cause| malformed(path, &cause.to_string()))?;
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        if entry.command.is_none() && entry.arguments.is_none() {
            let cause = format!("entry {} has neither `command` nor `arguments`", index + 1);
            return Err(malformed(path, &cause));
        }
        entry.directory = folder.join(&entry.directory);
        entry.file = absolute(&entry.directory.join(&entry.file));
        by_name.entry(file_name(&entry.file).to_owned()).or_default().push(index);
    }
    let commands = Commands { path: path.into(), entries, by_name, borrowed: Memo::default() };
    Ok(Arc::new(Database::Commands(commands)))
}

fn malformed(path: &Path, cause: &str) -> FileError {
    let message =
        format!("is not a valid compile database: {cause}. Generate it again, or remove it");
    FileError { path: path.into(), message }
}

impl Commands {
    /// Every compilation of `file`.
    pub fn of(&self, file: &Path) -> Result<Vec<Command>, FileError> {
        let same_name = self.by_name.get(file_name(file)).into_iter().flatten();
        same_name
            .map(|&index| &self.entries[index])
            .filter(|entry| entry.file == file || real_path(&entry.file) == real_path(file))
            .map(|entry| self.command(entry))
            .collect()
    }

    /// The compilation of the nearest file with an extension of `language`.
    pub fn nearest(&self, file: &Path, language: Language) -> Result<Option<Command>, FileError> {
        let kind = if language == Language::C { FileKind::C } else { FileKind::Cpp };
        let entries = self.entries.iter().filter(|entry| FileKind::of(&entry.file) == Some(kind));
        let nearest = entries.rev().max_by_key(|entry| nearness(&entry.file, file));
        nearest.map(|entry| self.command(entry)).transpose()
    }

    fn command(&self, entry: &Entry) -> Result<Command, FileError> {
        let arguments = entry.arguments.clone().or_else(|| split(entry.command.as_deref()?));
        let arguments = arguments.ok_or_else(|| {
            let file = entry.file.display();
            malformed(&self.path, &format!("the command for {file} has an unclosed quote"))
        })?;
        let compiler = compiler_name(&arguments);
        let arguments: Vec<_> =
            arguments.into_iter().flat_map(|word| expand(word, &entry.directory)).collect();
        let mut flags = flags::filter(&arguments, &entry.directory);
        if let Some(triple) = cross_triple(&compiler) {
            flags.insert(0, format!("--target={triple}"));
        }
        let is_c = FileKind::of(&entry.file) == Some(FileKind::C) && !compiler.contains("++");
        let implied = if is_c { Language::C } else { Language::Cpp };
        let language = forced_language(&flags).unwrap_or(implied);
        Ok(Command { language, flags, msvc: compiler == "cl" })
    }
}

/// The language that `-x` selects among filtered flags.
pub fn forced_language(flags: &[String]) -> Option<Language> {
    let name = flags.iter().rev().find_map(|flag| flag.strip_prefix("-x"))?;
    Some(if name == "c" { Language::C } else { Language::Cpp })
}

fn split(command: &str) -> Option<Vec<String>> {
    // On Windows a backslash separates folders, and escapes only a quote.
    if command.contains(":\\") || command.contains(".exe") {
        return shlex::split(&command.replace('\\', "/").replace("/\"", "\\\""));
    }
    shlex::split(command)
}

/// The words of a response file, or the argument itself.
fn expand(argument: String, directory: &Path) -> Vec<String> {
    let words = |name| split(&read_text(&directory.join(name)).ok()?.replace('\r', ""));
    argument.strip_prefix('@').and_then(words).unwrap_or_else(|| vec![argument])
}

fn compiler_name(arguments: &[String]) -> String {
    let programs = arguments.iter().filter(|word| !word.contains('=')).map(|word| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
        name.trim_end_matches(".exe").to_owned()
    });
    programs.into_iter().find(|name| !LAUNCHERS.contains(&&**name)).unwrap_or_default()
}

/// The target in the name of a cross compiler, such as `arm-none-eabi-gcc`, if clang knows it.
fn cross_triple(compiler: &str) -> Option<&str> {
    const ARCHITECTURES: &str = "aarch64 arm avr i686 loongarch64 mips mips64 mipsel msp430 \
        powerpc powerpc64 powerpc64le riscv32 riscv64 s390x wasm32 x86_64";
    let tools = ["-gcc", "-g++", "-clang", "-c++", "-cc"];
    let (triple, _) = tools.iter().find_map(|tool| compiler.split_once(tool))?;
    let architecture = triple.split('-').next()?;
    let is_plain = triple.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    (is_plain && ARCHITECTURES.split(' ').any(|known| known == architecture)).then_some(triple)
}
