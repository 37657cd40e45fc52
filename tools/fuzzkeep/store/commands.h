/* What a build tree is made from.
 *
 * Commands come from compile_commands.json, because CMake before 3.27 answers a file API query only
 * when it is run again, which would change the user's tree. */
#ifndef FUZZKEEP_STORE_COMMANDS_H
#define FUZZKEEP_STORE_COMMANDS_H

#include "os/command.h"
#include "store/json.h"

/* An object with an array of entries for each CMake target. It is empty if the tree has no such
 * file. */
json_t *fk_commands_by_target(const char *tree);

/* The set of the real paths that CMake has read for an instrumented tree, or NULL if that is not
 * known. */
json_t *fk_files_of_configuring(const char *tree);

/* Appends the real paths of `source` and of all that it includes. `compiler` is a command without
 * a source, and is not run itself. */
bool fk_list_dependencies(const fk_command *compiler, const char *source, fk_strings *paths);

#endif
