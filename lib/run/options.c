#include "run/options.h"
#include "run/protocol.h"

#include <stdlib.h>
#include <string.h>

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

enum {
  COMMON_TOOLS = 3 /* the others have builds of their own */
};

static const sanitizer sanitizers[] = {
    {"ASAN_OPTIONS",
     "poison_heap=1:poison_partial=1:replace_str=1:replace_intrin=1:report_globals=1:"
     "start_deactivated=0:alloc_dealloc_mismatch=1:new_delete_type_mismatch=1:"
     "detect_container_overflow=1:detect_stack_use_after_return=1:malloc_context_size=30",
     "halt_on_error=1:sleep_before_dying=0:print_legend=0"},
    {"LSAN_OPTIONS", "use_stacks=1:use_globals=1:use_poisoned=0",
     "max_leaks=8:print_suppressions=0"},
    {"UBSAN_OPTIONS", "", "halt_on_error=1:print_stacktrace=1:report_error_type=1"},
    {"MSAN_OPTIONS", "report_umrs=1:poison_in_malloc=1", "halt_on_error=1"},
    /* Locks that are taken in two orders, and threads that nobody joins, are no data race. */
    {"TSAN_OPTIONS", "report_bugs=1:report_atomic_races=1:force_seq_cst_atomics=0:history_size=4",
     "halt_on_error=1:atexit_sleep_ms=0:detect_deadlocks=0:report_thread_leaks=0:"
     "report_signal_unsafe=0:report_destroy_locked=0"}};

void fk_split_options(const char *text, fk_strings *options) {
  static const char ends[] = " \t\r\n,:";
  while (text != NULL && *(text += strspn(text, ends)) != '\0') {
    const char *value = text + strcspn(text, "=");
    value += *value != '\0';
    const char *quote = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    const char *end = quote != NULL ? quote + 1 : value + strcspn(value, ends);
    fk_strings_adopt(options, fk_copy_n(text, (size_t)(end - text)));
    text = end;
  }
}

static void add_options(fk_bytes *options, const char *more) {
  if (more != NULL && more[0] != '\0') {
    fk_bytes_printf(options, "%s%s", options->size > 0 ? ":" : "", more);
  }
}

static void split_variable(const fk_strings *entries, const sanitizer *tool, fk_strings *options) {
  FK_AUTO char *prefix = fk_format("%s=", tool->variable);
  fk_split_options(fk_strings_value(entries, prefix), options);
}

/* The runtime reads the variables in order and the last word wins, so each repeats what the project
 * said for those before it. But each sanitizer has suppressions of its own. */
static void add_declared(fk_bytes *options, const fk_strings *entries, const sanitizer *tool) {
  for (const sanitizer *each = sanitizers; each <= tool; each++) {
    FK_STRINGS(declared);
    split_variable(entries, each, &declared);
    for (size_t i = 0; i < declared.count; i++) {
      add_options(options, each == tool || !fk_starts_with(declared.items[i], "suppressions=")
                               ? declared.items[i]
                               : "");
    }
  }
}

static bool is_false(const char *value) {
  return fk_equal(value, "0") || fk_equal(value, "no") || fk_equal(value, "false");
}

static bool weakens(const char *option, const sanitizer *tool) {
  FK_STRINGS(ours);
  size_t size = strcspn(option, "=");
  FK_AUTO char *key = fk_copy_n(option, size + (option[size] != '\0'));
  const char *value = option + strlen(key);
  fk_split_options(shared_checks, &ours);
  fk_split_options(tool->checks, &ours);
  const char *usual = fk_strings_value(&ours, key);
  return fk_equal(key, "suppressions=") ? value[0] != '\0'
         : usual != NULL
             ? is_false(usual) != is_false(value)
             : (fk_starts_with(key, "detect_") || fk_equal(key, "quarantine_size_mb=")) &&
                   is_false(value);
}

/* Its suppressions need a build of their own, which only ENVIRONMENT asks for. */
static bool is_ubsan(const sanitizer *tool) {
  return fk_equal(tool->variable, "UBSAN_OPTIONS");
}

static void add_weakening(const fk_strings *entries, bool declared, fk_strings *found) {
  for (size_t i = 0; i < FK_COUNT(sanitizers); i++) {
    FK_STRINGS(options);
    split_variable(entries, &sanitizers[i], &options);
    for (size_t j = 0; j < options.count; j++) {
      if (weakens(options.items[j], &sanitizers[i]) &&
          (declared || !is_ubsan(&sanitizers[i]) ||
           !fk_starts_with(options.items[j], "suppressions="))) {
        fk_strings_printf(found, "%s (%s %s)", options.items[j], sanitizers[i].variable,
                          declared ? "in ENVIRONMENT" : "in the source");
      }
    }
  }
}

