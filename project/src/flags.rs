//! The compiler flags that a project's files may contribute.

use std::path::Path;

use shiftlint_syntax::Language;

/// What follows an option, joined to it or as the next argument.
#[derive(Clone, Copy)]
enum Value {
    Folder,
    /// Sought in the working folder, then along the include path.
    Header,
    Macro,
    Standard,
    Language,
    Word,
}

/// An option's spellings, the one that is passed on, and its value.
const WITH_VALUE: &[(&[&str], &str, Value)] = &[
    (&["-I", "/I", "--include-directory"], "-I", Value::Folder),
    (&["-iquote"], "-iquote", Value::Folder),
    (&["-isystem", "-imsvc", "/imsvc", "-external:I", "/external:I"], "-isystem", Value::Folder),
    (&["-idirafter"], "-idirafter", Value::Folder),
    (&["-isysroot"], "-isysroot", Value::Folder),
    (&["--sysroot"], "--sysroot=", Value::Folder),
    (&["-include", "--include", "/FI", "-FI"], "-include", Value::Header),
    (&["-imacros", "--imacros"], "-imacros", Value::Header),
    (&["-D", "/D", "--define-macro"], "-D", Value::Macro),
    (&["-U", "/U", "--undefine-macro"], "-U", Value::Macro),
    (&["-std=", "--std", "/std:", "-std:"], "-std=", Value::Standard),
    (&["-x", "--language"], "-x", Value::Language),
    (&["-target", "--target"], "--target=", Value::Word),
    (&["-march="], "-march=", Value::Word),
    (&["-mcpu="], "-mcpu=", Value::Word),
    (&["-mmcu="], "-mmcu=", Value::Word),
    (&["-mabi="], "-mabi=", Value::Word),
    (&["-mfpu="], "-mfpu=", Value::Word),
    (&["-mfloat-abi="], "-mfloat-abi=", Value::Word),
    (&["-stdlib="], "-stdlib=", Value::Word),
];

const PLAIN: &str = "-ansi -undef -nostdinc -nostdinc++ -nostdlibinc -pthread -trigraphs \
    -ffreestanding -fhosted -fpermissive -m16 -m32 -m64 -mx32 -marm -mbig-endian -mlittle-endian \
    -mgeneral-regs-only -msoft-float -mhard-float";

/// Each follows `-f` or `-fno-`.
const DIALECT: &str = "signed-char unsigned-char short-enums short-wchar char8_t wrapv builtin \
    exceptions rtti ms-extensions declspec gnu-keywords gnu89-inline asm blocks operator-names \
    access-control dollars-in-identifiers sized-deallocation aligned-allocation";

/// Each follows `-m` or `-mno-`.
const FEATURES: &str = "lzcnt popcnt bmi bmi2 mmx sse sse2 sse3 ssse3 sse4 sse4a sse4.1 sse4.2 \
    avx avx2 avx512f avx512bw avx512cd avx512dq avx512vl avx512vbmi avx512vbmi2 avx512vnni \
    avx512bitalg avx512vpopcntdq avx512ifma fma f16c aes pclmul vaes vpclmulqdq gfni sha adx crc32 \
    cx16 movbe rdrnd rdseed xsave thumb crc altivec vsx simd128 bulk-memory atomics ms-bitfields";

/// Options that are dropped together with the next argument, which may look like a flag.
const DROPPED_WITH_VALUE: &str = "-o -MF -MT -MQ -MJ -B -mllvm -include-pch -isystem-after \
    -ivfsoverlay -wrapper --config --param -specs -arch -Xassembler \
    -Xlinker -Xanalyzer -Xcompiler -Xopenmp-target -Xcuda-ptxas -Xcuda-fatbinary";

/// Keeps the flags that affect parsing and the target, with paths made absolute from `directory`.
///
/// This is an allow-list, so nothing that runs a program, loads a plugin or writes a file gets
/// through. Each flag comes out as one argument in one spelling: `-I/usr/include`, `-DNAME=1`,
/// `-std=c11`, `-xc++`, `--target=avr`. Filtering twice changes nothing.
pub fn filter(arguments: &[String], directory: &Path) -> Vec<String> {
    let mut kept = Vec::new();
    let mut arguments = arguments.iter().flat_map(|argument| unwrapped(argument));

    while let Some(argument) = arguments.next() {
        if lists(DROPPED_WITH_VALUE, argument) || argument.starts_with("-Xarch_") {
            arguments.next();
        } else if let Some(flag) = without_value(argument) {
            kept.push(flag.to_owned());
        } else if let Some((option, kind, joined)) = split_option(argument) {
            let value = if joined.is_empty() { arguments.next() } else { Some(joined) };
            let value = value.and_then(|value| checked_value(kind, value, directory));
            kept.extend(value.map(|value| format!("{option}{value}")));
        }
    }
    kept
}

