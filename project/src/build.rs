//! The language and flags of a C or C++ file.

use std::iter;
use std::path::Path;

use bstr::ByteSlice;
use itertools::Itertools;
use shiftlint_syntax::{FileKind, Language, Source, is_unit};

use crate::build_files::{is_freestanding_flag, oldest};
use crate::configuration::{Build, BuildSettings, Machine, Standards};
use crate::database::{Command, Commands, Database, forced_language};
use crate::files::{FileError, absolute};
use crate::includes::Includes;
use crate::origin::Origin;
use crate::projects::Projects;
use crate::{flags, scan};

/// With this many C files to each C++ file, a header in plain C is taken for C unasked.
const MOSTLY_C: usize = 10;

impl Projects {
    /// Asked for every file with a candidate, so it must be cheap.
    pub fn build(&self, source: &Source, settings: &BuildSettings) -> Result<Build, FileError> {
        let user_flags = flags::filter(&settings.clang_flags, &absolute(".".as_ref()));
        let database = self.databases.for_file(&source.path, settings.build_dir.as_deref())?;
        // One that lies above the repository may be that of a neighbour.
        let is_foreign = |it: &Database| match (it, self.root_of(&source.path)) {
            (Database::Commands(all), Some(root)) => {
                settings.build_dir.is_none() && !all.bears_on(&root)
            }
            _ => false,
        };
        let database = database.filter(|it| !is_foreign(it));
        let (shared_flags, mut commands) = match database.as_deref() {
            None => (&[][..], Vec::new()),
            Some(Database::Flags(flags, _)) => (&flags[..], Vec::new()),
            Some(Database::Commands(all)) => (&[][..], self.commands_of(&source.path, all)?),
        };
        let given_flags = [shared_flags, &user_flags].concat();
        let language = self.language_of(source, &given_flags, &commands);
        if let Some(Database::Commands(all)) = database.as_deref()
            && commands.iter().all(|command| command.language != language)
        {
            commands.extend(all.nearest(&source.path, language)?);
        }

        let own = commands.iter().find(|command| command.language == language);
        let mut flags = [own.map_or(&[][..], |command| &command.flags), &given_flags].concat();
        flags.retain(|flag| suits(flag, language));
        let standards = |language, in_settings: Option<u16>| {
            let commands = commands.iter().filter(|command| command.language == language);
            let years: Vec<_> =
                commands.map(|command| last_standard(&command.flags, language)).collect();
            let shared = last_standard(shared_flags, language);
            Standards {
                chosen: in_settings.into_iter().chain(last_standard(&user_flags, language)).min(),
                in_database: years.iter().copied().chain([shared]).flatten().min(),
                uses_default: years.contains(&None),
            }
        };
        let origin = match database.as_deref() {
            Some(Database::Flags(_, path)) => Origin::File(path.clone()),
            _ => own.or(commands.first()).map(|it| it.origin.clone()).unwrap_or_default(),
        };
        let mut all_flags = commands.iter().flat_map(|it| &it.flags).chain(&given_flags);
        Ok(Build {
            language,
            machines: machines(&commands, shared_flags, &user_flags, &origin),
            database: origin,
            may_lack_library: all_flags.any(|it| {
                is_freestanding_flag(it) || (it.starts_with("-std=") && flags::names_draft(it))
            }),
            flags,
            c: standards(Language::C, settings.c_standard),
            cpp: standards(Language::Cpp, settings.cpp_standard),
            built_as_cpp: commands.iter().any(|command| command.language == Language::Cpp),
            has_other_compiler: commands.iter().any(|command| !command.has_builtins),
        })
    }

