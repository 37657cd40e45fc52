#include "run/report.h"
#include "run/injection.h"
#include "run/protocol.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_LINE = 8192,
  MAX_TEXT = 400
};

typedef struct parser {
  fk_report *report;
  fk_strings *collecting;  /* the stack that the next frames belong to, or NULL */
  char *undefined_message; /* programs print "runtime error:" too, so this waits for its summary */
  fk_strings undefined_stack;
  bool named;
  bool wants_summary;
  bool of_checker;     /* the report is one of checkers.c */
  char *innermost;     /* the last frame that was taken, from its module on */
  char *previous;      /* the last line with text */
  bool in_message;     /* of a test framework */
  char *check_message; /* of an FK_CHECK_MSG, if the last line with text was one */
} parser;

static void set_n(char **field, const char *text, size_t size) {
  char *copy = fk_copy_n(text, FK_MIN(size, (size_t)MAX_TEXT));
  free(*field);
  *field = copy;
}

static void set(char **field, const char *text) {
  set_n(field, text, strlen(text));
}

static void set_word(char **field, const char *text) {
  set_n(field, text, strcspn(text, " :"));
  for (char *at = *field; *at != '\0'; at++) {
    *at = (char)tolower((uint8_t)*at);
  }
}

/* What follows `marker` in `line`, or NULL. */
static const char *after(const char *line, const char *marker) {
  const char *found = strstr(line, marker);
  return found != NULL ? found + strlen(marker) : NULL;
}

static void free_related(fk_report *report) {
  fk_strings_free(&report->titles);
  for (size_t i = 0; i < FK_MAX_RELATED; i++) {
    fk_strings_free(&report->related[i]);
  }
}

static void begin_report(parser *p, const char *kind, const char *message) {
  set_word(&p->report->kind, kind);
  set(&p->report->text, "");
  set(&p->report->message, message);
  fk_strings_free(&p->report->stack);
  p->collecting = &p->report->stack;
  p->wants_summary = p->in_message = p->of_checker = false;
  free_related(p->report);
}

bool fk_is_runtime_frame(const char *frame) {
  static const char *const prefixes[] = {"libc.so", "libc-",     "libm.so",    "libpthread",
                                         "ld-",     "libstdc++", "libc++",     "libgcc_s",
                                         "libasan", "libubsan",  "libclang_rt"};
  return FK_ANY(fk_starts_with, fk_base_name(frame), prefixes) || frame[0] != '/';
}

/* ") in <function> <file>:<line>" follows the frame. Both may have blanks. */
static void add_named_frame(parser *p, const char *module, const char *end) {
  FK_AUTO char *frame = fk_copy_n(module + 1, (size_t)(end - module) - 1);
  const char *function = after(end, ") in ");
  const char *place = function != NULL ? strstr(function, " /") : NULL;
  place = place != NULL || function == NULL ? place : strrchr(function, ' ');
  if (place != NULL && !fk_is_runtime_frame(frame)) {
    fk_strings_printf(p->collecting, "%s\n%.*s", place + 1, (int)(place - function), function);
  }
}

/* "    #3 0x55d0 (/path/to/module+0x1a2b)" */
static bool read_frame(parser *p, const char *line) {
  line += strspn(line, " ");
  const char *module = strchr(line, '(');
  const char *offset = NULL;
  for (const char *at = module; at != NULL && (at = after(at, "+0x")) != NULL;) {
    offset = at;
  }
  if (line[0] != '#' || !isdigit((uint8_t)line[1]) || strstr(line, " 0x") == NULL) {
    return false;
  }
  if (offset != NULL && p->collecting != NULL && p->collecting->count < FK_MAX_FRAMES) {
    const char *end = offset + strspn(offset, "0123456789abcdef");
    /* A runtime that symbolizes repeats an address for each function that is inlined there. */
    size_t size = (size_t)(end - module);
    if (p->named) {
      add_named_frame(p, module, end);
    } else if (p->collecting->count == 0 || strncmp(p->innermost, module, size + 1) != 0 ||
               fk_equal(p->innermost, module)) {
      fk_strings_adopt(p->collecting, fk_copy_n(module + 1, size - 1));
      free(p->innermost);
      p->innermost = fk_copy(module);
    }
  }
  return true;
}

