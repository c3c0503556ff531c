//! One worker process, and the length-prefixed frames that it speaks.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, thread};

use crate::process::describe_crash;

/// The hidden argument that makes the `shiftlint` binary call [`super::serve`].
pub const WORKER_ARGUMENT: &str = "__llvm-worker";
/// A child is replaced after this many, so that whatever LLVM leaks stays bounded.
const MOST_REQUESTS: u32 = 2000;
/// How long a child that has closed its pipes gets to finish dying.
const LAST_WORDS_LIMIT: Duration = Duration::from_secs(1);
const SDK_VARIABLE: &str = "SDKROOT";

/// What became of a child, as a clause.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("could not start as {}: {}", .0.display(), .1)]
    NotStarted(PathBuf, io::Error),
    #[error("timed out: it did not answer within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("was lost: {0}")]
    Lost(io::Error),
    #[error("{}", describe_crash(*.0, .1.as_deref()))]
    Crashed(ExitStatus, Option<String>),
}

pub(super) struct Child {
    process: std::process::Child,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
    last_words: Receiver<Option<String>>,
    served: u32,
}

impl Child {
    pub(super) fn start(program: &Path) -> Result<Self, Failure> {
        let mut process = Command::new(program)
            .arg(WORKER_ARGUMENT)
            .env("RUST_BACKTRACE", "0")
            .envs(sdk_root().map(|root| (SDK_VARIABLE, root)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Failure::NotStarted(program.to_owned(), error))?;
        let mut stdin = process.stdin.take().expect("stdin is piped");
        let mut stdout = process.stdout.take().expect("stdout is piped");
        let stderr = process.stderr.take().expect("stderr is piped");

        // Pipes have no time limit, so threads wait on them. Both end with the process.
        let (requests, to_send) = mpsc::channel::<Vec<u8>>();
        let (reply, replies) = mpsc::channel();
        thread::spawn(move || {
            to_send.iter().try_for_each(|request| {
                write_frame(&mut stdin, &request).ok()?;
                reply.send(read_frame(&mut stdout).ok()??).ok()
            })
        });
        let (report, last_words) = mpsc::channel();
        thread::spawn(move || report.send(last_complaint(stderr)));
        Ok(Self { process, requests, replies, last_words, served: 0 })
    }

    pub(super) fn is_usable(&mut self) -> bool {
        self.served < MOST_REQUESTS && matches!(self.process.try_wait(), Ok(None))
    }

    /// Gives the child back with its reply.
    pub(super) fn exchange(
        mut self,
        request: Vec<u8>,
        limit: Duration,
    ) -> Result<(Vec<u8>, Self), Failure> {
        self.served += 1;
        // If nobody takes the request, no reply comes either.
        _ = self.requests.send(request);
        match self.replies.recv_timeout(limit) {
            Ok(reply) => Ok((reply, self)),
            Err(RecvTimeoutError::Timeout) => Err(Failure::TimedOut(limit)),
            Err(RecvTimeoutError::Disconnected) => {
                let last_words = self.last_words.recv_timeout(LAST_WORDS_LIMIT).ok().flatten();
                Err(Failure::Crashed(self.stop().map_err(Failure::Lost)?, last_words))
            }
        }
    }

    fn stop(&mut self) -> io::Result<ExitStatus> {
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.stop();
    }
}

/// macOS keeps its system headers in an SDK, and clang must be told where that is.
fn sdk_root() -> Option<&'static str> {
    static ROOT: OnceLock<Option<String>> = OnceLock::new();
    let ask = || {
        let output = Command::new("/usr/bin/xcrun").arg("--show-sdk-path").output().ok()?;
        let root = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
        Some(root.trim_end().to_owned())
    };
    let is_needed = cfg!(target_os = "macos") && env::var_os(SDK_VARIABLE).is_none();
    is_needed.then(|| ROOT.get_or_init(ask))?.as_deref()
}

/// The last line that is not the hint that ends a panic message.
fn last_complaint(stderr: ChildStderr) -> Option<String> {
    let lines = BufReader::new(stderr).split(b'\n').map_while(Result::ok);
    let last = lines.filter(|line| !line.is_empty() && !line.starts_with(b"note:")).last()?;
    Some(String::from_utf8_lossy(&last).into_owned())
}

pub(super) fn write_frame(pipe: &mut impl Write, frame: &[u8]) -> io::Result<()> {
    pipe.write_all(&(frame.len() as u64).to_le_bytes())?;
    pipe.write_all(frame)?;
    pipe.flush()
}

/// `None` once the other side has gone.
pub(super) fn read_frame(pipe: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut length = [0; 8];
    match pipe.read_exact(&mut length) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    // The length is not trusted with an allocation.
    let (length, mut frame) = (u64::from_le_bytes(length), Vec::new());
    pipe.take(length).read_to_end(&mut frame)?;
    Ok((frame.len() as u64 == length).then_some(frame))
}
