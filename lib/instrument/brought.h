/* The files that were in a build folder before CMake first ran there. Neither configuring nor
 * building has made them, so a second tree cannot make them either. */
#ifndef FUZZKEEP_INSTRUMENT_BROUGHT_H
#define FUZZKEEP_INSTRUMENT_BROUGHT_H

/* Gives `tree` a link to each such file of `build`, in real folders. It does nothing on a file
 * system that does not record when a file was made. */
void fk_link_brought_files(const char *build, const char *tree);

#endif
