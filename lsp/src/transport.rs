//! Standard input and output, and what real editors send that the protocol library refuses.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use shiftlint_lint::Options;
use tokio::io::{AsyncWriteExt, BufReader, DuplexStream};
use tower::ServiceExt;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

use crate::framing::{Messages, as_unicode};
use crate::server::Server;

/// The methods of the requests that stand in for faulty messages, so that those get an answer.
const NO_JSON: &str = "shiftlint/no-json";
const NO_MESSAGE: &str = "shiftlint/no-message";

const PIPE_BYTES: usize = 1 << 16;

/// Requests that wait for a compiler must not keep edits from being read.
const CONCURRENT_MESSAGES: usize = 4096;

const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Returns whether the client asked for a shutdown before it left.
pub async fn serve(options: Options) -> bool {
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::new(|client| Server::new(client, options));
    let service = service.map_request({
        let was_shut_down = was_shut_down.clone();
        move |request: Request| {
            was_shut_down.fetch_or(request.method() == "shutdown", Ordering::Relaxed);
            repair(request)
        }
    });
    let service = service.map_response(|response: Option<Response>| response.map(with_true_error));
    let (input, writer) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(forward_input(writer));
    tower_lsp_server::Server::new(input, tokio::io::stdout(), socket)
        .concurrency_level(CONCURRENT_MESSAGES)
        .serve(service)
        .await;
    was_shut_down.load(Ordering::Relaxed)
}

/// Hands the library only messages that it can read.
async fn forward_input(mut pipe: DuplexStream) -> std::io::Result<()> {
    let mut messages = Messages::new(BufReader::new(tokio::io::stdin()));
    let framed = |body: String| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    while let Some(body) = messages.next().await {
        pipe.write_all(framed(readable(&body)).as_bytes()).await?;
    }
    // An editor that closed its end has left, and its waiting requests are cancelled.
    pipe.write_all(framed(Request::build("exit").finish().to_string()).as_bytes()).await
}

fn readable(body: &[u8]) -> String {
    let stand_in = |method, id| Request::build(method).id::<Id>(id).finish().to_string();
    match serde_json::from_slice::<Value>(&as_unicode(body)) {
        Err(_) => stand_in(NO_JSON, Id::Null),
        Ok(it) if Request::deserialize(&it).is_ok() || Response::deserialize(&it).is_ok() => {
            it.to_string()
        }
        Ok(it) => stand_in(NO_MESSAGE, Id::deserialize(&it["id"]).unwrap_or(Id::Null)),
    }
}

/// The library has answered a stand-in with "method not found", and its method.
fn with_true_error(response: Response) -> Response {
    let error = match response.error().and_then(|error| error.data.as_ref()?.as_str()) {
        Some(NO_JSON) => Error::parse_error(),
        Some(NO_MESSAGE) => Error::invalid_request(),
        _ => return response,
    };
    Response::from_error(response.id().clone(), error)
}

/// Helix leaves `[` and `]` in URIs, and eglot gives `shutdown` parameters.
fn repair(request: Request) -> Request {
    let (mut method, id, params) = request.into_parts();
    let params = match &*method {
        "shutdown" => None,
        "initialize" => params.map(used_in_initialize),
        _ => params,
    };
    // The library drops its answer to an unknown method that starts like this.
    if method.starts_with("$/") && id.is_some() {
        method = format!("unknown {method}").into();
    }
    let mut repaired = Request::build(method);
    if let Some(id) = id {
        repaired = repaired.id(id);
    }
    if let Some(mut params) = params {
        escape_uris(&mut params);
        repaired = repaired.params(params);
    }
    repaired.finish()
}

/// The library refuses enum values that it does not know, which the protocol says to ignore. So the
/// capabilities pass through it untyped, and fields that the server does not read are left out.
fn used_in_initialize(params: Value) -> Value {
    let mut used = json!({ "capabilities": { "experimental": params["capabilities"] } });
    for name in ["rootUri", "workspaceFolders", "initializationOptions"] {
        used[name] = params[name].clone();
    }
    used
}

fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(escape_uris),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::String(uri) if name == "uri" || name.ends_with("Uri") => {
                        *uri = utf8_percent_encode(uri, NOT_IN_URI).to_string();
                    }
                    _ => escape_uris(field),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_uris_once_and_leaves_text_alone() {
        let mut params = json!({
            "rootUri": "file:///[id]%20é",
            "documents": [{"uri": "file:///a|b/%5B.c", "text": "file:///[x]"}],
        });
        escape_uris(&mut params);
        let expected = json!({
            "rootUri": "file:///%5Bid%5D%20%C3%A9",
            "documents": [{"uri": "file:///a%7Cb/%5B.c", "text": "file:///[x]"}],
        });
        assert_eq!(params, expected);
    }
}
