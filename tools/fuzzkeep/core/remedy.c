#include "core/remedy.h"
#include "core/words.h"
#include "target/inputs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CHECKSUM_WORDS                                                                             \
  "*crc* *checksum* *cksum chksum csum sum adler* hash* xxh digest hmac sha fnv"
#define LENGTH_WORDS "*len *length *size sz n remaining left avail* bytes end"
#define RESOURCE_WORDS "*alloc *allocate strndup strdup new create mmap fopen grow"

enum {
  GUARD_LINES = 2 /* that refuse a null pointer */
};

const char *fk_remedy_word(fk_remedy remedy) {
  static const char *const words[] = {NULL,      "seed",   "dictionary", "checksum",
                                      "max_len", "option", "none"};
  return words[remedy];
}

/* Appends its names and numbers. */
static void split_names(const char *text, fk_strings *names) {
  while (*(text += strcspn(text, FK_NAME_CHARACTERS)) != '\0') {
    fk_strings_adopt(names, fk_copy_n(text, strspn(text, FK_NAME_CHARACTERS)));
    text += strspn(text, FK_NAME_CHARACTERS);
  }
}

/* What `name` is last defined as or assigned in `code`, up to the end of the statement; or NULL. */
static char *value_of(const char *name, const char *code) {
  const char *value = NULL;
  for (const char *at = code; (at = strstr(at, name)) != NULL; at++) {
    const char *after = at + strlen(name);
    bool whole = (at == code || strchr(FK_NAME_CHARACTERS, at[-1]) == NULL) &&
                 strspn(after, FK_NAME_CHARACTERS) == 0;
    after += fk_starts_with(after, "[") ? strcspn(after, "=;\n") : strspn(after, " \t");
    if (whole && after[0] == '=' && after[1] != '=') {
      value = after + 1;
    } else if (whole && at - code >= 7 && fk_starts_with(at - 7, "define ")) {
      value = after;
    }
  }
  /* An enumerator ends at its comma. */
  bool listed = value != NULL && strcspn(value, ",}") < strcspn(value, "({\"");
  return value != NULL ? fk_copy_n(value, strcspn(value, listed ? ",};\n" : ";\n")) : NULL;
}

/* `text` with blanks in place of what its strings hold. The caller frees it. */
static char *without_strings(const char *text) {
  char *copy = fk_copy(text);
  bool inside = false;
  for (char *at = copy; *at != '\0'; at++) {
    if (*at == '"' && (inside || at == copy || at[-1] != '\'')) {
      inside = !inside;
    } else if (inside) {
      size_t size = at[0] == '\\' && at[1] != '\0' ? 2 : 1;
      memset(at, ' ', size);
      at += size - 1;
    }
  }
  return copy;
}

/* The condition, and the values of the variables and constants in it. */
static char *with_values(const fk_branch_text *branch) {
  FK_STRINGS(names);
  FK_BYTES(text);
  FK_AUTO char *bare = without_strings(branch->condition);
  split_names(bare, &names);
  fk_bytes_printf(&text, "%s ", branch->condition);
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    bool constant = isupper((uint8_t)name[0]) || (name[0] == 'k' && isupper((uint8_t)name[1])) ||
                    fk_has_word(name, "magic signature");
    FK_AUTO char *value = value_of(name, constant ? branch->code : branch->before);
    fk_bytes_printf(&text, "; %s", value != NULL ? value : "");
  }
  return fk_bytes_take(&text);
}

/* The largest number in it, where a product or a shift counts as one. */
static uint64_t largest_number(const char *text) {
  uint64_t largest = 0;
  while (*(text += strcspn(text, FK_NAME_CHARACTERS)) != '\0') {
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 0);
    for (char sign = 0; end != text && (end += strspn(end, "uUlL "), sign = *end) != '\0';) {
      const char *next = end + (sign == '*' ? 1 : fk_starts_with(end, "<<") ? 2 : 0);
      if (next == end || !isdigit((uint8_t)next[strspn(next, " ")])) {
        break;
      }
      uint64_t other = strtoull(next, &end, 0);
      number = sign == '*' ? number * other : number << other % 64;
    }
    largest = FK_MAX(largest, number);
    text += strspn(text, FK_NAME_CHARACTERS);
  }
  return largest;
}

