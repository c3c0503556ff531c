/* compare BEFORE.so AFTER.so safe|unsafe PART...
 *
 * Calls each part's probe in both libraries, and prints the first input on which they disagree.
 * Inputs on which the original has undefined behaviour are passed over. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long u64;
typedef unsigned __int128 u128;
typedef u64 (*probe_fn)(u64, u64);

enum ending { RETURNS, TRAPS, PANICS, NEVER_ENDS };
static const char *const ENDINGS[] = {"returns", "traps", "panics", "never ends"};

#define LENGTH(array) (sizeof(array) / sizeof *(array))
/* Blocks that one call may run: several times what 128 rounds take. */
#define FUEL 20000

static sigjmp_buf escape;
static volatile long fuel = -1;

void __sanitizer_cov_trace_pc(void) {
  if (--fuel == 0) siglongjmp(escape, NEVER_ENDS);
}

/* What a Rust library without `std` needs of its host. */
void probe_panicked(void) { siglongjmp(escape, PANICS); }
void rust_eh_personality(void) {}

static void on_signal(int number) { siglongjmp(escape, number == SIGABRT ? PANICS : TRAPS); }

static enum ending call(probe_fn probe, u64 a, u64 b, u64 *result) {
  enum ending ending = sigsetjmp(escape, 0);
  if (ending == RETURNS) {
    fuel = FUEL;
    *result = probe(a, b);
  }
  fuel = -1;
  return ending;
}

static struct { u64 a, b; } inputs[1 << 14];
static size_t input_count;

static void add(u64 a, u64 b) {
  inputs[input_count].a = a;
  inputs[input_count++].b = b;
}

/* A value, its neighbours and their negations: across both arguments, or in one beside a likely
 * start of a counter. */
static void around(u128 value) {
  static const u64 starts[] = {0, 1, 7, 0, 126, 250, 0x7ffe, 2, 0x7ffffffd, ~0ULL >> 1, ~2ULL};
  const u128 values[] = {value - 1, value, value + 1, -value - 1, -value, -value + 1};
  static size_t turn;
  for (size_t i = 0; i < LENGTH(values); i++) {
    u64 start = starts[turn++ % LENGTH(starts)];
    if (value >> 64) {
      add(values[i], values[i] >> 64);
    } else {
      add(values[i], start);
      if (i < 2) add(start, values[i]);
    }
  }
}

static u64 random_of_any_width(void) {
  u64 bits = (u64)mrand48() << 32 ^ (u64)lrand48();
  return bits >> lrand48() % 64;
}

static void choose_inputs(void) {
  for (u64 a = 0; a < 12; a++)
    for (u64 b = 0; b < 4; b++) add(a, b), add(~a, ~b);
  for (int shift = 0; shift < 128; shift++) around((u128)1 << shift);
  for (int shift = 0; shift < 64; shift++) around(3ULL << shift), around(101ULL << shift);
  u128 power = 1;
  for (int digits = 0; digits < 39; digits++, power *= 10) around(power), around(3 * power);
  for (int i = 0; i < 400; i++) {
    u64 a = random_of_any_width();
    add(a, random_of_any_width());
  }
}

static probe_fn load(const char *path, const char *part) {
  char name[32] = "probe";
  if (strcmp(part, "0") != 0) snprintf(name, sizeof name, "probe_%s", part);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *symbol = library ? dlsym(library, name) : NULL;
  if (!symbol) {
    fprintf(stderr, "%s\n", dlerror());
    exit(2);
  }
  return (probe_fn)symbol;
}

static void compare(const char *part, probe_fn before, probe_fn after, int is_safe) {
  for (size_t i = 0; i < input_count; i++) {
    u64 a = inputs[i].a, b = inputs[i].b, want = 0, got = 0;
    enum ending was = call(before, a, b, &want);
    if (was == TRAPS || (was != RETURNS && !is_safe)) continue;
    enum ending is = call(after, a, b, &got);
    if (was != is || want != got) {
      printf("%s for (%#llx, %#llx) the original %s %#llx, but the fix %s %#llx\n", part, a, b,
             ENDINGS[was], want, ENDINGS[is], got);
      return;
    }
  }
}

int main(int argc, char **argv) {
  const int signals[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV, SIGABRT};
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
  for (size_t i = 0; i < LENGTH(signals); i++) sigaction(signals[i], &action, NULL);
  choose_inputs();
  for (int i = 4; i < argc; i++)
    compare(argv[i], load(argv[1], argv[i]), load(argv[2], argv[i]), !strcmp(argv[3], "safe"));
  return 0;
}
