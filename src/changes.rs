//! `--changed-since`: which lines differ from a git revision.
//!
//! git only hands over stored objects and the comparison is ours. `git diff` would read the work
//! tree, and so run the filters, file monitor and diff programs that a repository configures.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, anyhow};
use bstr::ByteSlice;
use shiftlint_lint::{Error, FileReport, Location};
use shiftlint_project::FileError;
use shiftlint_project::git::{GitError, git, tops};
use shiftlint_syntax::LineIndex;
use similar::{Algorithm, DiffTag};

use crate::paths;

/// The repositories of the named paths, by their top folder.
pub struct Changes(HashMap<PathBuf, Baseline>);

/// A repository at the revision.
struct Baseline {
    top: PathBuf,
    commit: String,
    /// The old name of each file that was renamed since. Finding them reads other files' old text.
    renamed: OnceLock<Result<HashMap<PathBuf, PathBuf>, GitError>>,
}

impl Changes {
    pub fn since(revision: &str, roots: &[PathBuf]) -> anyhow::Result<Self> {
        let mut baselines = HashMap::new();
        for root in roots {
            let real = paths::resolved(root);
            let top = tops(&real).next().with_context(|| {
                let root = paths::relative(root);
                format!("--changed-since: {} is not in a git repository", root.display())
            })?;
            if !baselines.contains_key(top) {
                let baseline = Baseline::new(top, revision).context("--changed-since")?;
                baselines.insert(top.to_owned(), baseline);
            }
        }
        Ok(Self(baselines))
    }

    /// Keeps what has a changed line in it.
    pub fn narrow(&self, file: &mut FileReport) -> Result<(), Error> {
        let path = paths::resolved(&file.source.path);
        let baseline = tops(&path).find_map(|top| self.0.get(top));
        let old = baseline.map_or(Ok(Vec::new()), |baseline| baseline.text_of(&path));
        let old = old.map_err(|error| {
            file.findings.clear();
            let message = format!("--changed-since: {error:#}");
            Error::File(FileError { path: file.source.path.clone(), message })
        })?;

        let changed = changed_lines(&old, &file.source.text);
        let lines = LineIndex::new(&file.source.text);
        let is_changed = |location: &Location| {
            let last = lines.line_of(location.span.end) + 1;
            let next = changed.partition_point(|lines| lines.end < location.line);
            changed.get(next).is_some_and(|lines| lines.start < last && location.line <= lines.end)
        };
        file.findings.retain(|finding| is_changed(&finding.location));
        file.unconfirmed.retain(|unconfirmed| is_changed(&unconfirmed.location));
        file.skipped.retain(|skipped| is_changed(&skipped.location));
        file.notices.retain(|notice| is_changed(&notice.location));
        Ok(())
    }
}

impl Baseline {
    fn new(top: &Path, revision: &str) -> anyhow::Result<Self> {
        let peeled = format!("{revision}^{{commit}}");
        let commit = git(top, ["rev-parse", "--verify", "--end-of-options", &peeled])
            .with_context(|| format!("cannot read `{revision}` (is the clone shallow?)"))?;
        let commit = commit.trim().to_str_lossy().into_owned();
        Ok(Self { top: top.into(), commit, renamed: OnceLock::new() })
    }

    /// Empty for a file that is new.
    fn text_of(&self, file: &Path) -> anyhow::Result<Vec<u8>> {
        let submodule = tops(file).take_while(|top| *top != self.top).last();
        let name = paths::below(&self.top, submodule.unwrap_or(file));
        let entry = self.entry(&name).map_err(|error| self.with_remedy(error))?;
        let entry = entry.to_str_lossy();
        match (&entry.split_whitespace().take(3).collect::<Vec<_>>()[..], submodule) {
            ([_, "commit", commit], Some(top)) => Self::new(top, commit)?.text_of(file),
            ([_, "blob", blob], None) => {
                git(&self.top, ["cat-file", "blob", blob]).map_err(|error| self.with_remedy(error))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Its line in the revision's tree, under this name or its old one.
    fn entry(&self, name: &Path) -> Result<Vec<u8>, GitError> {
        let options = ["ls-tree", "-z", &self.commit, "--"].map(OsStr::new);
        let list = |name: &Path| git(&self.top, options.into_iter().chain([name.as_os_str()]));
        let entry = list(name)?;
        if !entry.is_empty() {
            return Ok(entry);
        }
        let renamed = self.renamed.get_or_init(|| self.renames()).as_ref().map_err(Clone::clone)?;
        renamed.get(name).map_or(Ok(entry), |old| list(old))
    }

    fn renames(&self) -> Result<HashMap<PathBuf, PathBuf>, GitError> {
        let options = ["diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z"];
        let rows = git(&self.top, options.into_iter().chain([&self.commit, "--"]))?;
        let fields: Vec<_> = rows.split_str("\0").map(ByteSlice::to_path_lossy).collect();
        Ok(fields.chunks_exact(3).map(|row| (row[2].to_path_buf(), row[1].to_path_buf())).collect())
    }

    /// To fetch would run the transport that the repository names, so that is left to the user.
    fn with_remedy(&self, error: GitError) -> anyhow::Error {
        let partial = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        if git(&self.top, ["config", "--get-regexp", partial]).is_err() {
            return error.into();
        }
        let top = paths::relative(&self.top);
        anyhow!(
            "this partial clone lacks the old text. Fetch it first, with `git -C {} diff --stat {}`",
            top.display(),
            self.commit
        )
    }
}

/// Ranges of lines of `new`, from 0; empty where lines were only removed. Line ends do not count.
fn changed_lines(old: &[u8], new: &[u8]) -> Vec<std::ops::Range<usize>> {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let changes = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    changes.map(|operation| operation.new_range()).collect()
}
