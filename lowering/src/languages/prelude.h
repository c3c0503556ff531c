/* What every C and C++ probe may use. The four headers are the compiler's own. */
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#define SHIFTLINT_IS_SIGNED(v) ((__typeof__(v))-1 < 0)
/* A variable enters the code under test, leaves it, or takes a value that nothing is known of. */
#define SHIFTLINT_IN(slot, v) v = shiftlint_in(slot, SHIFTLINT_IS_SIGNED(v), v)
#define SHIFTLINT_OUT(slot, v) shiftlint_out(slot, SHIFTLINT_IS_SIGNED(v), v)
#define SHIFTLINT_ANY(type) shiftlint_any((type)0)

#ifdef __cplusplus
#define SHIFTLINT_OVERLOAD
#define SHIFTLINT_EXPORT extern "C"
#else
#define SHIFTLINT_OVERLOAD __attribute__((overloadable))
#define SHIFTLINT_EXPORT
#endif

#define SHIFTLINT_MARKERS(T)                        \
    SHIFTLINT_OVERLOAD T shiftlint_in(int, int, T); \
    SHIFTLINT_OVERLOAD void shiftlint_out(int, int, T); \
    SHIFTLINT_OVERLOAD T shiftlint_any(T);
#define SHIFTLINT_BOTH_SIGNS(T) SHIFTLINT_MARKERS(signed T) SHIFTLINT_MARKERS(unsigned T)

SHIFTLINT_MARKERS(bool)
SHIFTLINT_MARKERS(char)
SHIFTLINT_BOTH_SIGNS(char)
SHIFTLINT_BOTH_SIGNS(short)
SHIFTLINT_BOTH_SIGNS(int)
SHIFTLINT_BOTH_SIGNS(long)
SHIFTLINT_BOTH_SIGNS(long long)
#ifdef __SIZEOF_INT128__
SHIFTLINT_BOTH_SIGNS(__int128)
#endif
SHIFTLINT_MARKERS(float)
SHIFTLINT_MARKERS(double)
SHIFTLINT_MARKERS(long double)
#ifdef __cplusplus
SHIFTLINT_MARKERS(wchar_t)
SHIFTLINT_MARKERS(char8_t)
SHIFTLINT_MARKERS(char16_t)
SHIFTLINT_MARKERS(char32_t)
#endif

/* Stand-ins for the maths library. A call has the precision of its name, or of its operand. */
#pragma STDC FP_CONTRACT OFF
#define SHIFTLINT_REAL(name)                                  \
    SHIFTLINT_OVERLOAD float shiftlint_real_##name##_(float);   \
    SHIFTLINT_OVERLOAD double shiftlint_real_##name##_(double); \
    SHIFTLINT_OVERLOAD long double shiftlint_real_##name##_(long double);
SHIFTLINT_REAL(log)
SHIFTLINT_REAL(log2)
SHIFTLINT_REAL(log10)
SHIFTLINT_REAL(floor)
SHIFTLINT_REAL(ceil)
SHIFTLINT_REAL(trunc)
SHIFTLINT_REAL(fabs)
#define SHIFTLINT_FLOAT(name, x) shiftlint_real_##name##_((float)(x))
#define SHIFTLINT_DOUBLE(name, x) shiftlint_real_##name##_((double)(x))
#define SHIFTLINT_OVERLOADED(name, x) \
    shiftlint_real_##name##_(_Generic((x), float: (x), long double: (x), default: (double)(x)))
#define SHIFTLINT_ABS(x) ((x) < 0 ? -(x) : (x))

/* The length of an integer's text, in its own sign or in that of a format. */
static inline int shiftlint_length(int length, unsigned long long size, unsigned radix) {
    do length++; while (size /= radix);
    return length;
}
#define SHIFTLINT_LENGTH(radix, x) shiftlint_length((x) < 0, (x) < 0 ? 0ull - (x) : (x), radix)
#define SHIFTLINT_SIGNED(x) (sizeof(x) > sizeof(int) ? (long long)(x) : (int)(x))
#define SHIFTLINT_UNSIGNED(x) (sizeof(x) > sizeof(int) ? (unsigned long long)(x) : (unsigned)(x))

/* These stand for a project's helpers, each of which has been proved to compute one of them. */
#define SHIFTLINT_HELPERS(W)                                                                    \
    static inline int shiftlint_BitWidth##W(uint##W##_t x) { return 64 - __builtin_clzll(x); }  \
    static inline int shiftlint_FloorLog2##W(uint##W##_t x) { return 63 - __builtin_clzll(x); } \
    static inline int shiftlint_LeadingZeros##W(uint##W##_t x) {                                \
        return __builtin_clzll(x) - (64 - W);                                                   \
    }                                                                                           \
    static inline int shiftlint_DecimalDigits##W(uint##W##_t x) {                               \
        int digits = 1;                                                                         \
        for (; x >= 10; x /= 10) digits++;                                                      \
        return digits;                                                                          \
    }
SHIFTLINT_HELPERS(32)
SHIFTLINT_HELPERS(64)

/* The standard library's part. */
typedef ptrdiff_t ssize_t;
#ifdef __cplusplus
namespace std {
template <class T> struct make_unsigned { using type = T; };
#define SHIFTLINT_MAKE_UNSIGNED(T) \
    template <> struct make_unsigned<signed T> { using type = unsigned T; };
SHIFTLINT_MAKE_UNSIGNED(char)
SHIFTLINT_MAKE_UNSIGNED(short)
SHIFTLINT_MAKE_UNSIGNED(int)
SHIFTLINT_MAKE_UNSIGNED(long)
SHIFTLINT_MAKE_UNSIGNED(long long)
#ifdef __SIZEOF_INT128__
SHIFTLINT_MAKE_UNSIGNED(__int128)
#endif
template <> struct make_unsigned<char> { using type = unsigned char; };
template <class T> using make_unsigned_t = typename make_unsigned<T>::type;

template <class T> struct numeric_limits {
    static constexpr int digits = sizeof(T) * 8 - (T(-1) < 0);
    static constexpr T max() { return T((((T(1) << (digits - 1)) - 1) << 1) + 1); }
    static constexpr T min() { return T(-1) < 0 ? T(-max() - 1) : T(0); }
};

template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }

template <class T> constexpr int bit_width(T x) {
    static_assert(T(-1) > 1, "<bit> takes unsigned integers");
    if constexpr (sizeof(T) > 8) {
        if (x >> 64) return 128 - __builtin_clzll(x >> 64);
    }
    return x ? 64 - __builtin_clzll(x) : 0;
}
template <class T> constexpr int countl_zero(T x) { return sizeof(T) * 8 - bit_width(x); }
template <class T> constexpr T bit_ceil(T x) { return x <= 1 ? 1 : T(1) << bit_width(T(x - 1)); }
}
#else
typedef __CHAR16_TYPE__ char16_t;
typedef __CHAR32_TYPE__ char32_t;
#endif
