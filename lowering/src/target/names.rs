//! Turns the names that clang, gcc and rustc take into those of LLVM's back ends.

pub(super) fn is_x86(architecture: &str) -> bool {
    matches!(architecture, "x86_64" | "amd64" | "i386" | "i486" | "i586" | "i686")
}

/// What follows `arm` or `thumb` in the name of a 32-bit architecture.
pub(super) fn arm_version(architecture: &str) -> Option<&str> {
    let version = architecture.strip_prefix("arm").or(architecture.strip_prefix("thumb"))?;
    (version.is_empty() || version.starts_with('v')).then_some(version)
}

pub(super) fn is_arm_microcontroller(cpu: &str) -> bool {
    ["cortex-m", "sc000", "sc300", "star-mc"].iter().any(|family| cpu.starts_with(family))
}

/// A cross gcc needs no `--target`, so the name of its machine may be the only clue.
pub(super) fn implied_triple(machine: Option<&str>, thumb: Option<bool>) -> Option<&'static str> {
    let machine = machine.unwrap_or_default();
    let is = |families: &[&str]| families.iter().any(|family| machine.starts_with(family));
    let is_arm = is(&["arm", "cortex-", "neoverse-"]);
    let has_64_bits = is(&["armv8", "armv9", "neoverse-", "cortex-x"]) && !machine.contains("-m")
        || machine.strip_prefix("cortex-a").is_some_and(|n| n.parse().is_ok_and(|n: u32| n > 32));
    if is(&["rv"]) {
        Some("riscv64-unknown-none-elf")
    } else if is(&["atmega", "attiny", "atxmega", "avr"]) {
        Some("avr-unknown-unknown")
    } else if has_64_bits && thumb.is_none() {
        Some("aarch64-unknown-none-elf")
    } else {
        (is_arm || thumb == Some(true)).then_some("arm-unknown-none-eabi")
    }
}

/// What rustc appends to the architecture: `gc` in `riscv64gc`.
pub(super) fn riscv_letters(architecture: &str) -> Option<&str> {
    architecture.strip_prefix("riscv32").or(architecture.strip_prefix("riscv64"))
}

/// The architecture and features of `rv64gc_zbb`, or of a profile such as `rva22u64`.
pub(super) fn riscv_isa(isa: &str) -> Option<(&'static str, Vec<String>)> {
    let (first, others) = isa.split_once('_').unwrap_or((isa, ""));
    let architecture = if first.contains("32") { "riscv32" } else { "riscv64" };
    match isa.strip_prefix("rv32").or(isa.strip_prefix("rv64")) {
        Some(extensions) => Some((architecture, riscv_extensions(extensions))),
        None if isa.starts_with("rv") => {
            Some((architecture, [vec![format!("+{first}")], riscv_extensions(others)].concat()))
        }
        None => None,
    }
}

/// Single letters may run together; longer names start with `s`, `x` or `z` and end at `_`.
pub(super) fn riscv_extensions(list: &str) -> Vec<String> {
    let mut features = Vec::new();
    for part in list.split('_') {
        let (letters, long) = part.split_at(part.find(['s', 'x', 'z']).unwrap_or(part.len()));
        // `p` only ever parts the two numbers of a version, as in `m2p0`.
        let letters = letters.replace('g', "imafd");
        let letters = letters.chars().filter(|&letter| !letter.is_ascii_digit() && letter != 'p');
        features.extend(letters.map(|letter| format!("+{letter}")));
        if !long.is_empty() {
            features.push(format!("+{}", without_version(long)));
        }
    }
    features
}

fn without_version(extension: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let name = extension.trim_end_matches(is_digit);
    match name.strip_suffix('p') {
        Some(major) if name != extension && major.ends_with(is_digit) => {
            major.trim_end_matches(is_digit)
        }
        _ => name,
    }
}
