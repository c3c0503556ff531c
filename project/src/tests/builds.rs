use itertools::Itertools;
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
        ("set(CMAKE_CXX_FLAGS \"${CMAKE_CXX_FLAGS} -std=gnu++20\")", 2020),
        ("check_cxx_compiler_flag(-std=c++20 HAS_20)", 2017),
        ("add_library(a a.cc)\ntarget_compile_features(a PUBLIC cxx_std_20)", 2020),
        ("set(CMAKE_CXX_STANDARD 20)\nset_target_properties(a PROPERTIES CXX_STANDARD ${X})", 2017),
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
    assert_eq!(standard(&files[..3], "src/a.cc"), 2020);
    assert_eq!(standard(&files, "src/a.cc"), 2017);
    assert_eq!(standard(&files, "src/a.hpp"), 2011);

    assert_eq!(standard(&files, "third_party/x/a.cc"), 2011);
    assert_eq!(standard(&[("CMakeLists.txt", new), ("old/CMakeLists.txt", old)], "a.hpp"), 2011);
    assert_eq!(standard(&[("CMakeLists.txt", ""), ("tool/CMakeLists.txt", new)], "a.cc"), 1998);
}

#[test]
fn a_script_can_lower_the_standard() {
    for (name, text, year) in [
        (".github/workflows/ci.yml", "run: cmake -DCMAKE_CXX_STANDARD=14 .", 2014),
        (
            ".github/workflows/ci.yml",
            "std: [11, 17]\nrun: cmake -DCMAKE_CXX_STANDARD=${{ matrix.std }} .",
            2011,
        ),
        ("Makefile", "all:\n\tcmake -DCMAKE_CXX_STANDARD=${WANTED} .", 2017),
        ("configure.ac", "AX_CXX_COMPILE_STDCXX([11])", 2011),
        ("tools/check", "c++ -std=gnu++98 a.cc", 1998),
        ("conan.py", "libcxx = 'libstdc++11'", 2017),
        ("README", "Was built with -std=c++11", 2017),
        ("vendor/z/build.sh", "c++ -std=c++11 z.cc", 2017),
    ] {
        let files = [("CMakeLists.txt", "set(CMAKE_CXX_STANDARD 17)"), (name, text)];
        assert_eq!(standard(&files, "a.cc"), year, "{text}");
    }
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
        fixture.portability(asked).lacks_builtins
    };
    assert!(msvc("CMakeLists.txt", "if(MSVC)\nendif()", "a.c"));
    assert!(msvc("port/port.h", "#ifdef _MSC_VER", "src/a.c"));
    assert!(msvc("windows/a.vcxproj", "", "a.c"));
    assert!(msvc("vendor/x/port.h", "#ifdef _MSC_VER", "vendor/x/src/a.c"));
    assert!(!msvc("vendor/x/port.h", "#ifdef _MSC_VER", "vendor/y/a.c"));
    assert!(!msvc("vendor/x/port.h", "#ifdef _MSC_VER", "a.c"));
    assert!(!msvc("b/CMakeFiles/CompilerId.c", "#ifdef _MSC_VER", "a.c"));
    let mut fixture = Fixture::new(&[("a.c", "#ifdef _MSC_VER")]);
    assert!(fixture.portability("a.c").lacks_builtins);
    fixture.settings.lacks_builtins = Some(false);
    assert!(!fixture.portability("a.c").lacks_builtins);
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

