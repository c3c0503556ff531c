#ifndef FLOOR_LOG2_U64_H
#define FLOOR_LOG2_U64_H

#include <stdint.h>
#if defined(_MSC_VER) && defined(_WIN64)
#include <intrin.h>
#endif

/* The index of the highest set bit. The value must not be zero. */
#if defined(__GNUC__) || defined(__clang__)
static __inline__ int floor_log2_u64(uint64_t value) {
    return 63 - __builtin_clzll(value);
}
#elif defined(_MSC_VER) && defined(_WIN64)
static __inline int floor_log2_u64(uint64_t value) {
    unsigned long index;
    _BitScanReverse64(&index, value);
    return (int)index;
}
#else
static int floor_log2_u64(uint64_t value) {
    int index = 0, half;
    for (half = 32; half > 0; half /= 2) {
        if (value >> half) {
            value >>= half;
            index += half;
        }
    }
    return index;
}
#endif

#endif