static void set_cause(parser *p, const char *kind, const char *text, size_t size) {
  set(&p->report->abort_kind, kind);
  set_n(&p->report->abort_text, text, size);
  set_n(&p->report->abort_message, text, size);
  set(&p->report->abort_file, "");
}

static void extend_cause(parser *p, const char *separator, const char *text) {
  FK_AUTO char *message = fk_format("%s%s%s", p->report->abort_message, separator, text);
  set(&p->report->abort_message, message);
}

/* Its message has values, so only its place tells it from another. */
static void set_framework_cause(parser *p, const char *place, const char *end) {
  FK_AUTO char *whole = fk_copy_n(place, (size_t)(end - place));
  const char *name = fk_base_name(whole);
  set_cause(p, FK_KIND_ASSERTION, name, strlen(name));
  set_n(&p->report->abort_file, name, strcspn(name, ":"));
  extend_cause(p, ":", "");
}

/* GoogleTest's message follows its place, and cmocka's comes before it. */
static void read_framework_cause(parser *p, const char *line) {
  static const char cmocka[] = "[   LINE   ] --- ";
  const char *end = strstr(line, ": error: Failure!");
  if (end != NULL && strstr(line, cmocka) != NULL && strstr(line, cmocka) < end) {
    set_framework_cause(p, after(line, cmocka), end);
    extend_cause(p, " ", p->previous != NULL ? p->previous : "");
  } else if (fk_ends_with(line, FK_MARK_FAILURE)) {
    set_framework_cause(p, line, line + strlen(line) - strlen(FK_MARK_FAILURE));
    p->in_message = true;
  } else if (strstr(line, "Sanitizer:DEADLYSIGNAL") != NULL || fk_starts_with(line, "=====")) {
    p->in_message = false;
  } else if (p->in_message && line[strspn(line, " ")] != '\0') {
    extend_cause(p, " ", line + strspn(line, " "));
  }
}

static void read_abort_cause(parser *p, const char *line) {
  static const struct {
    const char *before;
    const char *behind;
    const char *kind;
  } causes[] = {{": Assertion `", "' failed.", FK_KIND_ASSERTION},
                {": Assertion '", "' failed.", FK_KIND_ASSERTION},
                {"Assertion failed: ", " (", FK_KIND_ASSERTION},
                {": _LIBCPP_ASSERT '", "' failed.", FK_KIND_ASSERTION},
                {"terminate called after throwing an instance of '", "'", FK_KIND_EXCEPTION}};
  const char *type = after(line, "uncaught exception of type "); /* as libc++ says it */
  const char *what = after(line, "  what():  ");
  read_framework_cause(p, line);
  if (type != NULL && strstr(line, "terminating ") != NULL) {
    what = strstr(type, ": ");
    set_cause(p, FK_KIND_EXCEPTION, type, what != NULL ? (size_t)(what - type) : strlen(type));
    extend_cause(p, "", what != NULL ? what : "");
  } else if (what != NULL && fk_equal(p->report->abort_kind, FK_KIND_EXCEPTION)) {
    extend_cause(p, ": ", what);
    return;
  } else if (strstr(line, "/c++/v1/") != NULL && (what = after(line, " assertion ")) != NULL) {
    set_cause(p, FK_KIND_ASSERTION, what, strlen(what));
  }
  for (size_t i = 0; !p->in_message && i < FK_COUNT(causes); i++) {
    const char *text = after(line, causes[i].before);
    const char *end = NULL;
    for (const char *at = text; at != NULL && (at = strstr(at, causes[i].behind)) != NULL; at++) {
      end = at;
    }
    if (end != NULL) {
      set_cause(p, causes[i].kind, text, (size_t)(end - text));
    }
  }
}