/// What an argument hands on to the preprocessor or the front end, or else the argument itself.
fn unwrapped(argument: &str) -> Vec<&str> {
    match argument.strip_prefix("-Wp,") {
        Some(list) => list.split(',').collect(),
        None if matches!(argument, "-Xclang" | "-Xpreprocessor") => Vec::new(),
        None => vec![
            argument
                .strip_prefix("/clang:")
                .or(argument.strip_prefix("-clang:"))
                .unwrap_or(argument),
        ],
    }
}

/// Whether a filtered flag names an architecture, a CPU or a part of one.
pub fn selects_machine(flag: &str) -> bool {
    flag.starts_with("--target=") || flag.starts_with("-m")
}

/// Whether a word has the name that C++20 had before it was finished.
pub fn names_draft(word: &str) -> bool {
    word.contains("++2a")
}

/// The language and year of a standard, named as after `-std=`.
pub fn standard(name: &str) -> Option<(Language, u16)> {
    if let Some(year) = name.strip_prefix("iso9899:") {
        let year = match year {
            "1990" | "199409" => 1989,
            "1999" => 1999,
            "2011" => 2011,
            "2017" | "2018" => 2017,
            "2024" => 2023,
            _ => return None,
        };
        return Some((Language::C, year));
    }
    Some(match name.strip_prefix("gnu").or(name.strip_prefix('c'))? {
        "89" | "90" => (Language::C, 1989),
        "99" | "9x" => (Language::C, 1999),
        "11" | "1x" => (Language::C, 2011),
        "17" | "18" => (Language::C, 2017),
        "23" | "2x" | "2y" => (Language::C, 2023),
        "++98" | "++03" => (Language::Cpp, 1998),
        "++11" | "++0x" => (Language::Cpp, 2011),
        "++14" | "++1y" => (Language::Cpp, 2014),
        "++17" | "++1z" => (Language::Cpp, 2017),
        "++20" | "++2a" => (Language::Cpp, 2020),
        "++23" | "++2b" => (Language::Cpp, 2023),
        "++26" | "++2c" => (Language::Cpp, 2026),
        _ => return None,
    })
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn without_value(argument: &str) -> Option<&str> {
    let switches = |prefix, names| {
        let name = argument.strip_prefix(prefix);
        name.is_some_and(|name| lists(names, name.strip_prefix("no-").unwrap_or(name)))
    };
    match argument {
        "/J" => Some("-funsigned-char"),
        "/TC" | "-TC" => Some("-xc"),
        "/TP" | "-TP" => Some("-xc++"),
        "/arch:AVX2" | "-arch:AVX2" => Some("-march=x86-64-v3"),
        "-mabm" => Some("-mlzcnt"),
        _ => (lists(PLAIN, argument) || switches("-f", DIALECT) || switches("-m", FEATURES))
            .then_some(argument),
    }
}

fn split_option(argument: &str) -> Option<(&'static str, Value, &str)> {
    WITH_VALUE.iter().find_map(|&(spellings, option, kind)| {
        let joined = spellings.iter().find_map(|spelling| {
            let rest = argument.strip_prefix(spelling)?;
            if spelling.starts_with("--") && !rest.is_empty() {
                return rest.strip_prefix('=').filter(|value| !value.is_empty());
            }
            (!rest.is_empty() || !spelling.ends_with(['=', ':'])).then_some(rest)
        })?;
        Some((option, kind, joined))
    })
}

fn checked_value(kind: Value, value: &str, directory: &Path) -> Option<String> {
    // Joined to its option, a leading dash could spell another one: `-include` and `-pch`.
    if value.is_empty() || value.starts_with('-') || value.contains(['\0', '\n']) {
        return None;
    }
    let absolute = || directory.join(value).components().collect::<std::path::PathBuf>();
    let consists_of = |text: &str, extra: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || extra.contains(c))
    };
    let value = match (kind, value) {
        (Value::Folder, _) => return absolute().to_str().map(str::to_owned),
        (Value::Header, _) if absolute().is_file() => {
            return absolute().to_str().map(str::to_owned);
        }
        (Value::Header, _) => value,
        // The test of the name tells `/DNAME` from the path `/Data/main.c`.
        (Value::Macro, _) if consists_of(value.split(['=', '(']).next()?, "_$") => value,
        (Value::Standard, "c++latest" | "c++23preview") => "c++23",
        (Value::Standard, "clatest") => "c17",
        (Value::Standard, _) if standard(value).is_some() => value,
        (Value::Language, "c" | "c-header") => "c",
        (Value::Language, "c++" | "c++-header") => "c++",
        (Value::Word, _) if consists_of(value, "_-+.") => value,
        _ => return None,
    };
    Some(value.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filtered(line: &str) -> String {
        let once = filter(&shlex::split(line).unwrap(), Path::new("/build"));
        assert_eq!(filter(&once, Path::new("/elsewhere")), once);
        once.join(" ")
    }

    #[test]
    fn keeps_what_affects_parsing_in_one_spelling() {
        assert_eq!(
            filtered("ccache g++ -I inc -I./gen -isystem /opt/x -D A=1 '-DF(x)=x' -UB -c a.cc"),
            "-I/build/inc -I/build/gen -isystem/opt/x -DA=1 -DF(x)=x -UB"
        );
        assert_eq!(
            filtered("--std c++17 -x c++-header -include config.h --sysroot=sdk -nostdinc++"),
            "-std=c++17 -xc++ -includeconfig.h --sysroot=/build/sdk -nostdinc++"
        );
    }

    #[test]
    fn keeps_what_is_handed_on() {
        assert_eq!(
            filtered(
                "-Xclang -include -Xclang a.h -Wp,-DA=1,-UB,-MD,a.d -Xpreprocessor -DC /clang:-DD"
            ),
            "-includea.h -DA=1 -UB -DC -DD"
        );
    }

    #[test]
    fn keeps_the_target() {
        assert_eq!(
            filtered("-target armv7-none-eabi -mcpu=cortex-m3 -mthumb -mno-lzcnt -funsigned-char"),
            "--target=armv7-none-eabi -mcpu=cortex-m3 -mthumb -mno-lzcnt -funsigned-char"
        );
    }

    #[test]
    fn translates_cl_options_but_not_paths() {
        assert_eq!(
            filtered("cl.exe /nologo /Iinc /D WIN32 /std:c++20 /TP /J /Foa.obj /Users/a.c /Data/b"),
            "-I/build/inc -DWIN32 -std=c++20 -xc++ -funsigned-char"
        );
    }

    #[test]
    fn drops_what_runs_loads_or_writes() {
        for line in [
            "-fplugin=a.so -fpass-plugin=a.so -Xclang -load -Xclang a.so",
            "-B tools -Btools --config a.cfg --config=a.cfg @more.rsp -wrapper sh -specs=a",
            "-o -DX -MD -MF a.d -MJ a.json -save-temps -ftime-trace -Wp,-MD,a.d -mllvm -Ix",
            "-fmodules -fmodules-cache-path=m -include-pch a.pch -include -pch --target @a",
            "-x ir -D @a --gcc-toolchain=x --driver-mode=cl -fuse-ld=x -resource-dir x",
        ] {
            assert_eq!(filtered(line), "", "{line}");
        }
    }

    #[test]
    fn drops_what_only_gcc_knows() {
        let line = "-fconserve-stack -mindirect-branch=thunk -mavx256-split-unaligned-load \
                    -Wlogical-op -Werror -std=f2008 -std= -DKEPT -I";
        assert_eq!(filtered(line), "-DKEPT");
    }

    #[test]
    fn names_standards_by_year() {
        assert_eq!(standard("gnu++2a"), Some((Language::Cpp, 2020)));
        assert_eq!(standard("c90"), Some((Language::C, 1989)));
        assert_eq!(standard("iso9899:1999"), Some((Language::C, 1999)));
        assert_eq!(standard("c++99"), None);
    }
}
