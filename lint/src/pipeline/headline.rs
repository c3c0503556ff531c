//! The one line that says what a finding computes, and where it goes wrong.

use itertools::Itertools;
use shiftlint_recurrence::{Fault, Flaw, Int, Mend, Recurrence, Shape, Slip};
use shiftlint_site::{Site, Variation};
use shiftlint_syntax::Form;

use super::matching::Matched;

pub fn headline(matched: &Matched) -> String {
    let (site, recurrence, value) =
        (&matched.resolved.site, &matched.recurrences[0], matched.value());
    let count = recurrence.count();
    let claim = match (&site.candidate.form, recurrence.shape) {
        (_, Shape::Smear) => format!("this smear sets the bits of `{value}` below its highest"),
        (_, Shape::Formatting) => {
            let sign = if recurrence.counts_sign { " and its sign" } else { "" };
            format!("this formats `{value}` only to count `{count}`{sign}")
        }
        (form, shape) => {
            let kind = match (form, shape) {
                (Form::Recursion { .. }, _) => "recursion".to_owned(),
                (Form::Successors { .. }, _) => "iterator".to_owned(),
                (_, Shape::Loop) => format!("{} loop", recurrence.convention),
                _ => shape.to_string(),
            };
            let part = recurrence.low_bits.map(|bits| format!("the low {bits} bits of "));
            format!("this {kind} computes `{count}` of {}`{value}`", part.unwrap_or_default())
        }
    };
    let steps = site.environment.names.iter().filter(|name| name.variation == Variation::Step);
    let instance =
        steps.map(|name| format!(", where `{}` is {}", name.name, recurrence.levels.step)).join("");
    let fault = recurrence.flaw.as_ref().map(|flaw| fault(site, recurrence, flaw));
    format!("{claim}{instance}{}", fault.unwrap_or_default())
}

fn fault(site: &Site, recurrence: &Recurrence, flaw: &Flaw) -> String {
    let is_generic = site.has(Variation::OpenType) || site.has(Variation::ConfinedType);
    let ty = if is_generic { format!("the {} ", recurrence.input_type) } else { String::new() };
    let example = flaw.slip.map(|Slip { input, gives, meant }| match flaw.mend {
        Mend::Smear => format!("gives {gives:#x}, not {meant:#x}, for {input:#x}"),
        _ => format!("gives {gives}, not {meant}, for {ty}{input}"),
    });
    match (&flaw.mend, example) {
        (Mend::Rung { found, meant, .. }, Some(example)) => {
            format!(", but steps at {found} instead of {meant}, and so {example}")
        }
        (Mend::Smear, Some(example)) => format!(", but misses some: it {example}"),
        (_, example) => {
            let zero = match flaw.at_zero {
                None => "zero does not reach it".to_owned(),
                // A probe makes an `i64` of a result that stays in floating point.
                Some(Ok(count)) if count != Int::from(i64::MIN) => format!("zero gives {count}"),
                Some(Ok(_) | Err(Fault::Undefined)) => "for zero it has no finite value".to_owned(),
                Some(Err(fault)) => format!("for zero it {fault}"),
            };
            // As where `v + 1` wraps to zero.
            let undefined = recurrence.excluded.iter().find(|it| it.inputs.min > 0);
            let undefined = undefined.map(|it| format!("has no result for {ty}{}", it.inputs.min));
            let fault = example.or(undefined).map(|it| format!("but {it}"));
            format!(", {}; {zero}", fault.as_deref().unwrap_or("rightly but slowly"))
        }
    }
}
