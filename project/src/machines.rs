//! The machines that a project compiles a file for.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use toml::Value;

use crate::build_files::{
    BuildFile, BuildFiles, MachineLine, is_build_file, is_makefile, is_tool_file, links_bare,
};
use crate::configuration::{Build, Machine};
use crate::layout::{cargo_configurations, folder_of, is_side_project, is_vendored_apart};
use crate::origin::Origin;
use crate::projects::Projects;
use crate::standards::governs;
use crate::tree::{file_name, filter_texts};

impl Projects {
    /// The database and the user's flags know better than the build files, whose machines then are optional.
    pub fn machines(&self, file: &Path, build: &Build) -> Vec<Machine> {
        if build.machines.iter().any(|it| it.origin == Origin::User) {
            return build.machines.clone();
        }
        let declared = self.declared_machines(file);
        if build.machines.is_empty() {
            return declared;
        }
        let others = declared
            .into_iter()
            .filter(|it| !it.flags.is_empty())
            .map(|it| Machine { is_optional: true, ..it });
        build.machines.iter().cloned().chain(others).collect()
    }

    fn declared_machines(&self, file: &Path) -> Vec<Machine> {
        let (mut usual, mut others) = (Machine::default(), Vec::new());
        let all = self.build_files(file);
        let has_own_compiler = |it: &&BuildFile| {
            is_makefile(&it.path)
                && governs(&it.path, file)
                && it.text.lines().any(|line| {
                    line.split([' ', ':', '=']).next() == Some("CC") && !line.contains('$')
                })
                && !it.text.contains("include ")
        };
        let nearest = all.iter().filter(has_own_compiler).max_by_key(|it| it.path.iter().count());
        let is_overridden = |it: &BuildFile| {
            nearest.is_some_and(|own| {
                is_makefile(&it.path)
                    && !it.path.starts_with(folder_of(&own.path))
                    && !it.text.contains(&*file_name(file).to_string_lossy())
            })
        };
        let bears = |it: &&BuildFile| {
            let is_entry = is_makefile(&it.path) || it.path.ends_with("CMakeLists.txt");
            let is_seen = if governs(&it.path, file) {
                !is_overridden(it)
            } else {
                !is_entry || it.text.contains("..")
            };
            let is_apart =
                if links_bare(it.text.as_bytes()) { is_vendored_apart } else { is_side_project };
            is_seen && !is_apart(&it.path, file)
        };
        let scripts = self.bare_metal_scripts(file);
        for declaring in
            all.iter().chain(&*scripts).filter(bears).sorted_by_key(|it| it.path.iter().count())
        {
            let path = &declaring.path;
            let is_main =
                governs(path, file) && (is_makefile(path) || path.ends_with("CMakeLists.txt"));
            for MachineLine { flags, is_plain, offset } in &declaring.declarations.machines {
                let origin = declaring.origin(*offset);
                // A second processor is that of another board.
                let names_cpu = |all: &[String]| all.iter().any(|it| it.starts_with("-mcpu="));
                if !(is_main && *is_plain) || (names_cpu(flags) && names_cpu(&usual.flags)) {
                    others
                        .push((path, Machine { flags: flags.clone(), origin, is_optional: true }));
                    continue;
                }
                if usual.flags.is_empty() {
                    usual.origin = origin;
                }
                usual.flags.extend_from_slice(flags);
            }
        }
        // A line such as `-march=rv32i` goes with the compiler that its file names last before it.
        let mut compiler = None;
        let others = others.into_iter().map(|(path, machine)| {
            let own = machine.flags.iter().find(|it| it.starts_with("--target="));
            compiler = own
                .map(|it| (path, it.clone()))
                .or(compiler.take().filter(|it: &(_, _)| it.0 == path));
            let flags =
                usual.flags.iter().chain(compiler.as_ref().map(|it| &it.1)).chain(&machine.flags);
            Machine { flags: flags.dedup().cloned().collect(), ..machine }
        });
        let others = others.collect_vec();
        [usual].into_iter().chain(others).unique_by(|it| it.flags.clone()).collect()
    }

    /// Other scripts are not read: CI cross-compiles much that needs to be fast only elsewhere.
    fn bare_metal_scripts(&self, file: &Path) -> BuildFiles {
        let Some(root) = self.root_of(file) else { return BuildFiles::default() };
        self.bare_metal_scripts.get(&root, || {
            let tree = self.trees.get(&root);
            let scripts = tree.files.iter().filter(|it| is_tool_file(it) && !is_build_file(it));
            let scripts = scripts.map(|it| &**it).collect_vec();
            let bare = filter_texts(&scripts, |_, text| {
                (links_bare(text) && !text.contains(&0)).then_some(())
            });
            Arc::new(bare.into_iter().filter_map(|(path, ())| BuildFile::read(path)).collect())
        })
    }

    /// The `build.target` of the nearest Cargo configuration that has one.
    pub fn rust_machines(&self, file: &Path) -> Vec<Machine> {
        let configured = cargo_configurations(file).find_map(|path| {
            let targets = match self.value(&path, &["build", "target"]).ok()?? {
                Value::Array(targets) => targets,
                target => vec![target],
            };
            let machine = |triple: &str| Machine {
                flags: vec![format!("--target={triple}")],
                origin: Origin::Text(path.clone(), triple.into()),
                is_optional: false,
            };
            Some(targets.iter().filter_map(Value::as_str).map(machine).collect_vec())
        });
        configured.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![Machine::default()])
    }
}
