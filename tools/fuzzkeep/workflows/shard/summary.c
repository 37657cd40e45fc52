#include "workflows/shard/summary.h"
#include "core/commands.h"
#include "engines/engine.h"
#include "store/record.h"

#include <ctype.h>
#include <stddef.h>

enum {
  MOST_NOTES = 100 /* of one kind, for a target */
};

typedef struct member {
  const char *name;
  size_t offset; /* in fk_target_result */
} member;

#define MEMBER(name)                                                                               \
  { #name, offsetof(fk_target_result, name) }

static const member sums[] = {MEMBER(executions), MEMBER(worker_ms),     MEMBER(known_ms),
                              MEMBER(known_hits), MEMBER(injected.runs), MEMBER(injected.calls)};
/* Shards reach the same things, so of these the largest counts. */
static const member peaks[] = {MEMBER(injected.contexts), MEMBER(injected.all_contexts),
                               MEMBER(injected.edges)};
static const member notes[] = {MEMBER(sanitizers), MEMBER(warnings), MEMBER(limits),
                               MEMBER(checks_off)};

#define FIELD(type, target, which) ((type *)((char *)(target) + (which).offset))

/* Paths in the project become relative, and of any other only the last part stays. */
static json_t *portable(const fk_project *project, const char *text) {
  const char *const folders[] = {project->cache, project->build, project->source};
  FK_AUTO char *left = fk_copy(text);
  FK_BYTES(out);
  for (size_t i = 0; i < FK_COUNT(folders); i++) {
    FK_AUTO char *start = fk_format("%s/", folders[i]);
    fk_string_replace(&left, fk_replace_all(left, start, ""));
    fk_string_replace(&left, fk_replace_all(left, folders[i], "."));
  }
  for (const char *at = left; *at != '\0'; at++) {
    if (*at == '/' && (at == left || strchr(" \"'(=:,", at[-1]) != NULL) &&
        (isalnum((uint8_t)at[1]) || at[1] == '.' || at[1] == '_')) {
      at = memrchr(at, '/', strcspn(at, " \"'),`"));
    } else {
      fk_bytes_add(&out, at, 1);
    }
  }
  return fk_json_text(fk_bytes_text(&out));
}

json_t *fk_summarize_finding(const fk_project *project, const fk_finding *finding) {
  static const char *const provenance[] = {"origin", "engine", "seed", "executions"};
  json_t *record = fk_record_new(project, &finding->failure);
  json_auto_t *saved = finding->record != NULL ? fk_json_load(finding->record, FK_IGNORED) : NULL;
  for (size_t i = 0; i < FK_COUNT(provenance); i++) {
    json_object_set(record, provenance[i], json_object_get(saved, provenance[i]));
  }
  json_object_set_new(record, "sanitizer", fk_json_text(finding->sanitizer));
  json_object_set_new(record, "repeats", fk_json_count(finding->repeats));
  json_object_set_new(record, "state", json_string(fk_finding_state_word(finding->state)));
  json_object_set_new(record, "message", portable(project, finding->failure.message));
  return record;
}

static void add_conclusion(const fk_project *project, const fk_conclusion *conclusion,
                           json_t *part) {
  json_object_set_new(part, "verdict", json_string(fk_verdict_word(conclusion->verdict)));
  json_object_set_new(part, "reason", portable(project, conclusion->reason.text));
}

static json_t *summarize_target(const fk_project *project, const fk_target_result *target) {
  json_t *json = json_pack("{s:o, s:o, s:b, s:o}", "seed", fk_json_count(target->seed), "coverage",
                           fk_json_count(target->coverage), "growing", fk_was_growing(target),
                           "injected.kinds", fk_json_text(target->injected.kinds));
  add_conclusion(project, &target->conclusion, json);
  for (size_t i = 0; i < FK_COUNT(sums) + FK_COUNT(peaks); i++) {
    member each = i < FK_COUNT(sums) ? sums[i] : peaks[i - FK_COUNT(sums)];
    json_object_set_new(json, each.name, fk_json_count(*FIELD(const uint64_t, target, each)));
  }
  uint64_t hits = target->known_hits; /* the merge has findings of its own */
  for (size_t i = 0; i < target->finding_count; i++) {
    hits += target->findings[i].hits;
  }
  json_object_set_new(json, "known_hits", fk_json_count(hits));
  for (size_t i = 0; i < FK_COUNT(notes); i++) {
    const fk_strings *texts = FIELD(const fk_strings, target, notes[i]);
    json_t *array = fk_json_member(json, notes[i].name, json_array);
    for (size_t k = 0; k < FK_MIN(texts->count, (size_t)MOST_NOTES); k++) {
      json_array_append_new(array, portable(project, texts->items[k]));
    }
  }
  for (size_t i = 0; i < target->engine_count; i++) {
    const fk_engine_result *engine = &target->engines[i];
    json_object_set_new(
        fk_json_member(json, "engines", json_object), engine->name,
        json_pack("{s:o, s:o, s:o}", "executions", fk_json_count(engine->executions), "ms",
                  fk_json_count(engine->ms), "new_edges", fk_json_count(engine->new_edges)));
  }
  return json;
}

void fk_summarize_result(const fk_project *project, const fk_result *result, json_t *summary) {
  json_t *targets = fk_json_member(summary, "targets", json_object);
  add_conclusion(project, &result->conclusion, summary);
  for (size_t i = 0; i < result->target_count; i++) {
    json_object_set_new(targets, result->targets[i].name,
                        summarize_target(project, &result->targets[i]));
  }
}

fk_verdict fk_summarized_verdict(const json_t *part) {
  for (int verdict = FK_PASS; verdict <= FK_FAIL; verdict++) {
    if (fk_equal(fk_json_get_text(part, "verdict"), fk_verdict_word((fk_verdict)verdict))) {
      return (fk_verdict)verdict;
    }
  }
  return FK_INCONCLUSIVE;
}

const char *fk_known_engine(const char *name) {
  for (size_t i = 0; i < FK_ENGINES; i++) {
    if (fk_equal(fk_engines[i]->name, name)) {
      return fk_engines[i]->name;
    }
  }
  return NULL;
}

static void add_engines(fk_target_result *total, json_t *engines) {
  const char *name = NULL;
  json_t *figures = NULL;
  json_object_foreach(engines, name, figures) {
    if (fk_known_engine(name) != NULL) {
      fk_engine_result *engine = fk_engine_result_of(total, fk_known_engine(name));
      engine->executions += fk_json_get_count(figures, "executions");
      engine->ms += fk_json_get_count(figures, "ms");
      engine->new_edges += fk_json_get_count(figures, "new_edges");
    }
  }
}

#define FIGURES "0123456789,"
#define VARIES " (in one shard; others have other figures)"

static bool differs_only_in_figures(const char *known, const char *text) {
  for (;; known++, text++) {
    known += strspn(known, FIGURES);
    text += strspn(text, FIGURES);
    if (*text == '\0' || *known != *text) {
      return *text == '\0' && (*known == '\0' || fk_equal(known, VARIES));
    }
  }
}

/* Most limits come from every shard. */
static void add_note(fk_target_result *total, fk_strings *list, const char *text) {
  for (size_t i = 0; list == &total->limits && i < list->count; i++) {
    if (differs_only_in_figures(list->items[i], text)) {
      if (!fk_equal(list->items[i], text) && !fk_ends_with(list->items[i], VARIES)) {
        fk_string_replace(&list->items[i], fk_format("%s" VARIES, list->items[i]));
      }
      return;
    }
  }
  fk_strings_add_once(list, text);
}

void fk_add_summarized_target(fk_target_result *total, const json_t *target) {
  unsigned kinds = fk_inject_named(fk_json_get_text(target, "injected.kinds"));
  bool growing = fk_was_growing(total) || fk_json_get_flag(target, "growing");
  total->injected.kinds = kinds != 0 ? fk_inject_name(kinds) : total->injected.kinds;
  total->seed = total->executions == 0 ? (uint32_t)fk_json_get_count(target, "seed") : total->seed;
  for (size_t i = 0; i < FK_COUNT(sums); i++) {
    *FIELD(uint64_t, total, sums[i]) += fk_json_get_count(target, sums[i].name);
  }
  for (size_t i = 0; i < FK_COUNT(peaks); i++) {
    uint64_t *peak = FIELD(uint64_t, total, peaks[i]);
    *peak = FK_MAX(*peak, fk_json_get_count(target, peaks[i].name));
  }
  for (size_t i = 0; i < FK_COUNT(notes); i++) {
    const json_t *texts = json_object_get(target, notes[i].name);
    for (size_t k = 0; k < FK_MIN(json_array_size(texts), (size_t)MOST_NOTES); k++) {
      const char *text = json_string_value(json_array_get(texts, k));
      add_note(total, FIELD(fk_strings, total, notes[i]), text != NULL ? text : "");
    }
  }
  total->grew_at = growing ? total->executions : 0;
  add_engines(total, json_object_get(target, "engines"));
}
