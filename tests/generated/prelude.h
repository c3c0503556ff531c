#include <stddef.h>
#include <stdint.h>

typedef unsigned long long u64;
__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;
#ifdef OTHER_BUILD
typedef uint64_t word;
#else
typedef uint32_t word;
#endif

#ifdef __cplusplus
#define EXPORT extern "C"
template <class T> void clear(T &place) { place = 0; }
static inline void fail_at_seven(u64 value) { if (value == 7) throw 1; }
#else
#define EXPORT
#endif

static inline u64 mix(u64 digest, u64 more) { return digest * 0x9e3779b97f4a7c15ull + more; }

static inline uint128 join(u64 low, u64 high) {
    uint128 wide = high;
    return wide << 64 | low;
}
