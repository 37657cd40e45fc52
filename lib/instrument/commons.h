/* Lets ASan check the globals that -fcommon makes common symbols, which it would leave alone.
 *
 * An object that has some is compiled again with -fno-common, so that each gets its red zone. Then
 * they are made weak, so that several files may still define one, and a definition with a value
 * still wins. Each file describes only its own copy to ASan.
 *
 * `register_file` collects the names of all such globals, for the links that follow. */
#ifndef FUZZKEEP_INSTRUMENT_COMMONS_H
#define FUZZKEEP_INSTRUMENT_COMMONS_H

#include "support/bytes.h"

/* Appends "<name> <size>" for each common symbol of `object`. If there are any, appends to
 * `arguments` what the second compilation needs. */
void fk_find_commons(const char *object, bool clang, fk_strings *commons, fk_strings *arguments);

/* Changes the object of the second compilation. */
void fk_weaken_commons(const char *object, const fk_strings *commons, const char *register_file);

/* A linker gives a common symbol the largest of its sizes, and looks in archives for its value. It
 * does neither for a weak one. Where that matters, this writes a source beside `output` that makes
 * up for it, and adds that to the link command. */
void fk_merge_commons(const char *output, const char *register_file, fk_strings *arguments);

#endif
