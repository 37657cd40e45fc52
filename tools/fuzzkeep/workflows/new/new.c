#include "workflows/new/new.h"
#include "output/console.h"
#include "run/signals.h"
#include "workflows/new/declare.h"
#include "workflows/new/existing.h"
#include "workflows/new/improve.h"
#include "workflows/new/notes.h"
#include "workflows/new/write.h"
#include "workflows/session/select.h"

#include <string.h>

enum {
  SHOWN_CANDIDATES = 10,
  SHOWN_FAILURES = 5
};

static const char *intake_of(const fk_candidate *candidate) {
  static const char *const intakes[] = {
      [FK_INTAKE_PATH] = "a path",     [FK_INTAKE_FILE] = "a FILE", [FK_INTAKE_STREAM] = "a stream",
      [FK_INTAKE_TEXT] = "a C string", [FK_INTAKE_BYTES] = "bytes", [FK_INTAKE_NONE] = "nothing"};
  FK_DRAFT draft = {0};
  fk_write_draft(candidate, &candidate->outline, 0, &draft);
  return intakes[draft.intake];
}

static void add_to_report(json_t *report, const fk_candidate *candidate) {
  const fk_function *function = candidate->function;
  const fk_trial *trial = &candidate->trial;
  FK_STRINGS(todo);
  fk_list_todo(candidate, &todo);
  json_t *item =
      function != NULL
          ? json_pack("{s:o, s:o, s:o, s:s, s:o}", "function", fk_json_text(function->qualified),
                      "library", fk_json_text(candidate->library->name), "header",
                      fk_json_text(function->header), "takes", intake_of(candidate), "reaches",
                      fk_json_count(function->new_count))
          : json_pack("{s:o, s:o}", "sources", fk_json_texts(&candidate->sources), "libraries",
                      fk_json_texts(&candidate->libraries));
  json_object_set_new(item, "edges",
                      trial->grade >= FK_UNUSABLE ? fk_json_count(trial->edges) : json_null());
  json_object_set_new(item, "to_fill_in", fk_json_texts(&todo));
  json_array_append_new(json_object_get(report, function != NULL ? "candidates" : "harnesses"),
                        item);
}

static void list_existing(const fk_candidates *candidates, bool writes, json_t *report) {
  for (fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    if (each->function != NULL) {
      continue;
    }
    const char *path = fk_shown_path(each->sources.items[0]);
    add_to_report(report, each);
    if (each->trial.grade < FK_DANGEROUS ||
        (!fk_is_ready(each) && (writes || each->trial.grade >= FK_FINDS))) {
      fk_say("%s is a harness that no target uses. It %s.", path, fk_fault_of(each));
      continue;
    }
    fk_say(each->trial.grade >= FK_UNUSABLE
               ? "%s is a harness that no target uses. It took %zu edges."
               : "%s is a harness that no target uses.",
           path, each->trial.edges);
    fk_offer(candidates, each, false);
    fk_say("%s", "");
  }
}

static fk_candidate *best_of(const fk_candidates *candidates) {
  for (fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    if (each->function == NULL ? fk_is_ready(each) : each->promise > 0 && !each->covered) {
      return each;
    }
  }
  return NULL;
}

