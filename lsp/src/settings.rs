//! The editor's `shiftlint` settings, which override `shiftlint.toml` as the command line does.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use shiftlint_lint::{Options, Selector};

pub const SECTION: &str = "shiftlint";

/// An empty or absent value overrides nothing. Other keys are the editor's own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditorSettings {
    select: Option<Vec<Selector>>,
    ignore: Option<Vec<Selector>>,
    targets: Option<Vec<String>>,
    build_directory: Option<PathBuf>,
}

impl EditorSettings {
    /// Takes the section, or an object that holds it. `None` if the editor said nothing.
    pub fn parse(value: &Value) -> Result<Option<Self>, String> {
        let named = value.get(SECTION);
        let section = named.unwrap_or(value);
        // Lua writes an empty table as `[]`.
        let settings = if section.is_null() || section.as_array().is_some_and(Vec::is_empty) {
            Self::default()
        } else {
            Self::deserialize(section).map_err(|error| in_editor_settings(&error))?
        };
        Ok((named.is_some() || !settings.is_empty()).then_some(settings))
    }

    fn is_empty(&self) -> bool {
        self.select.iter().chain(&self.ignore).all(Vec::is_empty)
            && self.targets.iter().all(Vec::is_empty)
            && self.build_directory.iter().all(|it| it.as_os_str().is_empty())
    }

    pub fn lay_over(&self, options: &mut Options) -> Result<(), String> {
        let overrides = &mut options.overrides;
        let selected = Selector::rules(self.select.as_deref().unwrap_or_default());
        if !selected.is_empty() {
            overrides.select = Some(selected);
        }
        overrides.ignore.extend(Selector::rules(self.ignore.as_deref().unwrap_or_default()));
        let targets: Result<Vec<_>, _> = self.targets.iter().flatten().map(|t| t.parse()).collect();
        let targets = targets.map_err(|error| in_editor_settings(&error))?;
        if !targets.is_empty() {
            overrides.targets = targets;
        }
        if let Some(folder) = self.build_directory.as_ref().filter(|it| !it.as_os_str().is_empty())
        {
            let in_roots = options.roots.iter().map(|root| root.join(folder));
            let found = in_roots.clone().find(|path| path.exists()).or(in_roots.clone().next());
            overrides.build_dir = Some(found.unwrap_or_else(|| folder.clone()));
        }
        Ok(())
    }
}

fn in_editor_settings(error: &dyn std::fmt::Display) -> String {
    format!("in the editor's settings: {error}")
}
