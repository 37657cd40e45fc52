#include "instrument/flags.h"

#include <fnmatch.h>
#include <string.h>

/* FuzzKeep has chosen what these mean. */
static const char *const supplied[] = {"address", "undefined", "leak", "fuzzer*", NULL};
/* These cannot run beside ASan, or without LTO. */
static const char *const rivals[] = {"thread",     "memory",   "*hwaddress", "kernel-*",
                                     "safe-stack", "dataflow", "scudo",      "shadow-call-stack",
                                     "*cfi*",      "type",     "realtime",   "numerical",
                                     NULL};
/* Without these there is nothing to fuzz with. */
static const char *const essential[] = {"all", "address", "fuzzer*", NULL};

void fk_split_words(const char *text, fk_strings *words) {
  static const char blanks[] = " \t\r\n";
  while (*(text += strspn(text, blanks)) != '\0') {
    FK_BYTES(word);
    for (char quote = '\0'; *text != '\0' && (quote != '\0' || !strchr(blanks, *text)); text++) {
      if (*text == quote) {
        quote = '\0';
      } else if (quote == '\0' && (*text == '"' || *text == '\'')) {
        quote = *text;
      } else {
        text += *text == '\\' && text[1] != '\0';
        fk_bytes_add(&word, text, 1);
      }
    }
    fk_strings_add(words, fk_bytes_text(&word));
  }
}

bool fk_matches_any(const char *word, const char *const *globs) {
  while (*globs != NULL && fnmatch(*globs, word, 0) != 0) {
    globs++;
  }
  return *globs != NULL;
}

bool fk_harms_driver(const char *flag) {
  static const char *const harmful[] = {"-s",
                                        "-static",
                                        "-static-pie",
                                        "-flto*",
                                        "-pg",
                                        "-fwhole-program*",
                                        "-fprofile-use*",
                                        "-fno-sanitize-link*",
                                        "-fno-sanitize-coverage=*",
                                        "-fsanitize-coverage=*",
                                        "-fsanitize-recover*",
                                        "-fsanitize-trap*",
                                        "-fsanitize-undefined-trap-on-error",
                                        "-fsanitize-minimal-runtime",
                                        "-shared-lib?san",
                                        "-gsplit-dwarf*",
                                        "-fdebug-prefix-map=*",
                                        NULL};
  return fk_matches_any(flag, harmful);
}

bool fk_last_is(const fk_strings *flags, const char *flag, const char *opposite) {
  size_t at = flags->count;
  while (at > 0 && !fk_equal(flags->items[at - 1], flag) &&
         !fk_equal(flags->items[at - 1], opposite)) {
    at--;
  }
  return at > 0 && fk_equal(flags->items[at - 1], flag);
}

void fk_add_libfuzzer_libraries(const fk_strings *words, fk_strings *libraries) {
  if (fk_strings_has(words, "-stdlib=libc++")) {
    fk_strings_add_many(libraries, "-lc++", "-l:libstdc++.so.6", NULL);
  }
}

bool fk_wraps_overflow(const fk_strings *flags) {
  return fk_last_is(flags, "-fwrapv", "-fno-wrapv") ||
         (fk_last_is(flags, "-fno-strict-overflow", "-fstrict-overflow") &&
          !fk_strings_has(flags, "-fno-wrapv"));
}

bool fk_sort_checks(const char *flag, fk_strings *obeyed, fk_strings *overruled) {
  bool more = fk_starts_with(flag, "-fsanitize=");
  if (!more && !fk_starts_with(flag, "-fno-sanitize=")) {
    return false;
  }
  FK_AUTO char *copy = fk_copy(flag);
  char *rest = copy;
  const char *name = strsep(&rest, "=");
  for (const char *item = NULL; (item = strsep(&rest, ",")) != NULL;) {
    fk_strings *list = fk_matches_any(item, more ? rivals : essential) ? overruled : obeyed;
    if (list != NULL && !fk_matches_any(item, more ? supplied : rivals)) {
      fk_strings_printf(list, "%s=%s", name, item);
    }
  }
  return true;
}
