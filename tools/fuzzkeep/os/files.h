/* Files and folders. */
#ifndef FUZZKEEP_OS_FILES_H
#define FUZZKEEP_OS_FILES_H

#include "support/bytes.h"

/* Whether anything has that name, even a dangling link. */
bool fk_exists(const char *path);
bool fk_is_folder(const char *path);

/* Whether a file of any size can be read and has `mark` in it, such as a name in an executable. */
bool fk_file_holds(const char *path, const char *mark);

/* Makes a folder and those above it. */
bool fk_make_folder(const char *path, fk_error *error);

typedef enum fk_durability {
  FK_SCRATCH, /* may be lost when the machine goes down */
  FK_DURABLE
} fk_durability;

/* Writes a hidden temporary file and renames it, so `path` is never partial. Makes its folder. */
bool fk_write_file(const char *path, const fk_bytes *content, fk_durability durability,
                   fk_error *error);
/* Adds to the end of a file, device or pipe. */
bool fk_append_file(const char *path, const fk_bytes *content, fk_error *error);

/* Whether `path` is a device, a pipe or a CI job's summary, which are only appended to. */
bool fk_is_stream(const char *path);
/* Writes a file that the user has named, which may be a stream. */
bool fk_write_report(const char *path, const fk_bytes *content, fk_error *error);

/* Removes a file, or a folder with all that is in it. Follows no link. */
void fk_remove(const char *path);
/* Removes one file. It is no error if there is none. */
bool fk_remove_file(const char *path, fk_error *error);

/* Appends the names in a folder, sorted, except those that start with a dot. */
void fk_list_folder(const char *path, fk_strings *names);

/* Appends the paths of those whose name matches the glob. */
void fk_glob_folder(const char *path, const char *glob, fk_strings *paths);
/* Appends the paths of about `most` of all those, or all if there are no more, sorted. The choice
 * depends only on the names, and takes no memory for the others. */
void fk_sample_folder(const char *path, size_t most, fk_strings *paths);

/* Sorts paths by the size of their files, and then by name. */
void fk_sort_by_size(fk_strings *paths);
/* 0 if there is no such file. */
uint64_t fk_file_size(const char *path);

/* `path` made absolute; the caller frees it. */
char *fk_absolute_path(const char *path);
/* `path` made absolute and without links, as far as it exists. The caller frees it. */
char *fk_real_path(const char *path);
/* The folder that holds `path`, which has a slash. The caller frees it. */
char *fk_parent_path(const char *path);
/* Whether `path` is `folder` or lies below it, going by their text. */
bool fk_path_within(const char *folder, const char *path);
/* The part of `path` below `folder`, or all of it if it lies elsewhere. */
const char *fk_path_below(const char *folder, const char *path);

/* Waits for an exclusive lock on a file, which is made if need be, or on a folder. Returns the
 * descriptor whose closing releases it; -1 on an error or a new interrupt. */
int fk_lock(const char *path);
/* Whether some process holds that lock. */
bool fk_is_locked(const char *path);

#endif
