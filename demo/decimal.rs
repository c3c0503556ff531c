pub fn decimal_digits(mut v: u64) -> u32 {
    let mut digits = 1;
    while v >= 10 {
        v /= 10;
        digits += 1;
    }
    digits
}
