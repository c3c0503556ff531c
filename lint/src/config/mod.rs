//! `shiftlint.toml` and the options that override it.

mod file;
mod list;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;
use itertools::Itertools;
use shiftlint_lowering::Target;

use crate::error::Error;
use crate::rules::Rule;
use crate::settings::{Settings, Spelling};
use file::{Mistake, SettingsFile};

pub use self::file::schema;

pub const FILE_NAME: &str = "shiftlint.toml";

/// What the command line or the editor sets in place of the file.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub select: Option<Vec<Rule>>,
    pub ignore: Vec<Rule>,
    pub targets: Vec<Target>,
    pub clang_flags: Vec<String>,
    pub build_dir: Option<PathBuf>,
}

/// What a settings file and the overrides say of the folders below it, up to the next such file.
pub struct Config {
    pub rules: Vec<Rule>,
    pub settings: Arc<Settings>,
    exclude: Gitignore,
}

impl Config {
    pub(crate) fn spelt(&self, spelling: Spelling) -> Arc<Self> {
        let settings = Arc::new(Settings { spelling, ..Settings::clone(&self.settings) });
        Arc::new(Self { rules: self.rules.clone(), settings, exclude: self.exclude.clone() })
    }
}

type Loaded = Result<Arc<Config>, Arc<Mistake>>;

/// Finds and remembers the settings of each folder. Paths are absolute, without `..`.
pub struct Resolver {
    overrides: Overrides,
    folders: Mutex<HashMap<PathBuf, Loaded>>,
}

impl Resolver {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides, folders: Mutex::default() }
    }

    pub fn for_file(&self, file: &Path) -> Result<Arc<Config>, Error> {
        self.around(file).map_err(|mistake| mistake.to_error())
    }

    /// Whether `exclude` names this very entry, as a walk asks. Faulty settings exclude nothing:
    /// `for_file` and `errors` report them.
    pub fn is_excluded(&self, path: &Path, is_dir: bool) -> bool {
        self.around(path).is_ok_and(|config| config.exclude.matched(path, is_dir).is_ignore())
    }

    /// Whether `exclude` names the path or a folder above it.
    pub fn is_within_excluded(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.is_excluded(path, path.is_dir()))
    }

    /// The mistakes in the settings that were asked for so far.
    pub fn errors(&self) -> Vec<Error> {
        let folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let mistakes = folders.values().filter_map(|loaded| loaded.as_ref().err());
        mistakes.unique_by(|mistake| Arc::as_ptr(mistake)).map(|it| it.to_error()).collect()
    }

    fn around(&self, path: &Path) -> Loaded {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unknown = Vec::new();
        let nearest = path.ancestors().skip(1).find_map(|folder| {
            folders.get(folder).cloned().or_else(|| {
                unknown.push(folder);
                let file = folder.join(FILE_NAME);
                file.is_file().then(|| self.load(&file, folder))
            })
        });
        let default = || Ok(self.config(SettingsFile::default(), path, Gitignore::empty()));
        let loaded = nearest.unwrap_or_else(default);
        folders.extend(unknown.into_iter().map(|folder| (folder.into(), loaded.clone())));
        loaded
    }

    fn load(&self, path: &Path, folder: &Path) -> Loaded {
        let file = SettingsFile::read(path)?;
        let exclude = file.exclude(folder).map_err(|error| Mistake::in_file(path, &error))?;
        Ok(self.config(file, folder, exclude))
    }

    fn config(&self, file: SettingsFile, folder: &Path, exclude: Gitignore) -> Arc<Config> {
        let Overrides { select, ignore, targets, clang_flags, build_dir } = self.overrides.clone();
        let mut rules = select.unwrap_or_else(|| file.rules());
        rules.retain(|rule| !ignore.contains(rule));
        let mut settings = file.settings(folder);
        if !targets.is_empty() {
            settings.targets = targets;
        }
        settings.build.clang_flags.extend(clang_flags);
        settings.build.build_dir = build_dir.or(settings.build.build_dir);
        Arc::new(Config { rules, settings: Arc::new(settings), exclude })
    }
}
