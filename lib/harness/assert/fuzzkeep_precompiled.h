/* Included after a precompiled header, which may hold the C library's own assert(). */
#ifdef assert
#include <assert.h>
#endif
