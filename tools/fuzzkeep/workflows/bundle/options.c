/* The file <name>.options of a bundle. ClusterFuzz reads it, and so does lib/harness/bundled.c. */
#include "run/options.h"
#include "run/protocol.h"
#include "target/inputs.h"
#include "workflows/bundle/bundle.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

/* ClusterFuzz refuses a file that repeats a key, so only its last "key=value" is written. */
static void add_section(fk_bytes *text, const char *section, const fk_strings *options) {
  if (options->count > 0) {
    fk_bytes_printf(text, "%s[%s]\n", text->size > 0 ? "\n" : "", section);
  }
  for (size_t i = 0; i < options->count; i++) {
    const char *option = options->items[i];
    size_t length = strcspn(option, "=");
    FK_AUTO char *key = fk_copy_n(option, length + (option[length] != '\0'));
    if (fk_strings_value(options, key) == option + length + 1) {
      fk_bytes_printf(text, "%.*s = %s\n", (int)length, option, option + length + 1);
    }
  }
}

static void add_engine_section(fk_bytes *text, fk_session_target *target) {
  const fk_target *normal = &target->normal;
  FK_STRINGS(options);
  fk_strings_printf(&options, "timeout=%" PRIu64, (normal->timeout_ms + 999) / 1000);
  fk_strings_printf(&options, "rss_limit_mb=%" PRIu64, normal->rss_limit_mb);
  if (normal->max_len != 0) {
    fk_strings_printf(&options, "max_len=%" PRIu64, normal->max_len);
  }
  for (size_t i = 0; i < normal->engine_args.count; i++) {
    const char *flag = normal->engine_args.items[i];
    if (fk_starts_with(flag, "--")) {
      fk_warn(target, "a bundle has no place for the harness's own argument %s", flag);
    } else if (!fk_starts_with(flag, "-dict=")) {
      fk_strings_add(&options, flag + 1);
    }
  }
  add_section(text, "libfuzzer", &options);
}

/* A sanitizer also looks for a file of suppressions beside the executable. */
static bool carry_suppressions(const fk_target *target, const char *copy, fk_strings *options,
                               fk_error *error) {
  const char *value = fk_strings_value(options, "suppressions=");
  if (value == NULL || value[0] == '\0') {
    return true;
  }
  value += strspn(value, "\"'");
  FK_AUTO char *path = fk_format("%s/%.*s", value[0] == '/' ? "" : target->directory,
                                 (int)strcspn(value, "\"'"), value);
  FK_BYTES(content);
  fk_strings_printf(options, "suppressions=%s", fk_base_name(copy));
  return fk_input_read(path, &content, error) && fk_write_file(copy, &content, FK_SCRATCH, error);
}

static bool add_sanitizer_sections(fk_bytes *text, fk_session_target *target, const char *stem,
                                   fk_error *error) {
  static const char *const sanitizers[][2] = {{"ASAN_OPTIONS=", "asan"},
                                              {"LSAN_OPTIONS=", "lsan"},
                                              {"UBSAN_OPTIONS=", "ubsan"},
                                              {"MSAN_OPTIONS=", "msan"}};
  const fk_strings *environment = &target->normal.environment;
  for (size_t i = 0; i < FK_COUNT(sanitizers); i++) {
    const char *declared = fk_strings_value(environment, sanitizers[i][0]);
    FK_AUTO char *copy = fk_format("%s.%s.supp", stem, sanitizers[i][1]);
    FK_STRINGS(options);
    fk_split_options(declared, &options);
    if (!carry_suppressions(&target->normal, copy, &options, error)) {
      return false;
    }
    add_section(text, sanitizers[i][1], &options);
  }
  for (size_t i = 0; i < environment->count; i++) {
    const char *entry = environment->items[i];
    if (fnmatch("[ALM]SAN_OPTIONS=*", entry, 0) != 0 && !fk_starts_with(entry, "UBSAN_OPTIONS=") &&
        !fk_starts_with(entry, FK_CHOSEN_PROPERTY "=")) {
      fk_warn(target, "of ENVIRONMENT, a bundle carries only sanitizer options, not %.*s",
              (int)strcspn(entry, "="), entry);
    }
  }
  return true;
}

bool fk_write_bundle_options(fk_session_target *target, const char *stem, fk_error *error) {
  FK_AUTO char *path = fk_format("%s.options", stem);
  FK_BYTES(text);
  add_engine_section(&text, target);
  if (!add_sanitizer_sections(&text, target, stem, error)) {
    return false;
  }
  bool has_files = target->instrumented.plugins.count > 0 || target->normal.data_names.count > 0;
  if (has_files || target->normal.all_properties != 0) {
    fk_bytes_printf(&text, "\n" FK_BUNDLE_SECTION "\n%s",
                    has_files ? FK_BUNDLE_HAS_FILES "\n" : "");
  }
  if (target->normal.all_properties != 0) {
    fk_bytes_printf(&text, FK_BUNDLE_PROPERTY "%s\n", target->normal.property);
  }
  return fk_write_file(path, &text, FK_SCRATCH, error);
}
