/* The objects of a draft: which one a parameter gets, and what makes and frees each. */
#include "core/words.h"
#include "workflows/draft/examples.h"
#include "workflows/draft/ways.h"

#include <string.h>

#define SURE_WORDS "decref unref release free delete destroy"

enum {
  MOST_RANKED = 4
};

/* The likeliest few of some functions. */
typedef struct ranking {
  const fk_function *functions[MOST_RANKED + 1];
  int scores[MOST_RANKED + 1];
  size_t count;
} ranking;

static void rank(ranking *self, const fk_function *function, int score) {
  size_t at = self->count;
  for (; at > 0 && self->scores[at - 1] < score; at--) {
    self->functions[at] = self->functions[at - 1];
    self->scores[at] = self->scores[at - 1];
  }
  self->functions[at] = function;
  self->scores[at] = score;
  self->count = FK_MIN(self->count + 1, (size_t)MOST_RANKED);
}

static void add_symbols(const ranking *self, fk_strings *options) {
  for (size_t i = 0; i < self->count; i++) {
    fk_strings_add(options, self->functions[i]->symbol);
  }
}

static const fk_function *ranked(const ranking *self, const char *symbol) {
  for (size_t i = 0; i < self->count; i++) {
    if (fk_equal(self->functions[i]->symbol, symbol)) {
      return self->functions[i];
    }
  }
  return NULL;
}

static bool changes(const fk_type *parameter) {
  return !parameter->constant && (parameter->pointers > 0 || parameter->reference);
}

bool fk_accepts(fk_api *api, const fk_type *parameter, const fk_type *object) {
  return parameter->pointers + parameter->reference <= 1 && !parameter->wrapped &&
         !parameter->temporary && !(changes(parameter) && object->constant) &&
         fk_is_a(api, object, parameter);
}

static const char *as_argument(fk_draft *draft, const fk_object *object, const fk_type *parameter) {
  unsigned has = object->type.pointers;
  if (object->step != draft->step) {
    fk_set_add(draft->used, object->key);
    draft->follows = true;
  }
  return fk_text(draft, "%s%s",
                 parameter->pointers < has   ? "*"
                 : parameter->pointers > has ? "&"
                 : object->type.wrapped      ? "&*"
                                             : "",
                 object->name);
}

/* The latest that it can take and, unless `call` is NULL, that the call has not taken. */
static const fk_object *find_object(fk_draft *draft, const fk_type *parameter,
                                    const fk_call *call) {
  for (size_t i = draft->object_count; i-- > 0;) {
    const fk_object *object = &draft->objects[i];
    bool fits = !object->gone && fk_accepts(draft->api, parameter, &object->type);
    for (size_t k = 0; fits && call != NULL && k < call->function->parameter_count; k++) {
      const char *taken = call->arguments[k];
      fits = taken == NULL || !fk_equal(taken + strspn(taken, "&*"), object->name);
    }
    if (fits) {
      return object;
    }
  }
  return NULL;
}

static bool is_freed_through(fk_api *api, const fk_type *parameter, const fk_type *type) {
  if (type->constant && !parameter->constant) {
    return false;
  }
  if (type->base != FK_TYPE_RECORD) {
    return parameter->pointers == 1 &&
           (parameter->base == FK_TYPE_VOID || parameter->base == type->base);
  }
  return parameter->pointers <= type->pointers + 1 && !parameter->wrapped &&
         fk_is_a(api, type, parameter);
}

/* Returns the call by which `function` would free the object, or NULL if it cannot. */
static const char *call_to_free(fk_draft *draft, const fk_function *function,
                                const fk_object *object) {
  FK_STRINGS(arguments);
  bool taken = false;
  for (size_t i = 0; i < function->parameter_count; i++) {
    const fk_parameter *parameter = &function->parameters[i];
    const fk_object *other = find_object(draft, &parameter->type, NULL);
    bool is_text = taken && parameter->type.base == FK_TYPE_CHAR && parameter->type.constant &&
                   fk_has_word(parameter->name, "file* func*"); /* of the caller */
    if (!taken && is_freed_through(draft->api, &parameter->type, &object->type)) {
      taken = true;
      other = object;
    } else if (other == NULL && !parameter->has_default && !is_text &&
               (parameter->type.pointers > 0 ||
                !fk_is_one_of(parameter->type.name, "int bool _Bool"))) {
      return NULL;
    }
    if (other != NULL || !parameter->has_default) {
      fk_strings_add(&arguments, other != NULL ? as_argument(draft, other, &parameter->type)
                                 : is_text     ? "__FILE__"
                                               : "0");
    }
  }
  if (taken && function->calling == FK_CALL_METHOD) {
    const char *self = arguments.items[0];
    return fk_text(draft, "%s%s%s(%s);", self + (self[0] == '*'), self[0] == '*' ? "->" : ".",
                   function->name, arguments.count > 1 ? arguments.items[1] : "");
  }
  FK_AUTO char *list = fk_strings_join(&arguments, ", ");
  return taken ? fk_text(draft, "%s%s(%s);", fk_discard(function), function->qualified, list)
               : NULL;
}

