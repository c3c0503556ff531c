use shiftlint_syntax::Language;

use super::Fixture;

const COMMANDS: &str = r#"[
  {"directory": ".", "file": "../src/a.cc",
   "command": "ccache /usr/bin/g++ -I../include -DNAME=\"\\\"a b\\\"\" -std=c++17 -std=c++20 -fplugin=x.so -o a.o -c ../src/a.cc"},
  {"directory": ".", "file": "../src/b.c", "arguments": ["arm-none-eabi-gcc", "@b.rsp", "-c", "../src/b.c"]}
]"#;

fn with_database() -> Fixture {
    Fixture::unnamed(&[
        ("build/compile_commands.json", &format!("\u{feff}{}", COMMANDS.replace('\n', "\r\n"))),
        ("build/b.rsp", "-std=c99\r\n-mthumb\r\n"),
        ("src/a.cc", "#include <outer.h>\n#include <both.h>"),
        ("src/b.c", "#include <both.h>"),
        ("src/unlisted.cc", ""),
        ("include/outer.h", "#include \"inner.h\""),
        ("include/inner.h", ""),
        ("include/both.h", ""),
    ])
}

fn flags(fixture: &Fixture, name: &str) -> String {
    fixture.relative(fixture.build(name).flags.join(" "))
}

fn standard(files: &[(&str, &str)], name: &str) -> u16 {
    let fixture = Fixture::new(files);
    fixture.write(name, "");
    fixture.portability(name).standard
}

#[test]
fn a_database_is_discovered_and_filtered() {
    let fixture = with_database();
    let of_a = "-Ibuild/../include -DNAME=\"a b\" -std=c++17 -std=c++20";
    assert_eq!(flags(&fixture, "src/a.cc"), of_a);
    assert_eq!(flags(&fixture, "src/unlisted.cc"), of_a);
    assert_eq!(flags(&fixture, "src/b.c"), "--target=arm-none-eabi -std=c99 -mthumb");
    assert!(fixture.portability("src/a.cc").has_bit_header);
}

#[test]
fn a_header_borrows_from_its_includers() {
    let fixture = with_database();
    assert_eq!(flags(&fixture, "include/inner.h"), flags(&fixture, "src/a.cc"));
    assert_eq!(fixture.portability("include/inner.h").standard, 2020);
    assert_eq!(fixture.build("include/both.h").language, Language::C);
    let both = fixture.portability("include/both.h");
    assert!(both.also_cpp && both.standard == 1999);
}

#[test]
fn flags_and_settings_override_what_is_discovered() {
    let mut fixture = with_database().with_flags("-std=c++14");
    assert_eq!(fixture.portability("src/a.cc").standard, 2014);
    assert!(!flags(&fixture, "src/b.c").contains("c++"));
    fixture.settings.c_standard = Some(2011);
    assert_eq!(fixture.portability("src/b.c").standard, 2011);
}

