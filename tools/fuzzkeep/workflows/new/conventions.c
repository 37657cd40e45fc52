#include "workflows/new/conventions.h"
#include "core/commands.h"
#include "core/words.h"

#include <string.h>

#define FREE_VERBS                                                                                 \
  "decref unref put free delete destroy release dispose close cleanup deinit fini finalize clear"

static const char *const verbs[] = {[FK_DUTY_MAKE] = "new create alloc make open init",
                                    [FK_DUTY_INITIALIZE] = "init initialize initialise",
                                    [FK_DUTY_FREE] = FREE_VERBS};

bool fk_is_parser(const fk_function *function) {
  return fk_has_word(function->name, "*parse parse[!r]* parsing load* decod* decompress* "
                                     "uncompress* inflate* read deserial* unserial* unmarshal* "
                                     "unpack* unescape* unquote* from scan lex tokeni[sz]e eval* "
                                     "compile valid* verify feed demangle");
}

bool fk_is_no_parser(const fk_function *function) {
  return !fk_is_parser(function) &&
         fk_has_word(
             function->name,
             "set add append insert prepend push put create new build make get find has lookup "
             "remove delete detach replace write* print* dump* save emit* log init* reset "
             "encod* compress* deflate* serial*");
}

/* Whether the name has a verb of the duty, and no other words than its first and those of the type.
 */
static bool is_named_for(const fk_function *function, fk_duty duty, const fk_type *type,
                         const fk_type *as_declared) {
  FK_STRINGS(words);
  FK_STRINGS(allowed);
  fk_words_of(function->name, &words);
  fk_words_of(type->name, &allowed);
  fk_words_of(as_declared->written, &allowed);
  for (size_t i = 1; i < words.count; i++) {
    bool of_type = fk_is_one_of(words.items[i], "ctx context state handle object default mem");
    for (size_t k = 0; k < allowed.count; k++) {
      of_type = of_type || fk_ends_with(allowed.items[k], words.items[i]);
    }
    if (!of_type && !fk_is_one_of(words.items[i], verbs[duty])) {
      return false;
    }
  }
  return fk_has_word(function->name, verbs[duty]);
}

static bool points_to(const fk_type *pointer, unsigned pointers, const fk_type *type) {
  return pointer->pointers == pointers && !pointer->reference && pointer->base == type->base &&
         fk_equal(pointer->name, type->name);
}

bool fk_has_duty(const fk_function *function, fk_duty duty, const fk_type *type) {
  const fk_type *first = &function->parameters[0].type;
  const fk_type *declared = first;
  bool fits = false;
  if (duty == FK_DUTY_MAKE && points_to(&function->result, 1, type)) {
    declared = &function->result;
    fits = true;
  } else if (duty == FK_DUTY_FREE) {
    fits =
        function->parameter_count == 1 && (points_to(first, 1, type) || points_to(first, 2, type));
  } else {
    fits = points_to(first, duty == FK_DUTY_MAKE ? 2 : 1, type);
  }
  return fits && function->calling == FK_CALL_PLAIN && !function->deprecated &&
         is_named_for(function, duty, type, declared);
}

const fk_function *fk_find_free(const fk_api *api, const fk_type *type) {
  const fk_function *best = NULL;
  for (const fk_function *each = api->functions; each < api->functions + api->count; each++) {
    /* What is counted must not be freed directly, and to clear an object does not free it. */
    bool clears = fk_has_word(each->name, "clear");
    if (fk_has_duty(each, FK_DUTY_FREE, type) &&
        !(clears && (type->base == FK_TYPE_VOID || fk_is_given_out(api, type))) &&
        (best == NULL || fk_has_word(best->name, "clear") ||
         fk_has_word(each->name, "decref unref put release"))) {
      best = each;
    }
  }
  return best;
}

const fk_function *fk_find_library_init(const fk_api *api) {
  for (const fk_function *each = api->functions; each < api->functions + api->count; each++) {
    if (each->parameter_count == 0 && each->result.pointers == 0 &&
        each->result.base != FK_TYPE_RECORD && each->owner.name == NULL && !each->deprecated &&
        is_named_for(each, FK_DUTY_INITIALIZE, &(fk_type){.name = "global library"},
                     &(fk_type){.written = "lib"})) {
      return each;
    }
  }
  return NULL;
}

const char *fk_test_of_success(const fk_function *function) {
  if (function->result.base == FK_TYPE_BOOL && function->result.pointers == 0) {
    return "";
  }
  return function->result.base == FK_TYPE_INTEGER && function->result.pointers == 0 &&
                 fk_is_one_of(function->comment, "*[!0-9]0?on?success* *?zero?on?success* "
                                                 "*[!0-9]0?if?success* *on?success,?0*") &&
                 !fk_has_word(function->comment, "non nonzero")
             ? "!"
             : NULL;
}

bool fk_may_be_freed(const fk_api *api, const fk_type *type) {
  bool found = false;
  for (const fk_function *each = api->functions; each < api->functions + api->count; each++) {
    for (size_t i = 0; i < each->parameter_count; i++) {
      found = found || (each->parameters[i].type.declaration == type->declaration &&
                        fk_has_word(each->name, verbs[FK_DUTY_FREE]));
    }
  }
  return found;
}

