#include "run/environment.h"

#include "run/signals.h"
#include "support/budget.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

/* Each runtime reads the options that all share from its own variable too, so all get these. */
static const char shared_checks[] =
#if defined(__linux__)
    "detect_leaks=1:leak_check_at_exit=1:"
#endif
    "allocator_may_return_null=0:handle_segv=1:handle_sigbus=1:handle_sigfpe=1:handle_abort=1:"
    "handle_sigill=1:handle_sigtrap=1:intercept_memcmp=1:intercept_strlen=1:intercept_strchr=1:"
    "intercept_strstr=1:intercept_intrin=1:check_printf=1";

static const char shared_reporting[] =
    "exitcode=1:abort_on_error=0:log_path=stderr:color=never:print_summary=1:strip_path_prefix=''";

typedef struct sanitizer {
  const char *variable;
  const char *checks;
  const char *reporting;
} sanitizer;

static const sanitizer sanitizers[] = {
    {"ASAN_OPTIONS",
     "poison_heap=1:poison_partial=1:replace_str=1:replace_intrin=1:report_globals=1:"
     "start_deactivated=0:alloc_dealloc_mismatch=1:new_delete_type_mismatch=1:"
     "detect_container_overflow=1:detect_stack_use_after_return=1:malloc_context_size=30",
     "halt_on_error=1:sleep_before_dying=0:print_legend=0"},
    {"LSAN_OPTIONS", "use_stacks=1:use_globals=1:use_poisoned=0", "max_leaks=8"},
    {"UBSAN_OPTIONS", "", "halt_on_error=1:print_stacktrace=1:report_error_type=1"}};

static void add_options(fk_bytes *options, const char *more) {
  if (more != NULL && more[0] != '\0') {
    fk_bytes_printf(options, "%s%s", options->size > 0 ? ":" : "", more);
  }
}

static const char *declared_options(const fk_target *target, const sanitizer *tool) {
  FK_AUTO char *prefix = fk_format("%s=", tool->variable);
  return fk_strings_value(&target->environment, prefix);
}

static bool has_suppressions(const fk_target *target) {
  for (size_t i = 0; i < FK_COUNT(sanitizers); i++) {
    const char *inherited = getenv(sanitizers[i].variable);
    const char *declared = declared_options(target, &sanitizers[i]);
    if ((inherited != NULL && strstr(inherited, "suppressions=") != NULL) ||
        (declared != NULL && strstr(declared, "suppressions=") != NULL)) {
      return true;
    }
  }
  return false;
}

static void add_limits(fk_bytes *options, const fk_target *target, unsigned long quarantine_mb) {
  /* Freed memory waits in ASan's quarantine and must not use up the target's limit. */
  unsigned long limit = (unsigned long)target->rss_limit_mb;
  fk_bytes_printf(options, ":max_allocation_size_mb=%lu:quarantine_size_mb=%lu", limit,
                  limit == 0 ? quarantine_mb : FK_MIN(limit / 16 + 1, quarantine_mb));
  if (fk_strings_has(&target->engine_args, "-detect_leaks=0")) {
    add_options(options, "detect_leaks=0");
  }
}

static void add_stack_options(fk_bytes *options, const fk_target *target, const fk_stacks *stacks) {
  fk_bytes_printf(options, ":symbolize=%d", stacks->symbolize || has_suppressions(target));
  if (stacks->raw) {
    add_options(options, "symbolize_inline_frames=0:stack_trace_format='    #%n %p (%m+%o)'");
  }
  if (stacks->symbolizer[0] != '\0') {
    fk_bytes_printf(options, ":external_symbolizer_path=\"%s\"", stacks->symbolizer);
  }
}

void fk_harness_environment(const fk_target *target, const fk_stacks *stacks,
                            unsigned quarantine_mb, fk_strings *entries) {
  fk_strings_add(entries, "DEBUGINFOD_URLS="); /* or the symbolizer waits for the network */
  fk_strings_add_all(entries, &target->environment);
  /* The runtime reads the three variables in this order and the last word wins, so each repeats
   * what the project declared for those before it. */
  FK_BYTES(declared);
  for (size_t i = 0; i < FK_COUNT(sanitizers); i++) {
    FK_BYTES(options);
    add_options(&declared, declared_options(target, &sanitizers[i]));
    add_options(&options, getenv(sanitizers[i].variable));
    add_options(&options, shared_checks);
    add_options(&options, sanitizers[i].checks);
    add_limits(&options, target, quarantine_mb);
    add_options(&options, declared.data);
    add_options(&options, shared_reporting);
    add_options(&options, sanitizers[i].reporting);
    add_stack_options(&options, target, stacks);
    fk_strings_printf(entries, "%s=%s", sanitizers[i].variable, options.data);
  }
}

void fk_harness_command(const fk_target *target, const char *mode, fk_strings *arguments) {
  fk_strings_add_many(arguments, target->executable, mode, NULL);
  for (size_t i = 0; i < target->engine_args.count; i++) {
    if (fk_starts_with(target->engine_args.items[i], "--")) {
      fk_strings_add(arguments, target->engine_args.items[i]);
    }
  }
}

bool fk_seed_parse(const char *text, uint32_t *seed) {
  uint64_t state = (uint64_t)time(NULL) << 32 ^ fk_now_ms() << 20 ^ (uint64_t)getpid();
  uint64_t number = fk_random(&state) % UINT32_MAX + 1;
  bool ok = text == NULL || strcasecmp(text, "random") == 0 ||
            fk_number_parse(text, 1, UINT32_MAX, &number);
  *seed = (uint32_t)number;
  return ok;
}

bool fk_in_ci(void) {
  const char *value = getenv("CI");
  return value != NULL && value[0] != '\0' && !fk_equal(value, "0") &&
         strcasecmp(value, "false") != 0;
}