/* What is counted must not be freed directly. A short name is likelier to mean the whole object. */
static void rank_destructors(const fk_call *call, const fk_object *object, ranking *found) {
  fk_draft *draft = call->draft;
  FK_EACH_FUNCTION(each, draft->api) {
    bool named = (each->hints & FK_HINT_FREES) != 0;
    bool takes = false;
    for (size_t i = 0; i < each->parameter_count; i++) {
      takes = takes || is_freed_through(draft->api, &each->parameters[i].type, &object->type);
    }
    bool ends_writing = each->hints & FK_HINT_WRITES && call->function->hints & FK_HINT_PARSES;
    if (takes && !ends_writing &&
        (named || (each->frees_memory && each->parameter_count == 1 &&
                   each->result.base == FK_TYPE_VOID && each->result.pointers == 0)) &&
        call_to_free(draft, each, object) != NULL) {
      size_t shown = 5 * fk_follows_in_examples(draft->examples, call->function, each) +
                     fk_uses_in_examples(draft->examples, each);
      rank(found, each,
           named * (400 + 60 * (int)FK_MIN(shown, (size_t)40)) +
               100 * fk_has_word(each->name, "decref unref release") +
               200 * fk_has_word(each->name, SURE_WORDS) +
               300 * (each->frees_memory || each->has_body) - 150 * (int)each->parameter_count -
               (int)strlen(each->name));
    }
  }
}

static void choose_destructor(fk_call *call, const fk_object *object) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  const fk_type *type = &object->type;
  bool borrowed = function != draft->outline->entry && draft->depth == 0 && type->pointers > 0 &&
                  !(function->hints & (FK_HINT_MAKES | FK_HINT_PARSES | FK_HINT_WRITES));
  ranking found = {0};
  FK_STRINGS(options);
  FK_STRINGS(times);
  bool is_lent = type->constant && !(type->base == FK_TYPE_RECORD && type->pointers == 1 &&
                                     function->hints & FK_HINT_MAKES);
  if (is_lent || type->wrapped || type->reference ||
      (type->pointers == 0 && fk_constructs_itself(type))) {
    return;
  }
  rank_destructors(call, object, &found);
  bool named =
      found.count > 0 && (found.functions[0]->hints & FK_HINT_FREES) != 0 &&
      (found.functions[0]->frees_memory || fk_has_word(found.functions[0]->name, SURE_WORDS));
  bool deletes = draft->api->cxx && fk_json_get_flag(type->declaration, "completeDefinition");
  fk_strings_add_many(&options, borrowed || (!named && type->base == FK_TYPE_RECORD) ? "" : NULL,
                      NULL);
  fk_strings_add_many(&options, !named && type->base != FK_TYPE_RECORD ? "free" : NULL, NULL);
  add_symbols(&found, &options);
  fk_strings_add_once(&options, type->pointers == 0 ? "" : deletes ? "delete" : "free");
  fk_strings_add_once(&options, "");
  const char *way =
      options.items[fk_choose(draft, fk_text(draft, "%s free", object->key), &options, FK_GUESSES)];
  const fk_function *destructor = ranked(&found, way);
  if (way[0] == '\0') {
    return;
  }
  const char *statement =
      destructor != NULL ? call_to_free(draft, destructor, object)
                         : fk_text(draft, way[0] == 'd' ? "delete %s;" : "free(%s);", object->name);
  if (destructor != NULL) {
    fk_strings_add_once(&draft->headers, destructor->header);
    statement =
        type->pointers > 0 ? fk_text(draft, "if (%s) %s", object->name, statement) : statement;
  }
  fk_set_add(draft->used, fk_text(draft, "%s freed", object->key));
  fk_strings_add_many(&times, type->pointers > 0 ? "always" : "on success",
                      type->pointers > 0 ? "on success" : "always", NULL);
  bool always = fk_ends_with(object->key, " result") ||
                times.items[fk_choose(draft, fk_text(draft, "%s when", object->key), &times,
                                      FK_GUESSES)][0] == 'a';
  fk_strings_add(always ? &call->always : &call->on_success, statement);
}

