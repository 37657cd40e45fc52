#include "harness/framework.h"
#include "fuzzkeep/private/runtime.h"
#include "harness/harness.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*frameworks[2])(void (*body)(void));
static const char *names[2];
static size_t framework_count;
static size_t entered;
static int (*program)(int argc, char **argv);
static int program_argc;
static char **program_argv;

static void (*catch_skip)(void (*call)(void *context), void *context);
static jmp_buf *skip_exit; /* of the innermost fk_call_skippable() */
static bool skipped;

static bool is_adapted(const char *name) {
  for (size_t i = 0; i < framework_count; i++) {
    if (fk_equal(names[i], name)) {
      return true;
    }
  }
  return false;
}

void fk_private_framework(const char *name, void (*run)(void (*body)(void))) {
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

void fk_private_framework_skips(void (*surround)(void (*call)(void *context), void *context)) {
  catch_skip = surround;
}

void fk_private_framework_skipped(void) {
  skipped = true;
}

#if defined(__ELF__)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FK_IF_LINKED(declaration, symbol) __attribute__((weak)) declaration __asm__(symbol)

/* The runner sets the environment too, which reaches a GoogleTest that hides this flag. */
FK_IF_LINKED(extern bool gtest_stops, "_ZN7testing28FLAGS_gtest_break_on_failureE");
FK_IF_LINKED(void *gtest_instance(void), "_ZN7testing8UnitTest11GetInstanceEv");
FK_IF_LINKED(void *gtest_result(void *instance), "_ZNK7testing8UnitTest18ad_hoc_test_resultEv");
FK_IF_LINKED(bool gtest_has_skipped(void *result), "_ZNK7testing10TestResult7SkippedEv");
FK_IF_LINKED(void gtest_forget(void *result), "_ZN7testing10TestResult20ClearTestPartResultsEv");
FK_IF_LINKED(void in_catch2(void), "_ZN5Catch16AssertionHandler8completeEv");
FK_IF_LINKED(void doctest_open(void *context, int argc, const char *const *argv),
             "_ZN7doctest7ContextC1EiPKPKc");
FK_IF_LINKED(int doctest_run(void *context), "_ZN7doctest7Context3runEv");
FK_IF_LINKED(void doctest_serve_asserts(void *context),
             "_ZN7doctest7Context36setAsDefaultForAssertsOutOfTestCasesEv");

/* Of inject/bad_alloc.cpp. */
__attribute__((weak)) void fk_catch_bad_alloc(void (*call)(void *context), void *context);

static void *gtest_outside_tests; /* where it keeps each skip, success and muted failure */

/* cmocka's skip(), in place of the one in its shared library, which would end the process. */
__attribute__((weak)) void skip_for_cmocka(const char *file, int line) __asm__("_skip");
void skip_for_cmocka(const char *file, int line) {
  if (skip_exit == NULL) {
    fprintf(stderr, "fuzzkeep: %s:%d: skip() was called outside an input\n", file, line);
    exit(EXIT_FAILURE);
  }
  skipped = true;
  longjmp(*skip_exit, 1);
}

void fk_mute_frameworks(bool muted) {
  if (&gtest_stops != NULL) {
    gtest_stops = !muted;
  }
}

static void collect_skips(void) {
  if (gtest_outside_tests != NULL) {
    skipped = skipped || gtest_has_skipped(gtest_outside_tests);
    gtest_forget(gtest_outside_tests);
  }
}

/* A library that has its tests beside its code brings doctest along, whether or not the harness
 * asserts through it. If there are such tests, this leaves doctest so that it aborts at a failed
 * assertion, where it would otherwise crash at any. */
static bool adopt_embedded_doctest(void) {
  static void *context[8]; /* a doctest::Context is one pointer */
  char option[64];
  char line[256];
  unsigned long tests = 0;
  FILE *answer = tmpfile();
  if (answer == NULL || doctest_run == NULL || doctest_serve_asserts == NULL) {
    return false;
  }
  snprintf(option, sizeof option, "--dt-out=/dev/fd/%d", fileno(answer));
  const char *const arguments[] = {"", "--dt-count", "--dt-no-skip", "--dt-no-colors", option};
  doctest_open(context, (int)FK_COUNT(arguments), arguments);
  doctest_run(context);
  while (fgets(line, sizeof line, answer) != NULL) {
    const char *colon = strrchr(line, ':');
    tests = colon != NULL ? strtoul(colon + 1, NULL, 10) : tests;
  }
  fclose(answer);
  doctest_serve_asserts(context);
  return tests > 0;
}

static void refuse_unadapted(const char *framework, const char *header) {
  fprintf(stderr,
          "fuzzkeep: %s is linked, but its assertions work in a harness only if a source includes "
          "<fuzzkeep/%s.hpp>\n",
          framework, header);
  fflush(stderr);
  _Exit(EXIT_FAILURE);
}

static void prepare_frameworks(void) {
  if (&gtest_stops != NULL) {
    gtest_stops = true;
  }
  if (gtest_instance != NULL && gtest_result != NULL && gtest_has_skipped != NULL &&
      gtest_forget != NULL) {
    gtest_outside_tests = gtest_result(gtest_instance());
  }
  setenv("CMOCKA_TEST_ABORT", "1", 0);
  if (in_catch2 != NULL && !is_adapted("catch2")) {
    refuse_unadapted("Catch2", "catch2");
  }
  if (doctest_open != NULL && !is_adapted("doctest") && !adopt_embedded_doctest()) {
    refuse_unadapted("doctest", "doctest");
  }
}
#else
static void (*fk_catch_bad_alloc)(void (*call)(void *context), void *context);

void fk_mute_frameworks(bool muted) {
  (void)muted;
}

static void collect_skips(void) {}

static void prepare_frameworks(void) {}
#endif

typedef struct bound_call {
  void (*call)(void *context);
  void *context;
} bound_call;

static void call_without_skip(void *context) {
  const bound_call *bound = (const bound_call *)context;
  if (catch_skip != NULL) {
    catch_skip(bound->call, bound->context);
  } else {
    bound->call(bound->context);
  }
}

bool fk_call_skippable(void (*call)(void *context), void *context) {
  bound_call bound = {call, context};
  jmp_buf here;
  jmp_buf *outer = skip_exit;
  skip_exit = &here;
  if (setjmp(here) == 0) {
    if (fk_catch_bad_alloc != NULL) {
      fk_catch_bad_alloc(call_without_skip, &bound);
    } else {
      call_without_skip(&bound);
    }
  }
  skip_exit = outer;
  collect_skips();
  bool was_skipped = skipped;
  skipped = false;
  return was_skipped;
}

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
