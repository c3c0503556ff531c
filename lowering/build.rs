//! Compiles the shim, links clang's front end, and lists its built-in headers.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: [&str; 7] =
    ["compile", "definitions", "format", "functions", "ir", "templates", "types"];

/// Each before those that it uses.
const CLANG_LIBRARIES: &str = "Format ToolingInclusions ToolingCore Rewrite \
    CodeGen Frontend Driver Options Parse Serialization Sema \
    AnalysisLifetimeSafety Analysis APINotes Edit ASTMatchers AST Support Lex Basic";

/// Without the macro, clang's headers take its libraries for DLLs.
const MSVC_FLAGS: &str = "-external:W0 -GR- -permissive- -Zc:preprocessor -DCLANG_BUILD_STATIC";

fn main() {
    // The LLVM that llvm-sys has chosen.
    let program = env::var("DEP_LLVM_22_CONFIG_PATH").expect("llvm-sys names its llvm-config");
    let config = |option| {
        let output = Command::new(&program).arg(option).output().expect("llvm-config runs");
        String::from_utf8(output.stdout).expect("its paths are UTF-8").trim().to_owned()
    };
    let (headers, libraries) = (config("--includedir"), PathBuf::from(config("--libdir")));
    assert!(
        Path::new(&headers).join("clang").is_dir(),
        "clang's headers are not in {headers}. Run scripts/setup, or install libclang-22-dev"
    );

    println!("cargo::rerun-if-changed=shim");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(1).debug(false).define("NDEBUG", None);
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc") {
        build.flag(format!("-external:I{headers}")).flags(MSVC_FLAGS.split(' '));
        // clang's driver seeks Visual Studio with these.
        println!("cargo::rustc-link-lib=version\ncargo::rustc-link-lib=oleaut32");
    } else {
        // gcc sees null pointers in clang's own headers once it has inlined them.
        build.flags(["-isystem", &headers, "-fno-exceptions", "-fno-rtti", "-Wno-nonnull"]);
    }
    build.files(SOURCES.map(|name| format!("shim/{name}.cpp"))).compile("shiftlint_shim");

    println!("cargo::rustc-link-search=native={}", libraries.display());
    for library in CLANG_LIBRARIES.split(' ') {
        println!("cargo::rustc-link-lib=static:-bundle=clang{library}");
    }

    let folder = libraries.join("clang/22/include");
    let mut table = String::from("&[\n");
    list_headers(&folder, &folder, &mut table);
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("built_in_headers.rs"), table + "]").expect("OUT_DIR can be written");
}

fn list_headers(root: &Path, folder: &Path, table: &mut String) {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| {
        panic!("{}: {error}. Install libclang-common-22-dev", folder.display())
    });
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.expect("it is readable").path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            list_headers(root, &path, table);
        } else if path.is_file() {
            let name = path.strip_prefix(root).expect("it is below the root");
            _ = writeln!(table, "header!({name:?}, {path:?}),");
        }
    }
}
