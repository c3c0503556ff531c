use Verdict::*;
use itertools::{Itertools, iproduct};
use shiftlint_recurrence::{Int, IntType, Interval, Levels, Radix, Sign};

use super::*;

const X86_64: &str = "x86_64-unknown-linux-gnu";

/// The levels of `do { x /= radix^step; } while (x)` over a whole type.
fn levels(radix: Radix, step: u32, sign: Sign, width: u32) -> Levels {
    let signed = matches!(sign, Sign::Lowest | Sign::Magnitude | Sign::Complement);
    let max = IntType { width, signed }.values().max + Int::from(sign == Sign::Magnitude);
    let top = radix.digits(max).div_ceil(step) - 1;
    let sizes = Interval::new(0, max);
    Levels { radix, step, sign, factor: 1, exponent: step, strict: false, top, sizes }
}

fn shifts(width: u32, step: u32) -> Levels {
    levels(Radix::Two, step, Sign::NeverNegative, width)
}

fn queries(levels: Levels, width: u32) -> Vec<CostQuery> {
    let (shape, max_trips) = (Shape::Loop, levels.top + 1);
    let spellings = levels.spellings(1).into_iter();
    spellings
        .map(|count| CostQuery { shape, width, is_pointer_sized: false, levels, max_trips, count })
        .collect()
}

fn cost(target: &str, query: &CostQuery) -> Cost {
    measure(&target.parse().unwrap(), query).unwrap()
}

fn cheapest(target: &str, levels: Levels, width: u32) -> (Count, Cost) {
    let costs = queries(levels, width).into_iter().map(|query| (query.count, cost(target, &query)));
    costs.min_by_key(|(_, cost)| cost.weight).unwrap()
}

/// With `--nocapture`, prints the table of docs/targets.md.
#[test]
fn verdicts_by_target_width_and_shift() {
    for (target, at_32_bits, at_64_bits, reason) in [
        (X86_64, Favourable, Favourable, "native"),
        ("x86_64-unknown-linux-gnu:+lzcnt", Favourable, Favourable, "native"),
        ("aarch64-unknown-linux-gnu", Favourable, Favourable, "native"),
        ("armv7-unknown-linux-gnueabihf", Favourable, Mixed, "split over 32-bit registers"),
        ("riscv64-unknown-linux-gnu", Unfavourable, Unfavourable, "in software"),
        ("riscv64-unknown-linux-gnu:+zbb", Favourable, Favourable, "native"),
        ("riscv32-unknown-none-elf", Unfavourable, Unfavourable, "in software"),
        ("riscv32-unknown-none-elf:+zbb", Favourable, Mixed, "split over 32-bit registers"),
        ("i686-unknown-linux-gnu", Favourable, Mixed, "split over 32-bit registers"),
        ("thumbv6m-none-eabi", Unfavourable, Unfavourable, "library call (__clzsi2)"),
        ("wasm32-unknown-unknown", Favourable, Favourable, "native"),
    ] {
        print!("| `{target}` |");
        for (width, verdict) in [(32, at_32_bits), (64, at_64_bits)] {
            let costs = [3, 4, 7, 8].map(|step| cheapest(target, shifts(width, step), width).1);
            for cost in &costs {
                assert_eq!(cost.verdict, verdict, "{width} bits: {cost:?}");
                assert!(width == 32 || cost.reason.contains(reason), "{cost:?}");
                assert!(cost.closed_form >= 3 && cost.per_round >= 3, "{cost:?}");
            }
            let lengths = costs.iter().map(|cost| cost.closed_form).join("/");
            print!(" {lengths} | {} | {verdict} |", costs[1].per_round);
        }
        println!();
    }
}

