use super::{Fixture, let_clock_tick};

fn headers(fixture: &Fixture, name: &str) -> Vec<String> {
    fixture.names(&fixture.projects.headers(&fixture.source(name), &fixture.build(name)))
}

#[test]
fn includes_resolve_by_relative_path_then_flags_then_suffix() {
    let fixture = Fixture::unnamed(&[
        ("Makefile", ""),
        ("compile_flags.txt", "-I\r\nchosen\r\n"),
        ("src/core/a.c", "#include \"a.h\"\n#if 0\n#include <b.h>\n#endif\n#include <stdint.h>"),
        ("src/core/a.h", "#include \"lib/c.h\"\n#include \"../core/a.h\"\n#include \"absent.h\""),
        ("chosen/a.h", ""),
        ("chosen/b.h", ""),
        ("src/b.h", ""),
        ("api/lib/c.h", ""),
        ("third_party/lib/c.h", ""),
        ("compat/stdint.h", ""),
    ]);
    assert_eq!(headers(&fixture, "src/core/a.c"), ["src/core/a.h", "chosen/b.h", "api/lib/c.h"]);
}

#[test]
fn equally_near_headers_all_count() {
    let files = [("a.c", "#include <word.h>"), ("arm/word.h", ""), ("x86/word.h", "")];
    assert_eq!(headers(&Fixture::new(&files), "a.c"), ["arm/word.h", "x86/word.h"]);
}

#[test]
fn a_fragment_sees_what_its_includer_sees() {
    let fixture = Fixture::new(&[
        ("a.c", "#include \"types.h\"\n#include \"body.inc\""),
        ("other/b.c", "#include \"body.inc\""),
        ("other/body.inc", ""),
        ("types.h", ""),
        ("body.inc", ""),
    ]);
    assert_eq!(headers(&fixture, "body.inc"), ["a.c", "types.h"]);
}

#[test]
fn a_lone_file_searches_no_tree() {
    let fixture = Fixture::unnamed(&[
        ("src/a.c", "#include \"a.h\"\n#include <b.h>\n#include \"c.h\""),
        ("src/a.h", ""),
        ("include/b.h", ""),
        ("src/unrelated/c.h", "_MSC_VER"),
    ]);
    assert_eq!(headers(&fixture, "src/a.c"), ["src/a.h", "include/b.h"]);
    assert!(!fixture.portability("src/a.c").lacks_builtins);
}

#[test]
fn changed_and_new_headers_are_noticed() {
    let fixture = Fixture::new(&[("a.c", "#include \"a.h\""), ("a.h", "#include \"b.h\"")]);
    fixture.write("c.h", "");
    let_clock_tick();
    assert_eq!(headers(&fixture, "a.c"), ["a.h"]);
    fixture.write("a.h", "#include \"c.h\"");
    assert_eq!(headers(&fixture, "a.c"), ["a.h", "c.h"]);
    fixture.write("a.h", "#include \"d.h\"");
    fixture.write("new/d.h", "");
    std::thread::sleep(crate::tree::TRUSTED_FOR);
    assert_eq!(headers(&fixture, "a.c"), ["a.h", "new/d.h"]);
}
