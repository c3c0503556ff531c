//! `--changed-since`: which lines differ from a git revision.
//!
//! git only hands over stored objects and the comparison is ours. `git diff` would read the work
//! tree, and so run the filters, file monitor and diff programs that a repository configures.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use bstr::ByteSlice;
use shiftlint_lint::{Error, FileReport, Location};
use shiftlint_project::FileError;
use shiftlint_syntax::LineIndex;
use similar::{Algorithm, DiffTag};

use crate::paths;

/// The repositories of the named paths, by their top folder.
pub struct Changes(HashMap<PathBuf, Baseline>);

/// A repository at the revision.
struct Baseline {
    top: PathBuf,
    commit: String,
    /// The old name of each file that was renamed since.
    renamed: HashMap<PathBuf, PathBuf>,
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
                let baseline = Baseline::new(top, revision).with_context(|| {
                    format!("--changed-since: cannot read `{revision}` (is the clone shallow?)")
                })?;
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
        let commit = git(top, ["rev-parse", "--verify", "--end-of-options", &peeled])?;
        let commit = commit.trim().to_str_lossy().into_owned();
        let options = ["--cached", "-M", "--diff-filter=R", "--name-status", "-z"];
        let renames = git(top, [&["diff-index"][..], &options, &[&commit, "--"]].concat())?;
        let fields: Vec<_> = renames.split_str("\0").map(|it| it.to_path_lossy()).collect();
        let renamed = fields
            .chunks_exact(3)
            .map(|row| (row[2].to_path_buf(), row[1].to_path_buf()))
            .collect();
        Ok(Self { top: top.into(), commit, renamed })
    }

    /// Empty for a file that is new.
    fn text_of(&self, file: &Path) -> anyhow::Result<Vec<u8>> {
        let submodule = tops(file).take_while(|top| *top != self.top).last();
        let name = submodule.unwrap_or(file).strip_prefix(&self.top)?;
        let name = self.renamed.get(name).map_or(name, PathBuf::as_path);
        let list = ["ls-tree", "-z", &self.commit, "--"].map(OsStr::new);
        let entry = git(&self.top, list.into_iter().chain([name.as_os_str()]))?;
        let entry = entry.to_str_lossy();
        match (&entry.split_whitespace().take(3).collect::<Vec<_>>()[..], submodule) {
            ([_, "commit", commit], Some(top)) => Self::new(top, commit)?.text_of(file),
            ([_, "blob", blob], None) => git(&self.top, ["cat-file", "blob", blob]),
            _ => Ok(Vec::new()),
        }
    }
}

/// The top folders of the repositories around a path, innermost first.
fn tops(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().filter(|folder| folder.join(".git").exists())
}

fn git(top: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> anyhow::Result<Vec<u8>> {
    // A relative entry would find a `git` in the repository.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()))?;
    let output = Command::new("git")
        .env("PATH", path)
        // Within a hook these name one repository, and `top` may be another.
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"])
        .args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"])
        .args(arguments)
        // A partial clone would fetch what it lacks, with a transport that the repository names.
        .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
        .current_dir(top)
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", output.stderr.trim().as_bstr());
    Ok(output.stdout)
}

/// Ranges of lines of `new`, from 0; empty where lines were only removed. Line ends do not count.
fn changed_lines(old: &[u8], new: &[u8]) -> Vec<std::ops::Range<usize>> {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let changes = operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
    changes.map(|operation| operation.new_range()).collect()
}
