/* What stands in for each function that can be made to fail; instrument/rename.c lists them too.
 * Each executable and shared library has its own copy, so that its --wrap applies as it always did.
 */
#undef _FORTIFY_SOURCE
#include "inject/inject.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

#pragma weak fk_inject_ask /* which only a harness has */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LIST(...) __VA_ARGS__
#define STAND_IN(type, name, parameters)                                                           \
  __attribute__((visibility("hidden"))) type fk_inject_##name parameters;                          \
  type fk_inject_##name parameters

#define ASK(...)                                                                                   \
  (fk_inject_ask != NULL ? fk_inject_ask(&(fk_failable){__VA_ARGS__}, __builtin_frame_address(0),  \
                                         __builtin_return_address(0))                              \
                         : FK_HARM_NONE)
#define FAILS(name, error, kind)                                                                   \
  (ASK(name, error, kind, -1, 0) != FK_HARM_NONE && (errno = error) != 0)
#define LACKS_MEMORY(name) FAILS(name, ENOMEM, FK_INJECT_ALLOCATION)
#define IO_FAILS(name, error) FAILS(name, error, FK_INJECT_IO)
/* Nobody can recover from a message that is lost. */
#define STREAM_FAILS(name, error) (file != stderr && IO_FAILS(name, error))

/* Allocating */

