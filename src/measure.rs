//! `--measure`: a loop's speed beside its fix's, and how it is worded.

use shiftlint_lint::{Fix, Linter};
use shiftlint_lowering::timing::{self, Timing};

/// Ratios nearer to one than this come and go between runs.
const NOISE: f64 = 1.05;

/// It takes a `Fix` so that only proved code is ever run.
pub fn measure(linter: &Linter, fix: &Fix) -> Result<Vec<Timing>, String> {
    if !fix.can_be_timed() {
        return Err("not measured: the fix changes results or drops a library's call".to_owned());
    }
    let probes = [&*fix.original.text, &*fix.probe.text];
    timing::measure(&linter.tools.compilers, &linter.tools.worker, fix.probe.language, probes)
        .map_err(|reason| format!("not measured: {reason}"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Faster,
    Same,
    Slower,
}

impl Change {
    pub fn of(timing: &Timing) -> Self {
        match timing.loop_ns / timing.fix_ns {
            NOISE.. => Self::Faster,
            speed if 1.0 / speed >= NOISE => Self::Slower,
            _ => Self::Same,
        }
    }
}

/// What the fix does to the speed: "3.1× faster", "1.4× slower".
pub fn in_words(timing: &Timing) -> String {
    match Change::of(timing) {
        Change::Faster => format!("{:.2}× faster", timing.loop_ns / timing.fix_ns),
        Change::Same => "no change".to_owned(),
        Change::Slower => format!("{:.2}× slower", timing.fix_ns / timing.loop_ns),
    }
}

#[cfg(test)]
mod tests {
    use shiftlint_lowering::timing::Lengths;
    use shiftlint_recurrence::IntType;

    use super::*;

    #[test]
    fn a_loss_is_worded_like_a_gain() {
        let input_type = IntType { width: 64, signed: false };
        let words = |loop_ns, fix_ns| {
            in_words(&Timing { inputs: Lengths::Mixed, input_type, loop_ns, fix_ns })
        };
        assert_eq!(words(6.0, 2.0), "3.00× faster");
        assert_eq!(words(2.0, 6.0), "3.00× slower");
        assert_eq!(words(2.0, 2.04), "no change");
    }
}
