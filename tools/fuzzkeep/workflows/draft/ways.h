/* The ways in which a function could take the input. */
#ifndef FUZZKEEP_WORKFLOWS_DRAFT_WAYS_H
#define FUZZKEEP_WORKFLOWS_DRAFT_WAYS_H

#include "workflows/draft/draft.h"

#define FK_OUTPUT_WORDS "out* dst* dest* result cap *capacity max err* decoded"

enum {
  FK_NO_SLOT = FK_MOST_FIELDS,
  FK_MOST_WAYS = 4
};

/* The parameters of a function, or the fields of a record. */
typedef struct fk_slots {
  const fk_parameter *at;
  size_t count;
} fk_slots;

typedef struct fk_way {
  fk_intake intake;
  size_t parameter;
  size_t field;  /* of that parameter, or FK_NO_SLOT */
  size_t length; /* the parameter or field that says where the input ends, or FK_NO_SLOT */
  int score;
} fk_way;

typedef struct fk_ways {
  fk_way items[FK_MOST_WAYS + 1];
  size_t count;
  bool opens_files; /* the function can, or a later one that it leaves the path to */
} fk_ways;

/* Keeps the likeliest few, with the best first. */
void fk_add_way(fk_ways *self, fk_way found);
fk_ways fk_list_ways(fk_api *api, const fk_function *function, bool opens_files);
/* How well a parameter of the function suits as the input: from 0, for none, to 1. */
double fk_fitness_for_input(fk_api *api, const fk_function *function);

/* It may be behind another pointer, through which the function moves it on. */
bool fk_is_buffer(const fk_parameter *parameter);
bool fk_is_stream_type(const fk_type *type);
/* Whether the parameter is a buffer, and the next one is named as its length. */
bool fk_has_length(const fk_function *function, size_t index);
/* How likely it is that one slot says where the buffer in another ends; 0 if it cannot. */
int fk_likelihood_of_length(fk_slots in, size_t buffer, size_t index);

#endif
