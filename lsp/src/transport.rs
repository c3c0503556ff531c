//! Standard input and output, and what real editors send that the protocol library refuses.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use shiftlint_lint::Options;
use tokio::io::AsyncReadExt;
use tower::ServiceExt;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::Request;

use crate::server::Server;

/// Stands in for an editor that closed its end, so that waiting requests are cancelled.
const EXIT: &[u8] = b"Content-Length: 33\r\n\r\n{\"jsonrpc\":\"2.0\",\"method\":\"exit\"}";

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
    tower_lsp_server::Server::new(tokio::io::stdin().chain(EXIT), tokio::io::stdout(), socket)
        .concurrency_level(CONCURRENT_MESSAGES)
        .serve(service)
        .await;
    was_shut_down.load(Ordering::Relaxed)
}

/// Helix leaves `[` and `]` in URIs, and eglot gives `shutdown` parameters.
fn repair(request: Request) -> Request {
    let (method, id, params) = request.into_parts();
    let params = params.filter(|_| method != "shutdown");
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
    use serde_json::json;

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
