//! A language client over a child's standard streams, shared with the benchmark.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Client {
    pub process: Child,
    incoming: Receiver<Value>,
    /// Messages that were read and that nothing has waited for yet.
    pub unclaimed: VecDeque<Value>,
    /// By method, the results for the server's requests. Others get `null`.
    pub answers: Value,
    next_id: u64,
}

impl Client {
    pub fn spawn(command: &mut Command) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = piped.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        Self { process, incoming, unclaimed: VecDeque::new(), answers: json!({}), next_id: 0 }
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, params: Value) -> Value {
        let mut result = self.request("initialize", params);
        self.notify("initialized", json!({}));
        result["capabilities"].take()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.send_text(body.len(), &body);
    }

    pub fn send_text(&mut self, length: impl Display, body: &str) {
        let framed = format!("Content-Length: {length}\r\n\r\n{body}");
        self.process.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Returns the request's id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": params}));
        self.next_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    /// Claims the first message that matches. The server's requests are answered meanwhile.
    pub fn wait_for(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&matches) {
            return self.unclaimed.remove(index).unwrap();
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            let received = self.incoming.recv_timeout(deadline - Instant::now());
            let message =
                received.unwrap_or_else(|why| panic!("{why}, after {:#?}", self.unclaimed));
            if let Some(method) = message["method"].as_str().filter(|_| !message["id"].is_null()) {
                self.send(json!({"id": message["id"], "result": self.answers[method]}));
            }
            if matches(&message) {
                return message;
            }
            self.unclaimed.push_back(message);
        }
    }

    pub fn open(&mut self, uri: &str, language: &str, text: &str) {
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// The first diagnostics pushed for this version.
    pub fn diagnostics(&mut self, uri: &str, version: i64) -> Vec<Value> {
        let push = self.wait_for(|it| is_push(it, uri) && it["params"]["version"] == version);
        push["params"]["diagnostics"].as_array().unwrap().clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

pub fn is_push(message: &Value, uri: &str) -> bool {
    message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri
}

pub fn uri(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|&byte| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    format!("file://{}", escaped.collect::<String>())
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers = output.lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let lengths = headers.filter_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; lengths.last()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
