/* The properties in a harness executable, by the marks that FK_PROPERTY leaves there.
 * cmake/scripts/DiscoverProperty.cmake follows the same rules. */
#ifndef FUZZKEEP_STORE_PROPERTIES_H
#define FUZZKEEP_STORE_PROPERTIES_H

#include "target/manifest.h"

/* Appends their names, sorted. There are none if the harness is not built. */
void fk_list_properties(const fk_target *target, fk_strings *names);
/* Appends "<line> <name>" for each. Two files may each have a property of one name. */
void fk_read_marks(const fk_target *target, fk_strings *marks);
const char *fk_name_in_mark(const char *mark);

#endif
