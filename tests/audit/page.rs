//! The HTML report in headless Chromium.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::assert_has;
use crate::sandbox::{Sandbox, VARINT};
use crate::survey::two_projects;

const DESKTOP: u32 = 1280;
const PHONE: u32 = 360;
const MARKUP: &str = "</script></pre><img src=missing.png>";

/// Audits `app` and `lib`, and runs `steps`, the body of an async function, on the page.
fn visit(sandbox: &Sandbox, width: u32, steps: &str) -> Value {
    sandbox.lint("audit lib app --html audit.html").exits(0);
    let script =
        format!("{}\nvisit(async () => {{ {steps} }});", include_str!("fixtures/visit.js"));
    let frame = format!("<iframe src=audit.html width={width} height=700></iframe>");
    sandbox.write("visit.html", format!("<meta charset=utf-8>{frame}<script>{script}</script>"));
    sandbox.write("elsewhere.html", "");
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update \
        --allow-file-access-from-files --enable-logging=stderr";
    let is_root = sandbox.path("audit.html").metadata().unwrap().uid() == 0;
    let mut chromium = sandbox.command("chromium");
    chromium.args(flags.split_whitespace()).args(is_root.then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", sandbox.path(".profile").display()));
    let mut browser =
        chromium.arg(sandbox.path("visit.html")).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(browser.stderr.take().unwrap()).lines().map_while(Result::ok);
    let line = log.find(|line| line.contains("SEEN ") || line.contains("Uncaught"));
    browser.kill().and_then(|()| browser.wait()).unwrap();

    let line = line.expect("Chromium ended early");
    let encoded = line.split("SEEN ").nth(1).and_then(|rest| rest.split(' ').next()).expect(&line);
    let json: Vec<_> = percent_encoding::percent_decode_str(encoded).collect();
    let seen: Value = serde_json::from_slice(&json).unwrap();
    assert!(seen["failure"].is_null(), "{seen}");
    seen
}

#[test]
fn the_page_sorts_filters_and_shows_text_as_text() {
    let sandbox = two_projects();
    let source = format!(
        "int f(unsigned long long v) {{\n  int n = 0;\n  \
         do {{ n++; /* {MARKUP} */ }} while (v >>= 12);\n  return n;\n}}\n"
    );
    sandbox.write("lib/<img src=x>\".c", source);
    let steps = r##"
        const shifts = () => (click("#sites th", "Shift"), texts(".site td:nth-child(4)"));
        const code = () => [texts("pre").length, click(".place", "lib/<"), ...texts("pre")];
        return {
          counts: [places().length, placesWith("status", "any").length],
          bars: visible(".bar").map((bar) => [bar.ariaLabel, bar.querySelector(".safe").offsetHeight]),
          skipped: placesWith("status", "skipped"),
          widths: placesWith("rule", "bit-width-loop"),
          ascending: shifts(),
          descending: shifts(),
          code: code(),
          verdicts: visible(".site:has([aria-expanded=true]) .verdict").map((it) => it.classList[1]),
          foreign: page().document.querySelectorAll("img, [src], [href]:not([href^='#'], [href^=data])").length,
          requests: page().performance.getEntriesByType("resource").length,
        };"##;
    let seen = visit(&sandbox, DESKTOP, steps);

    assert_eq!(seen["counts"], json!([6, 8]));
    let bars = [("Shift 1: 1", 50), ("Shift 4: 2", 50), ("Shift 7: 2", 100), ("Shift 12: 1", 50)];
    assert_eq!(seen["bars"], json!(bars));
    assert_eq!(seen["skipped"], json!(["app/sum.c:3"]));
    assert_eq!(seen["widths"], json!(["lib/width.c:3"]));
    assert_eq!(seen["ascending"], json!(["1", "4", "4", "7", "7", "12"]));
    assert_eq!(seen["descending"], json!(["12", "7", "7", "4", "4", "1"]));

    assert_eq!(seen["code"][0], 0);
    assert!(seen["code"][2].as_str().unwrap().contains(MARKUP), "{seen:#}");
    assert!(seen["code"][3].as_str().unwrap().contains("__builtin_clzll"), "{seen:#}");
    let verdicts = ["favourable", "favourable", "mixed", "unfavourable", "favourable"];
    assert_eq!(seen["verdicts"], json!(verdicts));
    assert_eq!([&seen["foreign"], &seen["requests"]], [0, 0]);
}

#[test]
fn the_ranked_projects_come_first_and_lead_to_their_findings() {
    let steps = r##"
        const first = visible("main table")[0];
        const isInView = first.getBoundingClientRect().bottom < page().innerHeight;
        await navigate(() => first.querySelector("a[href$=unsafe]").click());
        const rows = [...first.rows].map((row) => row.innerText);
        return { isInView, rows: rows.join(" "), places: places() };"##;
    let seen = visit(&two_projects(), DESKTOP, steps);
    assert_eq!(seen["isInView"], true);
    let parts = ["unsafe the fix is proved if an assumption holds", "app 3 2 1 0 1 1 1 5 lib 2 2"];
    assert_has(seen["rows"].as_str().unwrap(), &parts);
    assert_eq!(seen["places"], json!(["app/signed.c:3"]));
}

#[test]
fn the_address_holds_the_filters_and_back_restores_them() {
    let steps = r##"
        const view = () => [page().location.hash, controls().join(), places()];
        set("project", "lib");
        set("search", "w");
        set("search", "width");
        const views = [view()];
        await go("elsewhere.html");
        for (const _ of [1, 2]) views.push((await back(), view()));
        await go("elsewhere.html");
        await go("audit.html#status=unconfirmed");
        return [...views, view()];"##;
    let searched = json!(["#project=lib&search=width", "width,lib,,", ["lib/width.c:3"]]);
    let in_lib = json!(["#project=lib", ",lib,,", ["lib/varint.c:3", "lib/width.c:3"]]);
    let opened = json!(["#status=unconfirmed", ",,unconfirmed,", ["app/unknown.c:3"]]);
    assert_eq!(visit(&two_projects(), DESKTOP, steps), json!([searched, searched, in_lib, opened]));
}

#[test]
fn a_finding_has_a_link_and_a_patch_that_git_applies() {
    let sandbox = two_projects();
    sandbox.write("lib/é & #.c", VARINT.replace('\n', "\r\n").replace("size(", "/* é */ other("));
    let steps = r##"
        click(".place", "lib/é");
        const [link, patch] = [await copiedBy(".copy-link"), await copiedBy(".copy-patch")];
        await go("elsewhere.html");
        await go(link);
        return { patch, open: texts(".place[aria-expanded=true]"), top: visible(".linked")[0].getBoundingClientRect().top };"##;
    let seen = visit(&sandbox, DESKTOP, steps);
    assert_eq!(seen["open"], json!(["lib/é & #.c:3"]));
    assert!(seen["top"].as_f64().unwrap().abs() < 100.0, "{seen}");

    sandbox.write("fix.patch", seen["patch"].as_str().unwrap());
    let compare = "cp -r lib fixed; $SHIFTLINT --fix fixed; cd lib; git apply ../fix.patch; \
        cmp é* ../fixed/é*";
    sandbox.shell(compare).exits(0);
}

#[test]
fn a_copy_keeps_its_own_file_status_and_fix() {
    let signed = VARINT.replace("unsigned long long", "long long").replace(">= 128", "!= 0");
    let unsigned = signed.replace("long long", "unsigned long long");
    let sandbox = Sandbox::with(&[("app/a.c", &signed), ("lib/b.c", &unsigned)]);
    let steps = r##"
        set("project", "app");
        const [shown, patch] = [visible("#sites tbody").map((it) => it.innerText), await copiedBy(".copy-patch")];
        return { shown, patch, safe: placesWith("status", "safe") };"##;
    let seen = visit(&sandbox, DESKTOP, steps);
    let [shown] = &seen["shown"].as_array().unwrap()[..] else { panic!("{seen}") };
    let parts = ["app/a.c:3has copies unsafe", "is never negative", "is at lib/b.c:3 safe"];
    assert_has(shown.as_str().unwrap(), &parts);
    assert!(seen["patch"].as_str().unwrap().starts_with("--- a/a.c\n"), "{seen}");
    assert_eq!(seen["safe"], json!([]));
}

#[test]
fn a_claim_is_of_the_loop_and_shows_its_guard() {
    let filler = "  calls++;\n".repeat(20);
    let guarded = format!(
        "#define FN(x) x##_32\nint calls;\nint FN(Log2)(long long v) {{\n  if (v <= 0)\n    return -1;\n\
         {filler}  int n = 0;\n  while (v) {{ v >>= 1; n++; }}\n  return n - 1;\n}}\n"
    );
    let sandbox = Sandbox::with(&[("app/a.c", &guarded), ("lib/b.c", VARINT)]);
    let steps =
        r#"return { claims: texts(".claim"), guards: texts(".guard"), code: texts("pre") };"#;
    let seen = visit(&sandbox, DESKTOP, steps);
    let claim = "In FN(Log2), this prechecked loop computes bits of v, where bits is its length";
    assert_has(seen["claims"][1].as_str().unwrap(), &[claim]);
    let [guard] = &seen["guards"].as_array().unwrap()[..] else { panic!("{seen}") };
    assert_has(guard.as_str().unwrap(), &["that v is 1 to 9223372036854775807"]);
    for side in [2, 3] {
        assert_has(seen["code"][side].as_str().unwrap(), &["v) { if (v <= 0) return -1; ⋮"]);
    }
}

#[test]
fn a_search_matches_the_starts_of_words() {
    let sandbox = two_projects();
    sandbox.write("lib/git/a.c", VARINT.replace("size", "URLByteCount"));
    let steps = r#"
        const words = ["git", "NIBBLES", "count byte url", "a.c:3", "yte", "(", "assumption"];
        return words.map((word) => placesWith("search", word).length);"#;
    assert_eq!(visit(&sandbox, DESKTOP, steps), json!([1, 1, 1, 1, 0, 6, 0]));
}

#[test]
fn on_a_phone_an_open_finding_fits_the_screen() {
    let sandbox = two_projects();
    let wide = VARINT.replace("n++;", &format!("n++; /* {} */", "x".repeat(150)));
    sandbox.write(&format!("lib/{}.c", "long".repeat(30)), wide);
    let steps = r##"
        visible(".place").forEach((place) => place.click());
        const isWide = (it) => it.getBoundingClientRect().right > page().innerWidth || it.scrollWidth > page().innerWidth;
        const parts = visible("html, #projects, #list, #list :not(details *)");
        return [texts("pre").length, parts.filter(isWide).map((it) => it.tagName)];"##;
    assert_eq!(visit(&sandbox, PHONE, steps), json!([12, []]));
}