static bool read_fixed_headline(parser *p, const char *line) {
  static const struct {
    const char *marker;
    const char *kind;
  } headlines[] = {{"==ERROR: LeakSanitizer: detected memory leaks", FK_KIND_LEAK},
                   {"== ERROR: libFuzzer: out-of-memory", FK_KIND_OOM},
                   {"== ERROR: libFuzzer: deadly signal", "signal"},
                   {"== ERROR: libFuzzer: fuzz target exited", "exit"},
                   {"== ERROR: libFuzzer: fuzz target overwrites", "input-modified"},
                   {"==LeakSanitizer has encountered a fatal error", FK_KIND_RUNTIME},
                   {"==ERROR: AddressSanitizer failed to allocate", FK_KIND_RUNTIME},
                   {"==Shadow memory range interleaves", FK_KIND_RUNTIME},
                   {"FATAL: ThreadSanitizer: ", FK_KIND_RUNTIME},
                   {"FATAL: MemorySanitizer", FK_KIND_RUNTIME},
                   {"is out of application range", FK_KIND_RUNTIME},
                   {"==ASan runtime does not come first", FK_KIND_RUNTIME}};
  for (size_t i = 0; i < FK_COUNT(headlines); i++) {
    const char *found = strstr(line, headlines[i].marker);
    if (found != NULL) {
      found += strspn(found, "= ");
      begin_report(p, headlines[i].kind, found + (fk_starts_with(found, "ERROR: ") ? 7 : 0));
      return true;
    }
  }
  return false;
}

static void read_address_headline(parser *p, const char *rest) {
  const char *addresses = strstr(rest, " on address");
  addresses = addresses != NULL ? addresses : strstr(rest, " (pc 0x");
  FK_AUTO char *message = fk_copy_n(rest, addresses ? (size_t)(addresses - rest) : strlen(rest));
  begin_report(p, rest, message);
  p->wants_summary = true;
}

static bool read_checker_line(parser *p, const char *line) {
  fk_report *report = p->report;
  fk_report_line read = fk_read_checker_line(line);
  bool follows = report->kind[0] != '\0' && p->of_checker;
  if (read.kind != NULL) {
    begin_report(p, read.kind, read.message);
    p->of_checker = true;
  } else if (follows && read.message != NULL && report->stack.count == 0) {
    set(&report->message, read.message);
  } else if (follows && read.title != NULL) {
    p->collecting =
        report->titles.count < FK_MAX_RELATED ? &report->related[report->titles.count] : NULL;
    if (p->collecting != NULL) {
      fk_strings_add(&report->titles, read.title);
    }
  } else if (follows && fk_is_set(read.frame) && p->collecting != NULL &&
             p->collecting->count < FK_MAX_FRAMES) {
    fk_strings_add(p->collecting, read.frame);
  }
  bool known = read.message != NULL || read.title != NULL || read.frame != NULL;
  free(read.message);
  free(read.title);
  free(read.frame);
  return known && p->of_checker;
}

static void read_headline(parser *p, const char *line) {
  fk_report *report = p->report;
  const char *rest = NULL;
  /* libFuzzer's statistics quote dictionary entries, which may be any text. */
  bool is_statistics = line[0] == '#' && line[1 + strspn(line + 1, "0123456789")] == '\t';
  if (is_statistics || read_fixed_headline(p, line) || read_checker_line(p, line)) {
    return;
  }
  if (fk_starts_with(line, FK_MARK_ERROR)) {
    rest = line + strlen(FK_MARK_ERROR);
    const char *text = after(rest, ": ");
    begin_report(p, rest, text != NULL ? text : rest);
    set(&report->text, fk_equal(report->kind, FK_KIND_ASSERTION) ? report->message : "");
    if (p->check_message != NULL && fk_equal(report->kind, FK_KIND_ASSERTION)) {
      FK_AUTO char *message = fk_format("%s: %s", report->message, p->check_message);
      set(&report->message, message);
    }
  } else if ((rest = after(line, "==ERROR: AddressSanitizer: ")) != NULL ||
             (rest = after(line, "==ERROR: MemorySanitizer: ")) != NULL ||
             (rest = after(line, "==ERROR: ThreadSanitizer: ")) != NULL) {
    read_address_headline(p, rest);
  } else if (p->wants_summary && fk_starts_with(line, "SUMMARY: ") &&
             (rest = after(line, "Sanitizer: ")) != NULL) {
    set_word(&report->kind, rest);
  } else if ((rest = after(line, ": runtime error: ")) != NULL) {
    set(&p->undefined_message, rest);
    fk_strings_free(&p->undefined_stack);
    p->collecting = &p->undefined_stack;
  } else if ((rest = after(line, "SUMMARY: UndefinedBehaviorSanitizer: ")) != NULL) {
    begin_report(p, FK_KIND_UNDEFINED, p->undefined_message != NULL ? p->undefined_message : rest);
    set_word(&report->text, rest);
    fk_strings_add_all(&report->stack, &p->undefined_stack);
    p->collecting = NULL;
  } else if (fk_equal(line, FK_MARK_THROWN)) {
    fk_strings_free(&report->thrown);
    p->collecting = &report->thrown;
  } else if (fk_starts_with(line, FK_MARK_INJECTED)) {
    set(&report->harm, line + strlen(FK_MARK_INJECTED));
    fk_strings_free(&report->harmed);
    p->collecting = &report->harmed;
  } else if (fk_equal(line, FK_MARK_SAMPLE) && report->sample_count < FK_MAX_SAMPLES) {
    p->collecting = &report->samples[report->sample_count++];
  } else if (p->wants_summary &&
             (fk_starts_with(line, "READ of size ") || fk_starts_with(line, "WRITE of size "))) {
    const char *end = strstr(line, " at 0x");
    FK_AUTO char *message =
        fk_format("%s: %.*s", report->message, (int)(end != NULL ? end - line : 5), line);
    set(&report->message, message);
  } else {
    read_abort_cause(p, line);
  }
}

