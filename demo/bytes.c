#include <math.h>
#include <stdint.h>

int bytes_needed(uint64_t v) {
    return (int)ceil(log2(v + 1) / 8.0);
}
