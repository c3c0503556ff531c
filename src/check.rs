//! The default command: check, perhaps fix, and report.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ColorChoice, ValueHint};
use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lint::{
    Applicability, Depth, Error, FileReport, Fixer, Linter, Report, Rewrite, Source,
};
use shiftlint_project::files;
use shiftlint_syntax::FileKind;

use crate::changes::Changes;
use crate::exit::Status;
use crate::linter_arguments::LinterArguments;
use crate::report::{Format, Outcome, counted, patch};
use crate::scope::Scope;
use crate::terminal::{Stream, print_error, with_progress};
use crate::{allow, paths, write};

#[derive(Debug, Args)]
pub struct CheckArguments {
    /// Files and folders to check, or - for standard input [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Apply the safe fixes
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, also take the fixes that rest on an assumption
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a patch and change no file; exit 1 if there are any
    #[arg(long)]
    diff: bool,
    /// Write a comment that allows each finding, so that only new ones fail, and exit 0
    #[arg(long, conflicts_with_all = ["fix", "diff", "stdin_filename"])]
    add_allow: bool,
    /// Exit 1 if --fix changed a file, even if nothing remains
    #[arg(long)]
    exit_non_zero_on_fix: bool,
    /// Exit 0 even if findings remain
    #[arg(long, conflicts_with = "exit_non_zero_on_fix")]
    exit_zero: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, alias = "output-format")]
    format: Format,
    /// When to use colours
    #[arg(long, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
    /// Also list the loops that were passed over, and those in vendored code and tests
    #[arg(long)]
    show_skipped: bool,
    /// Report only loops on lines that differ from this git revision
    #[arg(long, value_name = "REV")]
    changed_since: Option<String>,
    /// Read standard input as if it were this file; --fix prints the result
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    stdin_filename: Option<PathBuf>,
    /// Treat named paths like found ones: skip excluded files, and set vendored code and tests aside
    #[arg(long)]
    force_exclude: bool,
    #[command(flatten)]
    linter: LinterArguments,
}

pub fn run(arguments: &CheckArguments) -> anyhow::Result<Status> {
    let stdin = read_stdin(arguments)?;
    let roots = match &stdin {
        Some(source) => vec![source.path.clone()],
        None => paths::existing(&arguments.paths)?,
    };
    let changes = arguments.changed_since.as_ref().map(|rev| Changes::since(rev, &roots));
    let changes = changes.transpose()?;
    let narrow = |file: &mut FileReport| changes.as_ref().map_or(Ok(()), |it| it.narrow(file));
    let scope = Scope::new(&roots, !arguments.force_exclude);
    let linter = Linter::new(arguments.linter.options(roots.clone()))?;

    let check_changes = || {
        let mut report = check(&linter, roots.clone(), stdin.as_ref(), arguments.force_exclude);
        let narrowed = report.files.par_iter_mut().filter_map(|file| narrow(file).err());
        report.errors.par_extend(narrowed);
        report
    };
    let mut report = check_changes();
    if arguments.add_allow {
        let written = report.files.iter().map(|file| allow::add_comments(file, &scope));
        let (counts, errors): (Vec<usize>, Vec<_>) = written.partition_result();
        let added = counts.into_iter().sum();
        Stream::Stderr.print(format!("Added {}.\n", counted(added, "suppression comment")))?;
        if added > 0 {
            report = check_changes();
        }
        report.errors.extend(errors);
    }

    let allowed = if arguments.unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe };
    let mut rewrites = Vec::new();
    if arguments.fix || arguments.diff {
        let fixer = Fixer { linter: &linter, allowed, narrow: &narrow };
        let is_due =
            |file: &mut FileReport| fixer.offers(file) && !scope.of(&file.source.path).is_protected;
        let files: Vec<_> = report.files.extract_if(.., is_due).collect();
        rewrites = with_progress("Fixing", Some(files.len()), |progress| {
            fixer.rewrite(files, progress, &mut report.errors)
        });
    }

    let mut stream = Stream::Stdout;
    if arguments.diff {
        Stream::Stdout.print(patch::render(&rewrites))?;
        // A patch changes no file, so the places are those from before it.
        let files = report.files.iter().chain(rewrites.iter().map(|it| &it.before)).cloned();
        let unpatched = Report { files: files.collect(), ..Report::default() };
        Stream::Stderr.print(Outcome::new(unpatched, 0, &scope, false).not_safely_fixed())?;
        Stream::Stderr.print(patch::advice(&rewrites))?;
    } else if arguments.fix {
        if let Some(source) = &stdin {
            let result = rewrites.first().map_or(source, |rewrite| &rewrite.after.source);
            Stream::Stdout.print(&*result.text)?;
            stream = Stream::Stderr;
        } else {
            report.errors.par_extend(rewrites.par_iter_mut().filter_map(|it| save(it).err()));
        }
    }

    let fixed = rewrites.iter().map(|rewrite| rewrite.applied).sum();
    report.files.extend(rewrites.into_iter().map(|rewrite| rewrite.after));
    let outcome = Outcome::new(report, fixed, &scope, arguments.show_skipped);
    if arguments.diff {
        Stream::Stderr.print(outcome.own_summary().of_patch())?;
    } else {
        stream.print(arguments.format.render(&outcome, stream.has_colour(arguments.color)))?;
    }
    outcome.errors.iter().for_each(|error| print_error(error));
    Ok(status(arguments, &outcome))
}

