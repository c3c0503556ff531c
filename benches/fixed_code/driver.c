/* Times `total`, a loop that sums the counts, with the count inlined.
 *
 * Standard input holds INPUTS 64-bit values. The output is a digest of the counts and the
 * nanoseconds of one in the best pass. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { PASSES = 5 };

unsigned total(const uint64_t *all, size_t size);

static uint64_t inputs[INPUTS];
static volatile unsigned sink;

static double thread_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(void) {
  if (fread(inputs, sizeof *inputs, INPUTS, stdin) != INPUTS) {
    fputs("too few inputs\n", stderr);
    return 1;
  }
  uint64_t digest = 0;
  for (size_t i = 0; i < INPUTS; i++)
    digest = digest * 31 + total(&inputs[i], 1);

  double best = 0;
  for (int i = 0; i < PASSES; i++) {
    double start = thread_nanoseconds();
    sink = total(inputs, INPUTS);
    double time = thread_nanoseconds() - start;
    best = i == 0 || time < best ? time : best;
  }
  printf("%" PRIu64 " %f\n", digest, best / INPUTS);
  return 0;
}
