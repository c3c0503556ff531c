#include <cstdint>

int encoded_size(std::uint64_t v) {
  int size = 1;
  while (v >= 128) {
    v >>= 7;
    ++size;
  }
  return size;
}

// An encoder needs every round, so it is left alone.
std::uint8_t* encode(std::uint8_t* out, std::uint64_t v) {
  while (v >= 128) {
    *out++ = static_cast<std::uint8_t>(v | 128);
    v >>= 7;
  }
  *out++ = static_cast<std::uint8_t>(v);
  return out;
}
