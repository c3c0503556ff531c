//! Spoils the fixes that shiftlint has proved. The prover must refute each mutant that the real
//! compiler shows to behave differently.

use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use shiftlint_lint::config::Overrides;
use shiftlint_lint::{Applicability, Depth, Finding, Language, Linter, Options, Source};
use shiftlint_lint::{Rule, Staircase};
use shiftlint_lowering::Worker;
use shiftlint_lowering::probe::{Model, NAME, ProbeSetup, prelude};
use shiftlint_recurrence::prove;

use crate::batch::Batch;
use crate::seeds;
use crate::support::subject::Subject;
use crate::support::verify::{Library, differences};
use crate::support::{binary, patch};

const MUTANTS_PER_FIX: usize = 6;

#[rustfmt::skip]
const WRONG_WIDTHS: [(&str, &str); 9] = [
    ("clzll", "clz"), ("clz", "clzll"), ("64", "32"), ("32", "64"), ("u64", "u32"), ("u32", "u16"),
    ("usize", "u32"), ("u128", "u64"), ("long", "short"),
];

/// `probe` with a constant off by one, a clamp dropped or a wrong width, between its markers.
fn mutants(probe: &str) -> Vec<String> {
    static INPUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:SHIFTLINT_IN|\.enter)\(.*").unwrap());
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:SHIFTLINT_OUT|\.leave)\(\d+| \| \w+|\.max\(\d+\)|[[:alnum:]]+").unwrap()
    });
    let start = INPUT.find_iter(probe).last().unwrap().end();
    let (head, code) = probe.split_at(start);
    let mut mutants = Vec::new();
    for token in TOKEN.find_iter(code) {
        let text = token.as_str();
        let widths = WRONG_WIDTHS.iter().filter(|pair| pair.0 == text).map(|pair| pair.1.into());
        let number = text.trim_end_matches(['u', 'l', 'U', 'L']).parse::<u64>();
        let neighbours = number.into_iter().flat_map(|it| [it.checked_sub(1), it.checked_add(1)]);
        let is_clamp = text.starts_with(" | ") || text.starts_with(".max");
        let others = neighbours.flatten().map(|it| it.to_string()).chain(widths);
        for other in others.chain(is_clamp.then(String::new)) {
            mutants.push([head, &code[..token.start()], &other, &code[token.end()..]].concat());
        }
    }
    mutants
}

/// The matcher's probe leaves out the inputs that reach a ladder's error, and a proof does not.
fn original(staircase: &Staircase, fix: &str) -> String {
    let is_only_for_matcher =
        |line: &&str| line.trim().starts_with("if (!(") && !fix.contains(line);
    staircase.probe.text.lines().filter(|line| !is_only_for_matcher(line)).join("\n")
}

struct Mutant<'a> {
    staircase: &'a Staircase,
    original: String,
    text: String,
    is_proved: bool,
}

/// The probes as a library, in which the markers take the arguments and digest the results.
fn library(batch: &Batch, version: &str, probes: Vec<(&Staircase, &str)>) -> Library {
    let language = batch.subject.language();
    let is_rust = language == Language::Rust;
    let markers = if is_rust { include_str!("markers.rs.in") } else { include_str!("markers.h") };
    let mut text = [prelude(language), markers].concat();
    for (part, (staircase, probe)) in (1..).zip(probes) {
        let (name, input) = (format!("marked_{part}"), staircase.recurrence.input);
        let export = if is_rust { "export!" } else { "EXPORT" };
        text +=
            &format!("{}\n{export}(probe_{part}, {name}, {input});\n", probe.replace(NAME, &name));
    }
    let mut build = batch.builds().remove(0);
    match language {
        Language::Rust => build[0] = "rustc".into(),
        Language::C => build.extend(["-w", "-std=gnu17"].map(String::from)),
        Language::Cpp => build.extend(["-w", "-std=gnu++20"].map(String::from)),
    }
    let library = Library::build(&batch.subject, version, text.as_bytes(), &build);
    assert_eq!(library.errors(version).first().map(|error| &error.what), None);
    library
}

