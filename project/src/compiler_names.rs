//! What the name of a compiler's program says of it.

/// Whether the compiler is known to be GCC, clang or one that has their builtins. clang-cl has them,
/// but mostly stands in for MSVC.
pub(crate) fn has_builtins(compiler: &str) -> bool {
    const NAMES: &str = "gcc g++ clang clang++ cc c++ c89 c99 armclang emcc em++ icc icpc icx icpx nvcc hipcc \
        mpicc mpicxx mpic++ zig";
    let is_named = compiler.split('-').any(|word| {
        NAMES
            .split(' ')
            .any(|name| name == word.trim_end_matches(|c: char| c.is_ascii_digit()) || name == word)
    });
    is_named && !takes_cl_options(compiler) && !compiler.starts_with("xc8")
}

pub(crate) fn takes_cl_options(compiler: &str) -> bool {
    matches!(compiler, "cl" | "icl") || compiler.starts_with("clang-cl")
}

/// The target in the name of a cross compiler, such as `arm-none-eabi-gcc`. LLVM may not know it.
pub(crate) fn cross_triple(compiler: &str) -> Option<&str> {
    let tools = ["-gcc", "-g++", "-clang", "-c++", "-cc"];
    tools.iter().find_map(|tool| Some(compiler.split_once(tool)?.0)).filter(|it| is_triple(it))
}

pub(crate) fn is_triple(triple: &str) -> bool {
    const BARE: &str = "avr avr32 bpf riscv32 riscv64 wasm32  msp430 m68k xc16 xc32 pic30 tricore bfin nios2 mb psp";
    const SYSTEMS: [&str; 10] =
        ["elf", "eabi", "linux", "none", "unknown", "mingw", "rtems", "wasi", "bsd", "darwin"];
    let is_plain = triple.starts_with(|c: char| c.is_ascii_lowercase())
        && triple.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let is_cross = match triple.split_once('-') {
        Some((_, rest)) => SYSTEMS.iter().any(|system| rest.contains(system)),
        None => BARE.split(' ').any(|known| known == triple),
    };
    is_plain && is_cross
}
