// The one function that Debian 12's LLVM takes from glibc 2.36. With this in its place, the binary
// also runs on older systems, such as Ubuntu 22.04.
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

uint32_t arc4random(void) {
  uint32_t number;
  if (getentropy(&number, sizeof number) != 0)
    abort();
  return number;
}
