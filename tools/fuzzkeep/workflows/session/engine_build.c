#include "workflows/session/engine_build.h"
#include "instrument/refused.h"
#include "instrument/relink.h"
#include "os/files.h"
#include "output/console.h"
#include "support/read.h"
#include "workflows/session/build.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_RELINK_FILE = 16 * 1024 * 1024
};

static bool relink(const fk_session_target *target, const char *harness, const char *output,
                   fk_error *error) {
  FK_AUTO char *path = fk_format("%s" FK_RELINK_SUFFIX, harness);
  FK_BYTES(words);
  FK_COMMAND(link);
  if (!fk_read_file(path, MAX_RELINK_FILE, &words, error)) {
    return false;
  }
  link.directory = fk_bytes_text(&words);
  for (size_t at = strlen(link.directory) + 1; at < words.size; at += strlen(words.data + at) + 1) {
    fk_command_add(&link, words.data + at, NULL);
  }
  fk_command_add(&link, output, NULL);
  fk_strings_adopt(&link.environment, fk_clang_edits(target->tree.build));
  return fk_session_run_build(target->session, &link, error);
}

/* The result has the time of change of the harness that it was made from, and is current for as
 * long as that is the same. */
static bool link_with_libfuzzer(const fk_session_target *target, fk_target *built,
                                fk_error *error) {
  FK_AUTO char *harness = built->executable;
  FK_AUTO char *partial = fk_format("%s.libfuzzer-%s", harness, target->session->run.id);
  struct stat own = {0};
  struct stat linked = {0};
  built->executable = fk_format("%s.libfuzzer", harness);
  stat(fk_is_set(built->image) ? built->image : harness, &own);
  built->image[0] = '\0';
  if (stat(built->executable, &linked) == 0 && linked.st_mtim.tv_sec == own.st_mtim.tv_sec &&
      linked.st_mtim.tv_nsec == own.st_mtim.tv_nsec) {
    return true;
  }
  bool ok = relink(target, harness, partial, error) &&
            ((utimensat(AT_FDCWD, partial, (struct timespec[]){own.st_atim, own.st_mtim}, 0) == 0 &&
              rename(partial, built->executable) == 0) ||
             fk_fail(error, "cannot write %s: %s", built->executable, strerror(errno)));
  unlink(partial);
  return ok || fk_fail(error, "the harness cannot be linked with libFuzzer: %s", error->text);
}

bool fk_has_tree(const fk_session_target *target, fk_engine_id engine) {
  return fk_project_has_tree(&target->session->project, fk_engines[engine]->flavor);
}

static bool build_own_tree(fk_session_target *target, fk_engine_id engine, fk_instrumented *tree,
                           fk_error *error) {
  fk_session *session = target->session;
  const char *flavor = fk_engines[engine]->flavor;
  FK_AUTO char *manifest = fk_format("%s/%s.%s", session->run.folder, target->name, flavor);
  if (!fk_has_tree(target, engine)) {
    fk_say("Making %s; later runs only update it.",
           engine == FK_FAST_HAVOC ? "a fast copy of the build, without sanitizers"
                                   : "a copy of the build for AFL++");
  }
  return fk_session_instrument(session, flavor, target->normal.declared, manifest, tree, error);
}

bool fk_build_for_engine(fk_session_target *target, fk_engine_id engine, bool show,
                         fk_error *error) {
  fk_target *built = &target->searched[engine];
  bool shares_tree = fk_engines[engine]->flavor == NULL;
  FK_INSTRUMENTED(own);
  fk_target_free(built);
  *built = (fk_target){0};
  if (!(shares_tree ||
        (build_own_tree(target, engine, &own, error) && fk_was_built(&own, show, error))) ||
      !fk_target_load_instrumented(&target->normal, shares_tree ? &target->tree : &own, built,
                                   error)) {
    return false;
  }
  fk_pin_harness(target->session, built);
  if (engine != FK_LIBFUZZER) {
    return true;
  }
  bool linked = link_with_libfuzzer(target, built, error);
  fk_pin_harness(target->session, built);
  return linked;
}
