//! Asks git for what it has stored. None of a repository's hooks or configured programs run, as
//! long as the command does not read the work tree.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, io};

use bstr::ByteSlice;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    NotRun(io::ErrorKind),
    #[error("git: {0}")]
    Failed(String),
}

/// The top folders of the repositories around a path, innermost first.
pub fn tops(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().filter(|folder| is_top(folder))
}

pub(crate) fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn git(
    top: &Path,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<Vec<u8>, GitError> {
    // A relative entry would find a `git` in the repository.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()));
    let output = Command::new("git")
        .env("PATH", path.expect("the entries came from one list"))
        // Within a hook these name one repository, and `top` may be another.
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE")
        .args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"])
        .args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"])
        .args(arguments)
        // A partial clone would fetch what it lacks, with a transport that the repository names.
        .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
        .current_dir(top)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| GitError::NotRun(error.kind()))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(GitError::Failed(output.stderr.trim().to_str_lossy().into())),
    }
}
