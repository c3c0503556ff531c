//! Where a fact about a build comes from.

use std::path::{Path, PathBuf};

use crate::memo::read_text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Nothing says otherwise.
    #[default]
    Default,
    /// The settings or the command line.
    User,
    /// A file's mere presence.
    File(PathBuf),
    Line(PathBuf, usize),
    /// The first line that has this text, which is sought only when it is shown.
    Text(PathBuf, String),
}

impl Origin {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Text(path, _) | Self::Line(path, _) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn at(path: &Path, text: &[u8], offset: usize) -> Self {
        Self::Line(path.into(), memchr::memchr_iter(b'\n', &text[..offset]).count() + 1)
    }

    /// The file and the line, if there are any.
    pub fn place(&self) -> Option<(&Path, Option<usize>)> {
        match self {
            Self::Default | Self::User => None,
            Self::File(path) => Some((path, None)),
            Self::Line(path, line) => Some((path, Some(*line))),
            Self::Text(path, wanted) => {
                let index = |text: String| text.lines().position(|line| line.contains(wanted));
                Some((path, read_text(path).ok().and_then(index).map(|index| index + 1)))
            }
        }
    }
}
