#include "workflows/change/reach.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "target/sequence.h"

#include <stdlib.h>

enum {
  GROUP_SIZE = 32
};

typedef struct listing {
  const char *module;
  const json_t *lines;
  json_t *real_paths;
  uint64_t hook; /* the address of the last call of the coverage hook */
  uint64_t after_hook;
  bool changed;      /* the line of the instructions that are being read */
  bool holds_change; /* the block of that hook */
} listing;

/* "; <file>:<line>" */
static bool is_changed(listing *self, char *line) {
  char *colon = strrchr(line, ':');
  *colon = '\0';
  if (!fk_set_has(self->real_paths, line)) {
    FK_AUTO char *real = fk_real_path(line);
    json_object_set_new_nocheck(self->real_paths, line, json_string_nocheck(real));
  }
  return fk_set_has(json_object_get(self->lines, fk_json_get_text(self->real_paths, line)),
                    colon + 1);
}

static void end_block(listing *self, fk_edges *wanted) {
  uint64_t edge = fk_edge_at(self->module, self->after_hook);
  fk_edges_add(wanted, &edge, self->hook != 0 && self->holds_change);
  self->hook = self->after_hook = 0;
  self->holds_change = false;
}

/* In unoptimized code, a block lasts from one call of the hook to the next. But the instructions
 * that load the argument of that next call have the line of its block, so a line counts only once
 * another follows. */
static void read_line(listing *self, char *line, fk_edges *wanted) {
  char *end = NULL;
  uint64_t address = strtoull(line, &end, 16);
  if (fk_starts_with(line, "; /") && strchr(line, ':') != NULL) {
    self->holds_change = self->holds_change || self->changed;
    self->changed = is_changed(self, line + 2);
  } else if (end != line && *end == ' ') { /* a function begins */
    self->holds_change = self->holds_change || self->changed;
    self->changed = false;
    end_block(self, wanted);
  } else if (end != line && *end == ':' && fk_contains(end, "<__sanitizer_cov_trace_pc_guard")) {
    end_block(self, wanted);
    self->hook = address;
    self->holds_change = self->changed;
  } else if (end != line && *end == ':' && self->after_hook == 0) {
    self->after_hook = address;
  }
}

static void find_edges(fk_change_reach *self, const char *module, const json_t *lines) {
  FK_COMMAND(dump);
  json_auto_t *real_paths = json_object();
  listing state = {module, lines, real_paths, 0, 0, false, false};
  fk_strings_adopt(&dump.arguments, fk_clang_tool(self->coverage.tree.clang, "llvm-objdump"));
  fk_command_add(&dump, "-dl", "--no-show-raw-insn", module, NULL);
  dump.parsed = true;
  fk_command_run(&dump, FK_IGNORED);
  for (char *rest = dump.output.data; rest != NULL;) {
    read_line(&state, strsep(&rest, "\n"), &self->wanted);
  }
}

typedef enum trial {
  NOT_RUN,
  FAILS,
  MISSES,
  REACHES
} trial;

static trial run_file(fk_change_reach *self, char *path) {
  FK_SAMPLES(samples);
  if (!fk_coverage_sample(&self->coverage, &(fk_strings){&path, 1, 0}, &(fk_edges){0}, &samples)) {
    return NOT_RUN;
  }
  return samples.count == 0 || !samples.items->usable                                 ? FAILS
         : fk_edges_beyond(&self->wanted, &samples.items->edges) < self->wanted.count ? REACHES
                                                                                      : MISSES;
}

/* One process for them all is enough, unless that fails or leaves open which of them reach the
 * change. */
static bool run_group(fk_change_reach *self, const fk_strings *paths, bool tell_apart) {
  FK_AUTO char *file = fk_format("%s/group", self->coverage.folder);
  FK_BYTES(sequence);
  FK_BYTES(input);
  bool whole = true;
  for (size_t i = 0; i < paths->count; i++) {
    whole = whole && fk_input_read(paths->items[i], &input, FK_IGNORED) &&
            !fk_is_sequence(&input) && fk_sequence_add(&sequence, &input, 1);
  }
  trial all = whole && paths->count > 1 && fk_write_file(file, &sequence, FK_SCRATCH, FK_IGNORED)
                  ? run_file(self, file)
                  : FAILS;
  bool going = all != NOT_RUN;
  for (size_t i = 0; going && (all == FAILS || (all == REACHES && tell_apart)) && i < paths->count;
       i++) {
    trial one = run_file(self, paths->items[i]);
    going = one != NOT_RUN;
    if (one == REACHES) {
      fk_strings_add(&self->reaching, paths->items[i]);
    }
  }
  return going;
}

static bool measure(fk_change_reach *self, uint64_t allowance_ms, bool tell_apart) {
  uint64_t began_ms = fk_now_ms();
  FK_STRINGS(paths);
  fk_corpus_inputs(&self->measured.normal, &paths);
  fk_inputs_if_any(self->measured.cache, &paths);
  bool going = self->result.conclusion.verdict == FK_UNDECIDED;
  for (size_t i = 0; going && i < paths.count && fk_now_ms() - began_ms < allowance_ms;) {
    FK_STRINGS(group);
    for (; i < paths.count && group.count < GROUP_SIZE; i++) {
      if (fk_set_add(self->seen, paths.items[i])) {
        fk_strings_add(&group, paths.items[i]);
      }
    }
    going = run_group(self, &group, tell_apart);
  }
  return going;
}

static void list(void *context, uint64_t allowance_ms, fk_strings *paths) {
  fk_change_reach *self = context;
  measure(self, allowance_ms, true);
  for (size_t i = 0; i < self->reaching.count; i++) {
    if (fk_exists(self->reaching.items[i])) {
      fk_strings_add(paths, self->reaching.items[i]);
    }
  }
}

void fk_change_reach_open(fk_change_reach *reach, fk_session_target *target, const json_t *lines) {
  *reach = (fk_change_reach){.measured = *target, .seen = json_object()};
  reach->measured.result = &reach->result;
  FK_STRINGS(files);
  if (fk_coverage_open(&reach->coverage, &reach->measured, FK_MEASURE_BOTH)) {
    fk_coverage_files(&reach->coverage, &files, FK_IGNORED);
  }
  for (size_t i = 0; i < files.count; i++) {
    if (!fk_ends_with(files.items[i], ".o")) {
      find_edges(reach, files.items[i], lines);
    }
  }
  if (reach->wanted.count > 0) {
    target->focus = (fk_focus){list, reach};
  }
}

bool fk_change_reach_finish(fk_change_reach *reach, fk_profile *profile, fk_error *error) {
  return measure(reach, UINT64_MAX, false) && run_file(reach, "") != NOT_RUN
             ? fk_profile_add(profile, &reach->coverage, error)
             : fk_fail(error, "%s", reach->result.conclusion.reason.text);
}

void fk_change_reach_close(fk_change_reach *reach) {
  fk_coverage_close(&reach->coverage);
  fk_edges_free(&reach->wanted);
  fk_strings_free(&reach->reaching);
  json_decref(reach->seen);
}