#[test]
fn only_plain_cmake_forms_give_cpp20() {
    let set = "set(CMAKE_CXX_STANDARD 20)";
    let library = |visibility| {
        format!("add_library(a a.cc)\ntarget_compile_features(a {visibility} cxx_std_20)")
    };
    for (text, of_source, of_header) in [
        (format!("{set}\nadd_library(a a.cc)"), true, true),
        (format!("add_library(a a.cc)\n{set}"), false, false),
        (format!("add_subdirectory(x)\n{set}"), false, false),
        (format!("function(f)\n{set}\nendfunction()"), false, false),
        (format!("{set}\nunset(CMAKE_CXX_STANDARD)"), false, false),
        ("set(CMAKE_CXX_STANDARD 20 CACHE STRING \"\")".into(), false, false),
        ("if(A)\nset(STD 20)\nendif()\nset(CMAKE_CXX_STANDARD ${STD})".into(), false, false),
        ("add_compile_options($<$<BOOL:${NEW}>:-std=c++20>)".into(), false, false),
        ("add_compile_options(-std=c++2a)".into(), false, false),
        (library("PUBLIC"), true, true),
        (library("PRIVATE"), true, false),
        (library("INTERFACE"), false, false),
        (library("INTERFACE").replace("a a.cc", "a INTERFACE"), false, true),
        (library("PUBLIC") + "\nadd_executable(b b.cc)", false, false),
        (library("PUBLIC") + "\nadd_executable(b b.cc)\ntarget_link_libraries(b a)", true, true),
    ] {
        let has = |name| standard(&[("CMakeLists.txt", &text)], name) == 2020;
        assert_eq!((has("a.cc"), has("a.hpp")), (of_source, of_header), "{text}");
    }
    assert_eq!(standard(&[("CMakeLists.txt", ""), ("cmake/unused.cmake", set)], "a.cc"), 2017);
    let bazel = [("CMakeLists.txt", set), (".bazelrc", "build --cxxopt=-std=c++14")];
    assert_eq!(standard(&bazel, "a.cc"), 2014);
    let shared = [("lib/CMakeLists.txt", set), ("app/main.cc", "#include \"../lib/a.hpp\"")];
    assert_eq!(standard(&shared, "lib/a.hpp"), 2017);
}

#[test]
fn other_compilers_show_by_their_files_and_names() {
    for (name, text, lacks) in [
        ("Makefile.msc", "", true),
        ("a.slnx", "", true),
        ("fw.uvprojx", "", true),
        ("Makefile", "CC := sdcc\n", true),
        ("Makefile", "CC = clang\nCCFLAGS = cl\n", false),
        ("CMakeLists.txt", "set(CMAKE_C_COMPILER /opt/iar/iccarm)", true),
        (
            "compile_commands.json",
            r#"[{"directory": ".", "file": "a.c", "command": "foo51 a.c"}]"#,
            true,
        ),
        (
            "compile_commands.json",
            r#"[{"directory": ".", "file": "a.c", "command": "gcc-12 a.c"}]"#,
            false,
        ),
    ] {
        let fixture = Fixture::new(&[(name, text), ("a.c", "")]);
        assert_eq!(fixture.portability("a.c").lacks_builtins, lacks, "{name}: {text}");
    }
}

#[test]
fn build_files_name_machines() {
    for (name, text, expected) in [
        ("Makefile", "CC = gcc\nCFLAGS = -O2 -march=native", ""),
        ("Makefile", "all:\n\tcmake --build . --target install", ""),
        ("Makefile", "CC=avr-gcc\nCFLAGS=-mmcu=atmega8", "--target=avr -mmcu=atmega8"),
        ("Makefile", "CROSS ?= arm-none-eabi-\nCC = $(CROSS)gcc", "--target=arm-none-eabi"),
        ("Makefile", "ifdef RV\nCC = riscv32-elf-gcc\nendif", ", maybe --target=riscv32-elf"),
        ("Makefile", "fw:\n\tor1k-elf-gcc a.c\ntest-gcc:", ", maybe --target=or1k-elf"),
        ("cmake/avr.cmake", "set(CMAKE_C_COMPILER /usr/bin/avr-gcc)", ", maybe --target=avr"),
    ] {
        let fixture = Fixture::new(&[(name, text), ("a.c", "")]);
        let machines = fixture.projects.machines(&fixture.path("a.c"), &fixture.build("a.c"));
        let mut shown = machines.iter().map(|it| {
            format!("{}{}", if it.is_optional { "maybe " } else { "" }, it.flags.join(" "))
        });
        assert_eq!(shown.join(", "), expected, "{text}");
    }
}

#[test]
fn commands_are_split_as_their_compiler_would() {
    for (command, expected) in [
        ("cl -MT -DA a.c", "-DA"),
        (r#"gcc -DNAME=\"a.exe\" -DB=a\ b a.c"#, r#"-DNAME="a.exe" -DB=a b"#),
        (r"C:\bin\cl.exe /Ione\two a.c", "-Ione/two"),
        ("gcc @outer.rsp a.c", "-DA -DB"),
    ] {
        let entries = serde_json::json!([{"directory": ".", "file": "a.c", "command": command}]);
        let fixture = Fixture::new(&[
            ("compile_commands.json", &entries.to_string()),
            ("outer.rsp", "-DA @inner.rsp"),
            ("inner.rsp", "-DB @outer.rsp"),
            ("a.c", ""),
        ]);
        assert_eq!(flags(&fixture, "a.c"), expected, "{command}");
    }
}
