//! A rewrite's verdict on the targets that most projects serve.

use serde::Serialize;
use shiftlint_lint::{Cost, Linter, Target, Verdict};
use shiftlint_lowering::{CostQuery, Error};

use super::table::Table;

pub const TARGETS: [(&str, &str); 5] = [
    ("x86-64", "x86_64-unknown-linux-gnu"),
    ("AArch64", "aarch64-unknown-linux-gnu"),
    ("ARMv7", "armv7-unknown-linux-gnueabihf"),
    ("RISC-V", "riscv64-unknown-linux-gnu"),
    ("RISC-V with Zbb", "riscv64-unknown-linux-gnu:+zbb"),
];

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    pub name: String,
    pub target: String,
    pub verdict: Verdict,
    pub reason: String,
    /// In instructions.
    pub closed_form: u32,
    pub per_round: u32,
}

impl Judged {
    pub fn new(name: String, cost: Cost) -> Self {
        let Cost { target, verdict, reason, closed_form, per_round, .. } = cost;
        Self { name, target: target.to_string(), verdict, reason, closed_form, per_round }
    }
}

/// One for each of [`TARGETS`].
pub fn judge(linter: &Linter, query: &CostQuery) -> Result<Vec<Judged>, Error> {
    let judge = |(name, target): (&str, &str)| {
        Ok(Judged::new(name.into(), linter.tools.worker.cost(&target.parse::<Target>()?, query)?))
    };
    TARGETS.into_iter().map(judge).collect()
}

pub fn table(matrix: &[Judged]) -> Table {
    let row = |it: &Judged| {
        let [closed_form, per_round] = [it.closed_form, it.per_round].map(|n| n.to_string());
        vec![it.name.clone(), it.verdict.to_string(), closed_form, per_round, it.reason.clone()]
    };
    let header = ["Target", "Verdict", "Closed form", "One round", "Why"];
    Table::new("Targets (sizes in instructions)", &header, matrix.iter().map(row))
}