bool fk_is_given_out(const fk_api *api, const fk_type *type) {
  bool given = false;
  for (const fk_function *each = api->functions; each < api->functions + api->count; each++) {
    given = given || points_to(&each->result, 1, type);
    for (size_t i = 0; i < each->parameter_count; i++) {
      given = given || points_to(&each->parameters[i].type, 2, type);
    }
  }
  return given;
}

static bool denies(const char *sentence) {
  return fk_has_word(sentence, "not non never cannot don mustn");
}

bool fk_may_be_null(const fk_function *function, const fk_parameter *parameter) {
  FK_AUTO char *copy = fk_copy(function->comment);
  for (char *rest = copy; rest != NULL && parameter->name[0] != '\0';) {
    const char *sentence = strsep(&rest, ".;");
    if (fk_contains(sentence, parameter->name) && !denies(sentence) &&
        !fk_has_word(sentence, "return* terminat*") &&
        fk_is_one_of(sentence, "*or?NULL* *[yn]?be?NULL* *NULL?for* *NULL?if* *[Oo]ptional*")) {
      return true;
    }
  }
  return false;
}

static bool mentions(const char *clause, const char *name) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (const char *at = clause; name[0] != '\0' && (at = strstr(at, name)) != NULL; at++) {
    if ((at == clause || strchr(letters, at[-1]) == NULL) &&
        strspn(at + strlen(name), letters) == 0) {
      return true;
    }
  }
  return false;
}

/* Whether a clause is about the parameter, or for NULL about the result. */
static bool is_about(const fk_function *function, const fk_parameter *parameter,
                     const char *clause) {
  bool of_result = fk_has_word(clause, "result return*");
  bool of_input = fk_has_word(clause, "input");
  for (const fk_parameter *each = function->parameters;
       each < function->parameters + function->parameter_count; each++) {
    if (each->type.pointers == 2 && mentions(clause, each->name)) {
      return each == parameter;
    }
    of_input = of_input || (each->type.pointers == 1 && mentions(clause, each->name));
  }
  return (of_result || !of_input) && (parameter == NULL || function->result.pointers == 0);
}

static fk_owner owner_in(const char *clause, const fk_function *destructor) {
  if (fk_is_one_of(clause, "*[Nn]ot?free* *[Nn]ot?be?free* *n't?free* *n't?be?free* "
                           "*[Nn]ever?free* *[Nn]ever?be?free* *no?need?to?free* *points?into*") ||
      fk_has_word(clause, "borrowed")) {
    return FK_OWNER_LIBRARY;
  }
  if (fk_is_one_of(clause, "*belongs?to* *owned?by* *caller?owns*")) {
    return fk_has_word(clause, "caller* you") ? FK_OWNER_CALLER : FK_OWNER_LIBRARY;
  }
  if (!fk_has_word(clause, "free freed frees freeing deallocate* delete release released") ||
      !fk_has_word(clause, "caller* you must should responsib* with using forget remember call")) {
    return fk_contains(clause, "free()") ? FK_OWNER_CALLER : FK_OWNER_UNKNOWN;
  }
  bool names_a_way = fk_is_one_of(clause, "*?with?* *?using?* *?by?calling?* *delete*");
  bool plain = destructor == NULL || destructor->parameters[0].type.base == FK_TYPE_VOID;
  bool names_ours =
      (destructor != NULL && mentions(clause, destructor->name)) ||
      (plain && fk_is_one_of(clause, "*[!_a-z]free(* *with?free* *using?free* *`free`*"));
  return !names_a_way || names_ours ? FK_OWNER_CALLER : FK_OWNER_UNCLEAR;
}

fk_owner fk_owner_of(const fk_function *function, const fk_parameter *parameter,
                     const fk_function *destructor) {
  FK_AUTO char *copy = fk_replace_all(function->comment, " and the ", ";");
  fk_owner owner = FK_OWNER_UNKNOWN;
  for (char *rest = copy; rest != NULL;) {
    const char *clause = strsep(&rest, ".;");
    fk_owner said =
        is_about(function, parameter, clause) ? owner_in(clause, destructor) : FK_OWNER_UNKNOWN;
    owner = said == FK_OWNER_UNKNOWN || said == owner ? owner
            : owner == FK_OWNER_UNKNOWN               ? said
                                                      : FK_OWNER_UNCLEAR;
  }
  return owner;
}

bool fk_needs_terminator(const fk_function *function) {
  FK_AUTO char *copy = fk_copy(function->comment);
  bool needs = false;
  for (char *rest = copy; rest != NULL;) {
    const char *sentence = strsep(&rest, ".;");
    needs = needs ||
            (!denies(sentence) && !fk_has_word(sentence, "return* result if") &&
             fk_has_word(sentence, "must should require* need*") &&
             (fk_has_word(sentence, "nul terminat* sentinel") || fk_contains(sentence, "\\0")));
  }
  return needs;
}

bool fk_may_take_over(const fk_function *function) {
  return fk_has_word(function->name,
                     "own owned take adopt steal free delete destroy release close realloc") ||
         fk_is_one_of(function->comment, "*[Tt]akes?ownership* *[Cc]loses?*");
}