#[test]
fn other_architectures_and_assembly_formats_are_read() {
    for (target, verdict) in [
        ("x86_64-pc-windows-msvc", Favourable),
        ("x86_64-unknown-linux-gnux32", Favourable),
        ("aarch64-apple-darwin", Favourable),
        ("aarch64-pc-windows-msvc", Favourable),
        ("powerpc64le-unknown-linux-gnu", Favourable),
        ("s390x-unknown-linux-gnu", Favourable),
        ("loongarch64-unknown-linux-gnu", Favourable),
        ("mips64-unknown-linux-gnuabi64", Favourable),
        ("riscv64gc-unknown-linux-gnu:sifive-p670", Favourable),
        ("arm-unknown-linux-gnueabi", Mixed),
        ("thumbv7em-none-eabihf", Mixed),
        ("arm-none-eabi:cortex-m3", Mixed),
        ("arm-none-eabi:cortex-m0", Unfavourable),
        ("thumbv8m.base-none-eabi", Unfavourable),
        ("armv4t-none-eabi", Unfavourable),
        ("riscv32i-unknown-none-elf", Unfavourable),
        ("sparc64-unknown-linux-gnu", Unfavourable),
        ("avr-none:atmega328p", Unfavourable),
        ("msp430-none-elf", Unfavourable),
    ] {
        let (_, cost) = cheapest(target, shifts(64, 7), 64);
        assert_eq!(cost.verdict, verdict, "{cost:?}");
    }
}

#[test]
fn every_kind_of_count_pays_on_64_bit_targets_from_three_rounds() {
    use Sign::*;
    let steps = [1, 2, 3, 4, 7, 8, 16].map(|step| (Radix::Two, step));
    let steps = steps.into_iter().chain([1, 2, 4].map(|step| (Radix::Ten, step)));
    let signs = [NeverNegative, Lowest, Magnitude, Complement];
    for ((radix, step), sign, width) in iproduct!(steps, signs, [8, 16, 32, 64, 128]) {
        let levels = levels(radix, step, sign, width);
        if levels.top < 2 || (radix, sign) == (Radix::Ten, Complement) {
            continue;
        }
        for target in [X86_64, "aarch64-unknown-linux-gnu"] {
            let (count, cost) = cheapest(target, levels, width);
            assert_eq!(cost.verdict, Favourable, "{width} bits, {count}: {cost:?}");
        }
    }
}

#[test]
fn guards_caps_and_divisors_add_to_the_cost() {
    let plain = shifts(64, 4);
    let length = |levels| cheapest(X86_64, levels, 64).1.closed_form;
    for harder in [
        Levels { strict: true, ..plain },
        Levels { top: 3, ..plain },
        Levels { factor: 25, top: 14, ..plain },
    ] {
        assert!(length(harder) > length(plain), "{harder:?}");
    }
}

#[test]
fn a_loop_must_reach_the_break_even_and_a_ladder_need_not() {
    let query = queries(Levels { factor: 25, strict: true, top: 3, ..shifts(64, 4) }, 64).remove(0);
    let break_even = cost(X86_64, &query).break_even;
    let verdict = |shape, max_trips| cost(X86_64, &CostQuery { shape, max_trips, ..query }).verdict;
    assert_eq!(verdict(Shape::Loop, break_even), Favourable);
    assert_eq!(verdict(Shape::Loop, break_even - 1), Unfavourable);
    assert_eq!(verdict(Shape::Ladder, 0), Favourable);
    let ladder = CostQuery { shape: Shape::Ladder, ..query };
    assert_eq!(cost("riscv64-unknown-linux-gnu", &ladder).verdict, Unfavourable);
}

#[test]
fn multiplying_by_nine_beats_dividing_by_seven_at_64_bits() {
    let (count, _) = cheapest(X86_64, shifts(64, 7), 64);
    assert!(count.divisor.is_power_of_two(), "{count:?}");
}

#[test]
fn unknown_names_are_named() {
    for (target, complaint) in [
        ("z80-unknown-none", "unknown target triple `z80-unknown-none`"),
        ("x86_64-linux:pentium9", "unknown CPU `pentium9`"),
        ("riscv64-linux:zbb", "unknown CPU `zbb`"),
        ("aarch64-linux:+crc,+lzcnt", "unknown feature `+lzcnt`"),
    ] {
        let error = validate(&target.parse().unwrap()).unwrap_err();
        assert!(
            matches!(&error, Error::UnknownTarget(text) if text.contains(complaint)),
            "{error}"
        );
    }
}
