/* Reads rows of start values, and prints the nanoseconds of a call: the loop's, then the fix's. */
typedef unsigned __int128 shiftlint_word;
static const shiftlint_word *shiftlint_row;
static volatile long long shiftlint_results[64];

#define shiftlint_column(column) shiftlint_row[column]
static inline __attribute__((always_inline)) shiftlint_word shiftlint_start(int slot) {
    return @STARTS@ 0;
}

#undef SHIFTLINT_IN
#undef SHIFTLINT_OUT
#undef SHIFTLINT_ANY
#undef SHIFTLINT_EXPORT
#define SHIFTLINT_IN(slot, v) v = (__typeof__(v))shiftlint_start(slot)
#define SHIFTLINT_OUT(slot, v) shiftlint_results[(slot) % 64] = (long long)(v)
#define SHIFTLINT_ANY(type) ((type)0)
#define SHIFTLINT_EXPORT static inline __attribute__((always_inline))

@PROBES@

#include <stdio.h>
#include <time.h>

static shiftlint_word rows[@ROWS@][@COLUMNS@];
typedef void Version(const shiftlint_word *row);
static void call_loop(const shiftlint_word *row) { shiftlint_row = row, shiftlint_loop(); }
static void call_fix(const shiftlint_word *row) { shiftlint_row = row, shiftlint_fix(); }
static Version *volatile versions[2] = {call_loop, call_fix};

static unsigned long long digest(Version *version) {
    unsigned long long sum = 0;
    for (int slot = 0; slot < 64; slot++) shiftlint_results[slot] = 0;
    for (int row = 0; row < @ROWS@; row++) {
        version(rows[row]);
        for (int slot = 0; slot < 64; slot++) sum = sum * 31 + shiftlint_results[slot];
    }
    return sum;
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

__attribute__((noinline)) static double pass(Version *version) {
    double start = nanoseconds();
    for (int row = 0; row < @ROWS@; row++) version(rows[row]);
    return (nanoseconds() - start) / @ROWS@;
}

int main(void) {
    if (fread(rows, sizeof rows, 1, stdin) != 1) return 1;
    if (digest(versions[0]) != digest(versions[1])) {
        fputs("the fix counts differently\n", stderr);
        return 1;
    }
    double best[2] = {1e99, 1e99};
    for (int turn = 0; turn < 2 * @PASSES@; turn++) {
        double time = pass(versions[turn % 2]);
        if (time < best[turn % 2]) best[turn % 2] = time;
    }
    printf("%f %f\n", best[0], best[1]);
    return 0;
}
