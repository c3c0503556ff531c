//! Whole-tree checks beside ast-grep's syntax-only scan, and how `--fix` grows with a file.
//!
//! `cargo bench --bench tree -- [TREE]... [--runs N] [--ast-grep PATH]`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Folders to check. They are not changed. Without one, only `--fix` is timed, on generated files.
    trees: Vec<PathBuf>,
    /// The median of this many runs counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    #[arg(long, default_value = "ast-grep")]
    ast_grep: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    if arguments.trees.is_empty() {
        return growth(scratch.path(), arguments.runs);
    }
    println!(
        "| Tree | ast-grep | No cache | Ratio | Warm cache | Ratio | `--select all`, no cache |"
    );
    println!("|---|---|---|---|---|---|---|");
    for tree in &arguments.trees {
        let mut scan = Command::new(&arguments.ast_grep);
        scan.args([
            "scan",
            "-c",
            concat!(env!("CARGO_MANIFEST_DIR"), "/benches/tree/ast-grep/sgconfig.yml"),
            ".",
        ]);
        let check = |options: &[&str]| shiftlint(scratch.path(), &[options, &["."]].concat());
        let mut commands =
            [scan, check(&["--no-cache"]), check(&[]), check(&["--no-cache", "--select", "all"])];
        // This fills shiftlint's cache and the system's.
        seconds(commands[2].current_dir(tree))?;
        let [theirs, cold, warm, all] =
            medians(arguments.runs, |index| seconds(commands[index].current_dir(tree)))?;
        let name = tree.file_name().unwrap_or(tree.as_os_str()).display();
        let (cold_ratio, warm_ratio) = (theirs / cold, theirs / warm);
        println!(
            "| {name} | {theirs:.2} s | {cold:.2} s | {cold_ratio:.1} | {warm:.2} s | {warm_ratio:.1} | {all:.2} s |"
        );
    }
    Ok(())
}

fn shiftlint(scratch: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shiftlint"));
    command.args(options).env("SHIFTLINT_CACHE_DIR", scratch.join("cache"));
    command
}

fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    let status = status.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(matches!(status.code(), Some(0 | 1)), "{command:?} failed with {status}");
    Ok(start.elapsed().as_secs_f64())
}

/// The contenders take turns, so that a busy moment slows them alike.
fn medians<const N: usize>(
    runs: u32,
    mut time: impl FnMut(usize) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (index, own) in times.iter_mut().enumerate() {
            own.push(time(index)?);
        }
    }
    Ok(times.map(|mut own| {
        own.sort_by(f64::total_cmp);
        own[own.len() / 2]
    }))
}

/// No two loops are alike, so that none is answered from another's proof.
fn loops(extension: &str, count: usize) -> String {
    let function = |index: usize| {
        let (shift, start) = ([3, 4, 7, 8][index % 4], index % 5);
        let body = format!("{{\n        v{index} >>= {shift};\n        n += 1;\n    }}");
        match extension {
            "rs" => format!(
                "pub fn f{index}(mut v{index}: u64) -> usize {{\n    let mut n = {start};\n    while v{index} != 0 {body}\n    n\n}}\n"
            ),
            _ => format!(
                "int f{index}(unsigned long long v{index}) {{\n    int n = {start};\n    while (v{index} != 0) {body}\n    return n;\n}}\n"
            ),
        }
    };
    (0..count).map(function).collect()
}

fn growth(scratch: &Path, runs: u32) -> Result<()> {
    println!("| `--fix` on | 1 loop | 200 loops | 2,000 loops | 2,000 to 200 |");
    println!("|---|---|---|---|---|");
    for extension in ["c", "cpp", "rs"] {
        let file = scratch.join("loops").with_extension(extension);
        let [one, few, many] = medians(runs, |index| {
            std::fs::write(&file, loops(extension, [1, 200, 2000][index]))?;
            let time = seconds(shiftlint(scratch, &["--no-cache", "--fix"]).arg(&file))?;
            ensure!(!std::fs::read_to_string(&file)?.contains("while"), "a loop was left");
            Ok(time)
        })?;
        println!("| .{extension} | {one:.2} s | {few:.2} s | {many:.2} s | {:.1} |", many / few);
    }
    Ok(())
}
