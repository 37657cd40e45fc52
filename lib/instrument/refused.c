#include "instrument/refused.h"
#include "instrument/log.h"
#include "support/read.h"

#include <stdio.h>
#include <string.h>

#define LIST "%s/refused-flags.txt"

enum {
  MAX_LIST = 1024 * 1024
};

static void read_list(const char *tree, fk_strings *flags) {
  FK_AUTO char *path = fk_format(LIST, tree);
  FK_BYTES(text);
  fk_error error;
  fk_read_file(path, MAX_LIST, &text, &error);
  for (char *rest = text.data; rest != NULL && *rest != '\0';) {
    fk_strings_add(flags, strsep(&rest, "\n"));
  }
}

bool fk_note_refused_flags(const char *tree, const char *output) {
  FK_AUTO char *path = fk_format(LIST, tree);
  FK_STRINGS(flags);
  read_list(tree, &flags);
  size_t known = flags.count;
  fk_refused_flags(output, &flags);
  FILE *file = flags.count > known ? fopen(path, "ae") : NULL;
  if (file == NULL) {
    return false;
  }
  for (size_t i = known; i < flags.count; i++) {
    fprintf(file, "%s\n", flags.items[i]);
  }
  return fclose(file) == 0;
}

/* Clang edits its own command line as this variable says, so it reaches a flag wherever the project
 * put it, in its checks too. Older clangs know the newest standards only as drafts. */
char *fk_clang_edits(const char *tree) {
  FK_STRINGS(flags);
  read_list(tree, &flags);
  FK_AUTO char *more = fk_strings_join(&flags, " x");
  return fk_format(
      "CCC_OVERRIDE_OPTIONS=# s/^-std=c23$/-std=c2x/ s/^-std=c[+][+]23$/-std=c++2b/ "
      "s/^-std=gnu23$/-std=gnu2x/ s/^-std=gnu[+][+]23$/-std=gnu++2b/ x-flto x-flto=auto "
      "x-flto=thin%s%s +-Qunused-arguments +-Wno-unknown-warning-option "
      "+-Wno-ignored-optimization-argument",
      flags.count > 0 ? " x" : "", more);
}
