#include <stdint.h>

int hex_digits(uint32_t v) {
    int digits = 0;
    do {
        digits++;
        v >>= 4;
    } while (v != 0);
    return digits;
}