fn linter(subject: &Subject) -> Linter {
    let is_rust = subject.language() == Language::Rust;
    let clang_flags = if is_rust { Vec::new() } else { subject.flags.clone() };
    let overrides =
        Overrides { select: Some(Rule::ALL.into()), clang_flags, ..Overrides::default() };
    let roots = vec![subject.folder().to_owned()];
    let mut linter =
        Linter::new(Options { overrides, clang: None, no_cache: true, roots }).unwrap();
    linter.tools.worker = Worker::with_program(binary());
    linter
}

/// The mutants of a finding's safe fix that compile.
fn judge<'a>(linter: &Linter, findings: &'a [Finding], seed: u64) -> Vec<Mutant<'a>> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut pairs = Vec::new();
    for finding in findings {
        let staircase = finding.staircase.as_ref().unwrap();
        let safe = finding.fix.iter().filter(|fix| fix.applicability() == Applicability::Safe);
        let all = safe.flat_map(|fix| {
            let original = original(staircase, &fix.probe.text);
            mutants(&fix.probe.text)
                .into_iter()
                .map(move |text| (staircase, original.clone(), text))
        });
        pairs.extend(rng.choose_multiple(all, MUTANTS_PER_FIX));
    }
    let language = findings[0].staircase.as_ref().unwrap().probe.language;
    let model = if language == Language::Rust { Model::OverflowChecks } else { Model::Lp64 };
    let lower = |probes: Vec<&str>| {
        let unit = ProbeSetup { language, model };
        unit.lower(&linter.tools.compilers, &linter.tools.worker, &probes).unwrap()
    };
    let originals = lower(pairs.iter().map(|pair| &*pair.1).collect());
    let spoilt = lower(pairs.iter().map(|pair| &*pair.2).collect());
    let judged = itertools::izip!(pairs, originals, spoilt).map(
        |((staircase, original, text), lowered, spoilt)| {
            let verdict = prove(&lowered.unwrap(), &spoilt.ok()?, staircase.recurrence.input, &[]);
            Some(Mutant { staircase, original, text, is_proved: verdict.is_ok() })
        },
    );
    judged.flatten().collect()
}

/// For each mutant, whether it behaves differently and whether it was proved.
fn try_batch(seed: u64) -> Vec<(bool, bool)> {
    let batch = Batch::new(seed);
    let linter = linter(&batch.subject);
    let source = Source::new(batch.subject.path(), batch.subject.text());
    let report = linter.check_sources(vec![source], Depth::Fixes);
    assert!(report.errors.is_empty(), "seed {seed}: {:?}", report.errors);
    let mutants = judge(&linter, &report.files[0].findings, seed);
    let originals = mutants.iter().map(|it| (it.staircase, &*it.original));
    let before = library(&batch, "before", originals.collect());
    let after =
        library(&batch, "after", mutants.iter().map(|it| (it.staircase, &*it.text)).collect());
    let differing =
        differences(&before.path, &after.path, &(1..=mutants.len()).collect_vec(), true);
    let fate = |(part, mutant): (usize, Mutant)| {
        let difference = differing.iter().find(|fault| fault.part == part);
        if let Some(difference) = difference.filter(|_| mutant.is_proved) {
            let patch = patch(mutant.original.as_bytes(), mutant.text.as_bytes());
            println!("SURVIVOR in seed {seed}: {}\n{patch}", difference.what);
        }
        (difference.is_some(), mutant.is_proved)
    };
    (1..).zip(mutants).map(fate).collect()
}

#[test]
fn no_mutant_that_behaves_differently_is_proved() {
    let fates: Vec<(bool, bool)> = seeds(150).into_par_iter().flat_map(try_batch).collect();
    let count = |wanted| fates.iter().filter(|&&fate| fate == wanted).count();
    let (refuted, survivors) = (count((true, false)), count((true, true)));
    let (equal, proved) = (fates.len() - refuted - survivors, count((false, true)));
    println!(
        "{} mutants: {refuted} differ and are refuted, {survivors} differ and are proved",
        fates.len()
    );
    println!("{equal} show no difference, of which {proved} are proved");
    assert_eq!(survivors, 0);
    assert!(refuted * 2 > fates.len(), "most mutants should differ");
}