static void name_kind(fk_report *report) {
  static const char *const names[][2] = {{"allocation-size-too-big", FK_KIND_OOM},
                                         {"out-of-memory", FK_KIND_OOM},
                                         {"rss-limit-exceeded", FK_KIND_OOM},
                                         {"abrt", "abort"},
                                         {"ill", "trap"}};
  for (size_t i = 0; i < FK_COUNT(names); i++) {
    if (fk_equal(report->kind, names[i][0])) {
      set(&report->kind, names[i][1]);
      set(&report->message, fk_equal(names[i][1], FK_KIND_OOM)
                                ? "one allocation is larger than RSS_LIMIT_MB"
                                : "the code under test stopped itself");
    }
  }
}

static void parse_report(fk_report *report, const char *output, size_t size, bool named) {
  parser p = {.report = report, .named = named};
  *report = (fk_report){.kind = fk_copy(""),
                        .text = fk_copy(""),
                        .message = fk_copy(""),
                        .abort_kind = fk_copy(""),
                        .abort_text = fk_copy(""),
                        .abort_message = fk_copy(""),
                        .abort_file = fk_copy(""),
                        .harm = fk_copy("")};
  for (size_t at = 0; at < size;) {
    const char *end = memchr(output + at, '\n', size - at);
    size_t length = end != NULL ? (size_t)(end - output) - at : size - at;
    size_t kept = FK_MIN(length, (size_t)MAX_LINE); /* a report may follow text with no line end */
    FK_AUTO char *line = fk_copy_n(output + at + length - kept, kept);
    fk_bytes_replace(&(fk_bytes){line, kept, 0}, '\0', ' ');
    if (!read_frame(&p, line)) {
      bool stack_ended = p.collecting != NULL && p.collecting->count > 0 && line[0] == '\0';
      p.collecting = stack_ended ? NULL : p.collecting;
      read_headline(&p, line);
    }
    const char *message = after(line, FK_MARK_CHECK ": ");
    if (message != NULL) {
      set(&p.check_message, message);
    } else if (line[0] != '\0') {
      fk_string_free(&p.check_message);
    }
    if (line[0] != '\0') {
      set(&p.previous, line);
    }
    at += length + 1;
  }
  name_kind(report);
  free(p.undefined_message);
  free(p.check_message);
  free(p.innermost);
  free(p.previous);
  fk_strings_free(&p.undefined_stack);
}

void fk_report_parse(fk_report *report, const char *output, size_t size) {
  parse_report(report, output, size, false);
}

void fk_report_parse_named(fk_report *report, const char *output, size_t size) {
  parse_report(report, output, size, true);
}

void fk_report_free(fk_report *report) {
  free(report->kind);
  free(report->text);
  free(report->message);
  free(report->abort_kind);
  free(report->abort_text);
  free(report->abort_message);
  free(report->abort_file);
  free(report->harm);
  fk_strings_free(&report->harmed);
  free_related(report);
  fk_strings_free(&report->thrown);
  fk_strings_free(&report->stack);
  for (size_t i = 0; i < report->sample_count; i++) {
    fk_strings_free(&report->samples[i]);
  }
  *report = (fk_report){0};
}
