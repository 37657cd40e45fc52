#include "core/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

void fk_words_of(const char *text, fk_strings *words) {
  FK_BYTES(word);
  for (const uint8_t *at = (const uint8_t *)text; *at != '\0'; at++) {
    if (isalpha(*at)) {
      fk_bytes_add(&word, &(char){(char)tolower(*at)}, 1);
    }
    bool ends = !isalpha(at[1]) || (isupper(at[1]) && (islower(*at) || islower(at[2])));
    if (word.size > 0 && ends) {
      fk_strings_adopt(words, fk_bytes_take(&word));
    }
  }
}

bool fk_is_one_of(const char *text, const char *globs) {
  FK_AUTO char *copy = fk_copy(globs);
  for (char *rest = copy; rest != NULL;) {
    if (fnmatch(strsep(&rest, " "), text, 0) == 0) {
      return true;
    }
  }
  return false;
}

bool fk_has_word(const char *text, const char *globs) {
  FK_STRINGS(words);
  fk_words_of(text, &words);
  for (size_t i = 0; i < words.count; i++) {
    if (fk_is_one_of(words.items[i], globs)) {
      return true;
    }
  }
  return false;
}
