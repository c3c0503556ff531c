//! The text of aliases and of the statements that a loop is nested in.

/// How another way to the variable `@` is set up, how it stores `$`, and how it reads.
type Alias = [&'static str; 3];

#[rustfmt::skip]
pub const C_ALIASES: &[Alias] = &[
    ["TYPE kept = @;", "@ = $", "kept"],
    ["TYPE kept = 1, twin = @;", "kept = @ = $", "(kept + twin)"],
    ["TYPE *alias = &@;", "*alias = $", "*alias"],
    ["TYPE *alias = 0;\nif (b != 7) alias = &(@); else return 0;", "alias[0] = $", "alias[0]"],
    ["void *raw = (void *)&@;", "*(TYPE *)raw = $", "*(TYPE *)raw"],
    ["TYPE *places[1] = {&@};", "*places[0] = $", "*places[0]"],
    ["#define HIDDEN @", "HIDDEN = $", "HIDDEN"],
    ["#define HIDDEN(x) (@ = (x))\n#define HIDDEN_OUTER HIDDEN($)", "HIDDEN_OUTER", "@"],
    ["#define HIDDEN(x) ((x) = $)", "HIDDEN(@)", "@"],
    ["#define HIDDEN(x) (&(x))", "*HIDDEN(@) = $", "@"],
    ["#define HIDDEN(x, y) x##y", "HIDDEN(@,) = $", "HIDDEN(@,)"],
    ["", "\n#ifdef OTHER_BUILD\n@ = $;\n#endif\n", "\n#ifdef OTHER_BUILD\n@\n#else\n0\n#endif\n"],
    ["", "(void)(b > 1 && ((@) = $))", "@"],
    ["", "__asm__(\"\" : \"=g\"(@) : \"0\"((TYPE)$))", "@"],
    ["", "(void)__builtin_add_overflow(0, $, &@)", "@"],
    ["", "do { if (b > 1) break; @ = $; } while (0)", "@"],
    ["", "switch (b & 6) { case 0: break; default: @ = $; }", "@"],
];
#[rustfmt::skip]
pub const CPP_ALIASES: &[Alias] = &[
    ["auto &alias = @;", "alias = $", "alias"],
    ["auto &&alias{@};", "alias = $", "alias"],
    ["TYPE &alias(@);", "alias = $", "alias"],
    ["const TYPE &view = @;", "@ = $", "view"],
    ["using Ref = TYPE &;\nRef alias = @;", "alias = $", "alias"],
    ["TYPE spare = 0;\nauto &alias = b != 7 ? @ : spare;", "alias = $", "alias"],
    ["auto &alias = (@ |= 1);", "alias = $", "alias"],
    ["auto &alias = static_cast<TYPE &>(@);", "alias = $", "alias"],
    ["struct { TYPE &place; } holder{@};", "holder.place = $", "holder.place"],
    ["TYPE spare = 0;", "(b > 1 ? @ : spare) = $", "spare"],
    ["auto peek = [&] { return @; };\nauto poke = [&] { @ = $; };", "poke()", "peek()"],
    ["", "clear(@)", "@"],
    ["", "clear<TYPE>(@)", "@"],
    ["", "[](TYPE &place) { place = $; }(@)", "@"],
];
#[rustfmt::skip]
pub const RUST_ALIASES: &[Alias] = &[
    ["let kept = @;", "@ = $", "kept"],
    ["let mut kept: TYPE = $;", "core::mem::swap(&mut kept, &mut @)", "kept"],
    ["let mut kept = 1u8;", "(kept, @) = (2, $)", "kept"],
    ["", "[@, _] = [$, 1]", "@"],
    ["macro_rules! hidden { () => { @ }; }", "hidden!() = $", "hidden!()"],
    ["macro_rules! store { (#place:expr) => { #place = $ }; }", "store!(@)", "@"],
    ["let alias = &raw mut @;", "unsafe { *alias = $ }", "(unsafe { *alias })"],
    ["let alias = core::ptr::from_mut(&mut @);", "unsafe { *alias = $ }", "(unsafe { *alias })"],
    ["", "{ let alias = &mut @; *alias = $; }", "@"],
    ["", "match @ { ref mut alias => *alias = $ }", "@"],
    ["", "@.clone_from(&$)", "@"],
    ["", "(|| @ = $)()", "(|| @)()"],
    ["", "clear(&mut @)", "@"],
];

// `LOOP` is the loop, and `ALONE` one without a `return`. `REFILL` gives `v` a new value, `READ`
// lets its value show in the counter `@`, and `FRESH` is another value of its type.

#[rustfmt::skip]
pub const C_NESTS: &[&str] = &[
    "if (b != 7)\n    ALONE\nelse\n    @ = 0;",
    "if (v == 0)\n    @ = 1;\nelse\n    ALONE",
    "if (v > 0 && (REFILL, 1)) {\nLOOP\n}",
    "for (int turn = 0; turn < 3; turn++) {\nLOOP\nREFILL;\n}",
    "for (int turn = 0; turn < 3; turn++) {\nREAD;\nLOOP\n}",
    "for (int turn = 0; turn < 3; turn++) {\nif (v == 0) JUMP;\nLOOP\nREFILL;\n}",
    "for (int turn = 0; turn < 3; turn++, READ) {\nv = FRESH;\nLOOP\n}",
    "for (int turn = 0; turn < 3; turn++) {\nif (turn == 2) JUMP;\nv = FRESH;\nLOOP\n}\nREAD;",
    "for (int turn = 0; turn < 3; turn++) {\nif (turn != 1) v = FRESH;\nLOOP\n}",
    "for (int turn = 0; turn < 3 && v > 1; turn++)\n    ALONE",
    "do {\nLOOP\nif (b > 1) JUMP;\nv = 0;\n} while (0);\nREAD;",
    "#define HIDDEN for (int turn = 0; turn < 2; turn++, REFILL)\nHIDDEN {\nLOOP\n}",
    "#define HIDDEN if (b != 7)\nHIDDEN\nALONE",
    "#define HIDDEN if (b > 1) goto done\nLOOP\nHIDDEN;\nv = 0;\ndone:\nREAD;",
    "{\nVALUE v = FRESH;\nLOOP\n}\nREAD;",
    "LOOP\n{\nVALUE v = FRESH;\nv = 0;\n}\nREAD;",
    "LOOP\nif (b > 1) v = 0;\nREAD;",
    "LOOP\n#ifndef OTHER_BUILD\nv = 0;\n#endif\nREAD;",
    "u64 TEMPORARY = b;\nLOOP\n@ ^= (COUNTER)TEMPORARY;",
    "switch (b & 3) {\ncase 0:\nif (v == 0) break;\n/* fall through */\ncase 1:\nLOOP\nbreak;\ndefault:\nbreak;\n}",
    "switch (b & 3) {\ncase 0:\nLOOP\n/* fall through */\ncase 1:\nREAD;\n}",
    "if (b == 7) goto counting;\nif (v <= 0) return 1;\n@ = 1;\ncounting:\nLOOP",
    "again:\nLOOP\nif (b != 0) { REFILL; b = 0; goto again; }",
    "if (b == 7) goto done;\nLOOP\ndone:;",
    "#ifndef OTHER_BUILD\nif (v <= 0) return 1;\n#endif\nLOOP",
    "#ifndef OTHER_BUILD\nif (v > 0)\n#endif\n{\nLOOP\n}",
    "if (v <= 0) {\n#ifndef OTHER_BUILD\nreturn 1;\n#endif\n}\nLOOP",
    "if (v <= 0) do { if (b > 1) break; return 1; } while (0);\nLOOP",
    "if (sizeof(word) == 4 && v <= 0) return 1;\nLOOP",
];
#[rustfmt::skip]
pub const CPP_NESTS: &[&str] = &[
    "auto run = [&] {\nALONE\n};\nrun();\nrun();",
    "auto run = [=]() mutable {\nALONE\nreturn @;\n};\nrun();\n@ = static_cast<COUNTER>(run());",
    "auto run = [&](VALUE v) {\nALONE\n};\nrun(FRESH);\nREAD;",
    "try {\nLOOP\nif (b == 7) throw 1;\nv = 0;\n} catch (int) {\nREAD;\n}",
    "try {\nLOOP\nif (b != 7) return 1;\nthrow 1;\n} catch (int) {\nREAD;\n}",
    "try {\nLOOP\nfail_at_seven(b);\nv = 0;\n} catch (int) {\n}\nREAD;",
    "try {\nif (v <= 0) throw 1;\n} catch (int) {\n}\nLOOP",
    "VALUE values[] = {FRESH, 0};\nfor (VALUE v : values) {\nLOOP\n}",
    "VALUE values[] = {FRESH};\nfor (VALUE &v : values) {\nLOOP\n}\nv = values[0];\nREAD;",
    "if (VALUE v = FRESH) {\nLOOP\n}",
];
#[rustfmt::skip]
pub const RUST_NESTS: &[&str] = &[
    "for _ in 0..3 { LOOP\nREFILL; }",
    "for _ in 0..3 { READ; LOOP }",
    "for _ in 0..3 { if v == 0 { JUMP; } LOOP\nREFILL; }",
    "for turn in 0..3 { if turn == 2 { JUMP; } v = FRESH; LOOP } READ;",
    "'outer: for _ in 0..3 { LOOP\nif b > 1 { JUMP 'outer; } v = 0; } READ;",
    "for mut v in [FRESH, 0] { LOOP }",
    "if let Some(mut v) = Some(FRESH) { LOOP }",
    "if v > 0 && { REFILL; b != 7 } { LOOP }",
    "{ let mut v: VALUE = FRESH; LOOP } READ;",
    "LOOP\nif b > 1 { v = 0; } READ;",
    "LOOP\n#[cfg(not(other_build))] { v = 0; } READ;",
    "LOOP\nlet v = v ^ 1; READ;",
    "let TEMPORARY = b; LOOP\n@ ^= TEMPORARY as COUNTER;",
    "match b & 3 { 0 => @ = 0, _ => { LOOP } }",
    "let mut run = || { ALONE }; run(); run();",
    "'skip: { if b == 7 { break 'skip; } LOOP }",
    "'skip: { if v == 0 { break 'skip; } b.count_ones(); } LOOP",
    "'skip: { LOOP\nif b > 1 { break 'skip; } v = 0; } READ;",
    "#[cfg(not(other_build))] if v <= 0 { return 1; } LOOP",
    "if v <= 0 { #[cfg(not(other_build))] return 1; } LOOP",
    "if v <= 0 && !cfg!(other_build) { return 1; } LOOP",
];
