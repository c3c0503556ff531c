//! `explain`, `audit` and `ir`, driven through the binary.

mod explain;
mod ir;
mod measure;
mod page;
#[allow(dead_code)]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod survey;

/// Fails unless `text` has each part, where any run of spaces counts as one.
#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(words.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// It is refused on IR. The loop is on line 3.
const DIGIT_SUM: &str = "\
int sum(unsigned long long v, int *length) {
  int n = 0, total = 0;
  while (v) { total += v & 15; v >>= 4; n++; }
  *length = n;
  return total;
}
";

/// Its value's type is defined nowhere.
const UNKNOWN_TYPE: &str = "\
int size(mystery v) {
  int n = 1;
  while (v >= 128) { v >>= 7; n++; }
  return n;
}
";
