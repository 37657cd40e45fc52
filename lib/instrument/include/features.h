/* Stands before the C library's <features.h> in an instrumented build. ASan does not see into the
 * functions that _FORTIFY_SOURCE puts in place of memcpy() and its like, and a project may define
 * that macro anywhere. */
#undef _FORTIFY_SOURCE
#include_next <features.h>