fn read_stdin(arguments: &CheckArguments) -> anyhow::Result<Option<Source>> {
    let is_dash = |path: &PathBuf| path == Path::new("-");
    let Some(name) = &arguments.stdin_filename else {
        if arguments.paths.iter().any(is_dash) {
            bail!("standard input needs --stdin-filename, which tells its language and settings");
        }
        return Ok(None);
    };
    ensure!(arguments.paths.iter().all(is_dash), "--stdin-filename takes no path other than -");
    ensure!(FileKind::of(name).is_some(), "{}: not a C, C++ or Rust file name", name.display());
    let mut text = Vec::new();
    let mut stdin = std::io::stdin().take(files::MAX_FILE_BYTES + 1);
    stdin.read_to_end(&mut text).context("cannot read standard input")?;
    // The rest is unread, so the text must not be printed back as if it were whole.
    if let Some(reason) = files::refusal(&text) {
        bail!("standard input {reason}");
    }
    Ok(Some(Source::new(paths::absolute(name), text)))
}

fn check(
    linter: &Linter,
    mut roots: Vec<PathBuf>,
    stdin: Option<&Source>,
    force_exclude: bool,
) -> Report {
    let settings = &linter.settings;
    // Reading the settings now shows a mistake in them even if no file has a loop.
    roots.iter().for_each(|root| _ = settings.for_file(&root.join("*")));
    roots.retain(|root| !(force_exclude && settings.is_within_excluded(root)));
    let mut report = match stdin {
        _ if roots.is_empty() => Report::default(),
        Some(source) => linter.check_sources(vec![source.clone()], Depth::Fixes),
        None => with_progress("Checking", None, |progress| linter.check_paths(&roots, progress)),
    };
    report.errors.extend(settings.errors());
    report
}

/// A file that cannot be written keeps its findings.
fn save(rewrite: &mut Rewrite) -> Result<(), Error> {
    if rewrite.applied == 0 {
        return Ok(());
    }
    write::replace(&rewrite.before.source, &rewrite.after.source.text).map_err(|refusal| {
        rewrite.applied = 0;
        rewrite.after = rewrite.before.clone();
        allow::left_alone(&rewrite.before, &refusal)
    })
}

fn status(arguments: &CheckArguments, outcome: &Outcome) -> Status {
    let summary = outcome.own_summary();
    let fails = if arguments.diff {
        summary.fixed > 0
    } else {
        summary.findings + summary.notices > 0
            || (arguments.exit_non_zero_on_fix && summary.fixed > 0)
    };
    match (summary.errors, fails && !(arguments.exit_zero || arguments.add_allow)) {
        (1.., _) => Status::Failed,
        (0, true) => Status::Findings,
        (0, false) => Status::Clean,
    }
}
