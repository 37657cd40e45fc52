#include "workflows/bundle/bundle.h"
#include "core/dictionary.h"
#include "os/files.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/session/build.h"
#include "workflows/session/dictionary.h"
#include "workflows/session/property.h"

#include "store/corpus.h"
#include "target/sequence.h"
#include <stdlib.h>
#include <string.h>

/* ClusterFuzz takes only letters, digits, '_' and '-'. The caller frees it. */
static char *bundled_name(const char *name) {
  char *bundled = fk_copy(name);
  for (char *at = bundled; (at = strpbrk(at, ".+")) != NULL;) {
    *at = '_';
  }
  return bundled;
}

static bool choose_names(const fk_session *session, fk_strings *names, fk_error *error) {
  for (size_t i = 0; i < session->target_count; i++) {
    const fk_target_result *result = session->targets[i].result;
    if (result->conclusion.verdict != FK_UNDECIDED) {
      return fk_fail(error, "%s", result->conclusion.reason.text);
    }
    if (fk_is_set(session->targets[i].normal.program)) {
      return fk_fail(error, "%s is a PROGRAM, which a bundle cannot hold; name the other targets",
                     result->name);
    }
    FK_AUTO char *name = bundled_name(result->name);
    if (fk_strings_has(names, name) || fk_equal(name, "lib")) {
      return fk_fail(error, "in a bundle %s would be named %s, which is taken; rename the target",
                     result->name, name);
    }
    fk_strings_add(names, name);
  }
  return true;
}

/* All targets have their DATA at the top of the bundle, so one path must mean one file. */
static bool check_data(const fk_session *session, const fk_strings *names, fk_error *error) {
  FK_STRINGS(data_names);
  FK_STRINGS(paths);
  for (size_t i = 0; i < session->target_count; i++) {
    fk_strings_add_all(&data_names, &session->targets[i].normal.data_names);
    fk_strings_add_all(&paths, &session->targets[i].normal.data_paths);
  }
  for (size_t i = 0; i < data_names.count; i++) {
    const char *name = data_names.items[i];
    FK_AUTO char *top = fk_copy_n(name, strcspn(name, "/"));
    if (fk_strings_has(names, top)) {
      return fk_fail(error, "in a bundle, DATA %s would be where the target %s is; rename one",
                     name, top);
    }
    for (size_t k = 0; k < data_names.count; k++) {
      if (fk_path_within(data_names.items[k], name)) {
        FK_AUTO char *other = fk_format("%s%s", paths.items[k], name + strlen(data_names.items[k]));
        if (!fk_equal(other, paths.items[i]) && fk_exists(other)) {
          return fk_fail(error, "in a bundle, %s and %s would both be %s; rename one", other,
                         paths.items[i], name);
        }
      }
    }
  }
  return true;
}

static bool build(fk_session *session, fk_instrumented *tree, fk_error *error) {
  const char *engine = getenv("LIB_FUZZING_ENGINE");
  FK_AUTO char *manifest = fk_format("%s/bundle.instrumented", session->run.folder);
  FK_BYTES(names);
  for (size_t i = 0; i < session->target_count; i++) {
    fk_bytes_printf(&names, "%s%s", i > 0 ? "," : "", session->targets[i].normal.declared);
  }
  const char *flavor = engine != NULL && engine[0] != '\0' ? "ossfuzz" : "bundle";
  return fk_session_instrument(session, flavor, names.data, manifest, tree, error) &&
         fk_was_built(tree, true, error);
}

/* Inputs are numbered, because an engine flattens folders and may trip over odd names. */
static bool stage_inputs(const fk_target *target, const char *folder, fk_bytes *list,
                         fk_error *error) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_corpus_inputs(target, &paths);
  for (size_t i = 0, number = 0; i < paths.count; i++) {
    json_auto_t *record = fk_record_load(target->corpus, paths.items[i], FK_IGNORED);
    if (fk_accepted_reason(record) != NULL) { /* it would end each run at its start */
      continue;
    }
    if (!fk_input_read(paths.items[i], &input, error)) {
      return false;
    }
    for (fk_item item = {0}; fk_sequence_next(&input, &item);) {
      FK_AUTO char *copy = fk_format("%s/%07zu", folder, number++);
      if (!fk_write_file(copy, &item.input, FK_SCRATCH, error)) {
        return false;
      }
      fk_bytes_printf(list, "%s\n", fk_base_name(copy));
    }
  }
  return true;
}

/* A bundled executable only fuzzes, so the normal harness turns each FK_SEED into bytes. If it
 * cannot, the bundle is still of use. */
