#include "workflows/draft/examples.h"
#include "core/secrets.h"
#include "core/words.h"
#include "support/read.h"
#include "workflows/draft/literal.h"

#include <ctype.h>
#include <string.h>

enum {
  LARGEST_FILE = 1024 * 1024,
  LONGEST_CALL = 400,
  FARTHEST_VALUE = 4000, /* bytes before a call */
  LONGEST_CONSTANT = 60,
  RECENT = 6,
  MOST_CONSTANTS = 3,
  LONGEST_STRING = 4000,
  MOST_STRINGS = 100
};

static void count(json_t *function, const char *key, const char *item) {
  json_t *counts = fk_json_member(function, key, json_object);
  json_object_set_new(counts, item, fk_json_count(fk_json_get_count(counts, item) + 1));
}

/* A string that is no path or format, or an expression of numbers and of names that are no
 * variables'. */
static bool is_constant(const char *text) {
  size_t size = strlen(text);
  if (text[0] == '"') {
    return size == strspn(text + 1, FK_NAME_CHARACTERS " .-=#:;<>|+*!@&") + 2 &&
           text[size - 1] == '"';
  }
  bool constant = size > 0 && size == strspn(text, FK_NAME_CHARACTERS " |+-:.");
  for (const char *at = text; constant && *at != '\0'; at += strspn(at, " |+-")) {
    FK_AUTO char *word = fk_copy_n(at, strcspn(at, " |+-"));
    constant = isdigit((uint8_t)word[0]) || !fk_is_one_of(word, "*[a-z]*") ||
               fk_contains(word, "::") || fk_equal(word, "true") || fk_equal(word, "false") ||
               fk_equal(word, "nullptr") || (word[0] == 'k' && isupper((uint8_t)word[1]));
    at += strlen(word);
    constant &= strspn(at + strspn(at, " "), FK_NAME_CHARACTERS) == 0;
  }
  return constant;
}

/* What the file last gave a variable before `end`, or else its name. The caller frees it. */
static char *value_of(const char *name, const char *file, const char *end) {
  FK_AUTO char *assignment = fk_format(" %s = ", name);
  const char *value = NULL;
  for (const char *at = end - FK_MIN(end - file, FARTHEST_VALUE);
       (at = memmem(at, (size_t)(end - at), assignment, strlen(assignment))) != NULL;) {
    value = at += strlen(assignment);
  }
  return value != NULL ? fk_copy_n(value, strcspn(value, ";\n")) : fk_copy(name);
}

static void read_arguments(json_t *function, const char *file, const char *list) {
  const char *start = list;
  int depth = 0;
  size_t position = 0;
  for (const char *at = list; *at != '\0' && at < list + LONGEST_CALL && depth >= 0; at++) {
    depth += (*at == '(') - (*at == ')');
    if ((*at == ',' && depth == 0) || depth < 0) {
      start += strspn(start, " \t\r\n");
      size_t size = start < at ? (size_t)(at - start) : 0;
      while (size > 0 && isspace((uint8_t)start[size - 1])) {
        size--;
      }
      FK_AUTO char *written = fk_copy_n(start, size);
      FK_AUTO char *text = value_of(written, file, list);
      FK_AUTO char *key = fk_format("%zu", position++);
      if (strlen(text) <= LONGEST_CONSTANT && is_constant(text)) {
        count(function, key, text);
      }
      start = at + 1;
    }
  }
}

/* A declaration begins its line, or has a type before the name and its qualifiers in that line. */
static bool is_declared_at(const char *text, const char *name) {
  while (name > text && strchr(FK_NAME_CHARACTERS ":", name[-1]) != NULL) {
    name--;
  }
  const char *end = name;
  while (end > text && strchr(" \t*&", end[-1]) != NULL) {
    end--;
  }
  const char *start = end;
  while (start > text && strchr(FK_NAME_CHARACTERS, start[-1]) != NULL) {
    start--;
  }
  FK_AUTO char *word = fk_copy_n(start, (size_t)(end - start));
  return name == text || name[-1] == '\n' ||
         (start < end && !fk_is_one_of(word, "return else do new const") &&
          !fk_starts_with(end, " &&"));
}

/* Appends the literal that begins there, and returns its end. For a secret, null is put first. */
static const char *read_string(const char *quote, json_t *strings) {
  FK_BYTES(bytes);
  const char *end = fk_read_literal(quote, &bytes);
  if (bytes.size > 0 && fk_find_secret(&bytes) != NULL) {
    json_array_insert_new(strings, 0, json_null());
  } else if (bytes.size > 0 && bytes.size <= LONGEST_STRING) {
    json_array_append_new(strings, json_stringn_nocheck(bytes.data, bytes.size));
  }
  return end;
}

/* Each function that a block calls gets all its strings, since they may come through a table. If
 * one is a secret, it gets none: the others may be the rest of that. */
static void end_block(json_t *called, json_t *strings) {
  const char *name = NULL;
  json_t *function = NULL;
  if (json_is_null(json_array_get(strings, 0))) {
    json_array_clear(strings);
  }
  json_object_foreach(called, name, function) {
    json_t *own = fk_json_member(function, "strings", json_array);
    for (size_t i = 0; i < json_array_size(strings) && json_array_size(own) < MOST_STRINGS; i++) {
      json_array_append(own, json_array_get(strings, i));
    }
  }
  json_object_clear(called);
  json_array_clear(strings);
}

