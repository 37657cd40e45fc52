/* A result as JSON. docs/reference.md lists the fields, which later releases keep. */
#include "output/reports.h"
#include "store/json.h"
#include "target/manifest.h"
#include "target/sequence.h"

enum {
  MAX_INLINE_INPUT = 4096 /* but an input that is kept nowhere else is always included */
};

static json_t *new_part(const char *name, const fk_conclusion *conclusion) {
  return json_pack("{s:o, s:s, s:o}", "name", fk_json_text(name), "verdict",
                   fk_verdict_word(conclusion->verdict), "reason",
                   fk_json_text(conclusion->reason.text));
}

static json_t *frames_json(const fk_stack *stack, size_t first) {
  json_t *frames = json_array();
  for (size_t i = first; i < stack->functions.count; i++) {
    json_array_append_new(frames, json_pack("{s:o, s:o}", "function",
                                            fk_json_text(stack->functions.items[i]), "place",
                                            fk_json_text(stack->places.items[i])));
  }
  return frames;
}

static json_t *harmed_call_json(const fk_failure *failure) {
  const fk_strings *texts = &failure->related.functions;
  size_t title = fk_harmed_call(failure);
  return json_pack("{s:s, s:o, s:o}", "kind", fk_inject_name(failure->injection.kind), "call",
                   fk_json_text(title < texts->count ? texts->items[title] : NULL), "frames",
                   frames_json(&failure->related, title + 1));
}

static json_t *finding_json(const fk_finding *finding) {
  const fk_failure *failure = &finding->failure;
  json_t *json = json_object();
  json_object_set_new(json, "kind", fk_json_text(failure->kind));
  json_object_set_new(json, "sanitizer", fk_json_text(finding->sanitizer));
  json_object_set_new(json, "signature", fk_json_text(failure->signature));
  json_object_set_new(json, "file", fk_json_text(finding->file));
  json_object_set_new(json, "reproducible", json_boolean(fk_finding_reproducible(finding)));
  json_object_set_new(json, "state", json_string(fk_finding_state_word(finding->state)));
  json_object_set_new(json, "test", fk_json_text(finding->test));
  json_object_set_new(json, "reason", fk_json_text(finding->reason));
  json_object_set_new(json, "faulty_line", fk_json_text(fk_faulty_place(failure)));
  json_object_set_new(json, "message", fk_json_text(failure->message));
  json_object_set_new(json, "frames", frames_json(&failure->stack, 0));
  if (failure->injection.kind != 0) {
    json_object_set_new(json, "injected", harmed_call_json(failure));
  }
  json_object_set_new(json, "size", fk_json_count(finding->input.size));
  uint64_t calls = 0;
  fk_sequence_count(&finding->input, &calls, FK_IGNORED);
  json_object_set_new(json, "calls", fk_json_count(calls));
  json_object_set_new(json, "original_size", fk_json_count(finding->original_size));
  if (finding->file == NULL || finding->input.size <= MAX_INLINE_INPUT) {
    json_object_set_new(json, "input_hex", fk_json_hex(&finding->input));
  }
  json_object_set_new(json, "values", fk_json_texts(&finding->values));
  json_object_set_new(json, "hits", fk_json_count(finding->hits));
  json_object_set_new(json, "log", fk_json_text(finding->log));
  json_object_set_new(json, "rerun", fk_json_text(finding->rerun));
  json_object_set_new(json, "debug", fk_json_text(finding->debug));
  json_object_set_new(json, "advice", fk_json_text(finding->advice));
  if (finding->on_base != FK_BASE_NOT_ASKED) {
    json_object_set_new(json, "new",
                        finding->on_base == FK_BASE_CANNOT_TELL
                            ? json_null()
                            : json_boolean(finding->on_base == FK_BASE_PASSES));
  }
  return json;
}

static json_t *reach_json(const fk_reach *reach) {
  return reach->all_functions == 0
             ? json_null()
             : json_pack("{s:o, s:o, s:o, s:o}", "functions", fk_json_count(reach->functions),
                         "functions_total", fk_json_count(reach->all_functions), "edges",
                         fk_json_count(reach->edges), "edges_total",
                         fk_json_count(reach->all_edges));
}

static void add_fraction(json_t *json, const char *name, const fk_fraction *part) {
  FK_AUTO char *total = fk_format("%s_total", name);
  json_object_set_new(json, name, fk_json_count(part->reached));
  json_object_set_new(json, total, fk_json_count(part->total));
}

static void add_corpus_reach(json_t *part, const fk_corpus_reach *reach) {
  if (reach->lines.total > 0) {
    json_t *json = json_object();
    add_fraction(json, "lines", &reach->lines);
    add_fraction(json, "functions", &reach->functions);
    add_fraction(json, "branches", &reach->branches);
    json_object_set_new(part, "reached", json);
  }
}

/* What only a search measures. `run` has these members even for a target that it never searched. */
static void add_search(json_t *json, const fk_target_result *target, const char *verb) {
  bool searched = target->executions > 0;
  if (searched || (verb != NULL && fk_equal(verb, "run"))) {
    json_object_set_new(json, "seed", fk_json_count(target->seed));
    json_object_set_new(json, "coverage",
                        target->coverage > 0 ? fk_json_count(target->coverage) : json_null());
    json_object_set_new(json, "reached", reach_json(&target->reach));
    json_object_set_new(json, "growing",
                        searched ? json_boolean(fk_was_growing(target)) : json_null());
  }
}

static json_t *place_json(const fk_place *place) {
  json_t *json = json_pack("{s:o, s:o}", "file", fk_json_text(place->file), "line",
                           fk_json_count(place->line));
  if (place->function != NULL) {
    json_object_set_new(json, "function", fk_json_text(place->function));
  }
  return json;
}

