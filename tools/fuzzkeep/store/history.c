#include "store/history.h"
#include "core/budget.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
  READ_FOR_A_PLOT = 32 * 1024 * 1024, /* from the end of the file */
  READ_FOR_A_RUN = 1024 * 1024,
  FALL_SHARE = 50 /* a loss of this part of the edges means other code, or a lost cache */
};

static char *history_path(const fk_project *project) {
  return fk_format("%s/@history.jsonl", project->cache); /* no target has such a name */
}

static void drop_run(json_t *lines, const char *run) {
  size_t last = json_array_size(lines) - 1;
  if (fk_equal(fk_json_get_text(json_array_get(lines, last), "run"), run)) {
    json_array_remove(lines, last);
  }
}

/* Sets `whole` to whether the last line has its end. */
static json_t *load(const fk_project *project, long most_bytes, bool *whole) {
  FK_AUTO char *path = history_path(project);
  FK_AUTO char *text = NULL;
  json_t *history = json_object();
  FILE *file = fopen(path, "re");
  size_t room = 0;
  *whole = true;
  if (file == NULL) {
    return history;
  }
  fseek(file, -most_bytes, SEEK_END); /* which fails for a shorter file */
  for (ssize_t size = 0; (size = getline(&text, &room, file)) > 0;) {
    const char *start = text + (fk_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    json_auto_t *line = json_loads(start, 0, NULL);
    *whole = text[size - 1] == '\n';
    if (fk_json_get_count(line, "format") == 1) {
      json_t *lines = fk_json_member(history, fk_json_get_text(line, "target"), json_array);
      drop_run(lines, fk_json_get_text(line, "run"));
      json_array_append(lines, line);
    }
  }
  fclose(file);
  return history;
}

json_t *fk_history_load(const fk_project *project) {
  return load(project, READ_FOR_A_PLOT, &(bool){false});
}

static json_t *new_line(const fk_target_result *target) {
  size_t fixed = 0;
  for (size_t i = 0; i < target->other_count; i++) {
    fixed += target->others[i].state == FK_FINDING_FIXED;
  }
  size_t open =
      fk_count_findings(target, FK_FINDING_SAVED) + fk_count_findings(target, FK_FINDING_KNOWN);
  return json_pack(
      "{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "target", fk_json_text(target->name), "verdict",
      fk_verdict_word(target->conclusion.verdict), "executions", fk_json_count(target->executions),
      "edges", target->coverage > 0 ? fk_json_count(target->coverage) : json_null(), "open",
      fk_json_count(open), "accepted",
      fk_json_count(fk_count_findings(target, FK_FINDING_ACCEPTED)), "fixed", fk_json_count(fixed));
}

static char *describe_change(const json_t *before, const json_t *now) {
  static const char *const members[] = {"edges", "open", "accepted", "fixed"};
  FK_STRINGS(changes);
  for (size_t i = 0; i < FK_COUNT(members); i++) {
    uint64_t from = fk_json_get_count(before, members[i]);
    uint64_t to = fk_json_get_count(now, members[i]);
    if (!json_is_integer(json_object_get(before, members[i])) ||
        !json_is_integer(json_object_get(now, members[i]))) {
      fk_strings_printf(&changes, "%s not measured", members[i]);
    } else if (from != to) {
      fk_strings_printf(&changes, "%s %c%s", members[i], to > from ? '+' : '-',
                        fk_count_label(to > from ? to - from : from - to).text);
    }
  }
  FK_AUTO char *text = fk_strings_join(&changes, ", ");
  return fk_format("%s (%.10s)", changes.count > 0 ? text : "no change",
                   fk_json_get_text(before, "date"));
}

bool fk_history_add(const fk_project *project, const char *run, fk_result *result,
                    fk_error *error) {
  bool whole = true;
  json_auto_t *history = load(project, READ_FOR_A_RUN, &whole);
  FK_AUTO char *path = history_path(project);
  FK_AUTO char *commit = fk_project_commit(project);
  FK_BYTES(text);
  char date[32];
  strftime(date, sizeof date, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
  for (size_t i = 0; i < result->target_count; i++) {
    fk_target_result *target = &result->targets[i];
    if (target->checked + target->executions == 0) {
      continue;
    }
    json_t *lines = json_object_get(history, target->name);
    json_auto_t *line = json_pack("{s:i, s:s, s:o, s:s, s:s}", "format", 1, "date", date, "commit",
                                  fk_json_text(commit), "verb", result->verb, "run", run);
    json_object_update_new(line, new_line(target));
    drop_run(lines, run);
    if (json_array_size(lines) > 0) {
      target->since_last = describe_change(json_array_get(lines, json_array_size(lines) - 1), line);
    }
    FK_AUTO char *printed = json_dumps(line, JSON_ENSURE_ASCII);
    fk_bytes_printf(&text, "%s%s\n", whole || text.size > 0 ? "" : "\n", printed);
  }
  return text.size == 0 ||
         (fk_make_folder(project->cache, error) && fk_append_file(path, &text, error));
}

size_t fk_history_flat_runs(const json_t *lines) {
  uint64_t level = 0;
  size_t flat = 0;
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    uint64_t edges = fk_json_get_count(line, "edges");
    if (edges > level || (edges > 0 && edges < level - level / FALL_SHARE)) {
      level = edges;
      flat = 0;
    } else {
      flat += edges > 0 && fk_json_get_count(line, "executions") > 0;
    }
  }
  return flat;
}
