//! Generated loops through `--fix` and the real compilers. docs/testing.md has the settings.

#[path = "../support/mod.rs"]
mod support;

mod batch;
mod forms;
mod function;
mod idioms;
mod mutants;
mod surroundings;
mod templates;
mod writer;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lint::Language;

use batch::{Batch, LOOPS, formatted};
use support::verify::{Fault, changed_parts, part_of_line, parts, verify};
use support::{patch, setting};

/// The seeds of enough files for `SHIFTLINT_TEST_LOOPS`, from `SHIFTLINT_TEST_SEED` on.
fn seeds(usual_loops: usize) -> std::ops::Range<u64> {
    let first = setting("SEED").unwrap_or(0);
    first..first + setting("LOOPS").unwrap_or(usual_loops).div_ceil(LOOPS) as u64
}

/// What became of one loop.
struct Fate {
    kind: &'static str,
    is_found: bool,
    is_fixed: bool,
    is_faulty: bool,
}

fn faults(batch: &Batch) -> Vec<Fault> {
    let subject = &batch.subject;
    let mut faults = verify(subject, &batch.builds());
    if subject.language() == Language::Rust && faults.is_empty() {
        let untidy = changed_parts(&subject.text(), &formatted(subject)).into_iter();
        faults.extend(untidy.map(|part| Fault { part, what: "rustfmt would change it".into() }));
    }
    faults
}

/// Prints each fault as soon as it is known, since a run may be long.
fn try_batch(seed: u64) -> Vec<Fate> {
    let batch = Batch::new(seed);
    let subject = &batch.subject;
    let report = subject.lint(&["--fix"]).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    let (text, faults) = (subject.text(), faults(&batch));
    let lines =
        report["findings"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap());
    let unfixed = lines.map(|line| part_of_line(&text, line as usize)).collect_vec();
    let (before, after) = (parts(&subject.original), parts(&text));
    for Fault { part, what } in faults.iter().unique_by(|fault| fault.part) {
        let how = subject.options.iter().chain(&subject.flags).join(" ");
        println!(
            "FAULT in seed {seed}, part {part} ({how}): {what}\n{}",
            patch(before[*part], after[*part])
        );
    }
    assert!(faults.iter().all(|fault| fault.part > 0), "seed {seed} failed as a whole");
    let fate = |(part, kind)| Fate {
        kind,
        is_found: before[part] != after[part] || unfixed.contains(&part),
        is_fixed: before[part] != after[part],
        is_faulty: faults.iter().any(|fault| fault.part == part),
    };
    (1..).zip(batch.kinds).map(fate).collect()
}

#[test]
fn no_generated_loop_gets_a_wrong_fix() {
    let fates: Vec<Fate> = seeds(600).into_par_iter().flat_map(try_batch).collect();
    let mut table: BTreeMap<&str, [usize; 4]> = BTreeMap::new();
    for fate in &fates {
        for row in [fate.kind, "all"] {
            let marks = [true, fate.is_found, fate.is_fixed, fate.is_faulty];
            let counts = table.entry(row).or_default();
            counts.iter_mut().zip(marks).for_each(|(count, mark)| *count += usize::from(mark));
        }
    }
    println!("| Kind | Loops | Found | Fixed | Faulty |");
    table.iter().for_each(|(kind, counts)| println!("| {kind} | {} |", counts.iter().join(" | ")));
    let [loops, _, fixed, faulty] = table["all"];
    assert_eq!(faulty, 0, "of {fixed} fixes");
    assert!(fixed * 4 >= loops, "only {fixed} of {loops} loops were fixed");
}