static void list_code_seeds(fk_session_target *target, fk_strings *labels) {
  fk_session *session = target->session;
  FK_AUTO char *mark = fk_format("FuzzKeep seed %s%s", target->normal.property,
                                 target->normal.property[0] != '\0' ? "/" : "");
  FK_STRINGS(names);
  if (!fk_file_holds(target->instrumented.executable, mark)) {
    return;
  }
  fk_strings_add(&names, target->normal.declared);
  if (!fk_equal(session->project.foreign, "TRUE") && fk_build_normal(session, &names, FK_IGNORED)) {
    fk_runner_init_symbolized(&target->runner, &target->normal, &session->symbolizer);
    fk_code_seeds(target, labels);
    fk_runner_stop(&target->runner);
  }
  if (labels->count == 0) {
    fk_warn(target, "its FK_SEEDs are left out: the normal harness could not list them");
  }
}

static bool stage_code_seeds(fk_session_target *target, const char *folder, fk_bytes *list,
                             fk_error *error) {
  FK_STRINGS(labels);
  bool ok = true;
  list_code_seeds(target, &labels);
  for (size_t i = 0; ok && i < labels.count; i++) {
    FK_AUTO char *copy = fk_format("%s/code-%07zu", folder, i);
    FK_BYTES(input);
    FK_RUNNER(runner);
    if (fk_run_code_seed(target, labels.items[i], &runner, &input) == FK_INPUT_NOT_RUN ||
        fk_failure_is(&runner.outcome.failure, FK_KIND_MISUSE)) {
      fk_warn(target, "the FK_SEED %s is left out; its test, @code/%s, says why", labels.items[i],
              labels.items[i]);
    } else {
      ok = fk_write_file(copy, &input, FK_SCRATCH, error);
      fk_bytes_printf(list, "%s\n", fk_base_name(copy));
    }
  }
  return ok && (fk_interrupts() == 0 || fk_fail(error, "interrupted"));
}

static bool write_seeds(fk_session_target *target, const char *stem, fk_error *error) {
  FK_AUTO char *archive = fk_format("%s_seed_corpus.zip", stem);
  const char *folder = target->staged;
  FK_AUTO char *list_file = fk_format("%s/list", folder);
  FK_BYTES(list);
  FK_COMMAND(zip);
  if (!fk_remove_file(archive, error) || !stage_inputs(&target->normal, folder, &list, error) ||
      !stage_code_seeds(target, folder, &list, error)) {
    return false;
  }
  zip.directory = folder;
  fk_command_add(&zip, target->session->project.cmake, "-E", "tar", "cf", archive, "--format=zip",
                 "--files-from=list", NULL);
  return list.size == 0 || (fk_write_file(list_file, &list, FK_SCRATCH, error) &&
                            fk_session_run_build(target->session, &zip, error));
}

static bool write_dictionary(const fk_target *target, const char *stem, fk_error *error) {
  FK_AUTO char *source = fk_declared_dictionary(target);
  FK_AUTO char *path = fk_format("%s.dict", stem);
  FK_BYTES(file);
  fk_dictionary dictionary = {0};
  bool ok = source[0] == '\0' || (fk_input_read(source, &file, error) &&
                                  fk_dictionary_parse(&dictionary, source, &file, error));
  ok = ok && (dictionary.entries > 0 ? fk_write_file(path, &dictionary.text, FK_SCRATCH, error)
                                     : fk_remove_file(path, error));
  fk_dictionary_free(&dictionary);
  return ok;
}

static bool write_target(fk_session_target *target, const fk_instrumented *tree, const char *stem,
                         fk_error *error) {
  const fk_target *normal = &target->normal;
  FK_AUTO char *manifest = fk_target_manifest_path(tree->build, normal->config, normal->declared);
  bool ok = fk_target_load(manifest, normal->name, &target->instrumented, error) &&
            write_seeds(target, stem, error) && write_dictionary(normal, stem, error) &&
            fk_write_bundle_options(target, stem, error) &&
            (fk_session_run_script(target->session, "BundleExecutable", NULL, error, "MANIFEST",
                                   manifest, "TO", stem, NULL) ||
             fk_fail(error, "cannot write %s: %s", stem, error->text));
  if (ok) {
    fk_say("%s: wrote %s", normal->name, fk_shown_path(stem));
  }
  return ok;
}

bool fk_bundle(fk_session *session, const char *folder, fk_error *error) {
  FK_AUTO char *absolute = fk_absolute_path(folder);
  FK_STRINGS(names);
  FK_INSTRUMENTED(tree);
  bool ok = choose_names(session, &names, error) && check_data(session, &names, error) &&
            fk_make_folder(absolute, error) && build(session, &tree, error);
  session->symbolizer.path = tree.symbolizer;
  for (size_t i = 0; ok && i < names.count; i++) {
    FK_AUTO char *stem = fk_format("%s/%s", absolute, names.items[i]);
    ok = write_target(&session->targets[i], &tree, stem, error);
  }
  session->symbolizer.path = NULL;
  return ok;
}
