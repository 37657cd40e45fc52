#include "workflows/session/build.h"
#include "os/files.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/session/differences.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 4000,
  SHOWN_PROGRESS = 100,
  QUIET_MS = 1000 /* a build that is over by then shows no progress */
};

/* Shows the last line of a build's output: of the file `log` if there is one. */
static void show_progress(const char *log, const fk_bytes *output, uint64_t elapsed_ms) {
  char tail[SHOWN_OUTPUT];
  size_t size = FK_MIN(output->size, sizeof tail);
  memcpy(tail, fk_bytes_text(output) + output->size - size, size);
  int file = log != NULL ? open(log, O_RDONLY | O_CLOEXEC) : -1;
  if (file >= 0) {
    ssize_t got =
        pread(file, tail, sizeof tail, FK_MAX(lseek(file, 0, SEEK_END) - SHOWN_OUTPUT, 0));
    size = got > 0 ? (size_t)got : 0;
    close(file);
  }
  while (size > 0 && tail[size - 1] == '\n') {
    size--;
  }
  const char *newline = memrchr(tail, '\n', size);
  const char *line = newline != NULL ? newline + 1 : tail;
  int shown = (int)FK_MIN(tail + size - line, SHOWN_PROGRESS);
  if (elapsed_ms >= QUIET_MS) {
    fk_show_progress("building, %u s%s%.*s", (unsigned)(elapsed_ms / 1000), shown > 0 ? ": " : "",
                     shown, line);
  }
}

bool fk_session_run_build(fk_session *session, fk_command *command, fk_error *error) {
  command->meanwhile = show_progress;
  command->timeout_ms = session->settings.build_time_ms;
  fk_strings_add(&command->environment, "MAKEFLAGS");
  if (!fk_is_set(getenv("CMAKE_BUILD_PARALLEL_LEVEL"))) {
    fk_strings_printf(&command->environment, "CMAKE_BUILD_PARALLEL_LEVEL=%zu",
                      session->settings.jobs);
  }
  fk_session_progress(session, "building", command->timeout_ms);
  /* Two build tools in one tree would write the same files. */
  FK_AUTO char *lock_file = fk_project_path(&session->project, "build.lock");
  int lock = fk_lock(lock_file);
  bool ok = fk_command_run(command, error);
  close(lock);
  if (!ok && fk_interrupts() == 0) {
    fk_say_quoted(&command->output, SHOWN_OUTPUT);
  }
  return ok || command->finished || fk_interrupts() > 0
             ? ok
             : fk_fail(error, "%s (FUZZ_BUILD_TIME sets that limit)", error->text);
}

bool fk_session_run_script(fk_session *session, const char *script, const char *log,
                           fk_error *error, ...) {
  FK_STRINGS(words);
  FK_COMMAND(cmake);
  va_list definitions;
  va_start(definitions, error);
  fk_strings_add_list(&words, definitions);
  va_end(definitions);
  cmake.log = log;
  fk_command_add(&cmake, session->project.cmake, NULL);
  for (size_t i = 0; i < words.count; i += 2) {
    fk_strings_printf(&cmake.arguments, "-D%s=%s", words.items[i], words.items[i + 1]);
  }
  fk_command_add(&cmake, "-P", NULL);
  fk_strings_printf(&cmake.arguments, "%s/cmake/scripts/%s.cmake", session->project.root, script);
  return fk_session_run_build(session, &cmake, error);
}

bool fk_session_instrument(fk_session *session, const char *flavors, const char *names,
                           const char *manifest, fk_instrumented *tree, fk_error *error) {
  FK_AUTO char *log = fk_format("%s.log", manifest);
  return fk_session_run_script(session, "InstrumentedBuild", log, error, "BUILD",
                               session->project.build, "CONFIG", session->project.config, "TARGETS",
                               names, "FLAVORS", flavors, "READY", manifest, NULL) &&
         fk_manifest_load(manifest, fk_instrumented_fields, tree, error);
}

