/* A draft that takes its input for a path, or makes a path of it, could open any file. So one input
 * is a name, and the C library's calls that look a file up are watched for that name. */
#ifndef FUZZKEEP_SURVEY_BAIT_H
#define FUZZKEEP_SURVEY_BAIT_H

#include <stddef.h>
#include <stdint.h>

/* Runs the draft on that input. If it looks the name up, it gets SIGIO. */
void fk_give_bait(int (*draft)(const uint8_t *, size_t));

#endif
