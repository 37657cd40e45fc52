#include "workflows/new/new.h"
#include "output/console.h"
#include "workflows/new/candidates.h"
#include "workflows/new/write.h"
#include "workflows/session/select.h"

#include <string.h>

enum {
  SHOWN_CANDIDATES = 10
};

static const char *const intakes[] = {
    [FK_INTAKE_PATH] = "a path",     [FK_INTAKE_FILE] = "a FILE", [FK_INTAKE_STREAM] = "a stream",
    [FK_INTAKE_TEXT] = "a C string", [FK_INTAKE_BYTES] = "bytes", [FK_INTAKE_NONE] = "nothing"};

static json_t *candidate_json(const fk_candidate *candidate) {
  const fk_draft *draft = &candidate->draft;
  return json_pack(
      "{s:o, s:o, s:o, s:s, s:o, s:o}", "function", fk_json_text(draft->function->qualified),
      "library", fk_json_text(candidate->library->name), "header",
      fk_json_text(draft->function->header), "takes", intakes[draft->intake], "reaches",
      fk_json_count(candidate->functions), "to_fill_in", fk_json_texts(&draft->open));
}

static void list(const fk_session *session, const fk_candidates *candidates, json_t *listed) {
  json_auto_t *seen = json_object();
  size_t covered = 0;
  for (const fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    if (each->draft.intake == FK_INTAKE_NONE ||
        !fk_set_add(seen, each->draft.function->qualified)) {
      continue;
    }
    covered += each->covered;
    if (!each->covered && json_array_size(listed) == 0) {
      fk_say("%-36s %-16s %-11s %s", "Function", "Library", "Takes", "Reaches");
    }
    if (!each->covered && json_array_append_new(listed, candidate_json(each)) == 0 &&
        json_array_size(listed) <= SHOWN_CANDIDATES) {
      fk_say("%-36s %-16s %-11s %zu function%s%s", each->draft.function->qualified,
             each->library->name, intakes[each->draft.intake], FK_PLURAL(each->functions),
             each->draft.open.count > 0 ? "; the harness needs filling in" : "");
    }
  }
  if (json_array_size(listed) > SHOWN_CANDIDATES) {
    fk_say("and %zu more; --json lists all", json_array_size(listed) - SHOWN_CANDIDATES);
  }
  if (covered > 0) {
    fk_say("Left out: %zu function%s that a target already reaches.", FK_PLURAL(covered));
  }
  if (json_array_size(listed) == 0) {
    fk_say("No %spublic function takes bytes, a string or a file. For other arguments, write a "
           "property: %s/docs/properties.md",
           covered > 0 ? "other " : "", session->project.root);
  } else {
    FK_AUTO char *program = fk_program_command(&session->project);
    fk_say("To write a harness, run: %s new --function %s --write", program,
           fk_json_get_text(json_array_get(listed, 0), "function"));
  }
}

static const fk_candidate *choose(fk_session *session, const fk_candidates *candidates,
                                  const char *name) {
  FK_AUTO char *ending = fk_format("::%s", name);
  FK_STRINGS(matches);
  const fk_candidate *chosen = NULL;
  for (const fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    const char *qualified = each->draft.function->qualified;
    if (fk_equal(qualified, name) || fk_ends_with(qualified, ending)) {
      bool better = chosen == NULL || (fk_equal(qualified, name) &&
                                       !fk_equal(chosen->draft.function->qualified, name));
      chosen = better ? each : chosen;
      if (each->draft.intake != FK_INTAKE_NONE) {
        fk_strings_add_once(&matches, qualified);
      }
    }
  }
  FK_AUTO char *choices = fk_strings_join(&matches, ", ");
  fk_error error = {{0}};
  if (chosen == NULL) {
    fk_fail(&error,
            "no public header of the libraries declares a function %s that they define; templates, "
            "and variadic and "
            "deprecated functions are left out. To see the choices, run: fuzzkeep new",
            name);
  } else if (matches.count > 1 && !fk_strings_has(&matches, name)) {
    fk_fail(&error, "%s could be any of: %s", name, choices);
  } else if (chosen->draft.intake == FK_INTAKE_NONE) {
    fk_fail(&error,
            "%s reads no bytes, string or file that its header shows. For other arguments, write a "
            "property: %s/docs/properties.md",
            name, session->project.root);
  }
  return error.text[0] == '\0' || fk_session_misused(session, error.text) ? chosen : NULL;
}

static bool act(fk_session *session, const fk_new_request *request,
                const fk_candidates *candidates) {
  json_auto_t *report = json_pack("{s:i, s:s, s:[]}", "format", 1, "verb", "new", "candidates");
  json_t *listed = json_object_get(report, "candidates");
  FK_BYTES(text);
  fk_error error;
  if (request->function == NULL) {
    list(session, candidates, listed);
  } else {
    const fk_candidate *chosen = choose(session, candidates, request->function);
    if (chosen == NULL || !fk_write_harness(session, chosen, request->write)) {
      return false;
    }
    json_array_append_new(listed, candidate_json(chosen));
  }
  fk_json_print(&text, report);
  return request->json == NULL || fk_write_report(request->json, &text, &error) ||
         fk_conclude_obstacle(&session->result.conclusion, error.text);
}

bool fk_new(fk_session *session, const fk_new_request *request) {
  fk_candidates candidates = {0};
  bool done = fk_select_every_target(session) &&
              fk_find_candidates(session, request->library, &candidates) &&
              act(session, request, &candidates);
  fk_candidates_free(&candidates);
  return done;
}