void fk_weakening_options(const fk_target *target, const fk_strings *in_source, fk_strings *found) {
  add_weakening(in_source, false, found);
  add_weakening(&target->environment, true, found);
  for (size_t i = 0; i < FK_COUNT(sanitizers); i++) {
    FK_STRINGS(inherited);
    fk_split_options(getenv(sanitizers[i].variable), &inherited);
    const char *file = fk_strings_value(&inherited, "suppressions=");
    if (fk_is_set(file) && !is_ubsan(&sanitizers[i])) {
      fk_strings_printf(found, "suppressions=%s (%s in your shell)", file, sanitizers[i].variable);
    }
  }
  for (size_t i = 0; i < in_source->count; i++) {
    const char *line = in_source->items[i];
    if (fk_starts_with(line, FK_HAS_SUPPRESSIONS) || fk_starts_with(line, FK_LEAKS_TURNED_OFF)) {
      fk_strings_printf(found, "%s (in the source)", strchr(line, '=') + 1);
    }
  }
  if (fk_strings_has(&target->engine_args, "-detect_leaks=0")) {
    fk_strings_add(found, "-detect_leaks=0 (in ENGINE_ARGS)");
  }
}

static void add_limits(fk_bytes *options, const fk_target *target, unsigned long quarantine_mb) {
  /* Freed memory waits in ASan's quarantine and must not use up the target's limit. */
  unsigned long limit = (unsigned long)target->rss_limit_mb;
  fk_bytes_printf(
      options,
      ":max_allocation_size_mb=%lu:quarantine_size_mb=%lu:thread_local_quarantine_size_kb=1024",
      limit, limit == 0 ? quarantine_mb : FK_MIN(limit / 16 + 1, quarantine_mb));
  if (fk_strings_has(&target->engine_args, "-detect_leaks=0")) {
    add_options(options, "detect_leaks=0");
  }
  if (fk_is_set(target->program)) { /* whose handler of a crash could exit, and so pass */
    add_options(options, "allow_user_segv_handler=0");
  }
}

static void add_stack_options(fk_bytes *options, const fk_stacks *stacks, bool suppresses) {
  fk_bytes_printf(options, ":symbolize=%d", stacks->symbolize || suppresses);
  if (stacks->raw) { /* a suppression may name a function that is inlined */
    fk_bytes_printf(options, ":symbolize_inline_frames=%d", suppresses);
    fk_bytes_printf(options, ":stack_trace_format='    #%%n %%p (%%m+%%o)%s'",
                    suppresses ? " %f" : "");
  } else if (stacks->named) {
    add_options(options, "symbolize_inline_frames=1:allow_addr2line=1:"
                         "stack_trace_format='    #%n %p (%m+%o) in %f %s:%l'");
  }
  if (stacks->symbolizer[0] != '\0') {
    fk_bytes_printf(options, ":external_symbolizer_path=\"%s\"", stacks->symbolizer);
  }
}

void fk_sanitizer_options(const fk_target *target, const fk_strings *in_source,
                          const fk_stacks *stacks, fk_asan_mode mode, fk_strings *entries) {
  FK_STRINGS(weakening);
  fk_weakening_options(target, in_source, &weakening);
  FK_AUTO char *all = fk_strings_join(&weakening, " ");
  for (const sanitizer *tool = sanitizers; tool < sanitizers + FK_COUNT(sanitizers); tool++) {
    FK_BYTES(options);
    if (tool >= sanitizers + COMMON_TOOLS && !fk_is_set(target->sanitizer)) {
      break;
    }
    add_options(&options, getenv(tool->variable));
    add_options(&options, shared_checks);
    add_options(&options, tool->checks);
    add_limits(&options, target, mode.quarantine_mb);
    if (!mode.fake_stack && fk_equal(tool->variable, "ASAN_OPTIONS")) {
      add_options(&options, "detect_stack_use_after_return=0");
    } else if (is_ubsan(tool)) {
      add_options(&options, "suppressions=''");
    }
    if (fk_is_set(target->suppressions) && fk_equal(tool->variable, "TSAN_OPTIONS")) {
      fk_bytes_printf(&options, ":suppressions=\"%s\"", target->suppressions);
    }
    add_declared(&options, in_source, tool);
    add_declared(&options, &target->environment, tool);
    add_options(&options, shared_reporting);
    add_options(&options, tool->reporting);
    if (fk_is_set(target->archer) && fk_equal(tool->variable, "TSAN_OPTIONS")) {
      add_options(&options,
                  "ignore_noninstrumented_modules=1"); /* the OpenMP runtime's own locks */
    }
    add_stack_options(&options, stacks,
                      stacks->needed || fk_contains(all, "suppressions") ||
                          fk_is_set(target->suppressions));
    fk_strings_printf(entries, "%s=%s", tool->variable, options.data);
  }
}
