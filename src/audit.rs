//! `shiftlint audit`: a survey of one or several projects, with every rule.

mod context;
pub mod form;
mod html;
mod json;
pub mod matrix;
pub mod site;
pub mod survey;
pub mod table;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum, ValueHint};
use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_syntax::FileKind;

use crate::exit::Status;
use crate::linter_arguments::LinterArguments;
use crate::report::describe_errors;
use crate::scope::Scope;
use crate::terminal::{Stream, with_progress};
use crate::{measure, paths};
use site::{Project, Site};
use survey::Survey;

#[derive(Debug, Args)]
pub struct AuditArguments {
    /// The projects to survey, one folder each [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the report as one self-contained web page
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    html: Option<PathBuf>,
    /// Print only the counts, with no places or code
    #[arg(long)]
    summary: bool,
    /// Time each loop beside its proved fix on this machine
    #[arg(long)]
    measure: bool,
    #[command(flatten)]
    linter: LinterArguments,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "table")]
    Human,
    Json,
    Markdown,
}

pub fn run(arguments: &AuditArguments) -> anyhow::Result<Status> {
    let roots = paths::existing(&arguments.paths)?;
    let roots = roots.into_iter().unique_by(|root| paths::resolved(root)).collect_vec();
    arguments.html.as_deref().map(require_page_path).transpose()?;
    let mut survey = Survey::default();
    with_progress("Auditing", None, |progress| {
        let names = paths::project_names(&roots);
        let mut projects = roots.iter().zip(names);
        projects
            .try_for_each(|(root, name)| add_project(&mut survey, arguments, root, name, progress))
    })?;
    Stream::Stdout.print(match arguments.format {
        Format::Human => text::for_terminal(&survey, arguments.summary),
        Format::Markdown => text::for_markdown(&survey, arguments.summary),
        Format::Json => format!("{:#}\n", json::render(&survey, arguments.summary)),
    })?;
    let status = Status::after(&survey.errors);
    if let Some(path) = &arguments.html {
        std::fs::write(path, html::render(&survey))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(status)
}

/// `--html src/a.c src/b.c` must not cost a source file, nor a bad path a long run.
fn require_page_path(path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    ensure!(
        !path.is_dir() && FileKind::of(path).is_none(),
        "{name} is a folder or a source file. --html takes the page to write, as in audit.html"
    );
    let has_folder = paths::absolute(path).parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "cannot write {name}: its folder does not exist");
    Ok(())
}

fn add_project(
    survey: &mut Survey,
    arguments: &AuditArguments,
    root: &PathBuf,
    name: String,
    progress: &(dyn Fn(shiftlint_lint::Progress) + Sync),
) -> anyhow::Result<()> {
    let roots = std::slice::from_ref(root);
    let linter = arguments.linter.with_every_rule(root)?;
    let report = linter.check_paths(roots, progress);
    let project =
        Project { name: &name, root: paths::resolved(root), scope: Scope::new(roots, false) };
    let files = report.files.iter().sorted_by_key(|file| &file.source.path);
    let mut sites = files.flat_map(|file| Site::all_in(&project, file)).collect_vec();

    if !arguments.summary || arguments.html.is_some() {
        let queries = sites.iter().filter_map(|site| site.query.clone()).unique().collect_vec();
        let judge = |query| matrix::judge(&linter, &query).map(|matrix| (query, matrix));
        let matrices: HashMap<_, _> =
            queries.into_par_iter().map(judge).collect::<Result<_, _>>()?;
        for site in &mut sites {
            site.targets.extend(site.query.iter().flat_map(|query| matrices[query].clone()));
        }
    }
    // One at a time, so that no timing disturbs another.
    for site in sites.iter_mut().filter(|_| arguments.measure) {
        match site.fix.as_ref().map(|fix| measure::measure(&linter, fix)) {
            Some(Ok(timings)) => site.timings = timings,
            Some(Err(reason)) => site.not_measured = Some(reason),
            None => {}
        }
    }
    survey.projects.push((name, report.files_checked));
    survey.sites.extend(sites);
    survey.errors.extend(describe_errors(report.errors));
    Ok(())
}
