//! Cuts the input into messages. The protocol library would stop at the first that it cannot read.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// Room for the largest file that is checked, with its escapes.
const MAX_MESSAGE_BYTES: usize = 4 * shiftlint_project::files::MAX_FILE_BYTES as usize;

/// No JSON text has a line that ends like this, so it marks a header wherever it stands.
static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)content-length:[ \t]*(-?\d+)[ \t\r]*\n\z").expect("the pattern is valid")
});

/// A surrogate pair, a lone surrogate, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pair = r"ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}";
    Regex::new(&format!(r"(?i-u)\\(?:{pair}|(ud[89a-f][0-9a-f]{{2}})|.)"))
        .expect("the pattern is valid")
});

pub struct Messages<R> {
    input: R,
    /// From the latest header.
    length: Option<usize>,
}

impl<R: AsyncBufRead + Unpin> Messages<R> {
    pub fn new(input: R) -> Self {
        Self { input, length: None }
    }

    /// The next body, which is empty if its length is impossible. `None` at the end of the input.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            let mut line = self.line(MAX_MESSAGE_BYTES).await?;
            if self.length.is_some() && line.trim_ascii().is_empty() {
                break;
            }
            self.take_length(&mut line);
        }
        let length = self.length.take().filter(|length| *length <= MAX_MESSAGE_BYTES).unwrap_or(0);
        let mut body = Vec::new();
        // A body that is shorter than it claims ends at the next header.
        while body.len() < length && self.length.is_none() {
            let mut line = self.line(length - body.len()).await?;
            self.take_length(&mut line);
            body.extend(line);
        }
        Some(body)
    }

    fn take_length(&mut self, line: &mut Vec<u8>) {
        if let Some(header) = LENGTH.captures(line) {
            self.length = Some(String::from_utf8_lossy(&header[1]).parse().unwrap_or(usize::MAX));
            line.truncate(header.get_match().start());
        }
    }

    async fn line(&mut self, limit: usize) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        let count = (&mut self.input).take(limit as u64).read_until(b'\n', &mut line).await;
        count.ok().filter(|count| *count > 0)?;
        Some(line)
    }
}

/// Replaces what a buffer can hold and a `String` cannot. No position moves: a lone surrogate is as
/// wide as U+FFFD in both encodings, and a stray byte as `?`.
pub fn as_unicode(body: &[u8]) -> Vec<u8> {
    let escape = |found: &Captures| match found.get(1) {
        Some(_) => br"\ufffd".to_vec(),
        None => found[0].to_vec(),
    };
    let body = ESCAPE.replace_all(body, escape);
    let mut text = Vec::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text.extend(chunk.valid().as_bytes());
        text.extend(chunk.invalid().iter().map(|_| b'?'));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_and_stray_bytes_are_replaced() {
        let text = as_unicode(br"\ud83d\uDE00 \uD83D\ud83d\ude00 \udc00 \\ud800 \u00e9");
        assert_eq!(text, br"\ud83d\uDE00 \ufffd\ud83d\ude00 \ufffd \\ud800 \u00e9");
        assert_eq!(as_unicode(b"\xc3\xa9 \xe9"), "é ?".as_bytes());
    }
}