/* Its first string, as a dictionary writes it; or NULL. */
static char *first_string(const char *text) {
  const char *start = strchr(text, '"');
  FK_BYTES(word);
  for (const char *at = start != NULL && (start == text || start[-1] != '\'') ? start + 1 : "";
       *at != '\0'; at++) {
    const char *known = at[0] == '\\' && at[1] != '\0' ? strchr("t\tn\nr\r", at[1]) : NULL;
    char *end = NULL;
    if (*at == '"' && at[1 + strspn(at + 1, " ")] == '"') { /* two strings are joined */
      at += 1 + strspn(at + 1, " ");
      continue;
    }
    if (*at == '"') {
      return word.size > 0 ? fk_bytes_take(&word) : NULL;
    }
    if (known != NULL && isalpha((uint8_t)*known)) {
      fk_bytes_printf(&word, "\\x%02X", known[1]);
      at++;
    } else if (at[0] == '\\' && at[1] >= '0' && at[1] <= '7') {
      FK_AUTO char *digits = fk_copy_n(at + 1, strnlen(at + 1, 3));
      fk_bytes_printf(&word, "\\x%02lX", strtoul(digits, &end, 8) & 0xFF);
      at += end - digits;
    } else {
      size_t size = at[0] == '\\' && at[1] != '\0' ? 2 : 1;
      fk_bytes_add(&word, at, size);
      at += size - 1;
    }
  }
  return NULL;
}

/* Whether the first function that `text` calls gives out a resource. */
static bool acquires(const char *text) {
  const char *start = text + strspn(text, " \t!(");
  if (fk_starts_with(start, "new ")) {
    return true;
  }
  for (const char *at = start; *(at += strcspn(at, FK_NAME_CHARACTERS)) != '\0';) {
    FK_AUTO char *name = fk_copy_n(at, strspn(at, FK_NAME_CHARACTERS));
    at += strlen(name);
    if (at[strspn(at, " ")] == '(') {
      return fk_has_word(name, RESOURCE_WORDS) && !fk_has_word(name, "is has parse* read decod*");
    }
  }
  return false;
}

/* `text` is from with_values(), without strings. */
static bool is_out_of_reach(const fk_branch_text *branch, const char *text) {
  const char *condition = branch->condition;
  bool tests_null = condition[strspn(condition, FK_NAME_CHARACTERS "!*->. ")] == '\0' ||
                    fk_has_word(condition, "null nullptr failed") ||
                    fk_is_one_of(condition, "*[=!]=?0 *[=!]=0 0?[=!]=* 0[=!]=*");
  bool guards = !branch->always_true && branch->lines_behind <= GUARD_LINES &&
                fk_is_one_of(condition, "*==*NULL* *NULL*==* *==*nullptr*");
  bool reads = strchr(condition, '[') != NULL || fk_is_one_of(condition, "[*]*[=!]=?0 *&*");
  return guards || fk_has_word(branch->line, "assert*") ||
         fk_has_word(condition, "errno enomem ferror oom") ||
         ((tests_null || strpbrk(condition, "=<>") == NULL) && !reads && acquires(text));
}

