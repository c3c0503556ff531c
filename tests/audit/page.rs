//! The HTML report in headless Chromium.

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, run};
use crate::survey::two_projects;

const MARKUP: &str = "</script></pre><img src=missing.png>";

fn visit(sandbox: &Sandbox, page: &str) -> Value {
    let script = include_str!("fixtures/visit.js");
    sandbox.write("visit.html", format!("{}<script>{{{script}}}</script>", sandbox.read(page)));
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --dump-dom";
    let is_root = sandbox.path(page).metadata().unwrap().uid() == 0;
    let mut chromium = sandbox.command("chromium");
    chromium.args(flags.split_whitespace()).args(is_root.then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", sandbox.path(".profile").display()));
    let run = run(chromium.arg(sandbox.path("visit.html")), "").exits(0);
    let title = run.stdout.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    let title = title.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    serde_json::from_str(&title).unwrap_or_else(|_| panic!("the page's script failed: {run:?}"))
}

#[test]
fn the_page_sorts_filters_and_shows_text_as_text() {
    let sandbox = two_projects();
    let source = format!(
        "int f(unsigned long long v) {{\n  int n = 0;\n  \
         do {{ n++; /* {MARKUP} */ }} while (v >>= 12);\n  return n;\n}}\n"
    );
    sandbox.write("lib/<img src=x>\".c", source);
    sandbox.lint("audit app lib --html audit.html").exits(0);
    let seen = visit(&sandbox, "audit.html");

    assert_eq!(seen["all"], 7);
    let bars = [("Shift 1: 1", 50), ("Shift 4: 2", 50), ("Shift 7: 2", 100), ("Shift 12: 1", 50)];
    assert_eq!(seen["bars"], json!(bars));
    assert_eq!(seen["searched"], json!(["app/signed.c:3"]));
    assert_eq!(seen["skipped"], json!(["app/sum.c:3"]));
    assert_eq!(seen["widths"], json!(["lib/width.c:3"]));
    let with_its_copy =
        ["app/hex.rs", "lib/varint.c", "app/signed.c", "app/sum.c", "app/unknown.c"];
    assert_eq!(seen["inApp"], json!(with_its_copy.map(|path| format!("{path}:3"))));
    assert_eq!(seen["ascending"], json!(["1", "4", "4", "7", "12", "", ""]));
    assert_eq!(seen["descending"], json!(["12", "7", "4", "4", "1", "", ""]));

    assert_eq!(seen["code"][0], 0);
    assert!(seen["code"][1].as_str().unwrap().contains(MARKUP), "{seen:#}");
    assert!(seen["code"][2].as_str().unwrap().contains("__builtin_clzll"), "{seen:#}");
    let verdicts = ["favourable", "favourable", "mixed", "unfavourable", "favourable"];
    assert_eq!(seen["verdicts"], json!(verdicts));
    assert_eq!([&seen["foreign"], &seen["requests"]], [0, 0]);
}
