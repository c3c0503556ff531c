//! Each test lays out a small project in a temporary folder.

mod builds;

mod crates;
mod headers;
mod walking;

use std::fs;
use std::path::{Path, PathBuf};

use shiftlint_syntax::Source;
use tempfile::TempDir;

use crate::configuration::{Build, BuildSettings, Portability};
use crate::projects::Projects;

struct Fixture {
    folder: TempDir,
    projects: Projects,
    settings: BuildSettings,
}

impl Fixture {
    /// A project whose folder is named on the command line.
    fn new(files: &[(&str, &str)]) -> Self {
        let mut fixture = Self::unnamed(files);
        fixture.projects = Projects::new(vec![fixture.root().into()]);
        fixture
    }

    fn unnamed(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("shift lint é").tempdir().unwrap();
        let fixture =
            Self { folder, projects: Projects::default(), settings: BuildSettings::default() };
        files.iter().for_each(|(name, text)| fixture.write(name, text));
        fixture
    }

    fn with_flags(mut self, flags: &str) -> Self {
        self.settings.clang_flags = flags.split_whitespace().map(str::to_owned).collect();
        self
    }

    fn root(&self) -> &Path {
        self.folder.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn source(&self, name: &str) -> Source {
        Source::new(self.path(name), fs::read(self.path(name)).unwrap())
    }

    fn build(&self, name: &str) -> Build {
        self.projects.build(&self.source(name), &self.settings).unwrap()
    }

    fn portability(&self, name: &str) -> Portability {
        self.projects.portability(&self.source(name), &self.build(name), &self.settings, &[])
    }

    fn relative(&self, text: impl AsRef<Path>) -> String {
        text.as_ref().to_str().unwrap().replace(&format!("{}/", self.root().display()), "")
    }

    fn names(&self, sources: &[Source]) -> Vec<String> {
        sources.iter().map(|source| self.relative(&source.path)).collect()
    }
}

/// Lets the files' stamps settle, so that what is read next is remembered.
fn let_clock_tick() {
    std::thread::sleep(std::time::Duration::from_millis(40));
}
