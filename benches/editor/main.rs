//! The time from an edit to its diagnostics, in shiftlint and in clangd.
//!
//! `cargo bench --bench editor -- [FILE.cpp] [--edits N] [--clangd PATH]`

#[path = "../../tests/lsp/client.rs"]
mod client;
mod input;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::{Value, json};

use client::Client;
use input::{Change, Input, Scenario};

/// A quick typist's.
const BETWEEN_EDITS: Duration = Duration::from_millis(150);

#[derive(Parser)]
struct Arguments {
    /// A C++ file or header. It is not changed. Without one, a file is generated.
    file: Option<PathBuf>,
    /// Edits of each kind.
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    edits: u32,
    #[arg(long, default_value = "clangd-22")]
    clangd: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let input = match &arguments.file {
        Some(file) => Input::read(file)?,
        None => Input::generate(scratch.path())?,
    };

    let mut shiftlint = Command::new(env!("CARGO_BIN_EXE_shiftlint"));
    // An empty cache, so that no changed loop is answered from an earlier run.
    shiftlint.arg("lsp").env("XDG_CACHE_HOME", scratch.path().join("cache"));
    let mut clangd = Command::new(&arguments.clangd);
    clangd.args(["--background-index=false", "--clang-tidy=false"]).stderr(Stdio::null());
    let flags = json!({"fallbackFlags": input.flags()});
    // One after the other, so that neither takes a core from the other.
    let ours = measure(&mut shiftlint, Value::Null, &input, arguments.edits, true);
    let theirs = measure(&mut clangd, flags, &input, arguments.edits, false);

    let name = input.path.file_name().unwrap_or_default().display();
    println!(
        "{name}, {} lines, {} edits of each kind\n",
        input.text.lines().count(),
        arguments.edits
    );
    println!(
        "| Edit | shiftlint median | 90th percentile | clangd median | 90th percentile | Ratio of medians |"
    );
    println!("|---|---|---|---|---|---|");
    for ((scenario, ours), theirs) in Scenario::ALL.iter().zip(ours).zip(theirs) {
        let [median, slow, their_median, their_slow] =
            [(&ours, 50), (&ours, 90), (&theirs, 50), (&theirs, 90)]
                .map(|(sorted, percent)| sorted[sorted.len() * percent / 100].as_secs_f64() * 1e3);
        let ratio = their_median / median;
        println!(
            "| {scenario} | {median:.1} ms | {slow:.1} ms | {their_median:.0} ms | {their_slow:.0} ms | {ratio:.1} |"
        );
    }
    Ok(())
}

/// The sorted latencies of each scenario.
fn measure(
    command: &mut Command,
    options: Value,
    input: &Input,
    edits: u32,
    must_find_loop: bool,
) -> [Vec<Duration>; 3] {
    let mut client = Client::spawn(command);
    let root = client::uri(input.path.parent().unwrap_or(Path::new("/")));
    client
        .initialize(json!({"rootUri": root, "capabilities": {}, "initializationOptions": options}));
    let uri = client::uri(&input.path);
    client.open(&uri, "cpp", &input.text);
    client.diagnostics(&uri, 1);
    let mut version = 1;
    Scenario::ALL.map(|scenario| {
        // Lets the background work of opening, or of the last scenario, end.
        std::thread::sleep(Duration::from_secs(3));
        let mut latencies = Vec::new();
        for round in 0..edits {
            version += 1;
            let Change { lines, text, loop_line } = input.change(scenario, round);
            let at = |line| json!({"line": line, "character": 0});
            let params = json!({
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"range": {"start": at(lines.start), "end": at(lines.end)}, "text": text}],
                // clangd's extension for an answer at once, without its debounce.
                "wantDiagnostics": true,
            });
            let started = Instant::now();
            client.notify("textDocument/didChange", params);
            let diagnostics = client.diagnostics(&uri, version);
            latencies.push(started.elapsed());
            let found = diagnostics.iter().find(|it| it["range"]["start"]["line"] == loop_line.number);
            let says = |it: &Value| it["message"].as_str().is_some_and(|it| it.contains(&loop_line.formula));
            assert!(!must_find_loop || found.is_some_and(says), "{scenario}: {diagnostics:#?}");
            std::thread::sleep(BETWEEN_EDITS);
        }
        latencies.sort();
        latencies
    })
}
