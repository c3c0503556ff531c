#include <cstdint>

// The number of bytes that LEB128 needs for a value.
int encoded_size(std::uint64_t value) {
  int size = 1;
  while (value >= 128) {
    value >>= 7;
    ++size;
  }
  return size;
}