#[test]
fn a_bad_database_is_an_error() {
    for (text, cause) in [
        ("[{\"file\": ", "line 1"),
        ("{}", "expected a sequence"),
        (r#"[{"directory": ".", "file": "a.c"}]"#, "neither `command` nor `arguments`"),
        (r#"[{"directory": ".", "file": "a.c", "command": "cc 'a.c"}]"#, "unclosed quote"),
    ] {
        let fixture = Fixture::new(&[("compile_commands.json", text), ("a.c", "")]);
        let error = fixture.projects.build(&fixture.source("a.c"), &fixture.settings).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let mut fixture = Fixture::new(&[("a.c", "")]);
    fixture.settings.build_dir = Some(fixture.path("nowhere"));
    let error = fixture.projects.build(&fixture.source("a.c"), &fixture.settings).unwrap_err();
    assert!(error.to_string().contains("has no compile_commands.json"), "{error}");
}

#[test]
fn a_header_is_cpp_only_on_evidence() {
    let fixture = Fixture::new(&[
        ("a.c", "#include \"both.h\""),
        ("b.cc", "#include \"both.h\"\n#include \"plain.h\"\n#include \"guarded.h\""),
        ("both.h", ""),
        ("plain.h", ""),
        ("guarded.h", "#ifdef __cplusplus\nextern \"C\" {\n#endif"),
        ("unused.h", ""),
        ("syntax.h", "namespace a {}"),
    ]);
    for name in ["both.h", "guarded.h", "unused.h"] {
        assert!(fixture.build(name).language == Language::C && fixture.portability(name).also_cpp);
    }
    for name in ["plain.h", "syntax.h"] {
        assert_eq!(fixture.build(name).language, Language::Cpp);
    }
    assert!(!Fixture::new(&[("a.c", ""), ("a.h", "")]).portability("a.h").also_cpp);
    let lone = Fixture::unnamed(&[("a.h", "")]).with_flags("-std=c++20");
    assert_eq!(lone.build("a.h").language, Language::Cpp);
}

#[test]
fn cmake_declares_the_lowest_standard() {
    for (text, year) in [
        ("project(a)", 1998),
        ("# set(CMAKE_CXX_STANDARD 11)\nSET (CMAKE_CXX_STANDARD \"20\")", 2020),
        ("#[[\nset(CMAKE_CXX_STANDARD 20)\n]]\nmessage(\"try -std=c++20\")", 1998),
        ("if(NOT CMAKE_CXX_STANDARD)\nset(CMAKE_CXX_STANDARD 20)\nendif()", 2017),
        ("if(A)\nset(CMAKE_CXX_STANDARD 20)\nelse()\nset(CMAKE_CXX_STANDARD 14)\nendif()", 2014),
        ("if(MODERN)\nset(CMAKE_CXX_STANDARD 20)\nendif()", 2017),
        ("set(STD 20)\nset(CMAKE_CXX_STANDARD ${STD})", 2020),
        ("set(CMAKE_CXX_FLAGS \"${CMAKE_CXX_FLAGS} -std=gnu++2a\")", 2020),
        ("check_cxx_compiler_flag(-std=c++20 HAS_20)", 2017),
        ("add_library(a a.cc)\ntarget_compile_features(a PUBLIC cxx_std_20)", 2020),
        ("add_library(a a.cc)\nset_target_properties(a PROPERTIES\n CXX_STANDARD 23)", 2023),
        (
            "add_library(a a.cc)\nadd_executable(t)\ntarget_compile_features(t PUBLIC cxx_std_20)",
            2017,
        ),
        ("set(CMAKE_C_STANDARD 11)\nset(CMAKE_CXX_STANDARD 98)", 1998),
    ] {
        assert_eq!(standard(&[("CMakeLists.txt", text)], "src/a.cc"), year, "{text}");
    }
}

#[test]
fn meson_declares_the_lowest_standard() {
    for (options, year) in [
        ("['warning_level=3', 'cpp_std=c++20']", 2020),
        ("{'cpp_std': 'c++23'}", 2023),
        ("['cpp_std=c++20,vc++17']", 2017),
        ("[\n# 'cpp_std=c++20'\n]", 1998),
    ] {
        let text = format!("project('a', 'cpp', default_options: {options})");
        assert_eq!(standard(&[("meson.build", &text)], "a.cc"), year, "{text}");
    }
}

#[test]
fn sub_projects_do_not_decide_for_the_rest() {
    let (old, new) = ("set(CMAKE_CXX_STANDARD 11)", "set(CMAKE_CXX_STANDARD 20)");
    let files = [
        ("CMakeLists.txt", "include(cmake/flags.cmake)"),
        ("cmake/flags.cmake", new),
        ("third_party/x/CMakeLists.txt", old),
        ("tests/CMakeLists.txt", old),
    ];
    assert_eq!(standard(&files, "src/a.cc"), 2020);
    assert_eq!(standard(&files, "third_party/x/a.cc"), 2011);
    assert_eq!(standard(&[("CMakeLists.txt", new), ("old/CMakeLists.txt", old)], "a.hpp"), 2011);
    assert_eq!(standard(&[("CMakeLists.txt", ""), ("tool/CMakeLists.txt", new)], "a.cc"), 1998);
}

#[test]
fn build_files_count_even_if_git_ignores_their_name() {
    let files = [
        (".gitignore", "*.cmake\nout/"),
        ("CMakeLists.txt", "set(CMAKE_CXX_STANDARD 20)"),
        ("cmake/fallback.cmake", "set(CMAKE_CXX_STANDARD 17)"),
        ("out/generated.cmake", "set(CMAKE_CXX_STANDARD 11)"),
    ];
    assert_eq!(standard(&files, "a.cc"), 2017);
}

#[test]
fn msvc_is_supported_if_the_project_mentions_it() {
    let msvc = |name, text, asked| {
        let fixture = Fixture::new(&[(name, text), (asked, "")]);
        fixture.portability(asked).msvc
    };
    assert!(msvc("CMakeLists.txt", "if(MSVC)\nendif()", "a.c"));
    assert!(msvc("port/port.h", "#ifdef _MSC_VER", "src/a.c"));
    assert!(msvc("windows/a.vcxproj", "", "a.c"));
    assert!(msvc("vendor/x/port.h", "#ifdef _MSC_VER", "vendor/x/src/a.c"));
    assert!(!msvc("vendor/x/port.h", "#ifdef _MSC_VER", "vendor/y/a.c"));
    assert!(!msvc("vendor/x/port.h", "#ifdef _MSC_VER", "a.c"));
    assert!(!msvc("b/CMakeFiles/CompilerId.c", "#ifdef _MSC_VER", "a.c"));
    let mut fixture = Fixture::new(&[("a.c", "#ifdef _MSC_VER")]);
    assert!(fixture.portability("a.c").msvc);
    fixture.settings.msvc = Some(false);
    assert!(!fixture.portability("a.c").msvc);
}

#[test]
fn a_bit_header_must_be_known_to_exist() {
    let has = |flags, name, header| {
        let fixture = Fixture::new(&[(name, ""), ("util.h", header)]).with_flags(flags);
        fixture.portability(name).has_bit_header
    };
    assert!(has("-std=c++20", "a.cc", ""));
    assert!(!has("-std=c++17", "a.cc", ""));
    assert!(!has("-std=c++20 -nostdinc++", "a.cc", ""));
    assert!(has("-std=c23", "a.c", "#include <stdbit.h>"));
    assert!(!has("-std=c23", "a.c", "#if HAVE_STDBIT\n#include <stdbit.h>\n#endif"));
    assert!(!has("-std=c17", "a.c", "#include <stdbit.h>"));
}
