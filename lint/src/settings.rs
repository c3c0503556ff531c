//! `shiftlint.toml` and the options that override it.

mod file;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;
use itertools::Itertools;
use shiftlint_lowering::Target;
use shiftlint_project::BuildSettings;

use crate::error::Error;
use crate::rule::Rule;
use file::{Mistake, SettingsFile};

pub use self::file::schema;

pub const FILE_NAME: &str = "shiftlint.toml";

/// What applies to one file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub rules: Vec<Rule>,
    /// Empty for the target of the compile flags.
    pub targets: Vec<Target>,
    pub build: BuildSettings,
    pub clz_helper: Option<ClzHelper>,
}

/// The project's own function for counting leading zeros.
#[derive(Clone, Debug)]
pub struct ClzHelper {
    pub name: String,
    /// With its quotes or angle brackets.
    pub include: String,
}

/// The command line's, or the editor's, say.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub select: Option<Vec<Rule>>,
    pub ignore: Vec<Rule>,
    pub targets: Vec<Target>,
    pub clang_flags: Vec<String>,
    pub build_dir: Option<PathBuf>,
}

impl Overrides {
    fn lay_over(&self, mut settings: Settings) -> Settings {
        if let Some(select) = &self.select {
            settings.rules.clone_from(select);
        }
        settings.rules.retain(|rule| !self.ignore.contains(rule));
        if !self.targets.is_empty() {
            settings.targets.clone_from(&self.targets);
        }
        settings.build.clang_flags.extend_from_slice(&self.clang_flags);
        settings.build.build_dir = self.build_dir.clone().or(settings.build.build_dir);
        settings
    }
}

/// What a settings file says of the folders below it, up to the next one.
struct FolderSettings {
    settings: Arc<Settings>,
    exclude: Gitignore,
}

type Loaded = Result<Arc<FolderSettings>, Arc<Mistake>>;

/// Finds and remembers the settings of each folder. Paths are absolute, without `..`.
pub struct Resolver {
    overrides: Overrides,
    folders: Mutex<HashMap<PathBuf, Loaded>>,
}

impl Resolver {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides, folders: Mutex::default() }
    }

    pub fn for_file(&self, file: &Path) -> Result<Arc<Settings>, Error> {
        match self.around(file) {
            Ok(scope) => Ok(scope.settings.clone()),
            Err(mistake) => Err(mistake.to_error()),
        }
    }

    /// Whether `exclude` names this very entry, as a walk asks. Faulty settings exclude nothing:
    /// `for_file` and `errors` report them.
    pub fn is_excluded(&self, path: &Path, is_dir: bool) -> bool {
        self.around(path).is_ok_and(|scope| scope.exclude.matched(path, is_dir).is_ignore())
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
        let loaded = nearest.unwrap_or_else(|| {
            Ok(self.scope(SettingsFile::default().settings(path), Gitignore::empty()))
        });
        folders.extend(unknown.into_iter().map(|folder| (folder.into(), loaded.clone())));
        loaded
    }

    fn load(&self, path: &Path, folder: &Path) -> Loaded {
        let file = SettingsFile::read(path)?;
        let exclude = file.exclude(folder).map_err(|error| Mistake::in_file(path, &error))?;
        Ok(self.scope(file.settings(folder), exclude))
    }

    fn scope(&self, settings: Settings, exclude: Gitignore) -> Arc<FolderSettings> {
        Arc::new(FolderSettings { settings: Arc::new(self.overrides.lay_over(settings)), exclude })
    }
}
