//! Which compilers a project shows, by their names, their files and their macros.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::Source;

use crate::build_files::is_read;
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
            .or_else(|| mention_in(&source.path, &source.text))
            .or_else(|| self.other_compiler_in_project(&source.path));
        (evidence.is_some(), evidence.unwrap_or_default())
    }

    /// A file in the language of a graphics processor that includes `file`.
    pub(crate) fn device_includer(&self, file: &Path) -> Option<Origin> {
        let is_device_code =
            |path: &Path| DEVICE_EXTENSIONS.iter().any(|it| has_extension(path, it));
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
            let mention = |paths: Vec<&Path>| {
                let path = paths[first_text(&paths, |_, text| SIGNS.is_match(text))?];
                mention_in(path, read_text(path).ok()?.as_bytes())
            };
            (own(is_project_file).first().map(|path| Origin::File(path.into())))
                .or_else(|| mention(own(is_read)))
                .or_else(|| mention(own(is_c_family)))
        })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn is_project_file(path: &Path) -> bool {
    PROJECT_EXTENSIONS.split(' ').any(|it| has_extension(path, it))
        || PROJECT_NAMES.iter().any(|it| file_name(path) == *it)
}

static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    let macros = "__(TINYC|SDCC|WATCOMC|BORLANDC|IAR_SYSTEMS_ICC|ICC(ARM|AVR|430)|SUNPRO_C|CC_ARM|C51__|\
        TI_COMPILER_VERSION|XC8|CC65|COMPCERT|ghs__|TASKING__)";
    let programs = "tcc|sdcc|cl|icc(arm|avr|430|8051|rx|riscv)|armcc|c51|xc8(-cc)?|wc[cl](386)?|owcc|bcc32|pcc|\
        cc65|cl65|ccomp|cproc|chibicc|suncc|zcc|cl(430|2000|6x)|armcl";
    let chosen =
        format!(r#"(CC|CXX|_COMPILER)[ \t]*[:?]?[= ][ \t]*"?(\S*[/-])?({programs})(\.exe)?["\s)]"#);
    let run = r"\n\t@?(tcc|sdcc|iccarm|armcc|cl65|cl\.exe|cl /)";
    Regex::new(&format!("(?-u)_MSC_(FULL_)?VER|MSVC|'msvc'|{macros}|{chosen}|{run}"))
        .expect("a valid pattern")
});

fn mention_in(path: &Path, text: &[u8]) -> Option<Origin> {
    SIGNS.find(text).map(|found| Origin::at(path, text, found.end() - 1))
}