#define ALLOCATES(type, name, parameters, arguments, failure)                                      \
  STAND_IN(type, name, parameters) {                                                               \
    return LACKS_MEMORY(#name) ? failure : name arguments;                                         \
  }

ALLOCATES(void *, malloc, (size_t size), (size), NULL)
ALLOCATES(void *, calloc, (size_t count, size_t size), (count, size), NULL)
ALLOCATES(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
ALLOCATES(void *, memalign, (size_t alignment, size_t size), (alignment, size), NULL)
ALLOCATES(int, posix_memalign, (void **block, size_t alignment, size_t size),
          (block, alignment, size), ENOMEM)
ALLOCATES(char *, strdup, (const char *text), (text), NULL)
ALLOCATES(char *, strndup, (const char *text, size_t size), (text, size), NULL)
ALLOCATES(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL)
ALLOCATES(wchar_t *, wcsdup, (const wchar_t *text), (text), NULL)
ALLOCATES(void *, mmap, (void *at, size_t size, int rights, int flags, int file, off_t offset),
          (at, size, rights, flags, file, offset), MAP_FAILED)
ALLOCATES(void *, mmap64, (void *at, size_t size, int rights, int flags, int file, off64_t offset),
          (at, size, rights, flags, file, offset), MAP_FAILED)

/* A size of 0 frees the block. */
STAND_IN(void *, realloc, (void *block, size_t size)) {
  /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI) */
  return size > 0 && LACKS_MEMORY("realloc") ? NULL : realloc(block, size);
}

STAND_IN(void *, reallocarray, (void *block, size_t count, size_t size)) {
  return count > 0 && size > 0 && LACKS_MEMORY("reallocarray") ? NULL
                                                               : reallocarray(block, count, size);
}

/* These are NULL in a program without C++, which does not call their stand-ins. */
__attribute__((weak, noreturn)) void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

#define NEW(symbol, name, parameters, arguments)                                                   \
  __attribute__((weak)) void *symbol(LIST parameters);                                             \
  __attribute__((weak)) void *symbol##RKSt9nothrow_t(LIST parameters, const void *);               \
  STAND_IN(void *, symbol, parameters) {                                                           \
    if (throw_bad_alloc != NULL && ASK(name, 0, FK_INJECT_ALLOCATION, -1, 0) != FK_HARM_NONE) {    \
      throw_bad_alloc();                                                                           \
    }                                                                                              \
    return symbol arguments;                                                                       \
  }                                                                                                \
  STAND_IN(void *, symbol##RKSt9nothrow_t, (LIST parameters, const void *tag)) {                   \
    return LACKS_MEMORY(name) ? NULL : symbol##RKSt9nothrow_t(LIST arguments, tag);                \
  }
#define NEWS(single, array)                                                                        \
  NEW(single, "operator new", (size_t size), (size))                                               \
  NEW(array, "operator new[]", (size_t size), (size))                                              \
  NEW(single##St11align_val_t, "operator new", (size_t size, size_t alignment), (size, alignment)) \
  NEW(array##St11align_val_t, "operator new[]", (size_t size, size_t alignment), (size, alignment))

#if __SIZEOF_SIZE_T__ == 8
NEWS(_Znwm, _Znam)
#else
NEWS(_Znwj, _Znaj)
#endif

/* Opening, seeking, flushing, closing and renaming */

/* A stream tells of an error by ferror(), which no function sets. */
static void spoil(FILE *stream) {
  if (stream != NULL) {
    stream->_flags |= _IO_ERR_SEEN;
  }
}

#define DOES_IO(type, name, parameters, arguments, error, failure)                                 \
  STAND_IN(type, name, parameters) {                                                               \
    return IO_FAILS(#name, error) ? failure : name arguments;                                      \
  }

#define OPENS(name, parameters, arguments)                                                         \
  STAND_IN(int, name, (LIST parameters, int flags, ...)) {                                         \
    va_list more;                                                                                  \
    va_start(more, flags);                                                                         \
    bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;                     \
    mode_t mode = creates ? va_arg(more, mode_t) : 0;                                              \
    va_end(more);                                                                                  \
    return IO_FAILS(#name, EMFILE) ? -1 : name(LIST arguments, flags, mode);                       \
  }

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
#define WITH_OFFSETS(bits, offset)                                                                 \
  OPENS(open##bits, (const char *path), (path))                                                    \
  OPENS(openat##bits, (int folder, const char *path), (folder, path))                              \
  DOES_IO(int, creat##bits, (const char *path, mode_t mode), (path, mode), EMFILE, -1)             \
  DOES_IO(int, mkstemp##bits, (char *path), (path), EMFILE, -1)                                    \
  DOES_IO(FILE *, fopen##bits, (const char *path, const char *mode), (path, mode), EMFILE, NULL)   \
  DOES_IO(FILE *, tmpfile##bits, (void), (), EMFILE, NULL)                                         \
  DOES_IO(offset, lseek##bits, (int file, offset to, int from), (file, to, from), ESPIPE, -1)      \
  DOES_IO(int, fseeko##bits, (FILE * file, offset to, int from), (file, to, from), ESPIPE, -1)     \
  DOES_IO(offset, ftello##bits, (FILE * file), (file), ESPIPE, -1)

WITH_OFFSETS(, off_t)
WITH_OFFSETS(64, off64_t)
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */
DOES_IO(FILE *, fdopen, (int file, const char *mode), (file, mode), ENOMEM, NULL)
DOES_IO(int, fseek, (FILE * file, long to, int from), (file, to, from), ESPIPE, -1)
DOES_IO(long, ftell, (FILE * file), (file), ESPIPE, -1)
DOES_IO(DIR *, opendir, (const char *path), (path), EMFILE, NULL)
DOES_IO(int, fsync, (int file), (file), EIO, -1)
DOES_IO(int, fdatasync, (int file), (file), EIO, -1)
DOES_IO(int, rename, (const char *from, const char *to), (from, to), ENOSPC, -1)
DOES_IO(int, renameat, (int source, const char *from, int target, const char *to),
        (source, from, target, to), ENOSPC, -1)

/* The file is closed even then. */
#define CLOSES(name, type)                                                                         \
  STAND_IN(int, name, (type file)) {                                                               \
    int result = name(file);                                                                       \
    return IO_FAILS(#name, EIO) ? -1 : result;                                                     \
  }

CLOSES(close, int)
CLOSES(fclose, FILE *)

/* Reading and writing */

/* `shorten` makes the call ask for one byte. */
#define TRANSFERS(name, parameters, arguments, error, size, shorten)                               \
  STAND_IN(ssize_t, name, parameters) {                                                            \
    fk_harm harm =                                                                                 \
        file != STDERR_FILENO ? ASK(#name, error, FK_INJECT_IO, file, size) : FK_HARM_NONE;        \
    if (harm == FK_HARM_ONCE || harm == FK_HARM_INTERRUPTED) {                                     \
      errno = harm == FK_HARM_ONCE ? error : EINTR;                                                \
      return -1;                                                                                   \
    }                                                                                              \
    count = harm == FK_HARM_SHORT ? shorten : count;                                               \
    return name arguments;                                                                         \
  }

static size_t size_of_parts(const struct iovec *parts, int count) {
  size_t size = 0;
  for (int i = 0; i < count; i++) {
    size += parts[i].iov_len;
  }
  return size;
}

static int shorten_parts(const struct iovec **parts) {
  static struct iovec byte;
  while ((*parts)->iov_len == 0) {
    ++*parts;
  }
  byte = (struct iovec){(*parts)->iov_base, 1};
  *parts = &byte;
  return 1;
}

#define BY_DESCRIPTOR(verb, buffer, error)                                                         \
  TRANSFERS(verb, (int file, buffer data, size_t count), (file, data, count), error, count, 1)     \
  TRANSFERS(verb##v, (int file, const struct iovec *parts, int count), (file, parts, count),       \
            error, size_of_parts(parts, count), shorten_parts(&parts))                             \
  TRANSFERS(p##verb, (int file, buffer data, size_t count, off_t at), (file, data, count, at),     \
            error, count, 1)                                                                       \
  TRANSFERS(p##verb##64, (int file, buffer data, size_t count, off64_t at),                        \
            (file, data, count, at), error, count, 1)

BY_DESCRIPTOR(read, void *, EIO)
BY_DESCRIPTOR(write, const void *, ENOSPC)

/* A stream tries again by itself, so it does less only with an error. */
#define MOVES_ITEMS(name, buffer, error)                                                           \
  STAND_IN(size_t, name, (buffer data, size_t size, size_t count, FILE * file)) {                  \
    if (size == 0 || count == 0 || !STREAM_FAILS(#name, error)) {                                  \
      return (name)(data, size, count, file);                                                      \
    }                                                                                              \
    size_t done = (name)(data, size, count > 1, file);                                             \
    spoil(file);                                                                                   \
    errno = error;                                                                                 \
    return done;                                                                                   \
  }

MOVES_ITEMS(fread, void *, EIO)
MOVES_ITEMS(fread_unlocked, void *, EIO)
MOVES_ITEMS(fwrite, const void *, ENOSPC)
MOVES_ITEMS(fwrite_unlocked, const void *, ENOSPC)

#define STREAMS(type, name, parameters, arguments, error, failure)                                 \
  STAND_IN(type, name, parameters) {                                                               \
    return STREAM_FAILS(#name, error) ? (spoil(file), failure) : name arguments;                   \
  }

STREAMS(int, fgetc, (FILE * file), (file), EIO, EOF)
STREAMS(int, getc, (FILE * file), (file), EIO, EOF)
STREAMS(char *, fgets, (char *line, int size, FILE *file), (line, size, file), EIO, NULL)
STREAMS(ssize_t, getline, (char **line, size_t *size, FILE *file), (line, size, file), EIO, -1)
STREAMS(ssize_t, getdelim, (char **line, size_t *size, int end, FILE *file),
        (line, size, end, file), EIO, -1)
STREAMS(ssize_t, __getdelim, (char **line, size_t *size, int end, FILE *file),
        (line, size, end, file), EIO, -1)
STREAMS(int, fputc, (int byte, FILE *file), (byte, file), ENOSPC, EOF)
STREAMS(int, putc, (int byte, FILE *file), (byte, file), ENOSPC, EOF)
STREAMS(int, fputs, (const char *text, FILE *file), (text, file), ENOSPC, EOF)
STREAMS(int, fflush, (FILE * file), (file), ENOSPC, EOF)

/* Arguments cannot be passed on, so a project's wrapper gets the text that they make. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#define PRINTS(name, type, fails, failure)                                                         \
  __attribute__((weak)) void __wrap_##name(void);                                                  \
  STAND_IN(int, v##name, (type file, const char *format, va_list values)) {                        \
    return fails ? failure : v##name(file, format, values);                                        \
  }                                                                                                \
  STAND_IN(int, name, (type file, const char *format, ...)) {                                      \
    va_list values;                                                                                \
    char *text = NULL;                                                                             \
    va_start(values, format);                                                                      \
    int result = fails                                  ? failure                                  \
                 : __wrap_##name == NULL                ? v##name(file, format, values)            \
                 : vasprintf(&text, format, values) < 0 ? -1                                       \
                                                        : name(file, "%s", text);                  \
    va_end(values);                                                                                \
    if (text != NULL) {                                                                            \
      free(text);                                                                                  \
    }                                                                                              \
    return result;                                                                                 \
  }

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
PRINTS(fprintf, FILE *, STREAM_FAILS("fprintf", ENOSPC), (spoil(file), EOF))
PRINTS(asprintf, char **, LACKS_MEMORY("asprintf"), -1)
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */
/* NOLINTEND(bugprone-macro-parentheses) */
