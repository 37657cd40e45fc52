/* The case <name>/@random: tries generated inputs, and shrinks and reports the first that fails. */
#include "draws/encoding.h"
#include "draws/generate.h"
#include "harness/framework.h"
#include "harness/harness.h"
#include "property/registry.h"
#include "property/session.h"
#include "random/worker.h"
#include "shrink/draws.h"
#include "support/budget.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  TRIES_PER_INPUT = 10, /* rejected inputs are replaced, up to this many times MAX_COUNT in all */
  FEWEST_TRIES = 1000,
  LEAST_ACCEPTED_PERCENT = 5,
  SHRINK_RUNS = 20000,
  SHRINK_MS = 60000,
  LONGEST_VALUES = 64 * 1024 /* so that the whole report is in the output that the case keeps */
};

typedef struct random_test {
  int argc;
  char **argv;
  uint32_t seed;
  uint64_t max_count;
  uint64_t count;
  fk_property_worker worker;
  fk_bytes input;
  fk_test test;
  fk_generator generator;

  fk_error headline;
  fk_failure failure;
  fk_bytes output; /* of the last run that failed so */
  fk_trace first;
  fk_trace shrunk;
  fk_trace latest;
  fk_budget budget; /* for shrinking; unset for SHRINK_RUNS and SHRINK_MS */
  uint64_t runs;
  uint64_t began_ms;
} random_test;

