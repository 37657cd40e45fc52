/* Stands before the C library's <assert.h> for a harness. Under NDEBUG, it keeps assert() on in the
 * harness's own source files. NDEBUG itself stays defined, so the headers that they include mean
 * what they mean to the library. It has no guard, as <assert.h> has none. */
#include_next <assert.h>

#if defined(NDEBUG) && !defined(FUZZKEEP_LEAVE_ASSERT)
#ifdef __cplusplus
#define FK_PRIVATE_LINKAGE extern "C"
#else
#define FK_PRIVATE_LINKAGE extern
#endif
FK_PRIVATE_LINKAGE void fk_private_assertion(const char *, const char *, int, const char *)
    __attribute__((__noreturn__));

/* Where __INCLUDE_LEVEL__ is 0, the pasted name holds a comma, which makes "ON" the second word. */
#define FK_PRIVATE_LEVEL_0 ~, FK_PRIVATE_ASSERT_ON
#define FK_PRIVATE_SECOND(first, second, ...) second
#define FK_PRIVATE_CHOOSE(...) FK_PRIVATE_SECOND(__VA_ARGS__, FK_PRIVATE_ASSERT_OFF, ~)
#define FK_PRIVATE_PASTE(level) FK_PRIVATE_CHOOSE(FK_PRIVATE_LEVEL_##level)
#define FK_PRIVATE_ASSERT_AT(level) FK_PRIVATE_PASTE(level)

#define FK_PRIVATE_ASSERT_OFF(...) ((void)0)
#define FK_PRIVATE_ASSERT_ON(text, ...)                                                            \
  ((__VA_ARGS__) ? (void)0                                                                         \
                 : fk_private_assertion(text, __FILE__, __LINE__, __extension__ __FUNCTION__))

#undef assert
#define assert(...) FK_PRIVATE_ASSERT_AT(__INCLUDE_LEVEL__)(#__VA_ARGS__, __VA_ARGS__)
#endif
