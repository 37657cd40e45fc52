#include "target/manifest.h"
#include "support/read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_MANIFEST_SIZE = 16 * 1024 * 1024,
  SANITIZER_SLOWDOWN = 5, /* of MSan and TSan against ASan, at most */
  VALGRIND_SLOWDOWN = 50,
  SHADOW_FACTOR = 3,
  SHADOW_MB = 256
};

const char *const fk_sanitizer_names[FK_SANITIZERS] = {"address", "memory", "thread"};

fk_sanitizer fk_sanitizer_named(const char *name) {
  int found = FK_ADDRESS;
  while (name[0] != '\0' && found < FK_SANITIZERS && !fk_equal(name, fk_sanitizer_names[found])) {
    found++;
  }
  return (fk_sanitizer)found;
}

const char *fk_inject_name(unsigned kinds) {
  static const char *const names[] = {"", "allocation", "io", "allocation,io"};
  return names[kinds];
}

unsigned fk_inject_named(const char *name) {
  unsigned kinds = FK_INJECT_ALLOCATION | FK_INJECT_IO;
  while (kinds > 0 && !fk_equal(name, fk_inject_name(kinds))) {
    kinds--;
  }
  return kinds;
}

const fk_field fk_target_fields[] = {
    {"inject", FK_FIELD_TEXT, offsetof(fk_target, inject)},
    {"sanitizer", FK_FIELD_LIST, offsetof(fk_target, sanitizers)},
    {"tree_sanitizer", FK_FIELD_TEXT, offsetof(fk_target, sanitizer)},
    {"valgrind", FK_FIELD_TEXT, offsetof(fk_target, valgrind)},
    {"archer", FK_FIELD_TEXT, offsetof(fk_target, archer)},
    {"suppressions", FK_FIELD_TEXT, offsetof(fk_target, suppressions)},
    {"name", FK_FIELD_TEXT, offsetof(fk_target, declared)},
    {"full_name", FK_FIELD_TEXT, offsetof(fk_target, name)}, /* only fk_target_load() sets it */
    {"all_properties", FK_FIELD_NUMBER, offsetof(fk_target, all_properties)},
    {"executable", FK_FIELD_TEXT, offsetof(fk_target, executable)},
    {"image", FK_FIELD_TEXT, offsetof(fk_target, image)},
    {"plugin", FK_FIELD_LIST, offsetof(fk_target, plugins)},
    {"launcher", FK_FIELD_TEXT, offsetof(fk_target, launcher)},
    {"build", FK_FIELD_TEXT, offsetof(fk_target, build)},
    {"source", FK_FIELD_TEXT, offsetof(fk_target, source)},
    {"config", FK_FIELD_TEXT, offsetof(fk_target, config)},
    {"ctest_config", FK_FIELD_TEXT, offsetof(fk_target, ctest_config)},
    {"corpus", FK_FIELD_TEXT, offsetof(fk_target, corpus)},
    {"dictionary", FK_FIELD_TEXT, offsetof(fk_target, dictionary)},
    {"directory", FK_FIELD_TEXT, offsetof(fk_target, directory)},
    {"time", FK_FIELD_TEXT, offsetof(fk_target, time)},
    {"property", FK_FIELD_TEXT, offsetof(fk_target, property)},
    {"program", FK_FIELD_TEXT, offsetof(fk_target, program)},
    {"sanitized_replay", FK_FIELD_TEXT, offsetof(fk_target, sanitized_replay)},
    {"timeout_ms", FK_FIELD_NUMBER, offsetof(fk_target, timeout_ms)},
    {"max_len", FK_FIELD_NUMBER, offsetof(fk_target, max_len)},
    {"max_count", FK_FIELD_NUMBER, offsetof(fk_target, max_count)},
    {"rss_limit_mb", FK_FIELD_NUMBER, offsetof(fk_target, rss_limit_mb)},
    {"seed_path", FK_FIELD_LIST, offsetof(fk_target, seed_paths)},
    {"seed_label", FK_FIELD_LIST, offsetof(fk_target, seed_labels)},
    {"environment", FK_FIELD_LIST, offsetof(fk_target, environment)},
    {"engine_arg", FK_FIELD_LIST, offsetof(fk_target, engine_args)},
    {"data_name", FK_FIELD_LIST, offsetof(fk_target, data_names)},
    {"data_path", FK_FIELD_LIST, offsetof(fk_target, data_paths)},
    {"harness_file", FK_FIELD_LIST, offsetof(fk_target, harness_files)},
    {"needed_target", FK_FIELD_LIST, offsetof(fk_target, needed_targets)},
    {"linked_target", FK_FIELD_LIST, offsetof(fk_target, linked_targets)},
    {"object", FK_FIELD_LIST, offsetof(fk_target, objects)},
    {"generated_target", FK_FIELD_LIST, offsetof(fk_target, generated_targets)},
    {"archive", FK_FIELD_LIST, offsetof(fk_target, archives)},
    {"plain_target", FK_FIELD_LIST, offsetof(fk_target, plain_targets)},
    {"outside_library", FK_FIELD_LIST, offsetof(fk_target, outside_libraries)},
    {NULL, FK_FIELD_TEXT, 0}};