bool fk_was_built(const fk_instrumented *tree, bool show, fk_error *error) {
  if (tree->build[0] != '\0') {
    return true;
  }
  FK_AUTO char *detail = fk_strings_join(&tree->detail, "\n");
  fk_say_quoted(&(fk_bytes){detail, show ? strlen(detail) : 0, 0}, SHOWN_OUTPUT);
  return fk_fail(error, "%s", tree->problem);
}

bool fk_build_normal(fk_session *session, const fk_strings *names, fk_error *error) {
  const fk_project *project = &session->project;
  if (session->settings.built || fk_equal(project->foreign, "TRUE")) {
    return true;
  }
  FK_COMMAND(cmake);
  fk_command_add(&cmake, project->cmake, "--build", project->build, NULL);
  fk_command_add(&cmake, project->config[0] != '\0' ? "--config" : NULL, project->config, NULL);
  fk_command_add(&cmake, "--target", NULL);
  for (size_t i = 0; i < names->count; i++) {
    fk_strings_printf(&cmake.arguments, "%s_fuzz_harness", names->items[i]);
    FK_TARGET(target);
    if (fk_project_load_target(project, names->items[i], &target, FK_IGNORED)) {
      fk_strings_add_all(&cmake.arguments, &target.needed_targets);
    }
  }
  return fk_session_run_build(session, &cmake, error) ||
         fk_fail(error, "the normal build is broken: %s", error->text);
}

static bool build_instrumented(fk_session *session, const char *flavor, const fk_strings *names,
                               const char *manifest, fk_error *error) {
  FK_AUTO char *list = fk_strings_join(names, ",");
  FK_INSTRUMENTED(tree);
  bool ok = fk_session_instrument(session, flavor, list, manifest, &tree, error) &&
            fk_was_built(&tree, names->count == 1, error);
  if (ok && tree.symbolizer[0] == '\0') {
    ok = fk_fail(error,
                 "%s has no llvm-symbolizer, so failures could not be told apart; install "
                 "the package llvm",
                 tree.clang);
  }
  return ok;
}

static void warn_about_build(fk_session_target *target) {
  for (size_t i = 0; i < target->tree.notes.count; i++) {
    fk_warn(target, "%s", target->tree.notes.items[i]);
  }
  fk_warn_about_differences(target, &target->instrumented);
  FK_STRINGS(forgotten);
  fk_forgotten_properties(&target->session->project, &target->normal, &forgotten);
  for (size_t i = 0; i < forgotten.count; i++) {
    fk_warn(target,
            "no target runs the property %s, which is in its sources; use ALL_PROPERTIES, or add a "
            "target with PROPERTY %s",
            forgotten.items[i], forgotten.items[i]);
  }
}

/* The link lies beside the harness, where that finds its libraries. */
void fk_pin_harness(const fk_session *session, fk_target *built) {
  static const char mark[] = ".held-by-";
  FK_AUTO char *folder = fk_parent_path(built->executable);
  FK_AUTO char *image = fk_format("%s%s%s", built->executable, mark, session->run.id);
  FK_STRINGS(links);
  fk_glob_folder(folder, "*.held-by-[0-9]*", &links);
  for (size_t i = 0; i < links.count; i++) {
    if (!fk_run_is_alive(&session->project,
                         strstr(fk_base_name(links.items[i]), mark) + strlen(mark))) {
      unlink(links.items[i]);
    }
  }
  if (!fk_is_set(built->valgrind) && (link(built->executable, image) == 0 || errno == EEXIST)) {
    free(built->image);
    built->image = fk_copy(image);
  }
}

