//! compile_commands.json and compile_flags.txt.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use shiftlint_syntax::{FileKind, Language};

use crate::compiler_names::{cross_triple, has_builtins, takes_cl_options};
use crate::files::{FileError, absolute, real_path};
use crate::flags;
use crate::layout::{folder_of, nearness, own_folders};
use crate::memo::{Memo, read_text};
use crate::origin::Origin;
use crate::tree::file_name;

const COMMANDS: &str = "compile_commands.json";
const FLAGS: &str = "compile_flags.txt";
const LAUNCHERS: &[&str] = &["ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env"];

pub enum Database {
    /// The same filtered flags for every file.
    Flags(Vec<String>, PathBuf),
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
    /// `file` as it stands in the database, in quotes.
    #[serde(skip)]
    spelling: String,
    #[serde(skip)]
    is_on_windows: bool,
}

/// One compilation of a file.
#[derive(Clone, Debug)]
pub struct Command {
    pub language: Language,
    /// Filtered.
    pub flags: Vec<String>,
    pub has_builtins: bool,
    pub origin: Origin,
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
        return Ok(Arc::new(Database::Flags(flags::filter(&lines, folder), path.into())));
    }
    let mut entries: Vec<Entry> =
        serde_json::from_str(&text).map_err(|cause| malformed(path, &cause.to_string()))?;
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        if entry.command.is_none() && entry.arguments.is_none() {
            let cause = format!("entry {} has neither `command` nor `arguments`", index + 1);
            return Err(malformed(path, &cause));
        }
        entry.spelling = serde_json::to_string(&entry.file).unwrap_or_default();
        entry.is_on_windows = entry.directory.to_string_lossy().get(1..2) == Some(":");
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

    pub fn bears_on(&self, root: &Path) -> bool {
        let real = real_path(root);
        self.path.starts_with(root)
            || self.entries.iter().any(|it| it.file.starts_with(root) || it.file.starts_with(&real))
    }

    /// The compilation of the nearest file with an extension of `language`.
    pub fn nearest(&self, file: &Path, language: Language) -> Result<Option<Command>, FileError> {
        let kind = if language == Language::C { FileKind::C } else { FileKind::Cpp };
        let entries = self.entries.iter().filter(|entry| FileKind::of(&entry.file) == Some(kind));
        let nearest = entries.rev().max_by_key(|entry| nearness(&entry.file, file));
        nearest.map(|entry| self.command(entry)).transpose()
    }

    fn command(&self, entry: &Entry) -> Result<Command, FileError> {
        let (command, first) = (entry.command.as_deref(), entry.arguments.iter().flatten().next());
        let is_windows = entry.is_on_windows
            || first.map(String::as_str).or(command).is_some_and(starts_with_windows_program);
        let arguments = entry.arguments.clone().or_else(|| split(command?, is_windows));
        let arguments = arguments.ok_or_else(|| {
            let file = entry.file.display();
            malformed(&self.path, &format!("the command for {file} has an unclosed quote"))
        })?;
        let compiler = compiler_name(&arguments);
        let mut arguments = expand(arguments, &entry.directory, is_windows, &mut HashSet::new());
        // To GCC, `-MT` is an option with a value.
        arguments.retain(|word| word != "-MT" || !takes_cl_options(&compiler));

        let mut flags = flags::filter(&arguments, &entry.directory);
        if let Some(triple) = cross_triple(&compiler) {
            flags.insert(0, format!("--target={triple}"));
        }
        let is_c = FileKind::of(&entry.file) == Some(FileKind::C) && !compiler.contains("++");
        let implied = if is_c { Language::C } else { Language::Cpp };
        let language = forced_language(&flags).unwrap_or(implied);
        let origin = Origin::Text(self.path.clone(), entry.spelling.clone());
        Ok(Command { language, flags, has_builtins: has_builtins(&compiler), origin })
    }
}

/// The language that `-x` selects among filtered flags.
pub fn forced_language(flags: &[String]) -> Option<Language> {
    let name = flags.iter().rev().find_map(|flag| flag.strip_prefix("-x"))?;
    Some(if name == "c" { Language::C } else { Language::Cpp })
}

fn starts_with_windows_program(command: &str) -> bool {
    let program = match command.trim_start().strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => command.split_whitespace().next(),
    };
    program.is_some_and(|it| {
        it.contains(":\\") || it.to_lowercase().ends_with(".exe") || takes_cl_options(it)
    })
}

fn split(command: &str, is_windows: bool) -> Option<Vec<String>> {
    // On Windows a backslash separates folders, and escapes only a quote.
    if is_windows {
        return shlex::split(&command.replace('\\', "/").replace("/\"", "\\\""));
    }
    shlex::split(command)
}

/// Puts the words of each response file in its place. One that is named again is not read again.
fn expand(
    arguments: Vec<String>,
    directory: &Path,
    is_windows: bool,
    seen: &mut HashSet<PathBuf>,
) -> Vec<String> {
    let mut all = Vec::new();
    for argument in arguments {
        let path = argument.strip_prefix('@').map(|name| real_path(&directory.join(name)));
        let text = path.filter(|path| seen.insert(path.clone())).and_then(|it| read_text(&it).ok());
        match text.and_then(|text| split(&text.replace('\r', ""), is_windows)) {
            Some(words) => all.extend(expand(words, directory, is_windows, seen)),
            None => all.push(argument),
        }
    }
    all
}

fn compiler_name(arguments: &[String]) -> String {
    let programs = arguments.iter().filter(|word| !word.contains('=')).map(|word| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
        name.trim_end_matches(".exe").to_owned()
    });
    programs.into_iter().find(|name| !LAUNCHERS.contains(&&**name)).unwrap_or_default()
}
