/* Gives the probes' markers a meaning, so that a probe can run. */
static unsigned long long first, second, digest;
static int calls_before_input;

static unsigned __int128 next_value(void) {
    return calls_before_input-- == 0 ? (unsigned __int128)second << 64 | first : second;
}

#undef SHIFTLINT_IN
#undef SHIFTLINT_OUT
#undef SHIFTLINT_ANY
#define SHIFTLINT_IN(slot, v)
#define SHIFTLINT_OUT(slot, v) \
    digest = (digest + slot + (unsigned long long)(v) + 31 * ((unsigned __int128)(v) >> 64)) * 1000003
#define SHIFTLINT_ANY(type) ((type)next_value())

#define EXPORT(name, marked, input)                                                      \
    SHIFTLINT_EXPORT unsigned long long name(unsigned long long a, unsigned long long b) { \
        first = a, second = b, digest = 0, calls_before_input = input;                   \
        marked();                                                                        \
        return digest;                                                                   \
    }
