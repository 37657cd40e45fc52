/* fuzzkeep-case MANIFEST TEST [--input FILE] [--ready FILE]... [--code LABEL]...
 *               [--accepted FILE]... [--repeats N] [--stack-kb N] [--needs-clang] [--needs-msan]
 *               [--inject KINDS] [--known FILE]... [--quiet] */
#include "case/case.h"
#include "run/protocol.h"
#include "run/signals.h"

#include <string.h>

#include <stdio.h>
#include <stdlib.h>

static bool parse_options(fk_case *self, int argc, char **argv) {
  for (int i = 3; i < argc; i++) {
    if (fk_equal(argv[i], "--needs-clang")) {
      self->needs_clang = true;
    } else if (fk_equal(argv[i], "--needs-msan")) {
      self->needs_msan = true;
    } else if (fk_equal(argv[i], "--quiet")) {
      self->quiet = true;
    } else if (fk_equal(argv[i], "--ready") && i + 1 < argc) {
      fk_strings_add(&self->ready, argv[++i]);
    } else if (fk_equal(argv[i], "--accepted") && i + 1 < argc) {
      fk_strings_add(&self->accepted, argv[++i]);
    } else if (fk_equal(argv[i], "--known") && i + 1 < argc) {
      fk_strings_add(&self->known, argv[++i]);
    } else if (fk_equal(argv[i], "--inject") && i + 1 < argc) {
      self->inject = fk_inject_named(argv[++i]);
    } else if (fk_equal(argv[i], "--repeats") && i + 1 < argc) {
      self->repeats = (unsigned)strtoul(argv[++i], NULL, 10);
    } else if (fk_equal(argv[i], "--stack-kb") && i + 1 < argc) {
      self->stack_kb = strtoul(argv[++i], NULL, 10);
    } else if (fk_equal(argv[i], "--code") && i + 1 < argc) {
      fk_strings_add(&self->labels, argv[++i]);
    } else if (fk_equal(argv[i], "--input") && i + 1 < argc) {
      self->path = argv[++i];
    } else {
      return false;
    }
  }
  return argc >= 3 && strchr(argv[2], '/') != NULL;
}

static fk_case_result run_batch(fk_case *self) {
  return fk_case_batch(self, &self->target, NULL);
}

static fk_case_run *run_of(const fk_case *self) {
  const char *name = strchr(self->test, '/') + 1;
  return fk_equal(name, "@batch")       ? run_batch
         : fk_equal(name, "@sanitized") ? fk_case_sanitized
         : fk_equal(name, "@inject")    ? fk_case_inject
         : fk_equal(name, "@random")    ? fk_case_random
                                        : fk_case_replay;
}

/* What has been excused has not passed. */
static fk_case_result run_to_result(fk_case *self) {
  fk_case_result result = run_of(self)(self);
  for (size_t i = 0; result != FK_CASE_FAILED && i < self->excuses.count; i++) {
    fk_case_say("%s", self->excuses.items[i]);
    result = FK_CASE_SKIPPED;
  }
  return result;
}

static fk_case_result run_case(fk_case *self) {
  const char *name = strchr(self->test, '/') + 1;
  FK_AUTO char *path = fk_target_input_path(&self->target, self->test);
  self->path = self->path != NULL ? self->path : path;
  if (fk_starts_with(name, "@code/")) {
    fk_strings_printf(&self->target.engine_args, FK_FLAG_CODE "%s", name + strlen("@code/"));
  } else if (run_of(self) == fk_case_replay && self->path == NULL && !fk_equal(name, "@empty")) {
    fk_case_say("FAIL %s: the target has no such case; build it again", self->test);
    return FK_CASE_FAILED;
  }
  return fk_case_without_collision(self, run_to_result);
}

int main(int argc, char **argv) {
  fk_case self = {0};
  fk_error error;
  fk_case_result result = FK_CASE_FAILED;
  fk_signals_install();
  bool understood = parse_options(&self, argc, argv);
  FK_AUTO char *name = understood ? fk_copy_n(argv[2], strcspn(argv[2], "/")) : NULL;
  if (!understood) {
    fk_case_say("fuzzkeep-case is for CTest to run; build the project again, then run ctest");
  } else if (!fk_target_load(argv[1], name, &self.target, &error)) {
    fk_case_say("FAIL %s: %s", argv[2], error.text);
  } else {
    self.test = argv[2];
    result = run_case(&self);
  }
  fputs(fk_bytes_text(&fk_case_output), stdout);
  fk_bytes_free(&self.input);
  fk_strings_free(&self.labels);
  fk_strings_free(&self.ready);
  fk_strings_free(&self.accepted);
  fk_strings_free(&self.known);
  fk_strings_free(&self.excuses);
  fk_target_free(&self.target);
  return (int)result;
}
