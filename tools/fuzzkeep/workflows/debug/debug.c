#include "workflows/debug/debug.h"
#include "core/words.h"
#include "output/console.h"
#include "run/environment.h"
#include "target/inputs.h"
#include "workflows/session/build.h"
#include "workflows/session/sanitizers.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  REHEARSAL_MS = 60000
};

typedef struct dialect {
  const char *command;   /* the option that runs one */
  const char *arguments; /* the option before the harness */
  const char *preamble[4];
  const char *stack;
  const char *frame;       /* takes its number */
  const char *whole_paths; /* makes each line of a stack "#<number> ... at <path>:<line>" */
} dialect;

static const dialect gdb = {"-ex",
                            "--args",
                            {"set debuginfod enabled off", "set breakpoint pending on",
                             "set width 0", "handle SIGUSR1 SIGUSR2 SIGPIPE nostop noprint pass"},
                            "backtrace 200",
                            "frame",
                            "set filename-display absolute"};
static const dialect lldb = {
    "-o",
    "--",
    {"settings set target.disable-aslr false"},
    "thread backtrace -c 200",
    "frame select",
    "settings set frame-format \"#${frame.index}{ at ${line.file.fullpath}:${line.number}}\\n\""};

typedef struct subject {
  const char *debugger;
  const dialect *speaks;
  const fk_runner *runner; /* of the build to debug */
  const char *path;        /* of the input, or NULL */
} subject;

static const char *find_debugger(const char *chosen, fk_error *error) {
  const char *const names[] = {chosen != NULL ? chosen : "gdb", chosen != NULL ? chosen : "lldb"};
  for (size_t i = 0; i < FK_COUNT(names); i++) {
    FK_COMMAND(ask);
    fk_command_add(&ask, names[i], "--version", NULL);
    if (fk_command_run(&ask, error)) {
      return names[i];
    }
  }
  fk_fail(error, "%s; install the package gdb or lldb, or name a debugger with --debugger",
          error->text);
  return NULL;
}

/* A sanitizer is to abort at its report, and LeakSanitizer cannot work under a debugger. */
static void add_environment(const fk_runner *runner, fk_strings *entries) {
  FK_STRINGS(usual);
  fk_runner readable = *runner;
  readable.fake_stack = runner->outcome.fake_stack;
  readable.stacks.raw = false;
  if (runner->sweep.page != NULL) { /* the debugger takes this process over */
    runner->sweep.page->plan = runner->outcome.failure.injection;
    runner->sweep.page->done = 0;
    snprintf(readable.sweep.file.path, sizeof readable.sweep.file.path, "/proc/%d/fd/%d",
             (int)getpid(), dup(runner->sweep.file.fd));
  }
  readable.stacks.symbolize = true;
  fk_harness_environment(&readable, FK_QUARANTINE_MB, &usual);
  for (size_t i = 0; i < usual.count; i++) {
    fk_strings_printf(entries, "%s%s", usual.items[i],
                      fk_is_one_of(usual.items[i], "[ALMT]SAN_OPTIONS=* UBSAN_OPTIONS=*")
                          ? ":abort_on_error=1:detect_leaks=0"
                          : "");
  }
}

/* `commands` end with NULL. */
static void add_arguments(const subject *self, bool batch, const char *const *commands,
                          fk_strings *arguments) {
  fk_strings_add_many(arguments, self->debugger,
                      self->speaks == &gdb ? "--quiet" : "--source-quietly",
                      batch ? "--batch" : NULL, NULL);
  for (size_t i = 0; i < FK_COUNT(self->speaks->preamble) && self->speaks->preamble[i] != NULL;
       i++) {
    fk_strings_add_many(arguments, self->speaks->command, self->speaks->preamble[i], NULL);
  }
  for (size_t i = 0; commands[i] != NULL; i++) {
    /* After a crash, lldb runs only commands of this other kind. */
    bool after_crash = self->speaks == &lldb && batch && i > 0;
    fk_strings_add_many(arguments, after_crash ? "-k" : self->speaks->command, commands[i], NULL);
  }
  fk_strings_add(arguments, self->speaks->arguments);
  fk_target bare = *self->runner->target;
  bare.valgrind = NULL;
  fk_harness_command(&bare, FK_FLAG_REPLAY, arguments);
  fk_strings_add_many(arguments, fk_is_set(bare.program) ? FK_FLAG_NO_FORK : NULL, NULL);
  fk_strings_add_many(arguments, self->path, NULL);
}

