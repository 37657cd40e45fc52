/* A result as SARIF 2.1.0, which code hosts show on the lines of a pull request. */
#include "core/budget.h"
#include "output/reports.h"
#include "store/json.h"
#include "version.h"

#include <stdlib.h>

/* In a message, brackets could start a link, and braces a placeholder. */
static json_t *message(const char *text) {
  FK_BYTES(escaped);
  for (const char *at = text; *at != '\0'; at++) {
    fk_bytes_add_text(&escaped, strchr("[]", *at) != NULL ? "\\"
                                : *at == '{'              ? "{"
                                : *at == '}'              ? "}"
                                                          : "");
    fk_bytes_add(&escaped, at, 1);
  }
  return json_pack("{s:o}", "text", fk_json_text(fk_bytes_text(&escaped)));
}

static json_t *uri(const char *start, const char *path, const char *end) {
  FK_BYTES(text);
  fk_bytes_add_text(&text, start);
  fk_add_url_path(&text, path);
  fk_bytes_add_text(&text, end);
  return json_string(text.data);
}

/* NULL if the file is not below `root`. */
static json_t *location(const char *root, const char *file, long line) {
  FK_AUTO char *real = fk_real_path(file);
  if (root == NULL || !fk_path_within(root, real) ||
      fk_contains(real + strlen(root), "/_fuzzkeep/") || line < 1) {
    return NULL;
  }
  return json_pack("{s:{s:{s:o, s:s}, s:{s:i}}}", "physicalLocation", "artifactLocation", "uri",
                   uri("", fk_path_below(root, real), ""), "uriBaseId", "%SRCROOT%", "region",
                   "startLine", (int)line);
}

/* The frames in the project, innermost first. A failure without any is put on its input. */
static json_t *frames_of(const fk_result *result, const fk_finding *finding) {
  const fk_stack *stack = &finding->failure.stack;
  json_t *frames = json_array();
  for (size_t i = 0; i < stack->places.count; i++) {
    const char *colon = strrchr(stack->places.items[i], ':');
    FK_AUTO char *file =
        fk_copy_n(stack->places.items[i], (size_t)(colon - stack->places.items[i]));
    json_t *frame = location(result->root, file, FK_MAX(strtol(colon + 1, NULL, 10), 1));
    if (frame != NULL) {
      json_object_set_new(frame, "message", message(stack->functions.items[i]));
      json_array_append_new(frames, json_pack("{s:o}", "location", frame));
    }
  }
  return frames;
}

static const char *level_of(const fk_target_result *target, const fk_finding *finding) {
  return finding->state == FK_FINDING_ACCEPTED && finding->on_base != FK_BASE_PASSES ? "note"
         : target->conclusion.verdict != FK_FAIL                                     ? "warning"
                                                                                     : "error";
}

static json_t *result_of(const fk_result *result, const fk_target_result *target,
                         const fk_finding *finding) {
  static const char *const ages[] = {[FK_BASE_NOT_ASKED] = "",
                                     [FK_BASE_CANNOT_TELL] = "",
                                     [FK_BASE_PASSES] = "\nIt is new: the base does not have it.",
                                     [FK_BASE_FAILS] = "\nThe input fails on the base too."};
  FK_STRINGS(lines);
  fk_describe_finding(finding, &lines);
  FK_AUTO char *description = fk_strings_join(&lines, "\n");
  FK_AUTO char *text = fk_format("%s: %s\n  hits:   %s%s", target->name, description,
                                 fk_count_label(finding->hits).text, ages[finding->on_base]);
  FK_AUTO char *fingerprint = fk_format("%s: %s", target->name, finding->failure.signature);
  FK_AUTO char *lists = fk_format("%s/CMakeLists.txt", result->root);
  json_auto_t *frames = frames_of(result, finding);
  json_t *place = json_incref(json_object_get(json_array_get(frames, 0), "location"));
  place = place != NULL || finding->file == NULL ? place : location(result->root, finding->file, 1);
  place = place != NULL ? place : location(result->root, lists, 1);
  json_t *json =
      json_pack("{s:o, s:s, s:o, s:[o*], s:{s:o}}", "ruleId", fk_json_text(finding->failure.kind),
                "level", level_of(target, finding), "message", message(text), "locations", place,
                "partialFingerprints", "signature/v1", fk_json_text(fingerprint));
  if (json_array_size(frames) > 0) {
    json_object_set_new(json, "stacks", json_pack("[{s:O}]", "frames", frames));
  }
  if (finding->state == FK_FINDING_ACCEPTED) {
    json_object_set_new(json, "suppressions",
                        json_pack("[{s:s, s:s, s:o}]", "kind", "external", "status", "accepted",
                                  "justification", fk_json_text(finding->reason)));
  }
  if (result->base != NULL) {
    json_object_set_new(json, "baselineState",
                        json_string(finding->on_base == FK_BASE_FAILS ? "unchanged" : "new"));
  }
  return json;
}

/* No results must not look like a pass if the work was not done. */
static void add_trouble(json_t *notifications, const char *name, const fk_conclusion *conclusion,
                        size_t findings) {
  FK_AUTO char *text =
      fk_format("%s %s: %s", fk_verdict_word(conclusion->verdict), name, conclusion->reason.text);
  if (conclusion->verdict != FK_PASS && (conclusion->verdict != FK_FAIL || findings == 0)) {
    json_array_append_new(notifications,
                          json_pack("{s:s, s:o}", "level", "error", "message", message(text)));
  }
}

void fk_render_sarif(fk_bytes *out, const fk_result *result) {
  json_t *results = json_array();
  json_t *rules = json_array();
  json_t *notifications = json_array();
  json_auto_t *kinds = json_object();
  for (const fk_target_result *target = result->targets;
       target < result->targets + result->target_count; target++) {
    add_trouble(notifications, target->name, &target->conclusion,
                target->finding_count - fk_count_findings(target, FK_FINDING_ACCEPTED));
    for (size_t i = 0; i < target->finding_count; i++) {
      const char *kind = target->findings[i].failure.kind;
      json_array_append_new(results, result_of(result, target, &target->findings[i]));
      if (fk_set_add(kinds, kind)) {
        json_array_append_new(rules, json_pack("{s:o, s:o}", "id", fk_json_text(kind),
                                               "shortDescription", message(kind)));
      }
    }
  }
  for (size_t i = 0; i < result->step_count; i++) {
    add_trouble(notifications, result->steps[i].name, &result->steps[i].conclusion, 0);
  }
  if (json_array_size(notifications) == 0) {
    add_trouble(notifications, result->verb, &result->conclusion, json_array_size(results));
  }
  json_t *run = json_pack("{s:{s:{s:s, s:s, s:o}}, s:[{s:b, s:o}], s:o}", "tool", "driver", "name",
                          "FuzzKeep", "version", FK_VERSION, "rules", rules, "invocations",
                          "executionSuccessful", json_array_size(notifications) == 0,
                          "toolExecutionNotifications", notifications, "results", results);
  if (result->root != NULL) {
    json_object_set_new(
        run, "originalUriBaseIds",
        json_pack("{s:{s:o}}", "%SRCROOT%", "uri", uri("file://", result->root, "/")));
  }
  json_auto_t *json = json_pack(
      "{s:s, s:s, s:[o]}", "$schema",
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
      "version", "2.1.0", "runs", run);
  fk_json_print(out, json);
}
