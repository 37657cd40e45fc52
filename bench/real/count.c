/* Runs each file that a line of standard input names, and prints how many edges all so far have
 * reached. The harness is built with -fsanitize-coverage=trace-pc-guard, and this file without. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_EDGES = 1 << 20,
  LONGEST_INPUT = 1 << 20
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t guards;
static uint32_t *reached; /* shared with each child; the first has the count */

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, const uint32_t *end) {
  for (; start < end && *start == 0; start++) {
    *start = ++guards % MOST_EDGES;
  }
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
  if (reached != NULL && reached[*guard] == 0) {
    reached[*guard] = 1;
    reached[0]++;
  }
}

static void run(const char *path) {
  struct rlimit memory = {4UL << 30, 4UL << 30};
  FILE *file = fopen(path, "rb");
  uint8_t *data = calloc(1, LONGEST_INPUT);
  setrlimit(RLIMIT_AS, &memory);
  ualarm(500000, 0);
  LLVMFuzzerTestOneInput(data, fread(data, 1, LONGEST_INPUT, file));
  _exit(0);
}

int main(void) {
  char path[4096];
  reached = mmap(NULL, MOST_EDGES * sizeof *reached, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  while (fgets(path, sizeof path, stdin) != NULL) {
    path[strcspn(path, "\n")] = '\0';
    if (fork() == 0) {
      close(STDIN_FILENO);
      close(STDOUT_FILENO);
      run(path);
    }
    wait(NULL);
    printf("%u\n", reached[0]);
  }
  return 0;
}
