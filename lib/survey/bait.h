/* Finds out whether a draft takes its input as a path. Such a draft would open any file. */
#ifndef FUZZKEEP_SURVEY_BAIT_H
#define FUZZKEEP_SURVEY_BAIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Gives the draft two paths. If it opens the first, SIGIO is raised. On false, errno says why that
 * could not be set up. */
bool fk_give_baits(int (*draft)(const uint8_t *, size_t));
/* Whether it has looked up the second, with or without something appended. Ask when it has
 * returned, or as it crashes. */
bool fk_bait_is_taken(void);

#endif
