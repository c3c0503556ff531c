//! Times a probe's loop beside its proved fix, on this machine.

mod inputs;
mod program;

use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use shiftlint_recurrence::ir::{Function, Op, Terminator};
use shiftlint_recurrence::{IntType, match_recurrence};

use crate::probe::ProbeSetup;
use crate::{Compilers, Error, Language, Worker, process};
pub use inputs::Lengths;
use inputs::Starts;

/// A run takes a tenth of a second.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Nanoseconds a call, in the best pass.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    pub inputs: Lengths,
    /// In a template, this need not be the instance that the finding describes.
    pub input_type: IntType,
    pub loop_ns: f64,
    pub fix_ns: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum Untimed {
    #[error("its probe does not compile without the code before it")]
    DoesNotCompile,
    #[error("its probe does more than compute")]
    NotPure,
    #[error("no inputs are known on which its probe ends")]
    NoInputs,
    #[error("the timing program {0}")]
    Program(String),
    #[error(transparent)]
    Tool(#[from] Error),
}

/// `probes` are the loop and the fix that was proved equal to it. They get only inputs of the
/// loop's stairs, and their leading statements, which no proof covers, are left out.
pub fn measure(
    compilers: &Compilers,
    worker: &Worker,
    language: Language,
    probes: [&str; 2],
) -> Result<Vec<Timing>, Untimed> {
    let bare = probes.map(|probe| program::without_leading_statements(language, probe));
    let [Some(old), Some(new)] = &bare else { return Err(Untimed::NotPure) };
    let lowered = ProbeSetup::main(language).lower(compilers, worker, &[probes[0], old, new])?;
    let [Ok(whole), Ok(old_ir), Ok(new_ir)] = &lowered[..] else {
        return Err(Untimed::DoesNotCompile);
    };
    if !(is_pure(old_ir) && is_pure(new_ir)) {
        return Err(Untimed::NotPure);
    }
    let recurrence = match_recurrence(whole).map_err(|_| Untimed::NoInputs)?;
    let starts = Starts::new(whole, &recurrence).ok_or(Untimed::NoInputs)?;

    let failed = |error| Untimed::Program(format!("could not be run: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let path = folder.path().join("timing").with_extension(std::env::consts::EXE_EXTENSION);
    let text = program::text(language, [old, new], &starts.constants);
    let built = compilers.of(language).build(language, &text, &path)?;
    if !built.success {
        let complaint = built.stderr.lines().find(|line| line.contains("error"));
        return Err(Untimed::Program(format!("does not build: {}", complaint.unwrap_or_default())));
    }
    let time = |inputs| {
        let mut command = Command::new(&path);
        let output = process::run(command.current_dir(&folder), &starts.rows(inputs), TIME_LIMIT);
        let output = output.map_err(failed)?.ok_or(Untimed::Program("timed out".into()))?;
        let times = String::from_utf8_lossy(&output.stdout);
        match times.split_whitespace().map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(loop_ns), Ok(fix_ns)] => {
                Ok(Timing { inputs, input_type: recurrence.input_type, loop_ns, fix_ns })
            }
            _ => {
                let complaint = String::from_utf8_lossy(&output.stderr);
                Err(Untimed::Program(process::describe_crash(
                    output.status,
                    complaint.lines().next(),
                )))
            }
        }
    };
    Lengths::ALL.into_iter().map(time).collect()
}

/// Whether the only calls, panics aside, are those that give each variable its first value.
fn is_pure(probe: &Function) -> bool {
    let blocks = probe.blocks.iter().filter(|block| block.terminator != Terminator::Trap);
    let ops = blocks.flat_map(|block| &block.instructions).map(|&id| &probe.values[id].op);
    let calls = ops.clone().filter(|op| op.has_effect());
    calls.count() == ops.filter(|op| matches!(op, Op::Input { .. })).count()
}