    /// The file's own compilations, or those of the files that include it: one of each kind.
    fn commands_of(&self, file: &Path, all: &Commands) -> Result<Vec<Command>, FileError> {
        if is_unit(file) {
            return all.of(file);
        }
        all.borrowed.get(file, || {
            let includes = Includes::new(self, file, &[]);
            let files = iter::once(file.into()).chain(includes.including_units());
            let commands: Vec<_> = files.map(|file| all.of(&file)).flatten_ok().try_collect()?;
            let kind = |it: &Command| {
                let standard = it
                    .flags
                    .iter()
                    .rfind(|flag| flag.starts_with("-std=") || *flag == "-ansi")
                    .cloned();
                let is_freestanding = it.flags.iter().any(|flag| is_freestanding_flag(flag));
                (it.language, it.has_builtins, is_freestanding, standard, machine_flags(&it.flags))
            };
            Ok(commands.into_iter().unique_by(kind).collect())
        })
    }

    fn language_of(&self, source: &Source, flags: &[String], commands: &[Command]) -> Language {
        let kind = FileKind::of(&source.path);
        let is_built_as = |language| commands.iter().any(|command| command.language == language);
        match (kind, forced_language(flags)) {
            (Some(FileKind::Cpp | FileKind::CppHeader), _) => Language::Cpp,
            (Some(FileKind::C), None) if is_built_as(Language::C) || commands.is_empty() => {
                Language::C
            }
            (Some(FileKind::C), forced) => forced.unwrap_or(Language::Cpp),
            _ if is_built_as(Language::C) => Language::C,
            _ if scan::is_only_cpp(&source.text) => Language::Cpp,
            _ if source.text.contains_str("__cplusplus") => Language::C,
            (_, Some(forced)) => forced,
            _ if self.only_cpp_includes(source, flags) => Language::Cpp,
            _ => Language::C,
        }
    }

    /// Whether a header that would be valid C is known to serve C++ alone.
    fn only_cpp_includes(&self, header: &Source, flags: &[String]) -> bool {
        let tree = self.tree_of(&header.path);
        if tree.as_ref().is_some_and(|it| it.has_c_users) {
            return false;
        }
        match tree.map_or((0, 0), |tree| (tree.c_units, tree.cpp_units)) {
            (0, 0) => last_standard(flags, Language::Cpp).is_some(),
            (0, _) => true,
            (c_units, cpp_units) if c_units >= MOSTLY_C * cpp_units => false,
            _ => {
                let includes = Includes::new(self, &header.path, &[]);
                let mut units = includes.including_units().peekable();
                units.peek().is_some() && units.all(|unit| FileKind::of(&unit) != Some(FileKind::C))
            }
        }
    }
}

fn machine_flags(all: &[String]) -> Vec<String> {
    all.iter().filter(|flag| flags::selects_machine(flag)).cloned().collect()
}

/// One for each command, or one for the flags alone if they select anything.
fn machines(
    commands: &[Command],
    shared: &[String],
    user: &[String],
    database: &Origin,
) -> Vec<Machine> {
    let is_typed = user.iter().any(|flag| flags::selects_machine(flag) && flag.contains('='));
    let machine = |own: &[String], origin: &Origin| Machine {
        flags: machine_flags(&[own, user].concat()),
        origin: if is_typed || *origin == Origin::Default { Origin::User } else { origin.clone() },
        is_optional: false,
    };
    let alone =
        Some(machine(shared, database)).filter(|it| commands.is_empty() && !it.flags.is_empty());
    let all = commands.iter().map(|it| machine(&it.flags, &it.origin)).chain(alone);
    all.unique_by(|it| it.flags.clone()).collect()
}

/// Whether clang takes the flag for a file of that language, which is given apart from the flags.
pub fn suits(flag: &str, language: Language) -> bool {
    match flag.strip_prefix("-std=").and_then(flags::standard) {
        Some((of, _)) => of == language,
        None => !flag.starts_with("-x"),
    }
}

/// The year of the last flag that sets a standard for `language`.
pub fn last_standard(flags: &[String], language: Language) -> Option<u16> {
    flags.iter().rev().find_map(|flag| {
        if flag == "-ansi" {
            return Some(oldest(language));
        }
        let (of, year) = flags::standard(flag.strip_prefix("-std=")?)?;
        (of == language).then_some(year)
    })
}
