/* Chooses seeds among the files of the repository, by what they reached in a thorough trial. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_SEEDS_H
#define FUZZKEEP_WORKFLOWS_NEW_SEEDS_H

#include "workflows/new/trial.h"

/* Appends the real paths of files, and of folders in which most files are such inputs. */
void fk_choose_seeds(const fk_trial *trial, fk_strings *seeds);
/* Whether the strings of the examples are seeds too: one fails, or they reach well beyond those
 * files. */
bool fk_needs_strings(const fk_trial *trial);

#endif
