int nibbles(unsigned value) {
  int count = 0;
  do {
    ++count;
  } while (value >>= 4);
  return count;
}
