//! Standard output, standard error and the progress bar.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use shiftlint_lint::Progress;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// A reader that has seen enough, such as `head`, is no error.
    pub fn print(self, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
        let mut stream: Box<dyn Write> = match self {
            Self::Stdout => Box::new(io::stdout().lock()),
            Self::Stderr => Box::new(io::stderr().lock()),
        };
        match stream.write_all(bytes.as_ref()).and_then(|()| stream.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write the output"),
        }
    }

    /// `Auto` follows `NO_COLOR`, `CLICOLOR_FORCE` and whether this is a terminal.
    pub fn has_colour(self, choice: ColorChoice) -> bool {
        let detected = match self {
            Self::Stdout => anstream::AutoStream::choice(&io::stdout()),
            Self::Stderr => anstream::AutoStream::choice(&io::stderr()),
        };
        match choice {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            forced => forced == ColorChoice::Always,
        }
    }
}

/// Later lines are indented, so that none can pass for a message or a CI command of its own.
pub fn print_error(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    // There is nowhere left to report a failure to.
    let _ = Stream::Stderr.print(format!("error: {}\n", lines.join("\n  | ")));
}

/// Spells out the characters that would steer a terminal, break a line or reorder it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// Runs `work` with a count of its steps, which a terminal shows once the wait is noticeable.
pub fn with_progress<T>(
    verb: &'static str,
    total: Option<usize>,
    work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T,
) -> T {
    const QUIET: Duration = Duration::from_millis(500);
    const TICK: Duration = Duration::from_millis(100);

    let template = match total {
        Some(_) => "{spinner} {msg} [{bar:30}] {pos}/{len} files, {elapsed}",
        None => "{spinner} {msg}: {human_pos} files{prefix}, {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::with_draw_target(
        total.map(|total| total as u64),
        ProgressDrawTarget::hidden(),
    )
    .with_style(style.progress_chars("=> "))
    .with_message(verb);
    let (running, stopped) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let (bar, start) = (&bar, Instant::now());
        scope.spawn(move || {
            while stopped.recv_timeout(TICK) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                if bar.is_hidden() && start.elapsed() >= QUIET {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _running = running;
        let certifying = Mutex::new((0, 0));
        let count = |done: usize, found: usize| {
            let mut counts = certifying.lock().unwrap();
            *counts = (counts.0 + done, counts.1 + found);
            bar.set_prefix(format!(", certifying fixes in {} of {}", counts.0, counts.1));
        };
        work(&|progress| match progress {
            Progress::File => bar.inc(1),
            Progress::ToCertify(0) => {}
            Progress::ToCertify(files) => count(0, files),
            Progress::Certified => count(1, 0),
        })
    })
}
