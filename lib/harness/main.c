/* Chooses what a harness executable does, and replays files. ISO C. */
#include "harness/framework.h"
#include "harness/harness.h"
#include "support/read.h"
#include "target/inputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fk_strings flags;
static const char *input_path;
static int (*random_test)(int argc, char **argv);
static int (*engine)(int argc, char **argv);

const char *fk_harness_input_path(void) {
  return input_path;
}

void fk_harness_offer_random(int (*run)(int argc, char **argv)) {
  random_test = run;
}

bool fk_harness_is_property(void) {
  return random_test != NULL;
}

const fk_strings *fk_harness_flags(void) {
  return &flags;
}

static void take_flags(int *argc, char **argv) {
  int kept = 1;
  for (int i = 1; i < *argc; i++) {
    if (fk_starts_with(argv[i], FK_FLAG)) {
      fk_strings_add(&flags, argv[i]);
    } else {
      argv[kept++] = argv[i];
    }
  }
  argv[kept] = NULL;
  *argc = kept;
}

/* Bytes that were saved for their values mean nothing to a plain harness. */
static void refuse_recorded_values(const char *path) {
  fk_bytes record = {NULL, 0, 0};
  fk_bytes json = {NULL, 0, 0};
  fk_error error;
  if (fk_regression_prefix(path) != NULL && fk_find_record(path, &record) &&
      fk_read_file(record.data, FK_MAX_INPUT_SIZE, &json, &error)) {
    for (const char *at = json.data; (at = strstr(at, "\"values\"")) != NULL;) {
      at += strlen("\"values\"");
      if (at[strspn(at, " \t\r\n")] == ':') {
        fk_host_print(
            "This regression is stale. To replace it with an input for this harness, run: fuzzkeep "
            "retire <test> --reason wrong-assertion --replace-with <file>\n");
        fk_harness_fail("stale",
                        "it was saved for an FK_PROPERTY, and the harness now takes bytes");
      }
    }
  }
  fk_bytes_free(&record);
  fk_bytes_free(&json);
}

static bool replay_file(const char *path, bool last) {
  fk_bytes input = {NULL, 0, 0};
  fk_error error;
  bool ok = path == NULL || fk_read_file(path, FK_MAX_INPUT_SIZE, &input, &error);
  if (ok) {
    input_path = path != NULL ? path : "";
    fk_host_started();
    if (path != NULL && !fk_harness_is_property()) {
      refuse_recorded_values(path);
    }
    fk_host_run(&input);
    if (fk_harness_call_end == FK_CALL_SKIPPED && fk_regression_prefix(input_path) != NULL) {
      fk_harness_fail("skipped",
                      "the harness skips this regression, so nothing shows that its bug is fixed");
    }
    fk_host_forget_frames(last);
    fk_host_returned();
  } else {
    fprintf(stderr, "fuzzkeep: %s\n", error.text);
  }
  fk_bytes_free(&input);
  return ok;
}

/* Replays each argument that is no --option of the harness's own, or else the empty input. */
static int replay(int argc, char **argv) {
  fk_strings files = {NULL, 0, 0};
  for (int i = 1; i < argc; i++) {
    if (!fk_starts_with(argv[i], "--")) {
      fk_strings_add(&files, argv[i]);
    }
  }
  fk_harness_initialize(&argc, &argv);
  fk_host_ready();
  bool ok = files.count > 0 || replay_file(NULL, true);
  for (size_t i = 0; ok && i < files.count; i++) {
    ok = replay_file(files.items[i], i + 1 == files.count);
  }
  fk_strings_free(&files);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* libFuzzer reads its flags after LLVMFuzzerInitialize, so other engines must hear of new ones. */
static void initialize_and_tell_flags(int argc, char **argv) {
  fk_strings given = {NULL, 0, 0};
  for (int i = 1; i < argc; i++) {
    fk_strings_add(&given, argv[i]);
  }
  fk_harness_initialize(&argc, &argv);
  for (int i = 1; i < argc; i++) {
    if (argv[i] != NULL && argv[i][0] == '-' && argv[i][1] != '-' &&
        !fk_strings_has(&given, argv[i])) {
      fk_host_print("\n" FK_MARK_ADDED_FLAG);
      fk_host_print(argv[i]);
      fk_host_print("\n");
    }
  }
  fk_strings_free(&given);
}

static int run_as_flags_say(int argc, char **argv) {
  take_flags(&argc, argv);
  bool supervised = fk_strings_has(&flags, FK_FLAG_CHANNEL);
  if (!supervised && fk_strings_value(&flags, FK_FLAG "channel=") != NULL) {
    fputs("fuzzkeep: this harness is from another release of FuzzKeep than the program; use "
          "bin/fuzzkeep of the build tree\n",
          stderr);
    return EXIT_FAILURE;
  }
  bool fuzz = fk_strings_has(&flags, FK_FLAG_FUZZ);
  fk_host_open(supervised && !fuzz);
  if (engine != NULL && fuzz) {
    return engine(argc, argv);
  }
  if (random_test != NULL && fk_strings_value(&flags, FK_FLAG_RANDOM) != NULL) {
    return random_test(argc, argv);
  }
  if (fk_strings_has(&flags, FK_FLAG_SERVE)) {
    initialize_and_tell_flags(argc, argv);
    return fk_host_serve();
  }
  return replay(argc, argv);
}

int fk_harness_main(int argc, char **argv, int (*own_engine)(int argc, char **argv)) {
  engine = own_engine;
  fk_enter_frameworks(run_as_flags_say, argc, argv);
  return run_as_flags_say(argc, argv);
}