static bool make_ready(fk_session_target *target, const char *manifest, fk_error *error) {
  fk_session *session = target->session;
  target->tree_manifest = fk_copy(manifest);
  if (!fk_manifest_load(manifest, fk_instrumented_fields, &target->tree, error) ||
      !fk_target_load_instrumented(&target->normal, &target->tree, &target->instrumented, error)) {
    return false;
  }
  fk_pin_harness(session, &target->instrumented);
  target->in_place = fk_equal(target->tree.build, target->normal.build);
  session->symbolizer.path = target->tree.symbolizer;
  fk_runner_init_symbolized(&target->runner, &target->instrumented, &session->symbolizer);
  fk_runner_init_symbolized(&target->normal_runner, &target->normal, &session->symbolizer);
  if (target == target->first) {
    warn_about_build(target);
  }
  if (fk_is_set(target->tree.valgrind)) {
    fk_note_limit(
        target,
        "Valgrind checked for uninitialized values, because MSan does not see what %s writes",
        target->tree.unseen);
  }
  if (target->tree.archer[0] != '\0') {
    fk_note_limit(target, "with OpenMP, TSan does not see races within functions such as memcpy()");
  }
  target->ready = true;
  return true;
}

static const char *flavor_of(const fk_session_target *target) {
  return target->injects                   ? "inject"
         : target->sanitizer == FK_ADDRESS ? FK_ADDRESS_FLAVOR
                                           : fk_sanitizer_names[target->sanitizer];
}

/* Builds some targets together. Unless `last_try`, a failure is left for single builds to pin. */
static bool build(fk_session *session, fk_session_target *targets, size_t count, bool last_try) {
  FK_STRINGS(names);
  FK_AUTO char *manifest = fk_format("%s/%s.%s", session->run.folder,
                                     last_try ? targets->name : "all", flavor_of(targets));
  fk_error error;
  for (size_t i = 0; i < count; i++) {
    fk_strings_add_once(&names, targets[i].normal.declared);
  }
  bool ok = (targets != targets->first || fk_build_normal(session, &names, &error)) &&
            build_instrumented(session, flavor_of(targets), &names, manifest, &error);
  for (size_t i = 0; i < count && (ok || last_try); i++) {
    fk_conclusion *conclusion = &targets[i].result->conclusion;
    if ((conclusion->verdict == FK_UNDECIDED || targets != targets->first) &&
        (!ok || !make_ready(&targets[i], manifest, &error))) {
      fk_conclude_obstacle(conclusion, error.text);
    }
  }
  return ok;
}

static void announce_tree(const fk_session_target *target) {
  const fk_project *project = &target->session->project;
  if (fk_project_has_tree(project, flavor_of(target)) ||
      fk_equal(project->flavor, flavor_of(target)) ||
      (target->sanitizer == FK_MEMORY && fk_project_has_tree(project, "valgrind"))) {
    return;
  }
  fk_say("Making an instrumented copy of the build%s%s; later runs only update it.",
         target->injects                   ? " for INJECT"
         : target->sanitizer != FK_ADDRESS ? " for the sanitizer "
                                           : "",
         target->sanitizer != FK_ADDRESS ? flavor_of(target) : "");
}

/* What the other sanitizers need depends on each harness's link. */
static void build_targets(fk_session *session, fk_session_target *targets, size_t count) {
  bool together = count > 1;
  for (size_t i = 0; i < count; i++) {
    together = together && targets[i].sanitizer == FK_ADDRESS;
  }
  if (together) {
    announce_tree(targets);
  }
  if (together && build(session, targets, count, false)) {
    return;
  }
  for (size_t i = 0; i < count && fk_interrupts() == 0; i++) {
    announce_tree(&targets[i]);
    build(session, &targets[i], 1, true);
  }
}

void fk_session_build(fk_session *session) {
  build_targets(session, session->targets, session->target_count);
}

void fk_build_target(fk_session_target *target) {
  build_targets(target->session, target, 1);
}

bool fk_prepare_target(fk_session_target *target, fk_error *why) {
  if (!target->ready && target->result->conclusion.verdict == FK_UNDECIDED) {
    fk_build_target(target);
    if (target->ready) {
      fk_runner_serve(&target->runner);
    }
  }
  return target->ready || fk_fail(why, "%s", target->result->conclusion.reason.text);
}
