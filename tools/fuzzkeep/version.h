#ifndef FUZZKEEP_VERSION_H
#define FUZZKEEP_VERSION_H

/* The version of the program and of the CMake module, which reads this line. */
#define FK_VERSION "0.2.0"

#endif
