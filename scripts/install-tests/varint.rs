// Unlike demo/decimal.rs, this has a fix that Debian 12's Rust 1.63 can compile.
pub fn encoded_size(mut v: u64) -> u32 {
    let mut size = 1;
    while v >= 128 {
        v >>= 7;
        size += 1;
    }
    size
}