static void list_functions(const fk_candidates *candidates, json_t *report) {
  json_auto_t *seen = json_object();
  size_t covered = 0;
  size_t ready = 0;
  size_t failed = 0;
  size_t untried = 0;
  size_t dangerous = 0;
  size_t shown = 0;
  size_t most_edges = 0; /* of a draft that works */
  for (const fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    if (each->function == NULL || each->promise == 0 ||
        !fk_set_add(seen, each->function->qualified)) {
      continue;
    }
    covered += each->covered;
    if (each->covered) {
      continue;
    }
    add_to_report(report, each);
    if (fk_is_ready(each) && ready++ == 0) {
      fk_say("%-36s %-16s %-11s %5s %7s", "Function", "Library", "Takes", "Calls", "Edges");
    }
    if (fk_is_ready(each) && ready <= SHOWN_CANDIDATES) {
      fk_say("%-36s %-16s %-11s %5zu %7zu%s", each->function->qualified, each->library->name,
             intake_of(each), each->outline.count, each->trial.edges,
             each->trial.grade == FK_PASSES ? "" : "  and an input failed");
    }
    untried += each->trial.grade == FK_UNTRIED;
    most_edges = FK_MAX(most_edges, fk_is_ready(each) * each->trial.edges);
    if (fk_is_ready(each) || each->trial.grade == FK_UNTRIED) {
      continue;
    }
    ++*(each->trial.grade == FK_DANGEROUS ? &dangerous : &failed);
    if ((ready == 0 || each->trial.edges > most_edges || fk_may_show_a_bug(&each->trial)) &&
        shown++ < SHOWN_FAILURES) {
      fk_say("The best draft for %s %s.", each->function->qualified, fk_fault_of(each));
    }
  }
  const struct {
    size_t count;
    const char *text;
  } rest[] = {
      {ready - FK_MIN(ready, (size_t)SHOWN_CANDIDATES), "with fewer edges; --json lists all"},
      {failed, "for which no draft works"},
      {dangerous, "that could run a command, change a file or connect to a host"},
      {untried, "of less promise, and not tried; --function tries one"},
      {covered, "that a target already reaches"}};
  for (size_t i = 0; i < FK_COUNT(rest); i++) {
    if (rest[i].count > 0) {
      fk_say("Left out: %zu function%s %s.", FK_PLURAL(rest[i].count), rest[i].text);
    }
  }
}

/* Nothing says what a program does with its arguments, so it is neither run nor added. */
static void list_programs(const fk_strings *programs, json_t *report) {
  json_object_set_new(report, "programs", fk_json_texts(programs));
  for (size_t i = 0; i < FK_MIN(programs->count, (size_t)SHOWN_CANDIDATES); i++) {
    if (i == 0) {
      fk_say("Programs, which were not run. To fuzz one, give it the ARGS with which it only reads "
             "the file @@:");
    }
    fk_say("    add_fuzz_target(%s PROGRAM %s ARGS @@)", programs->items[i], programs->items[i]);
  }
}

/* Takes their promise from all but the function's overloads. */
static bool select_function(fk_session *session, fk_candidates *candidates, const char *name) {
  FK_AUTO char *ending = fk_format("::%s", name);
  FK_STRINGS(matches);
  bool is_declared = false;
  bool is_exact = false;
  for (size_t i = 0; i < candidates->count; i++) {
    is_exact = is_exact || fk_equal(candidates->items[i].function->qualified, name);
  }
  for (fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    const char *qualified = each->function->qualified;
    bool is_meant = is_exact ? fk_equal(qualified, name) : fk_ends_with(qualified, ending);
    is_declared = is_declared || is_meant;
    each->covered = false;
    each->promise *= is_meant;
    if (each->promise > 0) {
      fk_strings_add_once(&matches, qualified);
    }
  }
  FK_AUTO char *choices = fk_strings_join(&matches, ", ");
  fk_error error = {{0}};
  if (!is_declared) {
    fk_fail(
        &error,
        "no public header of the libraries declares a function %s that they define; operators, "
        "and variadic and deprecated functions are left out. To see the choices, run: fuzzkeep new",
        name);
  } else if (matches.count > 1) {
    fk_fail(&error, "%s could be any of: %s", name, choices);
  } else if (matches.count == 0) {
    fk_fail(&error,
            "%s reads no bytes, string or file that its header shows. For other arguments, write a "
            "property: %s/docs/properties.md",
            name, session->project.root);
  }
  return error.text[0] == '\0' || fk_session_misused(session, error.text);
}