/* Whether it tests a parameter that has a value even when the input has no bytes. */
static bool tests_fixed_argument(const fk_branch_text *branch) {
  const char *operand = branch->condition;
  bool is_case = fk_starts_with(operand, "case");
  FK_STRINGS(parameters);
  for (const char *at = is_case ? branch->body : ""; (at = strstr(at, "switch")) != NULL;) {
    operand = at += strlen("switch") + strspn(at + strlen("switch"), " (");
  }
  FK_AUTO char *name = fk_copy_n(operand, strspn(operand, FK_NAME_CHARACTERS));
  FK_AUTO char *value = name[0] != '\0' ? value_of(name, branch->body) : fk_copy("");
  const char *rest = operand + strlen(name) + strspn(operand + strlen(name), " ");
  split_names(strrchr(branch->head, '(') != NULL ? strrchr(branch->head, '(') : "", &parameters);
  return value == NULL && fk_strings_has(&parameters, name) && !fk_has_word(name, LENGTH_WORDS) &&
         fk_is_one_of(rest, is_case ? ")*" : "[=!]=?[A-Z0-9]* [=!]=*::*");
}

static bool is_option(const fk_branch_text *branch, const char *text) {
  const char *condition = branch->condition;
  const char *name = condition + strlen(condition);
  while (name > condition && strchr(FK_NAME_CHARACTERS, name[-1]) != NULL) {
    name--;
  }
  FK_AUTO char *computed = name[0] != '\0' ? value_of(name, branch->before) : fk_copy("");
  bool is_switch = !branch->always_true && computed == NULL &&
                   condition[strspn(condition, FK_NAME_CHARACTERS "->.")] == '\0' &&
                   !fk_has_word(name, "next prev* parent child* head tail first last err* ret rc "
                                      "res* status fail* len* size count n");
  const char *values = text + strcspn(text, ";");
  bool from_input = strchr(values, '[') != NULL || fk_has_word(values, "read* peek");
  return !fk_starts_with(condition, "case") && !from_input &&
         (is_switch ||
          fk_has_word(condition,
                      "flag flags opt opts option* config* cfg conf setting* mode enable* strict "
                      "lenient allow* verbose debug *handler *callback"));
}

fk_remedy fk_find_remedy(const fk_branch_text *branch, char **advice) {
  const char *condition = branch->condition;
  FK_AUTO char *whole = with_values(branch);
  FK_AUTO char *text = without_strings(whole);
  FK_AUTO char *word = first_string(whole);
  bool orders = fk_is_one_of(condition, "*[!-]>* *<*");
  bool equates = fk_is_one_of(condition, "*==* *!=* case*") ||
                 fk_has_word(text, "*cmp strstr memmem match* starts equal* find");
  uint64_t number = largest_number(text);
  *advice = NULL;
  if (is_out_of_reach(branch, text)) {
    return FK_REMEDY_NONE;
  }
  if (fk_has_word(text, CHECKSUM_WORDS) && !orders &&
      (equates || fk_has_word(condition, "check verify valid* ok"))) {
    *advice = fk_copy("add a seed with a right checksum, or skip the check under #ifdef "
                      "FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION");
    return FK_REMEDY_CHECKSUM;
  }
  if (orders && number >= branch->max_len && number < FK_MAX_INPUT_SIZE &&
      fk_has_word(condition, LENGTH_WORDS)) {
    *advice =
        fk_format("generated inputs have at most %" PRIu64 " bytes; set MAX_LEN above %" PRIu64,
                  branch->max_len, number);
    return FK_REMEDY_MAX_LEN;
  }
  if (word != NULL && equates) {
    *advice = fk_format("add the line \"%s\" to the target's DICTIONARY", word);
    return FK_REMEDY_DICTIONARY;
  }
  if (is_option(branch, text) || (branch->head != NULL && tests_fixed_argument(branch))) {
    *advice = fk_copy("it looks like an option that the harness never sets; set it there, or take "
                      "it from the input");
    return FK_REMEDY_OPTION;
  }
  if ((equates || strchr(text, '[') != NULL) && !fk_has_word(condition, "null nullptr")) {
    *advice = fk_copy("add a seed that takes it the other way");
    return FK_REMEDY_SEED;
  }
  return FK_REMEDY_UNKNOWN;
}