const fk_field fk_instrumented_fields[] = {
    {"build", FK_FIELD_TEXT, offsetof(fk_instrumented, build)},
    {"flavor", FK_FIELD_TEXT, offsetof(fk_instrumented, flavor)},
    {"sanitizer", FK_FIELD_TEXT, offsetof(fk_instrumented, sanitizer)},
    {"valgrind", FK_FIELD_TEXT, offsetof(fk_instrumented, valgrind)},
    {"archer", FK_FIELD_TEXT, offsetof(fk_instrumented, archer)},
    {"suppressions", FK_FIELD_TEXT, offsetof(fk_instrumented, suppressions)},
    {"unseen", FK_FIELD_TEXT, offsetof(fk_instrumented, unseen)},
    {"compiler", FK_FIELD_TEXT, offsetof(fk_instrumented, compiler)},
    {"clang", FK_FIELD_TEXT, offsetof(fk_instrumented, clang)},
    {"symbolizer", FK_FIELD_TEXT, offsetof(fk_instrumented, symbolizer)},
    {"longest", FK_FIELD_NUMBER, offsetof(fk_instrumented, longest_build_s)},
    {"problem", FK_FIELD_TEXT, offsetof(fk_instrumented, problem)},
    {"detail", FK_FIELD_LIST, offsetof(fk_instrumented, detail)},
    {"note", FK_FIELD_LIST, offsetof(fk_instrumented, notes)},
    {NULL, FK_FIELD_TEXT, 0}};

static void *member(void *object, const fk_field *field) {
  return (char *)object + field->offset;
}

static bool set_field(const fk_field *field, void *object, const char *value, fk_error *error) {
  if (field->type == FK_FIELD_TEXT) {
    char **text = (char **)member(object, field);
    free(*text);
    *text = fk_copy(value);
  } else if (field->type == FK_FIELD_LIST) {
    if (value[0] != '\0') { /* a generator expression may have come to nothing */
      fk_strings_add((fk_strings *)member(object, field), value);
    }
  } else {
    errno = 0;
    *(uint64_t *)member(object, field) = strtoull(value, NULL, 10);
    if (errno == ERANGE || value[strspn(value, "0123456789")] != '\0') {
      return fk_fail(error, "%s is '%s', not a number", field->key, value);
    }
  }
  return true;
}

static bool parse_line(char *line, const fk_field *fields, void *object, fk_error *error) {
  char *value = line + strcspn(line, " ");
  if (*value != '\0') {
    *value++ = '\0';
  }
  for (const fk_field *field = fields; field->key != NULL; field++) {
    if (fk_equal(field->key, line)) {
      return set_field(field, object, value, error);
    }
  }
  return true;
}

bool fk_manifest_parse(const char *text, const fk_field *fields, void *object, fk_error *error) {
  for (const fk_field *field = fields; field->key != NULL; field++) {
    set_field(field, object, "", error);
  }
  if (!fk_starts_with(text, "format 1\n")) {
    return fk_fail(error, "it is not of format 1");
  }
  FK_AUTO char *lines = fk_copy(text);
  char *rest = NULL;
  bool ok = true;
  for (char *line = strtok_r(lines, "\n", &rest); ok && line; line = strtok_r(NULL, "\n", &rest)) {
    ok = parse_line(line, fields, object, error);
  }
  return ok;
}

