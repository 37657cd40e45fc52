#include "workflows/new/moves.h"
#include "core/words.h"
#include "workflows/draft/examples.h"
#include "workflows/draft/ways.h"

#include <stdlib.h>
#include <string.h>

enum {
  SIZE_OF_INLINE = 1000 /* a guess, since it is in no object */
};

char *fk_outline_name(const fk_outline *outline) {
  FK_AUTO char *choices = json_dumps(outline->choices, JSON_SORT_KEYS);
  FK_BYTES(name);
  for (size_t i = 0; i < outline->count; i++) {
    fk_bytes_printf(&name, "%s ", outline->steps[i]->symbol);
  }
  fk_bytes_add_text(&name, choices);
  return fk_bytes_take(&name);
}

fk_outline *fk_add_move(fk_moves *moves, const fk_outline *outline, char *name, double promise) {
  fk_move *move = FK_APPEND(moves->items, moves->count);
  move->outline = *outline;
  move->outline.choices = json_copy(outline->choices);
  move->name = name;
  move->promise = promise;
  return &move->outline;
}

void fk_moves_free(fk_moves *moves) {
  for (size_t i = 0; i < moves->count; i++) {
    json_decref(moves->items[i].outline.choices);
    free(moves->items[i].name);
  }
  free(moves->items);
  *moves = (fk_moves){0};
}

static void insert(fk_outline *outline, size_t at, const fk_function *function) {
  if (outline->count < FK_MOST_STEPS) {
    memmove(outline->steps + at + 1, outline->steps + at,
            (outline->count++ - at) * sizeof *outline->steps);
    outline->steps[at] = function;
  }
}

void fk_merge_outlines(fk_outline *outline, const fk_outline *base, const fk_outline *changed) {
  const char *label = NULL;
  json_t *option = NULL;
  json_object_foreach(changed->choices, label, option) {
    if (!json_equal(option, json_object_get(base->choices, label))) {
      json_object_set(outline->choices, label, option);
    }
  }
  for (size_t i = 0; i < changed->count; i++) {
    const fk_function *step = changed->steps[i];
    if (!fk_is_step(base, step) && !fk_is_step(outline, step)) {
      insert(outline,
             fk_position_of(outline, i + 1 < changed->count ? changed->steps[i + 1] : NULL), step);
    }
  }
}

static void list_choices(const fk_draft *draft, fk_grade grade, fk_moves *moves) {
  const char *label = NULL;
  json_t *choice = NULL;
  json_object_foreach(draft->choices, label, choice) {
    const json_t *options = json_object_get(choice, "options");
    bool frees = fk_is_one_of(label, "*?free *?when");
    bool is_idle = grade == FK_PASSES && frees;
    bool may_repair = fk_json_get_count(choice, "kind") != FK_REPAIRS || grade == FK_UNUSABLE ||
                      grade == FK_CRASHES;
    for (size_t i = 0; i < json_array_size(options) && !is_idle && (may_repair || i == 0); i++) {
      json_t *option = json_array_get(options, i);
      double promise =
          (grade == FK_PASSES ? 6 : 12) + 4 * (frees && grade > FK_CRASHES) +
          3 * (fk_equal(label, "input") || fk_starts_with(json_string_value(option), "while")) -
          0.5 * (double)i;
      if (i != fk_json_get_count(choice, "chosen")) {
        char *name = fk_format("%s=%s", label, json_string_value(option));
        json_object_set(fk_add_move(moves, draft->outline, name, promise)->choices, label, option);
      }
    }
  }
}

static double promise_of_step(const fk_draft *draft, const fk_function *function) {
  size_t follows = 0;
  double promise = 3 * ((function->hints & FK_HINT_PARSES) != 0) +
                   (fk_uses_in_examples(draft->examples, function) > 2);
  for (size_t size = function->has_body ? SIZE_OF_INLINE : function->code_size; size > 64;
       size /= 2) {
    promise += 0.5;
  }
  for (size_t i = 0; i < draft->outline->count; i++) {
    follows += fk_follows_in_examples(draft->examples, draft->outline->steps[i], function) +
               fk_follows_in_examples(draft->examples, function, draft->outline->steps[i]);
  }
  return promise + (follows > 0) + (follows > 2) - 0.2 * (double)function->parameter_count;
}

/* A step may get nothing to do if the one before it is taken to have failed. So while nothing has
 * shown which results mean success, it is tried after both likely tests. */
static void add_step(const fk_draft *draft, const fk_function *function, size_t at, double promise,
                     fk_moves *moves) {
  const fk_outline *outline = draft->outline;
  const char *untested = at == outline->count ? draft->untested : NULL;
  const char *const tests[] = {FK_IF_FALSE, FK_IF_TRUE};
  const char *const loops[] = {NULL, FK_ANY_LOOP, "while > 0"};
  bool may_repeat = at == outline->count && !draft->loops && function->hints & FK_HINT_PARSES;
  size_t loop_count = !may_repeat ? 1 : function->result.base == FK_TYPE_INTEGER ? 3 : 2;
  FK_AUTO char *label = fk_format("%s then", function->symbol);
  for (size_t i = 0; i < (untested != NULL ? FK_COUNT(tests) : 1) * loop_count; i++) {
    char *name = fk_format("%s %s %zu", function->symbol,
                           at < outline->count ? outline->steps[at]->symbol : "", i);
    fk_outline *added = fk_add_move(moves, outline, name, promise);
    insert(added, at, function);
    if (untested != NULL) {
      json_object_set_new(added->choices, untested, json_string(tests[i / loop_count]));
    }
    if (i % loop_count > 0) {
      json_object_set_new(added->choices, label, json_string(loops[i % loop_count]));
    }
  }
}

