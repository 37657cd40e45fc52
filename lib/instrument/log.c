#include "instrument/log.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

enum {
  SHOWN_DETAIL = 1500,
  SHOWN_BEFORE = 1000,
  SHOWN_HEADLINE = 500
};

static regmatch_t groups[3];

/* Whether `pattern` matches. Sets `groups`. ^ and $ match at every line. */
static bool finds(const char *text, const char *pattern) {
  regex_t compiled;
  regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE);
  bool found = regexec(&compiled, text, FK_COUNT(groups), groups, 0) == 0;
  regfree(&compiled);
  return found;
}

/* The same, but returns where it first matches, or NULL. */
static const char *find(const char *text, const char *pattern) {
  return finds(text, pattern) ? text + groups[0].rm_so : NULL;
}

#define GROUP(text, i) (int)(groups[i].rm_eo - groups[i].rm_so), (text) + groups[i].rm_so

static char *without_colors(const char *log) {
  FK_BYTES(plain);
  for (const char *at = log; *at != '\0'; at++) {
    if (fk_starts_with(at, "\033[") && strspn(at + 2 + strspn(at + 2, "0123456789;"), "mK") > 0) {
      at += 2 + strspn(at + 2, "0123456789;");
    } else {
      fk_bytes_add(&plain, at, 1);
    }
  }
  return fk_copy(fk_bytes_text(&plain));
}

void fk_refused_flags(const char *output, fk_strings *flags) {
  FK_AUTO char *log = without_colors(output);
  static const char value[] = "error: unsupported argument '([^' ]+)' to option '-?([^' ]+[=,])'";
  static const char whole[] =
      "error: (unknown argument:?|unsupported option|invalid [a-z ]*value '[^']*' in) '(-[^' ]+)'";
  for (const char *at = log; find(at, value) != NULL; at += groups[0].rm_eo) {
    FK_AUTO char *flag = fk_format("-%.*s%.*s", GROUP(at, 2), GROUP(at, 1));
    fk_strings_add_once(flags, flag);
  }
  /* It may be that of -march, which changes what is compiled, and so is not dropped. */
  for (const char *at = log; find(at, "error: unknown target CPU '([^' ]+)'") != NULL;
       at += groups[0].rm_eo) {
    FK_AUTO char *flag = fk_format("-mtune=%.*s", GROUP(at, 1));
    fk_strings_add_once(flags, flag);
  }
  for (const char *at = log; find(at, whole) != NULL; at += groups[0].rm_eo) {
    FK_AUTO char *flag = fk_format("%.*s", GROUP(at, 2));
    fk_strings_add_once(flags, flag);
  }
}

static const char *line_start(const char *log, const char *at) {
  while (at > log && at[-1] != '\n') {
    at--;
  }
  return at;
}

/* Returns the part of the log that starts with its first error, which `detail` may lead up to. */
static char *first_error(const char *log, fk_bytes *detail) {
  log +=
      finds(log, "^FAILED: ") ? groups[0].rm_so : 0; /* Ninja's mark; what came before went well */
  const char *at = find(log, ": error: |(fatal|runtime) error: |: Error: |==ERROR: |CMake Error|"
                             "undefined reference to|multiple definition of|: cannot find ");
  if (at != NULL && at == find(log, ": error: (linker command failed|ld returned)")) {
    const char *closing = strstr(log, "ld: final link failed");
    at = line_start(log, closing != NULL && closing < at ? closing : at);
    at -= at > log; /* the linker's own words come before those lines */
  }
  /* If no tool has named an error, the step that failed and its output have to do. */
  size_t room = at != NULL ? SHOWN_DETAIL : 2 * SHOWN_DETAIL;
  if (at == NULL) {
    at = log + (finds(log, "^FAILED: |: \\*\\*\\* ") ? groups[0].rm_so : 0);
  }
  at = line_start(log, at);
  if (finds(at, "^.*: \\*\\*\\* ") &&
      groups[0].rm_so == 0) { /* make names the step after its output */
    size_t before = FK_MIN((size_t)(at - log), (size_t)SHOWN_BEFORE);
    fk_bytes_add(detail, at - before, before);
  }
  fk_bytes_add(detail, at, strnlen(at, room));
  return fk_copy_n(at, strnlen(at, room));
}

static void add_headline(fk_bytes *out, const char *error) {
  if (find(error, "^CMake Error.*(\n  .+)*") == error) {
    for (const char *at = error; at < error + groups[0].rm_eo; at++) {
      fk_bytes_add(out, *at == '\n' ? " " : at, 1);
      at += *at == '\n' ? strspn(at + 1, " ") : 0;
    }
  } else if (find(error, "^(FAILED: .*[^ ]) *\n.*\n(.*)") == error) { /* the command lies between */
    fk_bytes_printf(out, "%.*s: %.*s", GROUP(error, 1), GROUP(error, 2));
  } else {
    fk_bytes_add(out, error, strcspn(error, "\n"));
  }
  out->size = FK_MIN(out->size, (size_t)SHOWN_HEADLINE);
  while (out->size > 0 && strchr(". ", out->data[out->size - 1]) != NULL) {
    out->size--;
  }
}

static const char *known_advice(const char *detail) {
  static const char *const table[][2] = {
      {"runtime error: |ERROR: [A-Za-z]+Sanitizer",
       "A program that the build runs fails under sanitizers. Fix that, or leave its target "
       "uninstrumented: set_target_properties(<target> PROPERTIES FUZZKEEP_INSTRUMENT OFF)"},
      {"multiple definition of .main'|duplicate symbol: main",
       "FuzzKeep supplies main(). Leave the harness's own out of SOURCES, or switch it off with "
       "DEFINITIONS"},
      {"omp\\.h|-lomp|libomp|OpenMP", "Install clang's OpenMP, the package libomp-dev"},
      {"cannot find -lstdc\\+\\+|'(c[a-z]+|string|vector|iostream|memory)' file not",
       "Clang uses the C++ library of the newest gcc that is installed; install the package "
       "libstdc++-<N>-dev of that version"},
      {"undefined .*typeinfo for", "A library that is built elsewhere has no RTTI. Configure with "
                                   "-DFUZZKEEP_EXTRA_FLAGS=-fno-sanitize=vptr"},
      {"undefined .*__(asan|ubsan|sanitizer)_",
       "A step links instrumented code without the sanitizers. Build it as a CMake target, or set "
       "FUZZKEEP_INSTRUMENT OFF on the library that it links"}};
  for (size_t i = 0; i < FK_COUNT(table); i++) {
    if (find(detail, table[i][0]) != NULL) {
      return table[i][1];
    }
  }
  bool custom = find(detail, "^FAILED: |: \\*\\*\\* ") != NULL && strstr(detail, "error: ") == NULL;
  return custom ? "Make that step work in a second build tree too" : NULL;
}

void fk_explain_log(const char *log, const char *path, const char *step, const char *compiler) {
  FK_AUTO char *plain = without_colors(log);
  FK_BYTES(detail);
  FK_BYTES(headline);
  FK_AUTO char *error = first_error(plain, &detail);
  FK_AUTO char *general = fk_format(
      "Make the project %s with this compiler too%s", step,
      fk_starts_with(compiler, "Clang") ? ", or name another clang with -DFUZZKEEP_CLANG=" : "");
  const char *advice = known_advice(detail.data);
  add_headline(&headline, error);
  printf("%s cannot %s the project with instrumentation: %.*s. %s. The whole log is %s\n%s",
         compiler, step, (int)headline.size, headline.data, advice != NULL ? advice : general, path,
         detail.data);
}
