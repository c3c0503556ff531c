//! `shiftlint ir`: the matcher over `.ll` and `.bc` files.

mod report;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Args, ValueEnum, ValueHint};
use ignore::WalkBuilder;
use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lint::Rule;
use shiftlint_lowering::worker::Origin;
use shiftlint_lowering::{Worker, loops};
use shiftlint_recurrence::ir::Function;

use crate::audit::form::Form;
use crate::exit::Status;
use crate::paths;
use crate::terminal::{Stream, with_progress};
use report::{Hit, Scan};

/// LLVM needs about ten times a file's size in memory.
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Debug, Args)]
pub struct IrArguments {
    /// .ll and .bc files, and folders to search for them
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print only the counts, and not each recurrence
    #[arg(long)]
    summary: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(arguments: &IrArguments) -> anyhow::Result<Status> {
    let mut scan = Scan::default();
    let files = find_files(&paths::existing(&arguments.paths)?, &mut scan.errors);
    let worker = Worker::default();
    let results: Vec<_> = with_progress("Scanning", Some(files.len()), |progress| {
        let read = |(path, project): &(PathBuf, String)| hits_in(&worker, path, project);
        files
            .par_iter()
            .with_max_len(1)
            .map(read)
            .inspect(|_| progress(shiftlint_lint::Progress::File))
            .collect()
    });
    for ((path, _), result) in files.iter().zip(results) {
        match result {
            Ok(hits) => {
                scan.hits.extend(hits);
                scan.files_read += 1;
            }
            Err(error) => scan.errors.push(format!("{}: {error}", paths::relative(path).display())),
        }
    }
    Stream::Stdout.print(match arguments.format {
        Format::Human => report::for_terminal(&scan, arguments.summary),
        Format::Json => format!("{:#}\n", report::json(&scan, arguments.summary)),
    })?;
    Ok(Status::after(&scan.errors))
}

/// Each file with its project. IR is build output, so what git ignores is searched too.
fn find_files(roots: &[PathBuf], errors: &mut Vec<String>) -> Vec<(PathBuf, String)> {
    let folder =
        |root: &PathBuf| root.ancestors().find(|it| it.is_dir()).unwrap_or(root).to_owned();
    let folders = roots.iter().map(folder).unique().collect_vec();
    let names = paths::project_names(&folders);
    let mut files = Vec::new();
    for root in roots {
        let own = folders.iter().position(|it| *it == folder(root)).map_or("", |at| &names[at]);
        for entry in WalkBuilder::new(root).standard_filters(false).build() {
            let Ok(entry) = entry.map_err(|error| errors.push(error.to_string())) else { continue };
            let path = entry.path();
            let is_ir = path.extension().is_some_and(|it| it == "ll" || it == "bc");
            // A lone folder is a corpus, with a folder for each project.
            let below = path.strip_prefix(root).ok().and_then(|rest| rest.parent()?.iter().next());
            let project =
                below.filter(|_| roots.len() == 1).map_or(own.into(), |it| it.to_string_lossy());
            if (is_ir && path.is_file()) || (path == root && !path.is_dir()) {
                files.push((path.to_owned(), project.into_owned()));
            }
        }
    }
    files.into_iter().unique_by(|file| paths::resolved(&file.0)).sorted().collect()
}

fn hits_in(worker: &Worker, path: &Path, project: &str) -> anyhow::Result<Vec<Hit>> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(metadata.len() > 0, "it is empty, as after an interrupted build");
    ensure!(
        metadata.len() <= MAX_FILE_BYTES,
        "it is larger than the limit of {} MiB. Split it with llvm-split",
        MAX_FILE_BYTES >> 20
    );
    let functions = worker.read(std::fs::read(path)?, Origin::File)?;
    let shown = paths::relative(path).to_string_lossy().into_owned();
    let hits = |function: &Function| {
        let hit = |found: loops::Found| Hit {
            project: project.into(),
            path: shown.clone(),
            function: function.name.clone(),
            rule: Rule::of(&found.recurrence).name,
            form: Form::of(&found.recurrence),
            source: found.position,
        };
        loops::recurrences(function).into_iter().map(hit).collect_vec()
    };
    Ok(functions.par_iter().flat_map_iter(hits).collect())
}
