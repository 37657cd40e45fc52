/* The properties in a harness executable, by the marks that FK_PROPERTY leaves there.
 * cmake/scripts/DiscoverProperty.cmake follows the same rules. */
#ifndef FUZZKEEP_STORE_PROPERTIES_H
#define FUZZKEEP_STORE_PROPERTIES_H

#include "store/project.h"

/* Appends their names, sorted. There are none if the harness is not built. */
void fk_list_properties(const fk_target *target, fk_strings *names);
/* Appends those that no target of the project runs. */
void fk_forgotten_properties(const fk_project *project, const fk_target *target, fk_strings *names);

#endif