bool fk_manifest_load(const char *path, const fk_field *fields, void *object, fk_error *error) {
  FK_BYTES(text);
  if (!fk_read_file(path, MAX_MANIFEST_SIZE, &text, error)) {
    fk_manifest_parse("format 1\n", fields, object, error);
    return false;
  }
  return fk_manifest_parse(text.data, fields, object, error) ||
         fk_fail(error, "cannot use %s: %s; run cmake on the build tree again", path, error->text);
}

void fk_manifest_free(const fk_field *fields, void *object) {
  for (const fk_field *field = fields; field->key != NULL; field++) {
    if (field->type == FK_FIELD_TEXT) {
      fk_string_free((char **)member(object, field));
    } else if (field->type == FK_FIELD_LIST) {
      fk_strings_free((fk_strings *)member(object, field));
    }
  }
}

void fk_target_free(fk_target *target) {
  fk_manifest_free(fk_target_fields, target);
}

void fk_instrumented_free(fk_instrumented *tree) {
  fk_manifest_free(fk_instrumented_fields, tree);
}

uint64_t fk_target_max_len(const fk_target *target) {
  const char *flag = fk_strings_value(&target->engine_args, "-max_len=");
  return flag != NULL ? strtoull(flag, NULL, 10) : target->max_len;
}

char *fk_target_manifest_path(const char *build, const char *config, const char *declared) {
  return fk_format("%s/_fuzzkeep/manifest/config-%s/%s", build, config, declared);
}

bool fk_target_load(const char *manifest, const char *name, fk_target *target, fk_error *error) {
  bool loaded = fk_manifest_load(manifest, fk_target_fields, target, error);
  fk_string_replace(&target->name, fk_copy(name));
  if (target->all_properties != 0 && strlen(name) > strlen(target->declared)) {
    fk_string_replace(&target->property, fk_copy(name + strlen(target->declared) + 1));
    fk_string_replace(&target->corpus, fk_format("%s%s", target->corpus, target->property));
    fk_strings_printf(&target->environment, FK_CHOSEN_PROPERTY "=%s", target->property);
  }
  return loaded;
}

bool fk_target_load_instrumented(const fk_target *target, const fk_instrumented *tree,
                                 fk_target *instrumented, fk_error *error) {
  FK_AUTO char *path = fk_target_manifest_path(tree->build, target->config, target->declared);
  bool loaded = fk_target_load(path, target->name, instrumented, error);
  fk_string_replace(&instrumented->sanitizer, fk_copy(tree->sanitizer));
  fk_string_replace(&instrumented->valgrind, fk_copy(tree->valgrind));
  fk_string_replace(&instrumented->suppressions, fk_copy(tree->suppressions));
  fk_string_replace(&instrumented->archer, fk_copy(tree->archer));
  if (tree->sanitizer[0] != '\0') {
    instrumented->timeout_ms *= fk_is_set(tree->valgrind) ? VALGRIND_SLOWDOWN : SANITIZER_SLOWDOWN;
    instrumented->rss_limit_mb += instrumented->rss_limit_mb != 0
                                      ? SHADOW_FACTOR * instrumented->rss_limit_mb + SHADOW_MB
                                      : 0;
  }
  /* Only the normal build is sure to have the files that the harness opens. */
  if (instrumented->plugins.count == 0) {
    free(instrumented->directory);
    instrumented->directory = fk_copy(target->directory);
  }
  return loaded;
}

static char *seed_path(const fk_target *target, const char *name) {
  for (size_t i = 0; i < FK_MIN(target->seed_labels.count, target->seed_paths.count); i++) {
    const char *label = target->seed_labels.items[i];
    if (fk_starts_with(name, label)) {
      const char *rest = name + strlen(label);
      if (*rest == '\0' || *rest == '/') {
        return fk_format("%s%s", target->seed_paths.items[i], rest);
      }
    }
  }
  return NULL;
}

char *fk_target_input_path(const fk_target *target, const char *test) {
  const char *slash = strchr(test, '/');
  const char *name = slash != NULL ? slash + 1 : "@";
  if (fk_starts_with(name, "@seeds/")) {
    return seed_path(target, name + strlen("@seeds/"));
  }
  if (name[0] == '@' && name[1] != '@') {
    return NULL;
  }
  return fk_format("%s/%s", target->corpus, name[0] == '@' ? name + 1 : name);
}