/* Whether a frame that is "at <file>:<line>" is the one at `wanted`, or for "" any of the user's.
 */
static bool is_wanted(const char *place, const char *wanted) {
  FK_AUTO char *file =
      fk_copy_n(place, strrchr(place, ':') != NULL ? (size_t)(strrchr(place, ':') - place) : 0);
  return wanted[0] != '\0' ? fk_equal(fk_base_name(place), fk_base_name(wanted))
                           : file[0] == '/' && fk_exists(file) && !fk_starts_with(file, "/usr/") &&
                                 !fk_contains(file, "/lib/harness/");
}

/* Lets the case fail under the debugger once, and returns the number of the frame at `place`, or
 * -1. */
static long find_frame(const subject *self, const char *place) {
  FK_COMMAND(rehearsal);
  add_arguments(self, true,
                (const char *[]){"run", self->speaks->whole_paths, self->speaks->stack,
                                 self->speaks == &lldb ? "quit" : NULL, NULL},
                &rehearsal.arguments);
  add_environment(self->runner, &rehearsal.environment);
  rehearsal.directory = self->runner->target->directory;
  rehearsal.timeout_ms = REHEARSAL_MS + self->runner->target->timeout_ms;
  rehearsal.parsed = true;
  fk_command_run(&rehearsal, FK_IGNORED);
  fk_bytes_replace(&rehearsal.output, '\0', ' ');
  for (char *rest = rehearsal.output.data; rest != NULL;) {
    const char *line = strsep(&rest, "\n");
    line += strspn(line, " *");
    for (const char *at = line; line[0] == '#' && (at = strstr(at, " at ")) != NULL;) {
      at += strlen(" at ");
      if (is_wanted(at, place)) {
        return strtol(line + 1, NULL, 10);
      }
    }
  }
  return -1;
}

static char *breakpoint_at(const subject *self, const char *place) {
  const char *name = fk_base_name(place);
  const char *colon = strrchr(name, ':');
  if (strpbrk(name, "'\"\\`\n") != NULL || colon == NULL) {
    return fk_format("%s %s", self->speaks == &gdb ? "break" : "breakpoint set --name",
                     fk_is_set(self->runner->target->program) ? "main" : "LLVMFuzzerTestOneInput");
  }
  return self->speaks == &gdb ? fk_format("break '%.*s'%s", (int)(colon - name), name, colon)
                              : fk_format("breakpoint set --file '%.*s' --line %s",
                                          (int)(colon - name), name, colon + 1);
}

static void plan_stop(const subject *self, const char *test, fk_input_status status,
                      fk_debugging *plan) {
  const fk_failure *failure = &self->runner->outcome.failure;
  const char *place = status == FK_INPUT_FAILED && failure->stack.places.count > 0
                          ? failure->stack.places.items[0]
                          : "";
  bool stops = !fk_failure_is(failure, FK_KIND_TIMEOUT) && !fk_failure_is(failure, FK_KIND_LEAK) &&
               !fk_failure_is(failure, FK_KIND_OOM);
  long frame = status == FK_INPUT_FAILED && stops ? find_frame(self, place) : -1;
  FK_AUTO char *selection = fk_format("%s %ld", self->speaks->frame, frame);
  FK_AUTO char *breakpoint = breakpoint_at(self, place);
  if (status != FK_INPUT_FAILED) {
    fk_say("%s passes now. The debugger stops where the harness begins.", test);
  } else {
    fk_say("%s fails: %s", test, failure->signature);
  }
  if (frame >= 0) {
    add_arguments(self, false, (const char *[]){"run", selection, NULL}, &plan->arguments);
  } else if (status == FK_INPUT_FAILED && place[0] == '\0' && stops) {
    fk_say("No line can be shown; for that, build with debug information.");
    add_arguments(self, false, (const char *[]){"run", self->speaks->stack, NULL},
                  &plan->arguments);
  } else {
    if (place[0] != '\0') {
      fk_say("The debugger stops each time that %s is reached; the first may not be the one that "
             "fails.",
             fk_shown_path(place));
    }
    add_arguments(self, false, (const char *[]){breakpoint, "run", NULL}, &plan->arguments);
  }
}

