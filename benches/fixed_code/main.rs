//! Times loops beside the text that `shiftlint --fix` writes for them, and prints Markdown tables.
//!
//!     cargo bench --bench fixed_code [-- --show-fixes]

mod cases;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use cases::{Case, INPUTS, Lengths};

const COMPILERS: [&str; 3] = ["clang-22", "gcc", "rustc"];
const LENGTHS: [Lengths; 3] = [Lengths::Mixed, Lengths::OneDigit, Lengths::FullWidth];
/// The loop and its fix take turns this often, so that a busy moment hits both.
const TURNS: usize = 7;
/// Functions start on a cache line, so that their speed does not depend on their neighbours.
const C_FLAGS: [&str; 2] = ["-O2", "-falign-functions=64"];
const RUST_FLAGS: [&str; 4] =
    ["-O", "--edition=2021", "--crate-type=staticlib", "-Cllvm-args=-align-all-functions=6"];

/// Nanoseconds a count, for each of `LENGTHS`: the loop's, then the fix's.
type Times = [[f64; 2]; 3];

fn main() -> Result<()> {
    let has = |flag| std::env::args().any(|argument| argument == flag);
    // `cargo test --all-targets` runs this too, but without the flag.
    if !has("--bench") {
        return Ok(());
    }
    let tables = [
        ("Shift counts", "fast", cases::shift_counts()),
        ("Shift counts", "small-values", cases::shift_counts()),
        ("Relatives", "fast", cases::relatives()),
    ];
    for (title, spelling, cases) in tables {
        let mut times = COMPILERS.map(|_| Vec::new());
        for case in &cases {
            let context = || format!("{}, {}", case.name, case.input);
            let row = measure(case, spelling, has("--show-fixes")).with_context(context)?;
            times.iter_mut().zip(row).for_each(|(times, one)| times.push(one));
        }
        print_table(&format!("{title}, spelt `{spelling}`"), &cases, &times);
    }
    Ok(())
}

/// The times with each of `COMPILERS`.
fn measure(case: &Case, spelling: &str, show_fixes: bool) -> Result<Vec<Times>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    fs::write(folder.join("shiftlint.toml"), format!("spelling = '{spelling}'"))?;
    write_and_fix(folder, "c", &case.c_source(), show_fixes)?;
    write_and_fix(folder, "rs", &case.rust_source(), show_fixes)?;
    let inputs = LENGTHS.map(|lengths| folder.join(format!("inputs{}", lengths as usize)));
    for (path, lengths) in inputs.iter().zip(LENGTHS) {
        fs::write(path, case.inputs(lengths))?;
    }
    // One object calls all six versions, so that only `total` differs.
    fs::write(folder.join("driver.c"), include_str!("driver.c"))?;
    let define = format!("-DINPUTS={INPUTS}");
    run(command(COMPILERS[0], folder).args(C_FLAGS).args([&define, "-c", "driver.c"]))?;

    let with = |compiler| {
        let programs = [build(folder, compiler, "loop")?, build(folder, compiler, "fixed")?];
        let mut times = Times::default();
        for (times, inputs) in times.iter_mut().zip(&inputs) {
            *times = race(&programs, inputs).context(compiler)?;
        }
        Ok(times)
    };
    COMPILERS.into_iter().map(with).collect()
}

fn write_and_fix(folder: &Path, extension: &str, source: &str, show: bool) -> Result<()> {
    let fixed = format!("fixed.{extension}");
    fs::write(folder.join(format!("loop.{extension}")), source)?;
    fs::write(folder.join(&fixed), source)?;

    let options = ["--fix", "--select=all", "--no-cache", "--show-skipped"];
    let report = run(command(env!("CARGO_BIN_EXE_shiftlint"), folder).args(options).arg(&fixed))?;
    let text = fs::read_to_string(folder.join(&fixed))?;
    ensure!(text != source, "shiftlint left this as it was:\n{source}{report}");
    if show {
        eprintln!("{text}");
    }
    Ok(())
}

fn build(folder: &Path, compiler: &str, stem: &str) -> Result<PathBuf> {
    let (flags, source, output) = match compiler {
        "rustc" => (RUST_FLAGS.to_vec(), format!("{stem}.rs"), "count.a"),
        _ => ([&C_FLAGS[..], &["-c"]].concat(), format!("{stem}.c"), "count.o"),
    };
    run(command(compiler, folder).args(flags).args([&source, "-o", output]))?;
    run(command("cc", folder).args(["driver.o", output, "-Wl,--gc-sections", "-o", stem]))?;
    Ok(folder.join(stem))
}

/// The best time of each program. Fails unless both give the same counts.
fn race(programs: &[PathBuf; 2], inputs: &Path) -> Result<[f64; 2]> {
    let (mut best, mut first_digest) = ([f64::INFINITY; 2], None);
    for _ in 0..TURNS {
        for (best, program) in best.iter_mut().zip(programs) {
            let output = run(Command::new(program).stdin(File::open(inputs)?))?;
            let (digest, time) =
                output.trim().split_once(' ').context("the driver said nothing")?;
            ensure!(
                first_digest.get_or_insert(digest.to_owned()) == digest,
                "the fix counts differently"
            );
            *best = best.min(time.parse()?);
        }
    }
    Ok(best)
}

fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    command
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    Ok(stdout.into_owned())
}

fn print_table(title: &str, cases: &[Case], times: &[Vec<Times>]) {
    println!("### {title}\n");
    println!("| Compiler | Code | Type | Mixed lengths | One digit | Full width |");
    println!("|---|---|---|---|---|---|");
    for (compiler, times) in COMPILERS.iter().zip(times) {
        for (case, row) in cases.iter().zip(times) {
            let cells = row.map(|[before, after]| format!("{before:.2} → {after:.2}"));
            println!("| {compiler} | {} | {} | {} |", case.name, case.input, cells.join(" | "));
        }
        let means = std::array::from_fn::<_, 3, _>(|lengths| {
            let logs = times.iter().map(|row| (row[lengths][0] / row[lengths][1]).ln());
            match (logs.sum::<f64>() / times.len() as f64).exp() {
                speed if speed >= 1.0 => format!("**{speed:.2}× faster**"),
                speed => format!("**{:.2}× slower**", 1.0 / speed),
            }
        });
        println!("| {compiler} | **Geometric mean** | | {} |", means.join(" | "));
    }
    println!();
}
