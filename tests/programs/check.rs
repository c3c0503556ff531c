//! Judges what shiftlint makes of a case.

use std::collections::HashMap;
use std::process::Output;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use serde_json::Value;

use crate::case::{Case, Expect};
use crate::project::Project;
use crate::support::require;

/// The first fault, with all that shiftlint has said of the case.
pub fn check(project: &Project) -> Result<(), String> {
    let case = project.case;
    for program in &case.needs {
        let is_there = project.shell(&format!("command -v {program}")).status.success();
        require(is_there, &format!("install {program}"))?;
    }
    let report: Value = serde_json::from_str(&project.lint("--format=json")?).unwrap();
    let said = project.lint("--format=concise")?;
    let verdict = fix(project).and_then(|changed| meets_header(case, &report, &said, &changed));
    verdict.map_err(|fault| format!("{fault}\n{said}"))
}

/// The text of the files that `--fix` changes, if it does no harm.
fn fix(project: &Project) -> Result<String, String> {
    let original = project.snapshot();
    project.lint("--fix")?;
    let fixed = project.snapshot();
    let changed = fixed.iter().filter(|&(path, text)| original.get(path) != Some(text));
    let changed = changed.map(|(_, text)| text).join("");
    if !changed.is_empty() {
        project.lint("--fix")?;
        require(project.snapshot() == fixed, "a second --fix changed it again")?;
        compare(project).map_err(|fault| format!("{fault}\n{changed}"))?;
    }
    Ok(changed)
}

/// Runs the project as it is, and then the original in the same folder.
pub fn compare(project: &Project) -> Result<(), String> {
    let Case { run, prints, .. } = project.case;
    let outputs = || run.iter().map(|script| project.shell(script)).collect_vec();
    let after = outputs();
    project.unpack();
    for (old, new) in outputs().iter().zip(&after) {
        require(old.status.success(), &format!("the case itself fails: {}", old.stderr.as_bstr()))?;
        let complaint = new.stderr.as_bstr();
        require(new.status.success(), &format!("the fixed program fails: {complaint}"))?;
        let (printed, right) = (new.stdout.trim().as_bstr(), old.stdout.trim().as_bstr());
        let (is_right, right) = match prints {
            Some(stated) => (printed == stated, stated.as_bytes().as_bstr()),
            None => (new.stdout == old.stdout, right),
        };
        require(is_right, &format!("it prints {printed:?}, not {right:?}"))?;
        let known = warnings(old);
        for (option, count) in warnings(new) {
            let fault = format!("a new warning: {}\n{complaint}", option.as_bstr());
            require(known.get(option) >= Some(&count), &fault)?;
        }
    }
    Ok(())
}

/// How many there are of each option. A message may name what the fix has changed.
fn warnings(output: &Output) -> HashMap<&[u8], usize> {
    static WARNING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)\d: warning: .*?(?:\[(-W[\w=+-]+)\])?$").unwrap());
    let found = WARNING.captures_iter(&output.stderr);
    found.map(|found| found.get(1).map_or(&[][..], |option| option.as_bytes())).counts()
}

fn meets_header(case: &Case, report: &Value, said: &str, changed: &str) -> Result<(), String> {
    let findings = report["findings"].as_array().unwrap();
    let (is_reported, is_changed) = (!findings.is_empty(), !changed.is_empty());
    let offers_fix = findings.iter().any(|finding| finding["fix"]["applicability"] == "safe");
    require(is_changed || !offers_fix, "the report offers a safe fix that --fix does not apply")?;
    match case.expect {
        Expect::Fix | Expect::Report => require(is_reported, "it is not reported")?,
        Expect::Safe => {}
        Expect::Keep => require(!is_changed, "it is changed")?,
        Expect::Silent => require(
            !is_reported && !is_changed && report["unconfirmed"][0].is_null(),
            "it is reported, unconfirmed or changed",
        )?,
    }
    require(is_changed || case.expect != Expect::Fix, "it is not rewritten")?;
    for has in &case.has {
        require(has.is_match(changed), &format!("the fixed text lacks /{has}/\n{changed}"))?;
    }
    for lacks in &case.lacks {
        require(!lacks.is_match(changed), &format!("the fixed text has /{lacks}/\n{changed}"))?;
    }
    for says in &case.says {
        let is_said = says.is_match(said) || says.is_match(&report.to_string());
        require(is_said, &format!("the report does not say /{says}/"))?;
    }
    Ok(())
}
