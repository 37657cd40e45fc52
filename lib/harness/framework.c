#include "harness/framework.h"
#include "fuzzkeep/private/runtime.h"
#include "harness/abandon.h"
#include "harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  KEPT_FAILURE_SIZE = 1024
};

static void (*frameworks[2])(void (*body)(void));
static const char *names[2];
static size_t framework_count;
static size_t entered;
static int (*program)(int argc, char **argv);
static int program_argc;
static char **program_argv;

static bool is_adapted(const char *name) {
  for (size_t i = 0; i < framework_count; i++) {
    if (fk_equal(names[i], name)) {
      return true;
    }
  }
  return false;
}

/* Discovery finds the mark in the executable. */
void fk_private_framework(const char *mark, void (*run)(void (*body)(void))) {
  const char *name = strrchr(mark, ' ') + 1;
  if (!is_adapted(name) && framework_count < FK_COUNT(frameworks)) {
    names[framework_count] = name;
    frameworks[framework_count++] = run;
  }
}

void fk_private_framework_failed(const char *file, int line, const char *message) {
  fflush(NULL);
  fk_host_print(fk_format("\n%s:%d" FK_MARK_FAILURE "\n%s\n", file, line, message));
  abort();
}

void fk_private_framework_misused(const char *text) {
  fk_harness_fail("misuse", text);
  abort();
}

#if defined(__ELF__)
/* The runner sets the environment too, which reaches a GoogleTest that hides this flag. */
__attribute__((weak)) extern bool gtest_stops __asm__("_ZN7testing28FLAGS_gtest_break_on_failureE");
__attribute__((weak)) void in_catch2(void) __asm__("_ZN5Catch16getResultCaptureEv");
__attribute__((weak)) void in_doctest(void) __asm__("_ZN7doctest7ContextC1EiPKPKc");

void fk_mute_frameworks(bool muted) {
  if (&gtest_stops != NULL) {
    gtest_stops = !muted;
    fk_abandon_bytes(muted ? KEPT_FAILURE_SIZE : 0); /* it keeps each one */
  }
}

static void prepare_frameworks(void) {
  if (&gtest_stops != NULL) {
    gtest_stops = true;
  }
  setenv("CMOCKA_TEST_ABORT", "1", 0);
  if (in_catch2 != NULL && !is_adapted("catch2")) {
    fputs("fuzzkeep: " FK_UNADAPTED("Catch2", "catch2") "\n", stderr);
    fk_host_add_traits(FK_TRAIT_BARE_CATCH2);
  }
  if (in_doctest != NULL && !is_adapted("doctest")) {
    fputs("fuzzkeep: " FK_UNADAPTED("doctest", "doctest") "\n", stderr);
    fk_host_add_traits(FK_TRAIT_BARE_DOCTEST);
  }
}
#else
void fk_mute_frameworks(bool muted) {
  (void)muted;
}

static void prepare_frameworks(void) {}
#endif

static void go_on(void) {
  fk_host_restore_signals();
  if (entered == framework_count) {
    fk_exit_behind_barrier(program, program_argc, program_argv);
  }
  const char *name = names[entered];
  frameworks[entered++](go_on);
  fprintf(stderr, "fuzzkeep: %s did not run FuzzKeep's test\n", name);
  exit(EXIT_FAILURE);
}

void fk_enter_frameworks(int (*run)(int argc, char **argv), int argc, char **argv) {
  prepare_frameworks();
  if (framework_count > 0) {
    program = run;
    program_argc = argc;
    program_argv = argv;
    fk_host_save_signals();
    go_on();
  }
}
