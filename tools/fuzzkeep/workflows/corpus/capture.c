#include "core/secrets.h"
#include "os/files.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/corpus/action.h"
#include "workflows/corpus/takers.h"
#include "workflows/session/build.h"
#include "workflows/session/property.h"

#include <stdlib.h>
#include <string.h>

/* Of a test that has no TIMEOUT of its own. */
#define LONGEST_TEST_SECONDS "300"

typedef struct capturer {
  fk_session_target *target;
  const fk_corpus_options *options;
  char *folder;
  fk_instrumented tree;
  fk_takers takers;
} capturer;

static bool build(capturer *self, fk_error *error) {
  fk_session_target *target = self->target;
  FK_AUTO char *ready = fk_format("%s/capture.instrumented", target->work);
  fk_show_progress("%s: building the tests", target->name);
  if (!fk_session_instrument(target->session, "capture", target->normal.declared, ready,
                             &self->tree, error) ||
      !fk_was_built(&self->tree, true, error)) {
    return false;
  }
  for (size_t i = 0; i < self->tree.notes.count; i++) {
    fk_warn(target, "%s", self->tree.notes.items[i]);
  }
  return true;
}

static unsigned long count_in(const fk_bytes *junit, const char *attribute) {
  const char *at = strstr(fk_bytes_text(junit), attribute);
  return at != NULL ? strtoul(at + strlen(attribute), NULL, 10) : 0;
}

/* A test that fails has passed its inputs all the same. */
static bool run_tests(const capturer *self, fk_error *error) {
  fk_session *session = self->target->session;
  FK_AUTO char *wanted = fk_format("%s/wanted", self->folder);
  FK_AUTO char *inputs = fk_format("%s/inputs", self->folder);
  FK_AUTO char *report = fk_format("%s/tests.xml", self->folder);
  FK_AUTO char *names = fk_strings_join(&self->takers.names, ", ");
  FK_BYTES(junit);
  FK_COMMAND(ctest);
  if (!fk_write_file(wanted, &self->takers.wanted, FK_SCRATCH, error) ||
      !fk_make_folder(inputs, error)) {
    return false;
  }
  fk_say("%s: running your tests, to record what they pass to %s", self->target->name, names);
  fk_command_add(&ctest, session->project.ctest, "--test-dir", self->tree.build, "--timeout",
                 LONGEST_TEST_SECONDS, "--output-junit", report,
                 fk_is_set(session->project.config) ? "-C" : NULL, session->project.config, NULL);
  fk_strings_printf(&ctest.environment, FK_CAPTURE_FOLDER "=%s", self->folder);
  ctest.timeout_ms = session->settings.build_time_ms;
  fk_session_progress(session, "testing", ctest.timeout_ms);
  if (!fk_command_run(&ctest, error) && !ctest.finished) {
    return fk_interrupts() == 0 && fk_fail(error, "%s (FUZZ_BUILD_TIME sets that)", error->text);
  }
  fk_input_read(report, &junit, FK_IGNORED);
  unsigned long tests = count_in(&junit, "tests=\"");
  unsigned long lost = count_in(&junit, "failures=\"") + count_in(&junit, "skipped=\"");
  if (lost > 0) {
    fk_warn(self->target, "%lu of %lu tests failed or did not run; see %s/Testing/Temporary", lost,
            tests, fk_shown_path(self->tree.build));
  }
  return tests > 0 || fk_fail(error, "the project has no CTest tests of its own in this build; "
                                     "configure it with them switched on");
}

/* The harness may keep some bytes for itself, so those of the probe go around what was recorded. */
static bool keep_inputs(const capturer *self, fk_strings *kept, fk_error *error) {
  fk_session_target *target = self->target;
  const fk_bytes *probe = &self->takers.probe;
  FK_AUTO char *inputs = fk_format("%s/inputs", self->folder);
  FK_STRINGS(paths);
  FK_BYTES(recorded);
  FK_BYTES(input);
  json_auto_t *known = json_object();
  size_t secrets = 0;
  fk_glob_folder(inputs, "[0-9]-*", &paths);
  for (size_t i = 0; i < paths.count && kept->count < FK_MOST_CAPTURED; i++) {
    const fk_taker *taker =
        &self->takers.items[(size_t)(fk_base_name(paths.items[i])[0] - '0') % FK_MOST_TAKERS];
    size_t end = (size_t)taker->offset + taker->size;
    if (!fk_input_read(paths.items[i], &recorded, error)) {
      return false;
    }
    fk_bytes_set(&input, probe->data, taker->offset);
    fk_bytes_add(&input, recorded.data, recorded.size);
    fk_bytes_add(&input, probe->data + end, probe->size - end);
    FK_AUTO char *path = fk_format("%s/%016llx", self->options->dry_run ? inputs : target->cache,
                                   (unsigned long long)fk_hash(input.data, input.size));
    if (!fk_set_add(known, path)) {
      continue;
    }
    if (fk_find_secret(&recorded) != NULL) {
      secrets++;
    } else if (fk_write_file(path, &input, FK_SCRATCH, error)) {
      fk_strings_add(kept, path);
    } else {
      return false;
    }
  }
  if (secrets > 0) {
    fk_warn(target, "left out: %zu input%s with what seems to be a secret", FK_PLURAL(secrets));
  }
  if (kept->count == FK_MOST_CAPTURED) {
    fk_warn(target, "only the first %d inputs are tried", FK_MOST_CAPTURED);
  }
  return kept->count + secrets > 0 || fk_fail(error, "no test passed an input to those functions");
}

void fk_capture_tests(fk_session_target *target, const fk_corpus_options *options) {
  capturer self = {
      .target = target, .options = options, .folder = fk_format("%s/capture", target->work)};
  FK_STRINGS(inputs);
  fk_error error;
  if ((!fk_is_property(target) ||
       fk_fail(&error, "a property draws values, so give it those of your tests with FK_SEED")) &&
      build(&self, &error) &&
      fk_find_takers(target, &self.tree, self.folder, options->function, &self.takers, &error) &&
      run_tests(&self, &error) && keep_inputs(&self, &inputs, &error)) {
    fk_promote_files(target, &inputs, "captured", options->dry_run);
  } else {
    fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  fk_remove(self.folder);
  free(self.folder);
  fk_takers_free(&self.takers);
  fk_instrumented_free(&self.tree);
}
