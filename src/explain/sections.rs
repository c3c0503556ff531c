//! The parts of an explanation.

use bstr::ByteSlice;
use itertools::Itertools;
use shiftlint_lint::reasons::NoFix;
use shiftlint_lint::{BuildFact, Cost, Fix, Linter, Origin, Probe, Source};
use shiftlint_lowering::probe::ProbeSetup;
use shiftlint_recurrence::{Convention, Radix, Recurrence, Shape, Stair};
use similar::TextDiff;

use crate::audit::form::Form;
use crate::audit::matrix::{self, Judged};
use crate::audit::site::Status;
use crate::audit::table::Table;
use crate::terminal::printable;
use crate::{measure, paths};

pub fn section(title: &str, body: &str) -> String {
    let lines = body.lines().map(|line| format!("{}\n", format!("  {line}").trim_end()));
    format!("{title}\n{}\n", lines.collect::<String>())
}

pub struct Sections<'a> {
    pub linter: &'a Linter,
    pub text: String,
}

impl Sections<'_> {
    pub fn add(&mut self, title: &str, body: &str) {
        self.text += &section(title, body);
    }

    /// `value` is the input's name, or empty.
    pub fn recurrence(&mut self, recurrence: &Recurrence, value: &str) {
        let (form, ty) = (Form::of(recurrence), recurrence.input_type);
        let name = if value.is_empty() { "the value".to_owned() } else { format!("`{value}`") };
        let (step, digits) = match recurrence.levels.radix {
            Radix::Two => (format!("shift by {}", form.shift), "bits"),
            Radix::Ten => (format!("division by {}", form.base), "decimal digits"),
        };
        let convention = match (recurrence.shape, recurrence.convention) {
            (Shape::Ladder, _) => "a chain of tests, with no loop",
            (Shape::Logarithm, _) => "through floating point; the staircase is the exact one",
            (Shape::Formatting, _) => "the length of a text; the staircase leaves out its sign",
            (Shape::Smear, _) => "a run of shifts; the count is the place of the highest bit",
            (_, Convention::DoWhile) => "zero takes one round",
            (_, Convention::Prechecked) => "zero takes no round, or never gets here",
        };
        let threshold = match recurrence.threshold {
            Some(threshold) => format!("{threshold}: the exit test folds to value < {threshold}"),
            None => format!("{}: the count first changes there", recurrence.levels.start_of(1)),
        };
        let range = |signed| recurrence.start.intervals(signed).iter().join(", ");
        let mut facts = vec![
            ("Input", format!("{name}, {ty}")),
            ("Step", step),
            ("Count", format!("{}, in the {digits} of {name}", form.count)),
            ("Convention", format!("{}: {convention}", form.convention)),
            ("Threshold", threshold),
            ("Start range", format!("unsigned {}", range(false))),
            ("", format!("signed {}", range(true))),
        ];
        let excluded = recurrence.excluded.iter();
        facts.extend(excluded.map(|it| ("Excluded", format!("{}: it {}", it.inputs, it.fault))));
        let slip = recurrence
            .slip()
            .map(|it| format!("{} gives {}, not {}", it.input, it.gives, it.meant));
        facts.extend(slip.map(|it| ("Wrong", it)));
        let facts = facts.iter().map(|(label, fact)| format!("{label:13}{fact}")).join("\n");
        self.add("Recurrence", &facts);
        self.staircase(recurrence);
    }

    fn staircase(&mut self, recurrence: &Recurrence) {
        let columns = if recurrence.shape == Shape::Loop { 4 } else { 3 };
        let count = recurrence.count();
        let row = |Stair { inputs, trips, .. }: &Stair| {
            let count = count.evaluate(inputs.min, recurrence.input_type.width);
            let cells = [inputs.min, inputs.max, count.into(), (*trips).into()];
            cells[..columns].iter().map(ToString::to_string).collect()
        };
        let header = &["From", "To", "Count", "Rounds"][..columns];
        let rows = recurrence.stairs.iter().map(row);
        self.text += &Table::new("Staircase", header, rows).for_terminal();
    }

    pub fn proof(&mut self, fix: &Result<Fix, NoFix>) {
        let body = match fix {
            Err(reason) => format!("There is no fix: {reason}."),
            Ok(fix) if fix.assumptions.is_empty() => {
                format!("{}\nThe fix is proved with no assumption, so it is safe.", fix.proof)
            }
            Ok(fix) => {
                let assumptions = fix.assumptions.iter().map(|it| format!("\n- {it}")).join("");
                let lead = "The fix is proved, but unsafe, because it assumes that:";
                format!("{}\n{lead}{assumptions}", fix.proof)
            }
        };
        self.add("Proof", &body);
    }

    pub fn build(&mut self, source: &Source) -> anyhow::Result<()> {
        let line = |BuildFact { topic, value, origin }| {
            let shown = |path| printable(&paths::relative(path).to_string_lossy()).to_string();
            let source = match origin.place() {
                Some((path, Some(line))) => format!("from {}:{line}", shown(path)),
                Some((path, None)) => format!("from {}", shown(path)),
                None if origin == Origin::User => {
                    "from the settings or the command line".to_owned()
                }
                None => "as nothing says otherwise".to_owned(),
            };
            format!("{topic}: {value}, {source}")
        };
        self.add("Build", &self.linter.build_facts(source)?.into_iter().map(line).join("\n"));
        Ok(())
    }

    /// The usual five, after those of `costs` that are not among them.
    pub fn targets(&mut self, costs: &[Cost]) -> anyhow::Result<()> {
        let Some(first) = costs.first() else { return Ok(()) };
        let usual = matrix::judge(self.linter, &first.query)?;
        let own = costs.iter().map(|cost| Judged::new(cost.target.to_string(), cost.clone()));
        // The host is one of the five, but for its vendor.
        let machine = |it: &Judged| it.target.replace("-pc-", "-unknown-");
        let own = own.filter(|own| usual.iter().all(|usual| machine(usual) != machine(own)));
        self.text += &matrix::table(&own.chain(usual.clone()).collect_vec()).for_terminal();
        Ok(())
    }

    pub fn diff(&mut self, name: &str, text: &[u8], fix: &Fix) {
        let fixed = shiftlint_syntax::apply(text, fix.edits());
        let [old, new] = [text, &fixed].map(shiftlint_syntax::without_bom);
        let diff = TextDiff::from_lines(old.to_str_lossy(), new.to_str_lossy());
        let patch = diff.unified_diff().header(name, name).to_string();
        self.text += &format!("Fix ({})\n{patch}\n", Status::of(Some(fix)));
    }

    pub fn timings(&mut self, fix: Option<&Fix>) {
        let no_fix = || Err("not measured: only a loop with a fix is ever run".to_owned());
        match fix.map_or_else(no_fix, |fix| measure::measure(self.linter, fix)) {
            Ok(timings) => {
                let ty = timings[0].input_type;
                let title = format!("Speed on this machine (ns a call, {ty})");
                let rows = timings.iter().map(|it| {
                    let [old, new] = [it.loop_ns, it.fix_ns].map(|time| format!("{time:.2}"));
                    vec![it.inputs.to_string(), old, new, measure::in_words(it)]
                });
                let header = ["Inputs", "Loop", "Fix", "The fix is"];
                self.text += &Table::new(&title, &header, rows).for_terminal();
            }
            Err(reason) => self.add("Speed on this machine", &reason),
        }
    }

    pub fn ir(&mut self, what: &str, probe: Option<&Probe>) -> anyhow::Result<()> {
        let ir = match probe {
            Some(Probe { language, text }) => {
                self.add(&format!("Probe of {what}"), text);
                let shiftlint_lint::Tools { compilers, worker, .. } = &self.linter.tools;
                let ir = ProbeSetup::main(*language).print(compilers, worker, text)?;
                ir.unwrap_or("It compiles only with the project's header.".into())
            }
            None => "There is none: no probe of it was compiled.".into(),
        };
        self.add(&format!("IR of {what}"), ir.trim());
        Ok(())
    }
}
