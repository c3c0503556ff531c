//! Which compilers a project shows, by their names, their files and their macros.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::Source;

use crate::build_files::{is_build_file, is_tool_file};
use crate::configuration::{Build, BuildSettings};
use crate::files::is_vendored_folder;
use crate::includes::Includes;
use crate::layout::{folder_of, is_vendored_apart};
use crate::memo::read_text;
use crate::origin::Origin;
use crate::projects::Projects;
use crate::tree::{file_name, first_text, is_c_family};

/// The project files of MSVC, IAR, Keil, Watcom, Borland, TI's Code Composer and Green Hills.
const PROJECT_EXTENSIONS: &str =
    "vcxproj vcproj sln slnx dsp msc msvc vc ewp eww uvproj uvprojx uv2 wpj bpr cbproj pjt gpj";
const PROJECT_NAMES: [&str; 4] = [".ccsproject", "NMakefile", "Makefile.wat", "Makefile.bcc"];
/// CUDA, HIP, OpenCL and Metal.
const DEVICE_EXTENSIONS: [&str; 6] = ["cu", "cuh", "hip", "cl", "clcpp", "metal"];

impl Projects {
    /// Whether a compiler without the GNU builtins may build the source, and what says so.
    pub(crate) fn lacks_builtins(
        &self,
        source: &Source,
        build: &Build,
        settings: &BuildSettings,
    ) -> (bool, Origin) {
        if let Some(lacks) = settings.lacks_builtins {
            return (lacks, Origin::User);
        }
        let evidence = (build.has_other_compiler.then(|| build.database.clone()))
            .or_else(|| mention_in(&SIGNS, &source.path, &source.text))
            .or_else(|| self.other_compiler_in_project(&source.path));
        (evidence.is_some(), evidence.unwrap_or_default())
    }

    /// A file in the language of a graphics processor that includes `file`, or a build file
    /// that has C++ files compiled as such.
    pub(crate) fn device_includer(&self, file: &Path) -> Option<Origin> {
        let is_device_code =
            |path: &Path| DEVICE_EXTENSIONS.iter().any(|it| has_extension(path, it));
        let recast = self.build_files(file).iter().find_map(|it| {
            let offset = ["LANGUAGE CUDA", "LANGUAGE HIP", "-x cu"]
                .iter()
                .find_map(|mark| it.text.find(mark))?;
            (!is_vendored_apart(&it.path, file)).then(|| it.origin(offset))
        });
        if recast.is_some() {
            return recast;
        }
        let tree = self.tree_of(file)?;
        tree.files.iter().find(|it| is_device_code(it))?;
        Includes::new(self, file, &[]).includers().find(|it| is_device_code(it)).map(Origin::File)
    }

    /// A vendored part counts only for its own files.
    fn other_compiler_in_project(&self, file: &Path) -> Option<Origin> {
        let root = self.root_of(file)?;
        // Files see the same evidence if the same vendored folders hold them.
        let below_root = folder_of(file).ancestors().take_while(|folder| *folder != root);
        let is_vendor = |folder: &Path| file_name(folder).to_str().is_some_and(is_vendored_folder);
        let mut parts = below_root.filter(|it| is_vendor(it) || is_vendor(folder_of(it)));
        let part = parts.next().unwrap_or(&root);
        self.other_compilers.get(part, || {
            let tree = self.trees.get(&root);
            let own = |wanted: fn(&Path) -> bool| {
                let files = tree.files.iter().map(|path| &**path);
                files.filter(|path| wanted(path) && !is_vendored_apart(path, part)).collect_vec()
            };
            let mention = |signs: &Regex, paths: Vec<&Path>| {
                let path = paths[first_text(&paths, |_, text| signs.is_match(text))?];
                mention_in(signs, path, read_text(path).ok()?.as_bytes())
            };
            (own(is_project_file).first().map(|path| Origin::File(path.into())))
                .or_else(|| mention(&BUILD_SIGNS, own(is_build_or_ci_file)))
                .or_else(|| mention(&SIGNS, own(is_c_family)))
        })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn is_build_or_ci_file(path: &Path) -> bool {
    is_build_file(path) || (is_tool_file(path) && !has_extension(path, "go"))
}

fn is_project_file(path: &Path) -> bool {
    PROJECT_EXTENSIONS.split(' ').any(|it| has_extension(path, it))
        || PROJECT_NAMES.iter().any(|it| file_name(path) == *it)
}

static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let macros = "__(TINYC|SDCC|WATCOMC|BORLANDC|IAR_SYSTEMS_ICC|ICC(ARM|AVR|430)|SUNPRO_C|CC_ARM|C51__|\
        TI_COMPILER_VERSION|XC8|CC65|COMPCERT|ghs__|TASKING__)";
    Regex::new(&format!("(?-u)_MSC_(FULL_)?VER|MSVC|{macros}")).expect("a valid pattern")
});

/// In a build file the name of the program counts too.
static BUILD_SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let programs = "msvc|tcc|sdcc|icc(arm|avr|430|8051|rx|riscv)|armcc|c51|xc8|wc[cl]386|owcc|bcc32|pcc|\
        cc65|cl65|ccomp|cproc|chibicc|suncc|zcc|cl(430|2000|6x)|armcl";
    let cl = r#"\bcl\.exe|\bcl +[/-]|Visual Studio|vcvars|\bnmake\b|[/-]nologo|windows-(latest|20)|(CC|CXX|_COMPILER)[ \t:?="]+cl\b"#;
    Regex::new(&format!(r"(?-u){}|(^|[^.\w])({programs})\b|{cl}", SIGNS.as_str()))
        .expect("a valid pattern")
});

fn mention_in(signs: &Regex, path: &Path, text: &[u8]) -> Option<Origin> {
    signs.find(text).map(|found| Origin::at(path, text, found.end() - 1))
}
