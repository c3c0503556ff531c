//! A project in a temporary folder, a server on it, and the editor's side of its buffers.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{self, Client, PATIENCE, is_push};

/// The loop's keyword is at `LOOP`.
pub const VARINT: &str = "\
#include <cstdint>

int size(std::uint64_t v) {
  int n = 1;
  while (v >= 128) { v >>= 7; ++n; }
  return n;
}
";
pub const LOOP: (usize, usize) = (4, 2);

pub const NOTHING: [Value; 0] = [];
pub const NO_CODES: [&str; 0] = [];

/// Longer than the pause in typing after which the server checks in context.
pub const PAUSE: Duration = Duration::from_millis(900);

pub struct Project {
    scratch: TempDir,
    /// Has a name that needs escaping in a URI.
    pub root: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let project = Self { root: scratch.path().join("[id] é"), scratch };
        project.write("compile_flags.txt", "-std=c++20\n");
        project
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// A file outside the project.
    pub fn aside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shiftlint"));
        command.current_dir(&self.root).env("XDG_CACHE_HOME", self.aside("cache"));
        let path = format!("{}:{}", self.scratch.path().display(), std::env::var("PATH").unwrap());
        command.env("PATH", path);
        command
    }

    /// What the command line makes of `text` as the file `name`.
    pub fn fixed_by_command(&self, name: &str, text: &str, flags: &[&str]) -> String {
        let path = self.write(name, text);
        let output =
            self.command().args(["--fix", "--no-cache", name]).args(flags).output().unwrap();
        assert_ne!(output.status.code(), Some(2), "{output:?}");
        let fixed = fs::read_to_string(path).unwrap();
        self.write(name, text);
        fixed
    }

    pub fn serve(&self, capabilities: Value) -> Session<'_> {
        self.serve_with(&[], json!({"capabilities": capabilities}))
    }

    /// Serves with a rustc that logs each run to `runs`, and waits while the file `hold` exists.
    /// While `hold-crates` exists, it waits only on the copy of a crate, and then creates `held`.
    pub fn serve_with_watched_rustc(&self, capabilities: Value) -> Session<'_> {
        let script = "#!/bin/sh\nprintf . >> \"${0%/*}/runs\"\n\
            while [ -e \"${0%/*}/hold\" ]; do sleep 0.05; done\n\
            case $* in *link-dead-code*) while [ -e \"${0%/*}/hold-crates\" ]; do \
            touch \"${0%/*}/held\"; sleep 0.05; done; esac\nPATH=${PATH#*:} exec rustc \"$@\"\n";
        let wrapper = self.aside("rustc");
        fs::write(&wrapper, script).unwrap();
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        self.serve(capabilities)
    }

    pub fn rustc_runs(&self) -> u64 {
        fs::metadata(self.aside("runs")).map_or(0, |runs| runs.len())
    }

    /// The editor takes `CodeAction` literals, as nearly all do.
    pub fn serve_with(&self, flags: &[&str], mut params: Value) -> Session<'_> {
        params["capabilities"]["textDocument"]["codeAction"]["codeActionLiteralSupport"] =
            json!({"codeActionKind": {"valueSet": ["quickfix", "source"]}});
        self.serve_exactly(flags, params)
    }

    pub fn serve_exactly(&self, flags: &[&str], mut params: Value) -> Session<'_> {
        let mut client = Client::spawn(self.command().arg("lsp").args(flags));
        params["rootUri"] = client::uri(&self.root).into();
        let offer = client.initialize(params);
        Session { project: self, client, offer }
    }
}

pub struct Session<'a> {
    project: &'a Project,
    pub client: Client,
    /// The server's capabilities.
    pub offer: Value,
}

pub struct Buffer {
    pub uri: String,
    pub text: String,
    pub version: i64,
    counts_bytes: bool,
}

