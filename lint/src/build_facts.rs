//! What is taken for a file's build, and what says so.

use shiftlint_project::Origin;
use shiftlint_syntax::{Language, Source};

use crate::error::Error;
use crate::linter::Linter;
use crate::open_file::{BuildContext, OpenFile};

pub struct BuildFact {
    pub topic: &'static str,
    pub value: String,
    pub origin: Origin,
}

impl Linter {
    pub fn build_facts(&self, source: &Source) -> Result<Vec<BuildFact>, Error> {
        let settings = self.settings.for_file(&source.path)?.settings.clone();
        let file = OpenFile::open(&self.tools, source.clone(), settings, Vec::new())?;
        let mut facts = Vec::new();
        let mut add = |topic, value: String, origin: &Origin| {
            facts.push(BuildFact { topic, value, origin: origin.clone() })
        };
        match &file.context {
            BuildContext::Rust(package) => {
                let version = package.rust_version.map_or_else(|| file.rustc_version(), Ok)?;
                add("Rust version", format!("1.{version}"), &package.version_origin);
            }
            BuildContext::C(build) => {
                let known = file.portability();
                let language = if build.language == Language::C { "C" } else { "C++" };
                let cap = if known.is_standard_capped {
                    " (not every build plainly has the newer one)"
                } else {
                    ""
                };
                add(
                    "Standard",
                    format!("{language}{:02}{cap}", known.standard % 100),
                    &known.standard_origin,
                );
                let compilers = if known.lacks_builtins {
                    "some without the GNU builtins"
                } else {
                    "GCC and clang"
                };
                add("Compilers", compilers.to_owned(), &known.compilers_origin);
                if let Some(origin) = &known.device_includer {
                    add("Compilers", "one for a graphics processor".to_owned(), origin);
                }
            }
        }
        for target in file.targets() {
            let topic = if target.is_optional { "Optional target" } else { "Target" };
            let shortfall = target.shortfall().map(|it| format!(" ({it})")).unwrap_or_default();
            add(topic, format!("{}{shortfall}", target.named), &target.origin);
        }
        Ok(facts)
    }
}
