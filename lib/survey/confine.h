/* Keeps a draft from changing a file, running a command or using the network. The call graph does
 * not show what a prebuilt library does, nor how a file is opened. */
#ifndef FUZZKEEP_SURVEY_CONFINE_H
#define FUZZKEEP_SURVEY_CONFINE_H

#include <stdbool.h>

/* From now on, such a call raises SIGSYS. On false, errno says why not. */
bool fk_confine(void);

#endif