impl Session<'_> {
    /// Saves the text as a file, and opens it.
    pub fn open(&mut self, name: &str, text: &str) -> Buffer {
        let path = self.project.write(name, text);
        let language = Path::new(name).extension().unwrap().to_str().unwrap();
        self.open_uri(&client::uri(&path), language, text)
    }

    pub fn open_uri(&mut self, uri: &str, language: &str, text: &str) -> Buffer {
        self.client.open(uri, language, text);
        let counts_bytes = self.offer["positionEncoding"] == "utf-8";
        Buffer { uri: uri.into(), text: text.into(), version: 1, counts_bytes }
    }

    /// Replaces the first `old`, as an incremental change.
    pub fn replace(&mut self, buffer: &mut Buffer, old: &str, new: &str) {
        let start = buffer.text.find(old).unwrap();
        let range =
            json!({"start": buffer.position(start), "end": buffer.position(start + old.len())});
        buffer.text.replace_range(start..start + old.len(), new);
        buffer.version += 1;
        let document = json!({"uri": buffer.uri, "version": buffer.version});
        let changes = json!([{"range": range, "text": new}]);
        self.client.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn diagnostics(&mut self, buffer: &Buffer) -> Vec<Value> {
        self.client.diagnostics(&buffer.uri, buffer.version)
    }

    /// Waits for a push of the present version with just these codes.
    pub fn wait_for_codes(&mut self, buffer: &Buffer, expected: &[&str]) {
        while codes(&self.diagnostics(buffer)) != expected {}
    }

    pub fn pull(&mut self, buffer: &Buffer) -> Vec<Value> {
        let report = self.client.request("textDocument/diagnostic", buffer.params());
        report["items"].as_array().unwrap().clone()
    }

    pub fn actions(&mut self, buffer: &Buffer, at: (usize, usize), only: &[&str]) -> Vec<Value> {
        let actions =
            self.client.request("textDocument/codeAction", buffer.action_params(at, only));
        actions.as_array().unwrap().clone()
    }

    /// Returns when the check in context is over, because a request for a fix waits for that.
    pub fn settle(&mut self, buffer: &Buffer, at: (usize, usize)) {
        self.actions(buffer, at, &["quickfix"]);
    }

    pub fn hover(&mut self, buffer: &Buffer, at: (usize, usize)) -> Value {
        let mut params = buffer.params();
        params["position"] = position(at);
        self.client.request("textDocument/hover", params)["contents"].take()
    }

    pub fn next_message(&mut self) -> String {
        let shown = self.client.wait_for(|it| it["method"] == "window/showMessage");
        shown["params"]["message"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn assert_no_message(&self) {
        let shown = self.client.unclaimed.iter().find(|it| it["method"] == "window/showMessage");
        assert_eq!(shown, None);
    }

    /// The parameters of the pushes that no test has waited for.
    pub fn other_pushes(&self, buffer: &Buffer) -> Vec<Value> {
        let pushes = self.client.unclaimed.iter().filter(|it| is_push(it, &buffer.uri));
        pushes.map(|push| push["params"].clone()).collect()
    }
}

impl Buffer {
    pub fn params(&self) -> Value {
        json!({"textDocument": {"uri": self.uri}})
    }

    pub fn action_params(&self, at: (usize, usize), only: &[&str]) -> Value {
        let mut params = self.params();
        params["range"] = json!({"start": position(at), "end": position(at)});
        params["context"] = json!({"diagnostics": [], "only": (!only.is_empty()).then_some(only)});
        params
    }

    pub fn position_of(&self, needle: &str) -> Value {
        self.position(self.text.find(needle).unwrap())
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap();
        let column = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        position((before.matches('\n').count(), column))
    }

    fn offset(&self, position: &Value) -> usize {
        let mut offsets = (0..=self.text.len()).filter(|&it| self.text.is_char_boundary(it));
        offsets.find(|&offset| self.position(offset) == *position).unwrap()
    }

    /// The text after an action, whose edit must be for this buffer at its present version.
    pub fn after(&self, action: &Value) -> String {
        let edits = match &action["edit"]["documentChanges"][0] {
            Value::Null => &action["edit"]["changes"][&self.uri],
            change => {
                assert_eq!(
                    change["textDocument"],
                    json!({"uri": self.uri, "version": self.version})
                );
                &change["edits"]
            }
        };
        let mut text = self.text.clone();
        for edit in edits.as_array().unwrap_or_else(|| panic!("no edits in {action}")).iter().rev()
        {
            let span = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            text.replace_range(span, edit["newText"].as_str().unwrap());
        }
        text
    }
}

pub fn position((line, character): (usize, usize)) -> Value {
    json!({"line": line, "character": character})
}

pub fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "timed out");
        std::thread::sleep(Duration::from_millis(10));
    }
}
