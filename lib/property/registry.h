/* The properties and seeds that an executable's FK_PROPERTY and FK_SEED have registered. */
#ifndef FUZZKEEP_PROPERTY_REGISTRY_H
#define FUZZKEEP_PROPERTY_REGISTRY_H

#include "draws/values.h"
#include "property/test.h"

void fk_register_property(const char *mark, fk_property property, const char *chosen);

/* The one that PROPERTY or FK_CHOSEN_PROPERTY names, or the only one. Anything else is a misuse. */
const fk_property *fk_chosen_property(void);

/* Appends the labels of the chosen property's seeds. */
void fk_seed_labels(fk_strings *labels);
/* Appends the values of one of them to a group. */
void fk_seed_values(const char *label, fk_value *values);
/* Appends the result of a C++ draw to a group. */
void fk_result_value(const char *name, fk_private_describer describe, const void *value,
                     fk_value *group);

#endif