void fk_add_object(fk_call *call, const char *name, const fk_type *type, const char *role) {
  fk_draft *draft = call->draft;
  fk_object object = {name, *type, fk_text(draft, "%s %s", call->function->symbol, role),
                      .step = draft->step};
  choose_destructor(call, &object);
  if (draft->object_count < FK_MOST_OBJECTS) {
    draft->objects[draft->object_count++] = object;
  }
}

static bool is_being_made(fk_draft *draft, const fk_type *type) {
  bool found = false;
  for (size_t i = 0; i < draft->depth; i++) {
    found = found || fk_is_a(draft->api, type, draft->making[i]);
  }
  return found;
}

/* How likely it is that the function makes an object for the parameter; 0 if it cannot. */
static int likelihood_of_making(const fk_call *call, const fk_function *function,
                                const fk_type *wanted) {
  fk_draft *draft = call->draft;
  bool makes = fk_accepts(draft->api, wanted, &function->result);
  int score =
      1000 + 200 * ((function->hints & (FK_HINT_MAKES | FK_HINT_INITIALIZES)) != 0) +
      (int)FK_MIN(fk_uses_in_examples(draft->examples, function), 10) * 5 +
      (int)FK_MIN(fk_follows_in_examples(draft->examples, function, call->function), 3) * 40;
  for (size_t i = 0; i < function->parameter_count; i++) {
    const fk_parameter *parameter = &function->parameters[i];
    const fk_type *type = &parameter->type;
    if (fk_is_a(draft->api, type, wanted) || fk_is_a(draft->api, wanted, type)) {
      bool initializes = type->pointers == 1 && fk_can_declare(type) &&
                         !fk_constructs_itself(type) && function->result.pointers == 0 &&
                         function->hints & (FK_HINT_INITIALIZES | (i == 0 ? FK_HINT_MAKES : 0));
      if (makes || type->constant || !(initializes || type->pointers == 2)) {
        return 0;
      }
      makes = true;
    } else if (!parameter->has_default) {
      const fk_object *object = find_object(draft, type, NULL);
      bool at_hand = type->base != FK_TYPE_RECORD || object != NULL;
      score += 250 * (object != NULL && !object->made && function->hints & FK_HINT_MAKES);
      score -= (at_hand ? 30 : 120) + 60 * (type->pointers > 0 && fk_is_bytes(type));
    }
  }
  return makes && !fk_is_step(draft->outline, function) && function->danger == NULL &&
                 !(function->hints & (FK_HINT_FREES | FK_HINT_PRIVATE))
             ? FK_MAX(score, 1)
             : 0;
}

/* Calls the function by which the examples finish what the maker has begun, if there is one. */
static void initialize(fk_draft *draft, const fk_function *maker, const fk_object *object) {
  ranking found = {0};
  FK_STRINGS(options);
  FK_EACH_FUNCTION(each, draft->api) {
    size_t shown = each->hints == FK_HINT_INITIALIZES && each != maker && each->parameter_count > 0
                       ? fk_follows_in_examples(draft->examples, maker, each)
                       : 0;
    if (shown > 0 && each->danger == NULL && !fk_is_step(draft->outline, each) &&
        fk_accepts(draft->api, &each->parameters[0].type, &object->type) &&
        fk_fitness_for_input(draft->api, each) == 0) {
      rank(&found, each, (int)shown);
    }
  }
  add_symbols(&found, &options);
  fk_strings_add(&options, "");
  const char *label = fk_text(draft, "%s initialize", maker->symbol);
  const fk_function *chosen =
      ranked(&found, options.items[fk_choose(draft, label, &options, FK_REPAIRS)]);
  if (chosen != NULL) {
    fk_call_maker(draft, chosen);
  }
}

