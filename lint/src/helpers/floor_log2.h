#ifndef FLOOR_LOG2_U64_H
#define FLOOR_LOG2_U64_H

#include <stdint.h>
#if defined(_MSC_VER) && defined(_WIN64)
#include <intrin.h>
#endif

/* The index of the highest set bit. The value must not be zero. */
#if defined(__GNUC__) || defined(__clang__)
static __inline__ int floor_log2_u64(uint64_t log2_of) {
    return 63 - __builtin_clzll(log2_of);
}
#elif defined(_MSC_VER) && defined(_WIN64)
static __inline int floor_log2_u64(uint64_t log2_of) {
    unsigned long log2_bit;
    _BitScanReverse64(&log2_bit, log2_of);
    return (int)log2_bit;
}
#else
static int floor_log2_u64(uint64_t log2_of) {
    int log2_bit = 0, log2_step;
    for (log2_step = 32; log2_step > 0; log2_step /= 2) {
        if (log2_of >> log2_step) {
            log2_of >>= log2_step;
            log2_bit += log2_step;
        }
    }
    return log2_bit;
}
#endif

#endif
