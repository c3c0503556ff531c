//! The machines that a rewrite must pay on.

mod names;
#[cfg(test)]
mod tests;

use std::{fmt, str::FromStr};

use inkwell::targets::TargetMachine;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The `-m` switches that change the code for a count. LLVM has the same names for them.
const X86_SWITCHES: [&str; 4] = ["lzcnt", "popcnt", "bmi", "bmi2"];

/// `TRIPLE[:FEATURES]`, where the features are a list such as `haswell,+lzcnt,-bmi`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target {
    pub triple: String,
    pub cpu: Option<String>,
    /// Each begins with `+` or `-`.
    pub features: Vec<String>,
}

impl Target {
    /// The host's triple with its baseline CPU.
    pub fn host() -> Self {
        Self::baseline(&TargetMachine::get_default_triple().as_str().to_string_lossy())
    }

    fn baseline(triple: &str) -> Self {
        Self { triple: triple.into(), cpu: None, features: Vec::new() }
    }

    /// The target, CPU and features that clang flags select.
    pub fn from_flags(flags: &[String]) -> Self {
        let flags = flags.iter().map(String::as_str).collect_vec();
        let joined = |option: &str| flags.iter().rev().find_map(|flag| flag.strip_prefix(option));
        let last_of =
            |names: &[&str]| flags.iter().rev().find(|flag| names.contains(flag)).copied();
        let triple = (0..flags.len()).rev().find_map(|index| match flags[index] {
            "-target" | "--target" => flags.get(index + 1).copied(),
            flag => flag.strip_prefix("--target="),
        });
        // After a `+` come extensions, in the driver's own names. None of them bears on a count.
        let [march, mcpu, mmcu] =
            ["-march=", "-mcpu=", "-mmcu="].map(|option| joined(option)?.split('+').next());
        let thumb = last_of(&["-mthumb", "-mno-thumb", "-marm"]).map(|flag| flag == "-mthumb");

        let triple = triple.or_else(|| names::implied_triple(march.or(mcpu).or(mmcu), thumb));
        let mut target = triple.map_or_else(Self::host, Self::baseline);
        let architecture = target.architecture().to_owned();
        let cpu = if names::is_x86(&architecture) {
            match last_of(&["-m32", "-m64", "-mx32"]) {
                Some("-m32") if architecture == "x86_64" => target.set_architecture("i686"),
                Some("-m64" | "-mx32") => target.set_architecture("x86_64"),
                _ => {}
            }
            target.features.extend(flags.iter().filter_map(|flag| x86_switch(flag)));
            march
        } else if architecture.starts_with("riscv") {
            if let Some((architecture, features)) = march.and_then(names::riscv_isa) {
                target.set_architecture(architecture);
                target.features = features;
            }
            mcpu
        } else if let Some(own_version) = names::arm_version(&architecture) {
            let version =
                march.and_then(names::arm_version).unwrap_or(own_version).replace('-', "");
            let thumb = thumb.unwrap_or(architecture.starts_with("thumb"));
            target.set_architecture(&format!("{}{version}", if thumb { "thumb" } else { "arm" }));
            mcpu
        } else if architecture == "avr" {
            mmcu
        } else {
            mcpu.or(march.filter(|march| !march.starts_with("arm")))
        };
        Self { cpu: cpu.map(Into::into), ..target }
    }

    /// The same machine, with what a compiler's driver would assume spelt out.
    pub(crate) fn for_back_end(&self) -> Self {
        let mut target = self.clone();
        let (architecture, triple) = (self.architecture(), &self.triple);
        let cpu = self.cpu.as_deref().unwrap_or_default();
        if names::is_x86(architecture) && cpu.is_empty() {
            let baseline = if architecture.starts_with('i') { architecture } else { "x86-64" };
            target.cpu = Some(baseline.into());
        } else if let Some(letters) = names::riscv_letters(architecture) {
            target.set_architecture(&architecture[..architecture.len() - letters.len()]);
            let has_base = self.features.iter().any(|feature| feature == "+i" || feature == "+e");
            let assumed = match letters {
                "a23" => vec!["+rva23u64".to_owned()],
                "" if has_base || !cpu.is_empty() => Vec::new(),
                "" if triple.contains("android") => names::riscv_extensions("gcb"),
                "" if triple.contains("linux") => names::riscv_extensions("gc"),
                "" => names::riscv_extensions("imac"),
                _ => names::riscv_extensions(letters),
            };
            target.features.splice(..0, assumed);
        } else if let Some(version) = names::arm_version(architecture) {
            // The microcontroller profile has no other instruction set.
            let microcontroller = version.contains('m') || names::is_arm_microcontroller(cpu);
            let thumb = microcontroller || architecture.starts_with("thumb");
            let version = match version {
                "" if !cpu.is_empty() => "",
                "" if triple.contains("android") => "v7a",
                "" if triple.ends_with("hf") => "v6",
                "" if triple.contains("linux") => "v5te",
                "v7neon" => "v7a",
                _ => version,
            };
            target.set_architecture(&format!("{}{version}", if thumb { "thumb" } else { "arm" }));
        } else if let Some(generation @ 1..) =
            cpu.strip_prefix("power").and_then(|n| n.parse::<u32>().ok())
        {
            target.cpu = Some(format!("pwr{generation}"));
        }
        target
    }

    fn architecture(&self) -> &str {
        self.triple.split('-').next().unwrap_or_default()
    }

    fn set_architecture(&mut self, architecture: &str) {
        self.triple.replace_range(..self.architecture().len(), architecture);
    }
}

fn x86_switch(flag: &str) -> Option<String> {
    let name = flag.strip_prefix("-m")?;
    let (sign, name) = name.strip_prefix("no-").map_or(('+', name), |name| ('-', name));
    X86_SWITCHES.contains(&name).then(|| format!("{sign}{name}"))
}

/// Checks the form only. Whether LLVM knows the names is for [`crate::Worker::validate`] to say.
impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (triple, list) = text.split_once(':').unwrap_or((text, ""));
        let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        let (features, cpus): (Vec<_>, Vec<_>) =
            items.partition(|item| item.starts_with(['+', '-']));
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
        };
        let names = features.iter().map(|feature| &feature[1..]).chain(cpus.iter().copied());
        if cpus.len() > 1 || !names.chain([triple]).all(is_name) {
            return Err(Error::UnknownTarget(format!(
                "`{}` is not a target: write a triple, then optionally a colon and a list of one \
                 CPU and any +features or -features, as in `riscv64-unknown-linux-gnu:+zbb`",
                text.escape_debug()
            )));
        }
        Ok(Self {
            triple: triple.into(),
            cpu: cpus.first().map(ToString::to_string),
            features: features.into_iter().map(Into::into).collect(),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = self.cpu.iter().chain(&self.features).join(",");
        write!(f, "{}{}{list}", self.triple, if list.is_empty() { "" } else { ":" })
    }
}
