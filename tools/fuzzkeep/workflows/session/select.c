#include "workflows/session/select.h"

#include <string.h>

static bool regenerate(fk_session *session, fk_error *error) {
  fk_project *project = &session->project;
  FK_COMMAND(cmake);
  fk_command_add(&cmake, project->cmake, NULL);
  if (project->targets.count == 0 || fk_equal(project->foreign, "TRUE")) {
    fk_command_add(&cmake, project->build, NULL);
  } else {
    fk_command_add(&cmake, "--build", project->build, "--target", "fuzzkeep_case", NULL);
    fk_command_add(&cmake, project->config[0] != '\0' ? "--config" : NULL, project->config, NULL);
  }
  bool had_targets = project->targets.count > 0;
  bool built = fk_session_run_build(session, &cmake, error);
  fk_project_free(project);
  if (!fk_project_load(project, session->settings.build, session->settings.config, error)) {
    return false;
  }
  /* The launcher goes with the last target, so that build fails once CMake has regenerated. */
  return built || (had_targets && project->targets.count == 0) ||
         fk_fail(error, "the normal build is broken: %s", error->text);
}

/* Whether the pattern matches the suite, or could match one of its properties. */
static bool may_match(const char *pattern, const char *suite) {
  FK_AUTO char *start = fk_format("%s.", suite);
  size_t literal = strcspn(pattern, "*?[\\");
  return fk_equal(pattern, suite) || fk_starts_with(pattern, start) ||
         (pattern[literal] != '\0' && strncmp(pattern, start, literal) == 0);
}

/* Only its harness tells which properties a suite has. One that cannot be built stands for those
 * that it had, and building these says why. */
static void build_suites(fk_session *session, const fk_strings *patterns) {
  const fk_strings *suites = &session->project.suites;
  for (size_t i = 0; i < suites->count; i++) {
    FK_STRINGS(name);
    bool wanted = patterns->count == 0;
    for (size_t k = 0; k < patterns->count; k++) {
      wanted = wanted || may_match(patterns->items[k], suites->items[i]);
    }
    fk_strings_add(&name, suites->items[i]);
    if (wanted) {
      fk_build_normal(session, &name, FK_IGNORED);
    }
  }
}

void fk_assign_sanitizer(fk_session *session, const char *name, fk_sanitizer sanitizer) {
  uint64_t bits = fk_json_get_count(session->assigned, name) | 1U << sanitizer % FK_SANITIZERS;
  session->assigned = session->assigned != NULL ? session->assigned : json_object();
  json_object_set_new(session->assigned, name, fk_json_count(bits));
}

unsigned fk_listed_sanitizers(const fk_session_target *target) {
  if (fk_set_has(target->session->assigned, target->name)) {
    return (unsigned)fk_json_get_count(target->session->assigned, target->name);
  }
  unsigned listed = target->session->settings.sanitizers;
  for (size_t i = 0;
       target->session->settings.sanitizers == 0 && i < target->normal.sanitizers.count; i++) {
    listed |= 1U << fk_sanitizer_named(target->normal.sanitizers.items[i]);
  }
  return listed != 0 ? listed : 1U << FK_ADDRESS;
}

bool fk_open_target(fk_session_target *target, fk_session *session, fk_target_result *result,
                    fk_session_target *first, fk_sanitizer sanitizer) {
  const char *name = result->name;
  fk_error error;
  *target = (fk_session_target){.session = session, .name = name, .result = result, .first = first};
  bool loaded = fk_project_load_target(&session->project, name, &target->normal, &error);
  target->sanitizer =
      first != target ? sanitizer : (fk_sanitizer)__builtin_ctz(fk_listed_sanitizers(target));
  target->injects = first->injected == target;
  if (!target->injects) {
    first->under[target->sanitizer] = target;
  }
  target->work = first != target
                     ? fk_format("%s/%s", first->work,
                                 target->injects ? "inject" : fk_sanitizer_names[sanitizer])
                     : fk_format("%s/%s", session->run.folder, name);
  target->staged = fk_format("%s/staged", target->work);
  target->findings = fk_project_path(&session->project, "findings/%s", name);
  target->cache = fk_format("%s/%s", session->project.cache, name);
  if (!loaded) {
    fk_conclude(&result->conclusion, FK_BLOCKED, "%s", error.text);
  }
  return loaded;
}

void fk_session_set_targets(fk_session *session, const fk_strings *names) {
  fk_session_drop_targets(session);
  session->targets = fk_alloc(names->count * sizeof(fk_session_target));
  session->target_count = names->count;
  for (size_t i = 0; i < names->count; i++) {
    fk_result_add_target(&session->result, names->items[i])->seed = session->settings.seed;
  }
  for (size_t i = 0; i < names->count; i++) {
    fk_session_target *target = &session->targets[i];
    fk_open_target(target, session, &session->result.targets[i], target, FK_ADDRESS);
  }
}

bool fk_session_select(fk_session *session, const fk_strings *patterns) {
  FK_STRINGS(names);
  fk_error error;
  bool fresh = session->settings.built || regenerate(session, &error);
  if (!fresh) {
    return fk_conclude_obstacle(&session->result.conclusion, error.text);
  }
  build_suites(session, patterns);
  if (!fk_project_select(&session->project, patterns, &names, &error)) {
    return fk_session_misused(session, error.text);
  }
  if (names.count == 0) {
    fk_conclude(&session->result.conclusion, FK_BLOCKED,
                "the project has no fuzz target; call add_fuzz_target() in it");
  }
  fk_session_set_targets(session, &names);
  return names.count > 0;
}

bool fk_select_every_target(fk_session *session) {
  if (!fk_session_select(session, &(fk_strings){0}) && session->targets == NULL) {
    return false;
  }
  session->result.conclusion = (fk_conclusion){0};
  for (size_t i = 0; i < session->target_count; i++) {
    const fk_conclusion *conclusion = &session->targets[i].result->conclusion;
    fk_conclude(&session->result.conclusion, conclusion->verdict, "%s", conclusion->reason.text);
  }
  return session->result.conclusion.verdict == FK_UNDECIDED;
}
