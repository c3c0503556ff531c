//! The loops that are timed, and their inputs.

use shiftlint_recurrence::IntType;

/// Far more than a branch predictor can learn by heart.
pub const INPUTS: usize = 1 << 18;

/// The body of `count(v)` in both languages.
pub struct Case {
    pub name: String,
    pub input: IntType,
    /// Sizes below this have one digit.
    radix: u64,
    c: String,
    rust: String,
}

#[derive(Clone, Copy)]
pub enum Lengths {
    /// Every bit width is equally likely.
    Mixed,
    OneDigit,
    FullWidth,
}

fn case(name: &str, width: u32, radix: u64, c: &str, rust: &str) -> Case {
    let input = IntType { width, signed: false };
    Case { name: name.into(), input, radix, c: c.into(), rust: rust.into() }
}

/// Each shift in the convention that it usually has.
pub fn shift_counts() -> Vec<Case> {
    let cases = |width| {
        let do_while = |name, shift: u32| {
            let c = format!(
                "unsigned n = 0;\ndo {{\n  n++;\n  v >>= {shift};\n}} while (v != 0);\nreturn n;"
            );
            let rust = format!(
                "let mut n = 0;\nloop {{\n    n += 1;\n    v >>= {shift};\n    if v == 0 {{\n        return n;\n    }}\n}}"
            );
            case(name, width, 1 << shift, &c, &rust)
        };
        [
            do_while("Shift 3, do-while", 3),
            do_while("Shift 4, do-while", 4),
            counting("Shift 7, varint", width, 128, 1, "v >= 128", "v >>= 7"),
            counting("Shift 8, prechecked", width, 256, 0, "v != 0", "v >>= 8"),
        ]
    };
    [32, 64].into_iter().flat_map(cases).collect()
}

pub fn relatives() -> Vec<Case> {
    let leb128 = counting("Signed LEB128", 64, 64, 1, "v < -64 || v > 63", "v >>= 7");
    vec![
        counting("Decimal", 32, 10, 1, "v >= 10", "v /= 10"),
        counting("Decimal", 64, 10, 1, "v >= 10", "v /= 10"),
        Case { input: IntType { width: 64, signed: true }, ..leb128 },
        counting("Capped varint", 64, 128, 1, "v >= 128 && n < 9", "v >>= 7"),
        counting("Bit width", 64, 2, 0, "v != 0", "v >>= 1"),
        ladder(32),
        ladder(64),
    ]
}

fn counting(name: &str, width: u32, radix: u64, base: u32, test: &str, step: &str) -> Case {
    let c = format!("unsigned n = {base};\nwhile ({test}) {{\n  {step};\n  n++;\n}}\nreturn n;");
    let rust = format!("let mut n = {base};\nwhile {test} {{\n    {step};\n    n += 1;\n}}\nn");
    case(name, width, radix, &c, &rust)
}

fn ladder(width: u32) -> Case {
    let top = width.div_ceil(7);
    let (mut c, mut rust) = (String::new(), String::new());
    for size in 1..top {
        let bound = 1u64 << (7 * size);
        c += &format!("if (v < {bound:#x}u) return {size};\n");
        rust += &format!("if v < {bound:#x} {{\n    {size}\n}} else ");
    }
    case(
        "Varint ladder",
        width,
        128,
        &format!("{c}return {top};"),
        &format!("{rust}{{\n    {top}\n}}"),
    )
}

impl Case {
    pub fn c_type(&self) -> String {
        format!("{}int{}_t", if self.input.signed { "" } else { "u" }, self.input.width)
    }

    pub fn c_source(&self) -> String {
        let (input, body) = (self.c_type(), self.c.replace('\n', "\n  "));
        let total = format!(
            "unsigned total(const uint64_t *all, size_t size) {{\n  unsigned sum = 0;\n  \
             for (size_t i = 0; i < size; i++) sum += count(({input})all[i]);\n  return sum;\n}}\n"
        );
        format!(
            "#include <stddef.h>\n#include <stdint.h>\n\nstatic inline unsigned count({input} v) {{\n  {body}\n}}\n\n{total}"
        )
    }

    pub fn rust_source(&self) -> String {
        let (input, body) = (self.input, self.rust.replace('\n', "\n    "));
        let binding = if body.contains("let mut") { "mut v" } else { "v" };
        let total = format!(
            "#[no_mangle]\npub unsafe extern \"C\" fn total(all: *const u64, size: usize) -> u32 {{\n    \
             std::slice::from_raw_parts(all, size).iter().map(|it| count(*it as {input})).sum()\n}}\n"
        );
        format!("#[inline]\nfn count({binding}: {input}) -> u32 {{\n    {body}\n}}\n\n{total}")
    }

    /// Seeded values in the driver's format. None is zero, and a signed one has either sign.
    pub fn inputs(&self, lengths: Lengths) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(1);
        let most_bits = self.input.width - u32::from(self.input.signed);
        let values = (0..INPUTS).map(|_| {
            let bits = match lengths {
                Lengths::Mixed => Some(random.u32(1..=most_bits)),
                Lengths::FullWidth => Some(most_bits),
                Lengths::OneDigit => None,
            };
            let size = match bits {
                Some(bits) => (random.u64(..) | 1 << 63) >> (64 - bits),
                None => random.u64(1..self.radix),
            };
            if self.input.signed && random.bool() { !size } else { size }
        });
        values.flat_map(u64::to_ne_bytes).collect()
    }
}
