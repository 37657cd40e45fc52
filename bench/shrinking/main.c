/* shrinking_bench [-v]: for seeds 1 to 1,000 of each problem, finds a failure as @random does and
 * shrinks it. An evaluation is one run of the property after that failure. -v prints each miss.
 * Exits with 1 unless 12 problems end at their smallest answer for 95% of the seeds. */
#include "draws/encoding.h"
#include "draws/generate.h"
#include "draws/values.h"
#include "problems.h"
#include "shrink/draws.h"

#include <stdio.h>
#include <stdlib.h>

enum {
  SEEDS = 1000, /* a hundred miss the rare seed that takes a thousand times as long */
  MOST_INPUTS = 100000,
  REQUIRED_SEEDS = 950,
  REQUIRED_PROBLEMS = 12
};

typedef struct bench {
  const problem *problem;
  fk_test test;
  fk_bytes log;
  fk_trace trace;
  unsigned long evaluations;
  unsigned long most; /* for one seed */
} bench;

static void log_draw(void *context, const fk_draw *draw) {
  fk_log_add(&((bench *)context)->log, draw);
}

static bool fails(bench *self, fk_source source, void *context) {
  self->log.size = 0;
  self->test.source = source;
  self->test.source_context = context;
  return fk_test_run(&self->test, &self->problem->property) == FK_TEST_FAILED;
}

static bool fails_on(bench *self, const fk_bytes *input) {
  fk_decoder decoder = {(const uint8_t *)input->data, input->size};
  return fails(self, fk_decode, &decoder);
}

static fk_shrink_answer judge(void *context, const fk_bytes *candidate) {
  bench *self = context;
  self->evaluations++;
  return fails_on(self, candidate) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

static const fk_trace *last_draws(void *context) {
  bench *self = context;
  fk_trace_read(&self->trace, self->log.data, self->log.size);
  return &self->trace;
}

/* Sets `answer` to the shrunk values, or leaves it empty if no input fails. */
static void solve(bench *self, uint32_t seed, fk_bytes *answer) {
  fk_generator generator;
  FK_BYTES(input);
  FK_STRINGS(lines);
  for (uint64_t index = 0; index < MOST_INPUTS && lines.count == 0; index++) {
    fk_generator_start(&generator, seed, index);
    if (fails(self, fk_generate, &generator)) {
      fk_shrink_draws(&input, judge, last_draws, self);
      if (fails_on(self, &input)) {
        fk_trace_lines(last_draws(self), SIZE_MAX, &lines);
      }
      break;
    }
  }
  for (size_t i = 0; i < lines.count; i++) {
    fk_bytes_printf(answer, "%s%s", i > 0 ? "; " : "", lines.items[i]);
  }
}

static int count_smallest(bench *self, bool verbose) {
  const char *const *smallest = self->problem->smallest;
  int count = 0;
  for (uint32_t seed = 1; seed <= SEEDS; seed++) {
    FK_BYTES(answer);
    unsigned long before = self->evaluations;
    solve(self, seed, &answer);
    self->most = FK_MAX(self->most, self->evaluations - before);
    const char *text = fk_bytes_text(&answer);
    if (fk_equal(text, smallest[0]) || (smallest[1] != NULL && fk_equal(text, smallest[1]))) {
      count++;
    } else if (verbose) {
      printf("  %s, seed %u: %s\n", self->problem->property.name, (unsigned)seed, text);
    }
  }
  return count;
}

int main(int argc, char **argv) {
  static bench self;
  int solved = 0;
  self.test.observe = log_draw;
  self.test.context = &self;
  printf("%-18s %13s %18s %8s %15s\n", "problem", "smallest", "mean evaluations", "most",
         "best published");
  for (size_t i = 0; i < problem_count; i++) {
    self.problem = &problems[i];
    self.evaluations = self.most = 0;
    int count = count_smallest(&self, argc > 1 && fk_equal(argv[1], "-v"));
    FK_AUTO char *published =
        problems[i].published != 0 ? fk_format("%d", problems[i].published) : fk_copy("-");
    printf("%-18s %8d/%d %18.1f %8lu %15s\n", problems[i].property.name, count, SEEDS,
           (double)self.evaluations / SEEDS, self.most, published);
    solved += count >= REQUIRED_SEEDS;
  }
  printf("%d of %zu problems end at the smallest answer for at least %d seeds\n", solved,
         problem_count, REQUIRED_SEEDS);
  return solved >= REQUIRED_PROBLEMS ? EXIT_SUCCESS : EXIT_FAILURE;
}
