#include "workflows/fuzz/reach.h"
#include "core/lines.h"
#include "os/command.h"
#include "run/memory_file.h"
#include "run/signals.h"
#include "support/read.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/triage/sequence.h"
#include "workflows/triage/triage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  LARGEST_HARNESS = 1500, /* in edges; past this, no function needs to be looked up */
  LITTLE_SHARE = 20,      /* less than this part of the edges is almost none, */
  /* unless there are so many. A harness may be for one module of a library, and even fewer will do
   * if it reaches a good part of what it links. */
  ENOUGH_EDGES = 50,
  ENOUGH_OF_A_MODULE = 10
};

/* Reads the lines that harness/modules.h describes. `functions` gets the edges reached in each.
 * Returns how many edges the executable has. */
static uint64_t read_reach(const fk_bytes *text, const char *executable, fk_reach *reach,
                           json_t *functions) {
  FK_STRINGS(lines);
  uint64_t own_edges = 0;
  fk_split_lines(text, &lines, FK_IGNORED);
  for (size_t i = 0; i < lines.count; i++) {
    char *rest = lines.items[i] + strcspn(lines.items[i], " ");
    if (fk_starts_with(lines.items[i], "module ")) {
      uint64_t edges = strtoull(rest, &rest, 10);
      reach->all_edges += edges;
      reach->all_functions += strtoull(rest, &rest, 10);
      own_edges += rest[strspn(rest, " ")] == '\0' ? edges : 0;
    } else if (fk_starts_with(lines.items[i], "edge ") && strchr(rest, '+') != NULL) {
      FK_AUTO char *frame = fk_format("%s%s", rest[1] == '+' ? executable : "", rest + 1);
      json_object_set_new_nocheck(functions, frame,
                                  fk_json_count(fk_json_get_count(functions, frame) + 1));
      reach->edges++;
    }
  }
  reach->functions = json_object_size(functions);
  return own_edges;
}

/* The linker leaves out the objects that nothing calls, so only the archives know of those. */
static uint64_t edges_in_archives(const fk_session_target *target) {
  FK_COMMAND(size);
  uint64_t edges = 0;
  size.parsed = true;
  size.interrupts = fk_interrupts();
  fk_strings_adopt(&size.arguments, fk_llvm_tool(&target->session->symbolizer, "llvm-size"));
  fk_command_add(&size, "-A", NULL);
  fk_strings_add_all(&size.arguments, &target->instrumented.archives);
  if (target->instrumented.archives.count > 0 && fk_command_run(&size, FK_IGNORED)) {
    for (char *at = size.output.data; (at = strstr(at, "\n__sancov_cntrs ")) != NULL;) {
      edges += strtoull(at + strlen("\n__sancov_cntrs "), &at, 10);
    }
  }
  return edges;
}

/* The harness is the file that has its entry point. All other code is what it tests. */
static uint64_t edges_outside_harness(fk_session_target *target, json_t *functions) {
  json_auto_t *files = json_object();
  FK_AUTO char *own = fk_copy("");
  uint64_t outside = 0;
  const char *key = NULL;
  json_t *edges = NULL;
  json_object_foreach(functions, key, edges) {
    fk_stack stack = {0};
    fk_symbolize_frame(&target->session->symbolizer, key, &stack);
    if (stack.functions.count > 0) {
      const char *function = stack.functions.items[stack.functions.count - 1];
      char *file = stack.places.items[stack.places.count - 1];
      *strrchr(file, ':') = '\0';
      json_object_set_new_nocheck(
          files, file,
          fk_json_count(fk_json_get_count(files, file) + (uint64_t)json_integer_value(edges)));
      outside += (uint64_t)json_integer_value(edges);
      if (fk_equal(function, "LLVMFuzzerTestOneInput") || fk_ends_with(function, "_property") ||
          fk_ends_with(function, "_property(fk_test*)")) {
        free(own);
        own = fk_copy(file);
      }
    }
    fk_stack_free(&stack);
  }
  return outside - fk_json_get_count(files, own);
}

static void warn_if_little(fk_session_target *target, json_t *functions, uint64_t own_edges) {
  const fk_reach *reach = &target->result->reach;
  if (reach->edges >= LARGEST_HARNESS + ENOUGH_EDGES) {
    return;
  }
  /* A library that is compiled into the harness may be inlined there, so it is judged with it. */
  uint64_t in_libraries = edges_in_archives(target) + reach->all_edges - own_edges;
  uint64_t all = in_libraries > 0 ? in_libraries : reach->all_edges;
  uint64_t reached = in_libraries > 0 ? edges_outside_harness(target, functions) : reach->edges;
  bool shares_harness = in_libraries == 0 && target->normal.all_properties != 0;
  uint64_t enough = reached * LITTLE_SHARE < reach->all_edges ? ENOUGH_EDGES : ENOUGH_OF_A_MODULE;
  if (!shares_harness && reached < enough && reached * LITTLE_SHARE < all) {
    FK_AUTO char *text =
        fk_format("the harness reaches almost none of its libraries: %s of %s edges. Check that it "
                  "passes the input on, "
                  "and add a valid input as a seed; to see what is reached, run: fuzzkeep coverage "
                  "--with-cache %s",
                  fk_count_label(reached).text, fk_count_label(all).text, target->name);
    fk_strings_add(&target->result->warnings, text);
    fk_note_limit(target, "%s", text);
  }
}

void fk_measure_reach(fk_session_target *target, uint64_t allowance_ms) {
  const fk_target *harness = &target->instrumented;
  fk_memory_file log = fk_memory_file_open(&(fk_bytes){0});
  json_auto_t *functions = json_object();
  fk_runner *runner = &target->runner;
  FK_BYTES(inputs);
  FK_BYTES(text);
  bool whole = fk_add_known_inputs(target, &inputs);
  fk_bytes last = {"\n", 1, 0}; /* what an engine starts from without seeds */
  if (target->result->finding_count == 0) {
    fk_sequence_add(&inputs, &last, 1);
  }
  fk_runner_stop(runner);
  fk_strings_printf(&runner->flags, FK_FLAG_REACH "%s", log.path);
  runner->interrupts = fk_interrupts();
  runner->patience_ms = allowance_ms;
  fk_session_progress(target->session, "measuring",
                      allowance_ms + 4 * fk_startup_allowance_ms(harness));
  fk_input_status status = fk_run_input(runner, &inputs, FK_FORKED);
  runner->patience_ms = 0;
  fk_strings_free(&runner->flags);
  fk_runner_stop(runner);
  fk_read_file(log.path, FK_MAX_INPUT_SIZE, &text, FK_IGNORED);
  close(log.fd);
  if (status == FK_INPUT_FAILED) {
    fk_finding *finding = NULL;
    fk_triage_last(target, runner, &last, &inputs, "fuzzing", &finding);
    return;
  }
  uint64_t own_edges =
      read_reach(&text, harness->image[0] != '\0' ? harness->image : harness->executable,
                 &target->result->reach, functions);
  if (whole && status == FK_INPUT_PASSED) {
    warn_if_little(target, functions, own_edges);
  } else {
    fk_note_limit(
        target,
        "not all inputs could be measured, so more may have been reached than is said here");
  }
}
