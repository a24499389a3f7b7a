// Files and folders. Every failure names the path and the system's reason.
#pragma once

#include <limits.h>
#include <stdint.h>

#include "base/text.h"

// A file being written has this after its name until it is complete.
#define TEMPORARY_SUFFIX ".partial"

typedef struct {
  char text[PATH_MAX];
} Path;

// A result that is too long is cut to a path that the system refuses as too long.
Path path_of(const char *format, ...) PRINTF_LIKE(1);

Path path_folder(const char *path);
const char *path_file_name(const char *path);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool paths_are_same_file(const char *first, const char *second);

// Appends the contents; a file of more than `limit` bytes is a failure.
Status file_read(const char *path, int64_t limit, Text *contents, Error *error);

// Appends up to `count` bytes from the start of a regular file, and tells its size.
Status file_read_head(const char *path, int64_t count, Text *head, int64_t *size, Error *error);

// These fail with the system's reason. A folder that is not there is no failure.
Status file_check_readable(const char *path, Error *error);
Status folder_check_writable(const char *path, Error *error);

// A ? stands for any byte. False also if the file cannot be read.
bool file_begins_with(const char *path, const char *beginning);

// The same, but also true if the file was cut off before the end of that.
bool file_may_begin_with(const char *path, const char *beginning);

// A reader, or a crash, finds the old contents or the new ones, never a part.
Status file_replace(const char *path, const Text *contents, Error *error);

// Renames a file, and waits until its new name is on the disk.
Status file_move(const char *from, const char *to, Error *error);

// Gives the finished file `path` + TEMPORARY_SUFFIX its name, once it is safely on the disk.
Status file_publish(const char *path, Error *error);

// Waits until the file, or the folder's list of names, is on the disk.
Status file_sync(const char *path, Error *error);

Status file_append(const char *path, const Text *contents, Error *error);

// Writes over an existing file from `offset` on, if there is room, and waits for the disk.
Status file_write_from(const char *path, int64_t offset, const Text *contents, Error *error);

// Makes sure that an existing file can grow to this size, and leaves its size as it is.
Status file_reserve(const char *path, int64_t bytes, Error *error);

// Fails if this process may not write so large a file.
Status file_check_limit(const char *path, int64_t bytes, Error *error);

// A file that is not there is no failure.
Status file_remove(const char *path, Error *error);

// With its parents.
Status folder_create(const char *path, Error *error);

// A folder that stays is no failure.
void folder_remove_if_empty(const char *path);

// Adds the names, sorted, to a list of names. A folder that is not there has none.
Status folder_list(const char *path, Text *names, Error *error);

// In a list of names or paths, each is ended by a zero byte.
void names_add(Text *names, const char *name);

#define FOR_EACH_NAME(name, names)                                                                 \
  for (const char *name = text_string(names); (name) < text_string(names) + (names)->length;       \
       (name) += strlen(name) + 1)