static json_t *blockers_json(const fk_target_result *target) {
  json_t *blockers = json_array();
  for (size_t i = 0; i < target->blocker_count; i++) {
    const fk_blocker *blocker = &target->blockers[i];
    json_t *json = place_json(&blocker->place);
    json_object_set_new(json, "lines_behind", fk_json_count(blocker->lines_behind));
    json_object_set_new(json, "source", fk_json_text(blocker->source));
    json_object_set_new(json, "always", json_boolean(blocker->always_true));
    json_object_set_new(json, "remedy", fk_json_text(fk_remedy_word(blocker->remedy)));
    json_object_set_new(json, "advice", fk_json_text(blocker->advice));
    json_array_append_new(blockers, json);
  }
  return blockers;
}

static void add_explanation(json_t *report, const fk_result *result) {
  json_t *unreached = fk_json_member(report, "unreached", json_array);
  for (size_t i = 0; i < result->target_count; i++) {
    json_object_set_new(json_array_get(json_object_get(report, "targets"), i), "blockers",
                        blockers_json(&result->targets[i]));
  }
  for (size_t i = 0; i < result->unreached_count; i++) {
    json_t *json = place_json(&result->unreached[i].place);
    json_object_set_new(json, "lines_behind", fk_json_count(result->unreached[i].lines));
    json_array_append_new(unreached, json);
  }
}

static void add_change(json_t *report, const fk_result *result) {
  json_object_set_new(report, "base", fk_json_text(result->base));
  json_object_set_new(report, "unaffected", fk_json_texts(&result->unaffected));
  json_t *changed = fk_json_member(report, "changed", json_array);
  for (size_t i = 0; i < result->changed_count; i++) {
    json_t *json = place_json(&result->changed[i].place);
    json_object_set_new(json, "reached", json_boolean(result->changed[i].reached));
    json_array_append_new(changed, json);
  }
}

static json_t *engines_json(const fk_target_result *target) {
  json_t *engines = json_array();
  for (size_t i = 0; i < target->engine_count; i++) {
    const fk_engine_result *engine = &target->engines[i];
    json_array_append_new(engines, json_pack("{s:s, s:o, s:o, s:o}", "name", engine->name,
                                             "executions", fk_json_count(engine->executions), "ms",
                                             fk_json_count(engine->ms), "new_edges",
                                             fk_json_count(engine->new_edges)));
  }
  return engines;
}

static json_t *target_json(const fk_target_result *target, const char *verb) {
  json_t *json = new_part(target->name, &target->conclusion);
  json_t *findings = json_array();
  for (size_t i = 0; i < target->finding_count; i++) {
    json_array_append_new(findings, finding_json(&target->findings[i]));
  }
  json_object_set_new(json, "executions", fk_json_count(target->executions));
  json_object_set_new(json, "checked", fk_json_count(target->checked));
  add_search(json, target, verb);
  add_corpus_reach(json, &target->corpus_reach);
  json_object_set_new(json, "sanitizers", fk_json_texts(&target->sanitizers));
  const fk_injected_result *injected = &target->injected;
  if (injected->kinds != NULL) {
    json_object_set_new(
        json, "injected",
        json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "kinds", injected->kinds, "runs",
                  fk_json_count(injected->runs), "calls", fk_json_count(injected->calls),
                  "contexts", fk_json_count(injected->contexts), "contexts_total",
                  fk_json_count(injected->all_contexts), "edges", fk_json_count(injected->edges)));
  }
  json_object_set_new(json, "limits", fk_json_texts(&target->limits));
  json_object_set_new(json, "checks_off", fk_json_texts(&target->checks_off));
  json_object_set_new(json, "new_inputs", fk_json_count(target->new_inputs));
  json_object_set_new(json, "worker_ms", fk_json_count(target->worker_ms));
  json_object_set_new(json, "known_ms", fk_json_count(target->known_ms));
  json_object_set_new(json, "avoided", fk_json_count(0)); /* reports of 0.1 have it */
  json_object_set_new(json, "engines", engines_json(target));
  json_object_set_new(json, "log", fk_json_text(target->log));
  json_object_set_new(json, "warnings", fk_json_texts(&target->warnings));
  json_object_set_new(json, "findings", findings);
  return json;
}

void fk_render_json(fk_bytes *out, const fk_result *result) {
  json_t *targets = json_array();
  json_t *steps = json_array();
  for (size_t i = 0; i < result->target_count; i++) {
    json_array_append_new(targets, target_json(&result->targets[i], result->verb));
  }
  for (size_t i = 0; i < result->step_count; i++) {
    json_t *step = new_part(result->steps[i].name, &result->steps[i].conclusion);
    json_object_set_new(step, "evidence", fk_json_texts(&result->steps[i].evidence));
    json_array_append_new(steps, step);
  }
  json_auto_t *json = json_pack("{s:i, s:s, s:o, s:o, s:o, s:o}", "format", 1, "verdict",
                                fk_verdict_word(result->conclusion.verdict), "reason",
                                fk_json_text(result->conclusion.reason.text), "verb",
                                fk_json_text(result->verb), "targets", targets, "steps", steps);
  add_corpus_reach(json, &result->corpus_reach);
  if (result->explained) {
    add_explanation(json, result);
  }
  if (result->base != NULL) {
    add_change(json, result);
  }
  if (result->verb != NULL && fk_equal(result->verb, "bisect")) {
    json_object_set_new(json, "commit", fk_json_text(result->commit));
    json_object_set_new(json, "candidates", fk_json_texts(&result->candidates));
  }
  fk_json_print(out, json);
}