static const char *make(fk_call *call, const fk_function *maker, const fk_type *type) {
  fk_draft *draft = call->draft;
  size_t first = draft->object_count;
  draft->making[draft->depth++] = type;
  fk_call_maker(draft, maker);
  const fk_object *object = find_object(draft, type, call);
  bool is_made = object != NULL && object >= draft->objects + first;
  if (is_made) {
    draft->objects[object - draft->objects].only_read = !changes(type);
    initialize(draft, maker, object);
  }
  draft->depth--;
  return is_made ? as_argument(draft, object, type) : NULL;
}

static const char *declare_zeros(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  fk_type type = {FK_TYPE_RECORD, parameter->type.name, .declaration = parameter->type.declaration};
  const char *name =
      fk_new_name(draft, parameter->name[0] != '\0' ? parameter->name : fk_name_for(draft, &type));
  const char *line = fk_declaration(
      draft, fk_is_abstract(&type) ? fk_add_subclass(call, &type) : type.name, name, NULL);
  fk_include_definition(draft, &type);
  fk_strings_add(&call->fresh,
                 draft->api->cxx ? line : fk_text(draft, "memset(&%s, 0, sizeof %s);", name, name));
  if (!parameter->type.constant && parameter->type.pointers + parameter->type.reference > 0) {
    fk_add_object(call, name, &type, fk_text(draft, "%zu", index));
  }
  return fk_text(draft, "%s%s", parameter->type.pointers > 0 ? "&" : "", name);
}

const char *fk_pass_object(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  const fk_type *type = &parameter->type;
  const fk_object *object = find_object(draft, type, call);
  bool declarable = fk_can_declare(type) && !type->temporary && !parameter->is_array;
  bool fills = call->function->hints & FK_HINT_INITIALIZES && !type->constant && type->pointers > 0;
  ranking makers = {0};
  FK_STRINGS(options);
  if (parameter == call->holder && (type->constant || type->pointers == 0)) {
    return declare_zeros(call, index);
  }
  if (object != NULL && (index == 0 || !declarable)) {
    return as_argument(draft, object, type);
  }
  bool being_made = is_being_made(draft, type);
  bool may_make = draft->depth + 1 < FK_COUNT(draft->making) && !being_made;
  FK_EACH_FUNCTION(each, draft->api) {
    int score = may_make ? likelihood_of_making(call, each, type) : 0;
    if (score > 0 && each != call->function) {
      rank(&makers, each, score);
    }
  }
  bool named =
      makers.count > 0 && makers.functions[0]->hints & (FK_HINT_MAKES | FK_HINT_INITIALIZES);
  bool shown =
      named && fk_follows_in_examples(draft->examples, makers.functions[0], call->function) > 0;
  bool same_first = object != NULL && (object->made || object->type.pointers > 0 || type->constant);
  fk_strings_add_many(&options, same_first ? "same" : NULL, NULL);
  fk_strings_add_many(&options, parameter->has_default ? "default" : NULL, NULL);
  fk_strings_add_many(
      &options,
      type->pointers > 0 && index > 0 && draft->depth > 0 && !declarable && !shown ? "null" : NULL,
      NULL);
  fk_strings_add_many(&options, declarable && (fills || !named || object != NULL) ? "zeros" : NULL,
                      NULL);
  fk_strings_add_many(&options, object != NULL && !same_first ? "same" : NULL, NULL);
  add_symbols(&makers, &options);
  if (declarable || fk_can_stub(draft->api, type)) {
    fk_strings_add_once(&options, "zeros");
  }
  if (type->pointers > 0) {
    fk_strings_add_once(&options, "null");
  }
  /* By the type, so that the choice holds when a step that needs the object comes before. */
  const char *label = index == 0 && !fills && !being_made
                          ? fk_text(draft, "make %s", type->name)
                          : fk_text(draft, "%s %zu", call->function->symbol, index);
  const char *way =
      options.count > 0 ? options.items[fk_choose(draft, label, &options, FK_GUESSES)] : "";
  if (fk_equal(way, "null") && makers.count == 0) {
    fk_note_null(call, index);
  }
  return ranked(&makers, way) != NULL ? make(call, ranked(&makers, way), type)
         : fk_equal(way, "same")      ? as_argument(draft, object, type)
         : fk_equal(way, "zeros")     ? declare_zeros(call, index)
         : fk_equal(way, "null")      ? fk_null(draft)
         : fk_equal(way, "default")   ? ""
                                      : NULL;
}
