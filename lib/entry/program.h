/* What cmake/modules/Program.cmake writes for a target with PROGRAM. */
#ifndef FUZZKEEP_ENTRY_PROGRAM_H
#define FUZZKEEP_ENTRY_PROGRAM_H

/* The folder for scratch folders, the extension of the input, the program's path, and its ARGS.
 * NULL ends the list. */
extern const char *const fk_program_words[];

#endif
