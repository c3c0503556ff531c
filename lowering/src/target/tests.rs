use super::*;
use crate::cost::validate;

fn from_flags(flags: &str) -> Target {
    Target::from_flags(&flags.split_whitespace().map(Into::into).collect_vec())
}

#[test]
fn targets_parse_and_print_alike() {
    let text = "x86_64-unknown-linux-gnu:haswell,+lzcnt,-bmi";
    let target: Target = text.parse().unwrap();
    assert_eq!((target.cpu.as_deref(), target.features.len()), (Some("haswell"), 2));
    assert_eq!(target.to_string(), text);
    for bad in ["", ":+zbb", "x86_64:+", "x86_64:one,two", "x86 64", "x86_64\0"] {
        assert!(matches!(bad.parse::<Target>(), Err(Error::UnknownTarget(_))), "{bad:?}");
    }
}

#[test]
fn flags_select_a_target_that_llvm_knows() {
    assert_eq!(from_flags("-O2 -DNDEBUG"), Target::host());
    for (flags, expected) in [
        ("--target=x86_64-linux -march=haswell -mno-lzcnt -msse4", "x86_64-linux:haswell,-lzcnt"),
        ("--target=avr -target x86_64-linux -m32 -mlzcnt", "i686-linux:+lzcnt"),
        ("--target=aarch64-linux -march=armv8.2-a+fp16", "aarch64-linux"),
        ("--target=arm64-apple-macos -mcpu=apple-m1+crc", "arm64-apple-macos:apple-m1"),
        ("--target=arm-none-eabi -march=armv7e-m+fp -mthumb", "thumbv7em-none-eabi"),
        ("--target=arm-none-eabi -march=armv8-m.base", "armv8m.base-none-eabi"),
        ("--target=arm-none-eabi -mcpu=cortex-m4", "arm-none-eabi:cortex-m4"),
        ("-mcpu=cortex-m0plus -mthumb", "thumb-unknown-none-eabi:cortex-m0plus"),
        ("-mcpu=cortex-a72", "aarch64-unknown-none-elf:cortex-a72"),
        ("-march=rv32i2p1_m2p0c_zbb1p0_zcmp", "riscv32-unknown-none-elf:+i,+m,+c,+zbb,+zcmp"),
        (
            "--target=riscv64-linux -march=rv64gczba_zbb",
            "riscv64-linux:+i,+m,+a,+f,+d,+c,+zba,+zbb",
        ),
        ("--target=riscv64-linux -march=rva22u64_v", "riscv64-linux:+rva22u64,+v"),
        ("--target=powerpc64le-linux -mcpu=power9", "powerpc64le-linux:power9"),
        ("--target=mips-linux -march=mips32r2", "mips-linux:mips32r2"),
        ("-mmcu=atmega328p", "avr-unknown-unknown:atmega328p"),
    ] {
        let target = from_flags(flags);
        assert_eq!(target.to_string(), expected);
        assert_eq!(validate(&target), Ok(()), "{flags}");
    }
    assert_eq!(validate(&from_flags("-march=native")), Ok(()));
}

#[test]
fn what_a_driver_assumes_is_spelt_out() {
    for (given, expected) in [
        ("riscv32imc-unknown-none-elf:+zbb", "riscv32-unknown-none-elf:+i,+m,+c,+zbb"),
        ("riscv64-linux-gnu:-c", "riscv64-linux-gnu:+i,+m,+a,+f,+d,+c,-c"),
        ("riscv32-elf:+e", "riscv32-elf:+e"),
        ("arm-unknown-linux-gnueabihf", "armv6-unknown-linux-gnueabihf"),
        ("armv7m-none-eabi", "thumbv7m-none-eabi"),
    ] {
        assert_eq!(given.parse::<Target>().unwrap().for_back_end().to_string(), expected);
    }
}