/* Calls in an order that the library forbids reach more code, and fail sooner or later. So where
 * the examples call the first function, a later one must be shown after a step, or be named as a
 * parser and not be shown only before. */
static bool may_come_last(const fk_draft *draft, const fk_function *function) {
  const fk_outline *outline = draft->outline;
  size_t after = 0;
  size_t before = 0;
  for (size_t i = fk_position_of(outline, outline->entry); i < outline->count; i++) {
    size_t back = fk_follows_in_examples(draft->examples, function, outline->steps[i]);
    size_t forth = fk_follows_in_examples(draft->examples, outline->steps[i], function);
    after += forth;
    before += back > 2 * forth;
  }
  return fk_uses_in_examples(draft->examples, outline->entry) == 0 ||
         (before == 0 && (after > 0 || function->hints & FK_HINT_PARSES));
}

static bool takes_an_object(const fk_draft *draft, const fk_function *function) {
  bool takes = false;
  for (const fk_object *object = draft->objects; object < draft->objects + draft->object_count;
       object++) {
    for (size_t i = 0; !object->only_read && i < function->parameter_count; i++) {
      takes = takes || fk_accepts(draft->api, &function->parameters[i].type, &object->type);
    }
  }
  return takes;
}

/* The step for which the object that the function changes is made; or else the number of steps. */
static size_t step_to_precede(const fk_draft *draft, const fk_function *function) {
  const fk_type *type = &function->parameters[0].type;
  size_t step = draft->outline->count;
  for (size_t i = 0; i < draft->object_count && !type->constant; i++) {
    const fk_object *object = &draft->objects[i];
    step = object->made && fk_accepts(draft->api, type, &object->type) ? object->step : step;
  }
  return step;
}

/* A function may come last if it takes one of the draft's objects. So may a parser that the
 * examples call next, whose object may be made of one, or a larger one without parameters. A setter
 * may also come before the step for which its object is made. */
static void list_steps(const fk_draft *draft, fk_grade grade, fk_moves *moves) {
  const fk_outline *outline = draft->outline;
  const fk_function *last = outline->steps[outline->count - 1];
  FK_EACH_FUNCTION(each, draft->api) {
    bool sets = (each->hints & (FK_HINT_SETS | FK_HINT_INITIALIZES)) != 0;
    if (each->danger != NULL || each->hints & (FK_HINT_FREES | FK_HINT_PRIVATE) ||
        fk_is_step(outline, each)) {
      continue;
    }
    bool follows =
        takes_an_object(draft, each) ||
        (fk_parses_state(each) && each->code_size > last->code_size) ||
        (each->hints & FK_HINT_PARSES && fk_follows_in_examples(draft->examples, last, each) > 0);
    size_t precedes = sets ? step_to_precede(draft, each) : outline->count;
    if ((follows || precedes < outline->count) &&
        fk_list_ways(draft->api, each, false).items[0].intake == FK_INTAKE_PATH) {
      continue; /* there is no other file to give it */
    }
    if (follows && grade >= FK_FINDS && may_come_last(draft, each)) {
      add_step(draft, each, outline->count, promise_of_step(draft, each) - 3 * sets, moves);
    }
    if (precedes < outline->count) {
      add_step(draft, each, precedes, promise_of_step(draft, each), moves);
    }
  }
}

void fk_borrow_steps(const fk_candidate *candidate, const fk_candidate *other, fk_moves *moves) {
  const fk_function *own = candidate->function;
  const fk_function *theirs = other->function;
  bool is_alike = own->result.declaration == theirs->result.declaration &&
                  own->parameters[0].type.declaration == theirs->parameters[0].type.declaration;
  if (candidate->library == other->library && is_alike && other->outline.count > 1 &&
      !fk_is_step(&other->outline, own)) {
    fk_outline *outline = fk_add_move(moves, &other->outline, fk_outline_name(&other->outline), 18);
    outline->entry = outline->steps[fk_position_of(outline, theirs)] = own;
    json_object_del(outline->choices, "input");
    json_object_del(outline->choices, "precaution");
    json_object_update_missing(outline->choices, candidate->outline.choices);
  }
}

void fk_pass_a_path(const fk_outline *outline, fk_moves *moves) {
  FK_AUTO char *name = fk_outline_name(outline);
  json_object_set_new(fk_add_move(moves, outline, fk_format("path %s", name), 20)->choices, "input",
                      json_string(FK_ANY_PATH));
}

void fk_list_moves(const fk_candidate *candidate, const fk_outline *outline, fk_grade grade,
                   fk_moves *moves) {
  FK_DRAFT draft = {0};
  fk_write_draft(candidate, outline, 1, &draft);
  list_choices(&draft, grade, moves);
  for (size_t i = 0; i < outline->count; i++) {
    if (outline->steps[i] != outline->entry) {
      fk_outline *less =
          fk_add_move(moves, outline, fk_format("without %s", outline->steps[i]->symbol),
                      grade == FK_PASSES ? 5 : 14);
      memmove(less->steps + i, less->steps + i + 1, (--less->count - i) * sizeof *less->steps);
    }
  }
  if (outline->count < FK_MOST_STEPS) {
    list_steps(&draft, grade, moves);
  }
}