/* Unless a harness that is there will do. An untried one needs a draft to find its seeds. */
static bool try_drafts(const fk_new_request *request, fk_candidates *candidates) {
  fk_sort_candidates(candidates);
  const fk_candidate *best = best_of(candidates);
  if (!candidates->has_drafts && (!request->write || best == NULL || best->function != NULL ||
                                  best->trial.grade == FK_DANGEROUS)) {
    fk_improve(candidates, request->function != NULL ? FK_TO_WRITE
                           : request->write          ? FK_TO_CHOOSE
                                                     : FK_TO_LIST);
    fk_sort_candidates(candidates);
    candidates->has_drafts = true;
  }
  return fk_rig_works(&candidates->rig) ||
         fk_conclude_obstacle(&candidates->rig.session->result.conclusion,
                              fk_interrupts() > 0 ? "interrupted" : candidates->rig.error.text);
}

/* A harness that the user's own build refuses gives way to the next that works, or to a draft. */
static bool offer_best(const fk_new_request *request, fk_candidates *candidates, json_t *report) {
  fk_candidate *best = best_of(candidates);
  bool done = fk_offer(candidates, best, request->write);
  if (report != NULL) {
    add_to_report(report, best);
  }
  if (!done || best->function != NULL || fk_is_ready(best)) {
    return done;
  }
  if (!try_drafts(request, candidates)) {
    return false;
  }
  best = best_of(candidates);
  if (best == NULL || !fk_is_ready(best)) {
    return fk_conclude_obstacle(&candidates->rig.session->result.conclusion, FK_REFUSAL);
  }
  fk_say("  note: %s", FK_REFUSAL);
  return offer_best(request, candidates, report);
}

static bool try_all(fk_session *session, const fk_new_request *request, fk_candidates *candidates) {
  if (request->function != NULL && !select_function(session, candidates, request->function)) {
    return false;
  }
  if (candidates->library_count == 0) {
    return true;
  }
  if (request->function == NULL) {
    fk_try_existing(candidates);
  }
  return try_drafts(request, candidates);
}

static bool act(fk_session *session, const fk_new_request *request, fk_candidates *candidates,
                json_t *report) {
  const fk_candidate *best = best_of(candidates);
  FK_AUTO char *program = fk_program_command(&session->project);
  bool writes = best != NULL && (request->write || request->function != NULL);
  if (!writes || best->function != NULL) {
    list_existing(candidates, writes, report);
  }
  bool lists = !writes || (request->function == NULL && best->function != NULL);
  if (lists) {
    list_functions(candidates, report);
  }
  if (!writes && best != NULL && best->function != NULL && fk_is_ready(best)) {
    fk_say_unreached(candidates, best, "The first");
  }
  if (!writes) {
    list_programs(&candidates->programs, report);
  }
  if (best == NULL) {
    FK_AUTO char *others = fk_strings_join(&candidates->others, ", ");
    FK_AUTO char *why =
        candidates->library_count == 0
            ? fk_copy("no library looks like the project's own. add_library() can make one of its "
                      "sources.")
            : fk_format("no %spublic function takes bytes, a string or a file. For other "
                        "arguments, write a property: %s/docs/properties.md",
                        session->project.targets.count > 0 ? "other " : "", session->project.root);
    FK_AUTO char *text = fk_format(
        "%s%s%s", why,
        others[0] != '\0' ? " To look at another library, choose one with --library: " : "",
        others);
    if (!request->write) {
      fk_say("N%s", text + 1);
    }
    return !request->write || fk_session_misused(session, text);
  }
  if (!writes) {
    fk_say("To add the first as a target, run: %s new --write", program);
    fk_say("For a function of your choice, add: --function <name>");
  }
  return !writes || offer_best(request, candidates, lists ? NULL : report);
}

bool fk_new(fk_session *session, const fk_new_request *request) {
  json_auto_t *report =
      json_pack("{s:i, s:s, s:[], s:[]}", "format", 1, "verb", "new", "candidates", "harnesses");
  fk_candidates candidates = {0};
  FK_BYTES(text);
  fk_error error;
  bool done = fk_select_every_target(session) &&
              fk_find_candidates(session, request->library, &candidates) &&
              try_all(session, request, &candidates) && act(session, request, &candidates, report);
  fk_candidates_free(&candidates);
  fk_json_print(&text, report);
  return done && (request->json == NULL || fk_write_report(request->json, &text, &error) ||
                  fk_conclude_obstacle(&session->result.conclusion, error.text));
}