static void read_file(json_t *examples, const char *text, bool is_readme) {
  json_t *recent[RECENT] = {0};
  json_auto_t *called = json_object();
  json_auto_t *strings = json_array();
  for (const char *at = text; *at != '\0';) {
    if (*at == '"' && at > text && at[-1] != '\'') {
      at = read_string(at, strings);
      continue;
    }
    bool ends_block = at[0] == '\n' && at[1] == '}';
    if (ends_block) {
      end_block(called, strings);
    }
    size_t size = strspn(at, FK_NAME_CHARACTERS);
    const char *after = at + size + strspn(at + size, " ");
    size_t variable = strspn(after, FK_NAME_CHARACTERS); /* that a constructor makes */
    bool is_call = size > 0 && strspn(after + variable, variable > 0 ? "({;" : "(") > 0;
    FK_AUTO char *name = is_call ? fk_copy_n(at, size) : NULL;
    json_t *function = name != NULL ? json_object_get(examples, name) : NULL;
    if (function != NULL && is_readme) {
      count(function, "all", "readme");
    }
    if (function != NULL && !is_declared_at(text, at)) {
      size = (size_t)(after + variable - at);
      count(function, "all", "uses");
      json_object_set(called, name, function);
      if (at[size] == '(') {
        read_arguments(function, text, at + size + 1);
      }
      for (size_t i = 0; i < RECENT && recent[i] != NULL; i++) {
        count(recent[i], "then", name);
      }
      memmove(recent + 1, recent, (RECENT - 1) * sizeof *recent);
      recent[0] = function;
    } else if (function != NULL || ends_block) {
      memset(recent, 0, sizeof recent);
    }
    at += FK_MAX(size, 1);
  }
  end_block(called, strings);
}

bool fk_is_readme(const char *path) {
  return fk_is_one_of(fk_base_name(path), "[Rr][Ee][Aa][Dd][Mm][Ee]*");
}

json_t *fk_read_examples(const fk_api *api, const fk_strings *paths) {
  json_t *examples = json_object();
  FK_EACH_FUNCTION(each, api) {
    fk_json_member(examples, each->name, json_object);
  }
  for (size_t i = 0; i < paths->count; i++) {
    FK_BYTES(text);
    if (fk_read_file(paths->items[i], LARGEST_FILE, &text, FK_IGNORED)) {
      read_file(examples, fk_bytes_text(&text), fk_is_readme(paths->items[i]));
    }
  }
  return examples;
}

static const char *commonest(json_t *counts, const fk_strings *taken) {
  const char *best = NULL;
  const char *text = NULL;
  json_t *uses = NULL;
  json_object_foreach(counts, text, uses) {
    if (!fk_strings_has(taken, text) &&
        (best == NULL || (uint64_t)json_integer_value(uses) > fk_json_get_count(counts, best))) {
      best = text;
    }
  }
  return best;
}

json_t *fk_read_instances(const fk_strings *paths) {
  json_t *instances = json_object();
  for (size_t i = 0; i < paths->count; i++) {
    FK_BYTES(text);
    fk_read_file(paths->items[i], LARGEST_FILE, &text, FK_IGNORED);
    for (const char *at = fk_bytes_text(&text); *at != '\0';) {
      size_t size = strspn(at, FK_NAME_CHARACTERS);
      size_t inside = at[size] == '<' ? strspn(at + size + 1, FK_NAME_CHARACTERS ":") : 0;
      if (size > 0 && inside > 0 && at[size + 1 + inside] == '>') {
        FK_AUTO char *name = fk_copy_n(at, size);
        FK_AUTO char *argument = fk_copy_n(at + size + 1, inside);
        if (fk_is_one_of(argument, "char int float double *int*_t std::string")) {
          count(instances, name, argument);
        }
      }
      at += FK_MAX(size, 1);
    }
  }
  const char *name = NULL;
  json_t *counts = NULL;
  json_object_foreach(instances, name, counts) {
    json_object_set_new(instances, name, json_string(commonest(counts, &(fk_strings){0})));
  }
  return instances;
}

static json_t *counts_of(const json_t *examples, const fk_function *function, const char *key) {
  return json_object_get(json_object_get(examples, function->name), key);
}

size_t fk_uses_in_examples(const json_t *examples, const fk_function *function) {
  return fk_json_get_count(counts_of(examples, function, "all"), "uses");
}

bool fk_is_in_readme(const json_t *examples, const fk_function *function) {
  return fk_set_has(counts_of(examples, function, "all"), "readme");
}

size_t fk_follows_in_examples(const json_t *examples, const fk_function *first,
                              const fk_function *second) {
  return fk_json_get_count(counts_of(examples, first, "then"), second->name);
}

const json_t *fk_strings_in_examples(const json_t *examples, const fk_function *function) {
  return counts_of(examples, function, "strings");
}

void fk_constants_in_examples(const json_t *examples, const fk_function *function, size_t position,
                              fk_strings *constants) {
  FK_AUTO char *key = fk_format("%zu", position);
  json_t *counts = counts_of(examples, function, key);
  for (int i = 0; i < MOST_CONSTANTS; i++) {
    fk_strings_add_many(constants, commonest(counts, constants), NULL);
  }
}

static bool has_name(const char *constant, const char *name) {
  FK_AUTO char *copy = fk_copy(constant);
  bool found = false;
  for (char *rest = copy; rest != NULL && !found;) {
    found = fk_equal(strsep(&rest, " |+-:."), name);
  }
  return found;
}

void fk_forget_constants(json_t *examples, const fk_function *function, const char *name) {
  for (size_t i = 0; i < function->parameter_count; i++) {
    FK_AUTO char *key = fk_format("%zu", i);
    json_t *counts = counts_of(examples, function, key);
    const char *text = NULL;
    json_t *uses = NULL;
    void *next = NULL;
    json_object_foreach_safe(counts, next, text, uses) {
      if (has_name(text, name)) {
        json_object_del(counts, text);
      }
    }
  }
}
