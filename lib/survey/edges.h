/* The edges that a draft takes, and which of them its trial has seen before. */
#ifndef FUZZKEEP_SURVEY_EDGES_H
#define FUZZKEEP_SURVEY_EDGES_H

#include "survey/protocol.h"

/* Begins a trial, with memory from `share` that outlasts a crash. */
void fk_share_edges(void *(*share)(size_t size));
/* Counts those of the last input in its entry, and returns the ones that it lists. */
const uint64_t *fk_count_edges(fk_trial_entry *entry, bool lists_all);
/* Forgets those that the present input has taken so far. */
void fk_forget_edges(void);
/* libFuzzer does not begin without an edge. */
void fk_pretend_an_edge(void);

#endif
