#include "workflows/coverage/profile.h"
#include "output/console.h"

#define OWN_HEADERS                                                                                \
  "/include/fuzzkeep/(private/)?[a-z_0-9]+\\.h(pp)?$|/include/fuzzer/FuzzedDataProvider\\.h$"

static bool run_tool(const fk_profile *self, fk_command *tool, fk_error *error) {
  tool->timeout_ms = self->session->settings.build_time_ms;
  fk_session_progress(self->session, "reporting", tool->timeout_ms);
  if (fk_command_run(tool, error)) {
    return true;
  }
  if (tool->finished && tool->parsed) { /* once more, to hear its complaint */
    tool->parsed = false;
    fk_command_run(tool, error);
  }
  fk_say_quoted(&tool->output, 2000);
  return tool->finished ? false
                        : fk_fail(error, "%s; coverage needs the package llvm that goes with %s",
                                  error->text, self->clang);
}

/* Profiles change from release to release, so only the tools of the same clang will do. */
static bool merge(const fk_profile *self, const fk_strings *profiles, const char *merged,
                  fk_error *error) {
  FK_COMMAND(profdata);
  fk_strings_adopt(&profdata.arguments, fk_clang_tool(self->clang, "llvm-profdata"));
  fk_command_add(&profdata, "merge", "-o", merged, NULL);
  for (size_t i = 0; i < profiles->count; i++) { /* a comma in a bare path would end a weight */
    fk_strings_printf(&profdata.arguments, "-weighted-input=1,%s", profiles->items[i]);
  }
  return run_tool(self, &profdata, error);
}

bool fk_profile_add(fk_profile *profile, const fk_coverage_runner *coverage, fk_error *error) {
  FK_AUTO char *part = fk_format("%s/coverage.profdata", coverage->target->work);
  FK_STRINGS(objects);
  FK_STRINGS(raw);
  fk_string_free(&profile->clang);
  profile->clang = fk_copy(coverage->tree.clang);
  fk_glob_folder(coverage->folder, "*.profraw", &raw);
  if (!fk_coverage_files(coverage, &objects, error) || !merge(profile, &raw, part, error)) {
    return false;
  }
  for (size_t i = 0; i < objects.count; i++) {
    if (fk_exists(objects.items[i])) {
      fk_strings_add_once(&profile->objects, objects.items[i]);
    }
  }
  fk_strings_add(&profile->parts, part);
  return true;
}

void fk_profile_join(fk_profile *profile, const fk_profile *other) {
  fk_string_free(&profile->clang);
  profile->clang = fk_copy(other->clang);
  for (size_t i = 0; i < other->objects.count; i++) {
    fk_strings_add_once(&profile->objects, other->objects.items[i]);
  }
  fk_strings_add_all(&profile->parts, &other->parts);
}

bool fk_profile_report(const fk_profile *profile, const char *verb, const char *format,
                       fk_command *cov, fk_error *error) {
  FK_AUTO char *merged = fk_format("%s/all.profdata", profile->session->run.folder);
  __attribute__((cleanup(fk_strings_free))) fk_strings more = cov->arguments;
  cov->arguments = (fk_strings){0};
  fk_strings_adopt(&cov->arguments, fk_clang_tool(profile->clang, "llvm-cov"));
  fk_command_add(cov, verb, "-format", format, "-instr-profile", merged, "-ignore-filename-regex",
                 OWN_HEADERS, profile->objects.items[0], NULL);
  for (size_t i = 1; i < profile->objects.count; i++) {
    fk_command_add(cov, "-object", profile->objects.items[i], NULL);
  }
  if (profile->exclude != NULL) {
    fk_command_add(cov, "-ignore-filename-regex", profile->exclude, NULL);
  }
  fk_strings_add_all(&cov->arguments, &more);
  return merge(profile, &profile->parts, merged, error) && run_tool(profile, cov, error);
}

json_t *fk_profile_export(const fk_profile *profile, fk_error *error) {
  FK_COMMAND(export);
  fk_command_add(&export, "-skip-expansions", NULL);
  export.parsed = true;
  if (!fk_profile_report(profile, "export", "text", &export, error)) {
    return NULL;
  }
  json_auto_t *json = json_loadb(export.output.data, export.output.size, 0, NULL);
  json_t *data = json_incref(json_array_get(json_object_get(json, "data"), 0));
  if (data == NULL) {
    fk_fail(error, "the export of llvm-cov cannot be read");
  }
  return data;
}

void fk_profile_free(fk_profile *profile) {
  fk_string_free(&profile->clang);
  fk_strings_free(&profile->objects);
  fk_strings_free(&profile->parts);
}