static uint64_t flag_number(const char *flag, uint64_t otherwise) {
  const char *text = fk_strings_value(fk_harness_flags(), flag);
  return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

static void log_progress(void *context, const fk_draw *draw) {
  const fk_property_worker *worker = &((random_test *)context)->worker;
  fk_progress *progress = worker->progress;
  size_t size = fk_log_size(draw);
  if (size > FK_MAX_TRACE_SIZE - progress->log_size) {
    fk_misused("the draws of one input take more than %d MiB", FK_MAX_TRACE_SIZE >> 20);
  }
  fk_log_write(worker->log + progress->log_size, draw);
  progress->log_size = progress->log_size + size;
}

static void note_failure(void *context, const fk_test *t) {
  fk_progress *progress = ((random_test *)context)->worker.progress;
  progress->misused = t->result == FK_TEST_MISUSED;
  if (progress->misused) {
    fk_fail(&progress->headline, "misuse: %s", t->message.data);
  } else {
    fk_print_failed_check(t);
    fk_fail(&progress->headline, "FK_CHECK(%s) at %s", t->condition, t->place.data);
  }
}

static void check_for_leaks(fk_progress *progress) {
  if (progress->headline.text[0] == '\0' && fk_host_leaked(!progress->checks_each_for_leaks)) {
    fk_fail(&progress->headline, "the property leaked memory");
  }
}

static bool generates(const random_test *self) {
  return self->worker.progress->input_size == SIZE_MAX;
}

static void try_input(random_test *self) {
  fk_worker_page *page = self->worker.page;
  fk_progress *progress = self->worker.progress;
  fk_decoder decoder = {(const uint8_t *)self->input.data, self->input.size};
  if (generates(self)) {
    fk_generator_start(&self->generator, self->seed, page->executions);
  }
  self->test.source = generates(self) ? fk_generate : fk_decode;
  self->test.source_context = generates(self) ? (void *)&self->generator : &decoder;
  self->test.shows = !generates(self);
  progress->log_size = 0;
  page->executions = page->executions + 1;
  page->in_input = 1;
  fk_test_result result = fk_test_run(&self->test, fk_chosen_property());
  self->test.source_context = NULL;
  fk_host_end_fork();
  if (progress->checks_each_for_leaks) {
    check_for_leaks(progress);
  }
  if (result == FK_TEST_REJECTED && progress->headline.text[0] == '\0') {
    page->rejected = page->rejected + 1;
    fk_fail(&progress->assumption, "%s", fk_test_rejecter(&self->test));
  }
}

/* Each process initializes for itself, so threads that the harness starts are there. Generated and
 * given inputs go through one call, so that a crash has one stack. */
static void do_work(void *context) {
  static bool initialized;
  random_test *self = (random_test *)context;
  fk_worker_page *page = self->worker.page;
  fk_progress *progress = self->worker.progress;
  uint64_t most_tries =
      generates(self) ? FK_MAX(self->max_count * TRIES_PER_INPUT, (uint64_t)FEWEST_TRIES) : 1;
  if (!initialized) {
    initialized = true;
    fk_harness_initialize(&self->argc, &self->argv);
  }
  fk_bytes_set(&self->input, self->worker.log, generates(self) ? 0 : progress->input_size);
  while (progress->headline.text[0] == '\0' && page->executions < most_tries &&
         page->executions - page->rejected < self->max_count) {
    try_input(self);
  }
  page->in_input = 0;
  page->stopped = 1;
  check_for_leaks(progress);
}

/* Runs `input`, or the search for NULL, and returns whether that failed. */
static bool fails(random_test *self, const fk_bytes *input) {
  fk_progress *progress = self->worker.progress;
  fk_error error;
  memset(self->worker.page, 0, sizeof(fk_worker_page));
  fk_failure_free(&self->worker.failure);
  progress->log_size = 0;

  progress->headline.text[0] = '\0';
  progress->input_size = input != NULL ? FK_MIN(input->size, (size_t)FK_MAX_TRACE_SIZE) : SIZE_MAX;
  if (input != NULL) {
    memcpy(self->worker.log, fk_bytes_text(input), progress->input_size);
  }
  if (!fk_property_worker_run(&self->worker, &error)) {
    fk_harness_fail("environment", error.text);
  }
  fk_trace_read(&self->latest, self->worker.log,
                FK_MIN(progress->log_size, (size_t)FK_MAX_TRACE_SIZE));
  const char *headline = progress->headline.text;
  if (headline[0] != '\0' && self->worker.failure.kind == NULL) {
    fk_failure_set(&self->worker.failure, "property", headline, headline, &(fk_stack){0});
  }
  return headline[0] != '\0';
}

static void copy_latest(const random_test *self, fk_trace *to) {
  fk_trace_read(to, self->latest.log.data, self->latest.log.size);
}

static bool fails_alike(random_test *self, const fk_bytes *input) {
  return fails(self, input) && fk_failure_same(&self->worker.failure, &self->failure);
}

static fk_shrink_answer test_candidate(void *context, const fk_bytes *candidate) {
  random_test *self = (random_test *)context;
  uint64_t spent_ms = fk_property_clock_ms() - self->began_ms;
  if (self->budget.unit == FK_BUDGET_UNSET
          ? self->runs >= SHRINK_RUNS || spent_ms > SHRINK_MS
          : fk_budget_is_spent(self->budget, self->runs, spent_ms)) {
    return FK_SHRINK_STOP;
  }
  self->runs++;
  return fails_alike(self, candidate) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

static const fk_trace *latest_draws(void *context) {
  return &((random_test *)context)->latest;
}

/* Replaces `input` with a simpler one that fails alike. Returns a remark on the result. */
static const char *shrink_failure(random_test *self, fk_bytes *input) {
  self->worker.cuts_hangs_short = fk_failure_is(&self->failure, FK_KIND_TIMEOUT);
  bool repeats = fails_alike(self, input);
  if (repeats && self->latest.count == self->first.count) {
    copy_latest(self, &self->first); /* only now have C++ values been printed */
  }
  if (fk_budget_is_spent(self->budget, 0, 0)) {
    return "not shrunk: FUZZ_MINIMIZE_TIME is 0";
  }
  if (!repeats) {
    return "not shrunk: alone, this input does not fail so; look for state that outlives an input";
  }
  fk_bytes best = {NULL, 0, 0};
  const char *remark = "not shrunk: the simpler input did not fail again";
  self->began_ms = fk_property_clock_ms();
  bool done = fk_shrink_draws(&best, test_candidate, latest_draws, self);
  self->worker.cuts_hangs_short = false;
  if (fails_alike(self, &best)) {
    fk_bytes_set(input, best.data, best.size);
    fk_bytes_set(&self->output, self->worker.output.data, self->worker.output.size);
    self->headline = self->worker.progress->headline;
    copy_latest(self, &self->shrunk);
    remark = done ? NULL : "shrinking stopped at its limit";
  }
  fk_bytes_free(&best);
  return remark;
}

static void print_values(const char *title, const fk_trace *trace) {
  fk_strings lines = {NULL, 0, 0};
  fk_trace_lines(trace, FK_SHOWN_VALUE_SIZE, &lines);
  printf("%s:%s\n", title, lines.count == 0 ? " none were drawn" : "");
  size_t shown = 0;
  for (size_t size = 0; shown < lines.count && size < LONGEST_VALUES; shown++) {
    printf("  %s\n", lines.items[shown]);
    size += strlen(lines.items[shown]) + strlen("  \n");
  }
  if (shown < lines.count) {
    printf("  ... (%lu more values)\n", (unsigned long)(lines.count - shown));
  }
  fk_strings_free(&lines);
}

static void print_heading(const random_test *self) {
  fk_bytes failure = {NULL, 0, 0};
  fk_text_line(&failure, self->headline.text, strlen(self->headline.text));
  fwrite(fk_bytes_text(&self->output), 1, self->output.size, stdout);
  printf("\n" FK_MARK_REPORT "\n%s\nseed=%lu max_count=%llu count=%llu\n", fk_bytes_text(&failure),
         (unsigned long)self->seed, (unsigned long long)self->max_count,
         (unsigned long long)self->count);
  fk_bytes_free(&failure);
}

static void save_input(const fk_bytes *input) {
  const char *path = fk_strings_value(fk_harness_flags(), FK_FLAG_SAVE);
  FILE *file = path != NULL ? fopen(path, "wb") : NULL;
  bool written = file != NULL && fwrite(fk_bytes_text(input), 1, input->size, file) == input->size;
  if (path != NULL && (file == NULL || fclose(file) != 0 || !written)) {
    puts("the input could not be written to the build tree");
    remove(path);
  }
}

static void keep_result(random_test *self) {
  const fk_progress *progress = self->worker.progress;
  self->headline = progress->headline;
  fk_failure_copy(&self->failure, &self->worker.failure);
  self->count = self->worker.page->executions - self->worker.page->rejected;
  fk_bytes_set(&self->output, self->worker.output.data, self->worker.output.size);
  fk_trace_read(&self->first, self->worker.log,
                FK_MIN(progress->log_size, (size_t)FK_MAX_TRACE_SIZE));
}

static void report_failure(random_test *self, bool shrinks) {
  fk_bytes input = {NULL, 0, 0};
  fk_encode(&input, self->first.draws, self->first.count);
  const char *remark = shrinks ? shrink_failure(self, &input) : NULL;
  print_heading(self);
  print_values("failing values", &self->first);
  if (self->shrunk.log.data != NULL) {
    print_values("shrunk values", &self->shrunk);
  }
  if (remark != NULL) {
    puts(remark);
  }
  save_input(&input);
  fk_bytes_free(&input);
}

static void report_at_once(void *context) {
  random_test *self = (random_test *)context;
  if (generates(self)) {
    keep_result(self);
  }
  report_failure(self, false);
}

static bool report_success(random_test *self) {
  const fk_progress *progress = self->worker.progress;
  bool proved = self->count == self->max_count ||
                self->count * 100 >= self->worker.page->executions * LEAST_ACCEPTED_PERCENT;
  if (proved) {
    fk_fail(&self->headline, "%llu inputs passed, and %llu were rejected",
            (unsigned long long)self->count, (unsigned long long)self->worker.page->rejected);
  } else {
    fk_fail(&self->headline,
            "it proved nothing: %llu of %llu inputs were rejected, the last by %s; draw "
            "values that hold by construction",
            (unsigned long long)self->worker.page->rejected,
            (unsigned long long)self->worker.page->executions, progress->assumption.text);
  }
  print_heading(self);
  return proved;
}

static bool read_shrinking_budget(random_test *self) {
  const char *text = getenv("FUZZ_MINIMIZE_TIME");
  if (text == NULL || text[0] == '\0' || fk_budget_parse(text, &self->budget)) {
    return true;
  }
  fk_fail(&self->headline, "FUZZ_MINIMIZE_TIME is '%s'; write 0, 30s, 1m30s, 1000x or forever",
          text);
  print_heading(self);
  return false;
}

static bool search(random_test *self) {
  const fk_progress *progress = self->worker.progress;
  bool failed = fails(self, NULL);
  if (failed && fk_ends_with(progress->headline.text, "leaked memory")) {
    self->worker.progress->checks_each_for_leaks = true; /* too slow to be the rule */
    fails(self, NULL);
    fk_fail(&self->worker.progress->headline, "the property leaked memory");
  }
  keep_result(self);
  if (!failed) {
    return report_success(self);
  }
  if (self->worker.page->executions == 0) {
    fk_fail(&self->headline, "the harness failed before any input ran");
    print_heading(self);
  } else {
    report_failure(self, !progress->misused);
  }
  return false;
}

/* All of main() under FK_FLAG_RANDOM. */
static int random_main(int argc, char **argv) {
  static random_test self;
  fk_error error;
  self.argc = argc;
  self.argv = argv;
  self.seed = (uint32_t)flag_number(FK_FLAG_RANDOM, 1);
  self.max_count = flag_number(FK_FLAG_MAX_COUNT, 100);
  self.test.observe = log_progress;
  self.test.on_failure = note_failure;
  self.test.context = self.worker.context = &self;
  self.worker.work = do_work;
  self.worker.last_words = report_at_once;
  self.worker.limits.timeout_ms = flag_number(FK_FLAG_TIMEOUT_MS, 10000);
  self.worker.limits.rss_limit_mb = flag_number(FK_FLAG_RSS_LIMIT_MB, 0);
  self.worker.argv = argv;
  self.worker.has_threads = (fk_host_ready() & FK_TRAIT_THREADS) != 0;
  fk_host_started();
  fk_chosen_property();
  if (!fk_property_worker_open(&self.worker, &error)) {
    fk_harness_fail("environment", error.text);
  }
  if (!read_shrinking_budget(&self) || !search(&self)) {
    fflush(NULL);
    _Exit(EXIT_FAILURE);
  }
  fk_host_returned();
  return EXIT_SUCCESS;
}

void fk_private_property(const char *mark, void (*run)(fk_test *), fk_private_language language,
                         const char *chosen) {
  fk_register_property(
      mark, (fk_property){"", run, language, fk_mute_frameworks, fk_call_skippable}, chosen);
  fk_harness_offer_random(random_main);
}
