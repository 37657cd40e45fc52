/* Lets ASan check the globals that -fcommon makes common symbols, which it would leave alone.
 *
 * An object that has some is compiled again with -fno-common, so that each gets its red zone. Then
 * they are made weak, so that several files may still define one, and a definition with a value
 * still wins. Each file must describe only its own copy to ASan. */
#ifndef FUZZKEEP_INSTRUMENT_COMMONS_H
#define FUZZKEEP_INSTRUMENT_COMMONS_H

#include "support/bytes.h"

/* Appends the names of the common symbols of `object`. If there are any, appends to `arguments`
 * what the second compilation needs. */
void fk_find_commons(const char *object, bool clang, fk_strings *names, fk_strings *arguments);

/* Changes the object of the second compilation. */
void fk_weaken_commons(const char *object, const fk_strings *names);

#endif
