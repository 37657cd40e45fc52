/* The files through which havoc shares inputs. What cannot be written is counted in
 * page->counts.unkept. */
#ifndef FUZZKEEP_HAVOC_FILES_H
#define FUZZKEEP_HAVOC_FILES_H

#include "havoc/state.h"

typedef void (*fk_visitor)(fk_havoc *havoc, const uint8_t *data, size_t size);

void fk_load_dictionary(fk_havoc *havoc, const char *path);

/* Visits the inputs in a folder that this state has not met yet. */
void fk_visit_new_files(fk_havoc *havoc, const char *folder, fk_visitor visit);
void fk_add_to_cache(fk_havoc *havoc, const uint8_t *data, size_t size);

/* Inputs of the fast build that the sanitized one is to run, the latest first, for
 * page->orders.check_ms.
 */
void fk_add_unchecked(fk_havoc *havoc, const uint8_t *data, size_t size);
void fk_flush_unchecked(fk_havoc *havoc);
void fk_visit_unchecked(fk_havoc *havoc, fk_visitor visit);

/* Other engines start from these. */
void fk_add_to_edges(const fk_havoc *havoc, const uint8_t *data, size_t size);

/* Inputs that added coverage in the fast build, but which the harness does not want in the cache.
 */
void fk_add_rejected(fk_havoc *havoc, const uint8_t *data, size_t size);
void fk_visit_rejected(fk_havoc *havoc, fk_visitor visit);

/* Keeps the input that was just cut short, for the sanitized build to run to its end. */
void fk_put_off(fk_havoc *havoc, const uint8_t *data, size_t size);
/* Visits those of FK_PLACES_FOLDER, and then the others, for page->orders.slow_ms. */
void fk_visit_put_off(fk_havoc *havoc, fk_visitor visit);

#endif
