/* What the names and comments in a header say about a function. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_CONVENTIONS_H
#define FUZZKEEP_WORKFLOWS_NEW_CONVENTIONS_H

#include "workflows/new/api.h"

/* Whether its name says that it reads a format. */
bool fk_is_parser(const fk_function *function);
/* Whether its name says that it writes one, or only stores or looks up what it is given. */
bool fk_is_no_parser(const fk_function *function);

typedef enum fk_duty {
  FK_DUTY_MAKE,       /* returns a new object, or stores it through its first parameter */
  FK_DUTY_INITIALIZE, /* an object that the caller has */
  FK_DUTY_FREE        /* takes only the object, or its address */
} fk_duty;

/* Whether `function` has that duty for a record, or for void: memory of any type. */
bool fk_has_duty(const fk_function *function, fk_duty duty, const fk_type *type);
/* The likeliest function with FK_DUTY_FREE, or NULL. */
const fk_function *fk_find_free(const fk_api *api, const fk_type *type);
/* Whether any function that takes such a record has a name that says that it frees something. */
bool fk_may_be_freed(const fk_api *api, const fk_type *type);
/* The function that readies the whole library, or NULL. */
const fk_function *fk_find_library_init(const fk_api *api);
/* What to put before a call so that it is true on success; NULL if that is not known. */
const char *fk_test_of_success(const fk_function *function);
/* Whether any function gives out a pointer to such a record. */
bool fk_is_given_out(const fk_api *api, const fk_type *type);

/* Whether the comment lets the pointer be NULL. */
bool fk_may_be_null(const fk_function *function, const fk_parameter *parameter);

typedef enum fk_owner {
  FK_OWNER_UNKNOWN,
  FK_OWNER_CALLER,
  FK_OWNER_LIBRARY,
  FK_OWNER_UNCLEAR /* the comment says both, or names a way to free that is not known */
} fk_owner;

/* Who frees what it stores through the parameter, or for NULL its result, by the comment. The
 * harness would call `destructor`, or for NULL free(). */
fk_owner fk_owner_of(const fk_function *function, const fk_parameter *parameter,
                     const fk_function *destructor);
/* Whether the comment asks for a zero after the input, though there is a length. */
bool fk_needs_terminator(const fk_function *function);
/* Whether it may free or close what it is given. */
bool fk_may_take_over(const fk_function *function);

#endif