/* Without an instrumented build, the normal one may still show the failure. */
static fk_input_status run_case(fk_session_target *target, const char *path, const fk_bytes *input,
                                const fk_runner **runner) {
  if (!target->ready) {
    fk_say("Only the normal build can be debugged: %s", target->result->conclusion.reason.text);
    fk_runner_init(&target->normal_runner, &target->normal);
    *runner = &target->normal_runner;
    return fk_run_file(&target->normal_runner, path);
  }
  fk_input_status status = fk_run_saved(target, path, input);
  *runner = status == FK_INPUT_PASSED ? &target->runner : target->last;
  return status;
}

bool fk_plan_debugging(fk_session *session, const char *test, const char *debugger,
                       fk_debugging *plan) {
  fk_session_target *target = session->targets;
  const char *name = test + strcspn(test, "/");
  FK_AUTO char *path = fk_target_input_path(&target->normal, test);
  FK_BYTES(input);
  fk_error error;
  if (path != NULL ? !fk_exists(path) : !fk_is_one_of(name, "/@empty /@code/?*")) {
    fk_fail(&error,
            "%s is no case with one input; use the name that follows FAIL in its output, or see: "
            "fuzzkeep list",
            test);
    return fk_session_misused(session, error.text);
  }
  subject self = {.debugger = find_debugger(debugger, &error), .path = path};
  if (self.debugger == NULL || (path != NULL && !fk_input_read(path, &input, &error))) {
    return fk_conclude_obstacle(&session->result.conclusion, error.text);
  }
  self.speaks = fk_contains(fk_base_name(self.debugger), "lldb") ? &lldb : &gdb;
  fk_session_build(session);
  if (fk_starts_with(name, "/@code/")) {
    fk_strings_printf(&target->normal.engine_args, FK_FLAG_CODE "%s", name + strlen("/@code/"));
    fk_strings_printf(&target->instrumented.engine_args, FK_FLAG_CODE "%s",
                      name + strlen("/@code/"));
  }
  fk_input_status status = run_case(target, path, &input, &self.runner);
  if (status == FK_INPUT_NOT_RUN || (status == FK_INPUT_PASSED && !target->ready)) {
    return fk_conclude_obstacle(&session->result.conclusion,
                                status == FK_INPUT_PASSED ? "the case passes in the normal build"
                                                          : self.runner->outcome.description.text);
  }
  plan_stop(&self, test, status, plan);
  add_environment(self.runner, &plan->environment);
  plan->directory = fk_copy(self.runner->target->directory);
  return true;
}

void fk_start_debugging(const fk_debugging *plan, fk_error *error) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  signal(SIGPIPE, SIG_DFL);
  for (size_t i = 0; i < plan->environment.count; i++) {
    putenv(plan->environment.items[i]);
  }
  fflush(stdout);
  if (chdir(plan->directory) == 0) {
    execvp(plan->arguments.items[0], plan->arguments.items);
  }
  fk_fail(error, "cannot start %s in %s: %s", plan->arguments.items[0], plan->directory,
          strerror(errno));
  clearenv();
}

void fk_debugging_free(fk_debugging *plan) {
  fk_strings_free(&plan->arguments);
  fk_strings_free(&plan->environment);
  fk_string_free(&plan->directory);
}
