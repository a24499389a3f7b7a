// The process that holds a lease, as the lease's file records it. No function is collective.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

// The first line is for people, and the second for holder_find_state.
typedef struct {
  char text[768];
} HolderRecord;

// Describes this process as the holder of the file, on which it may also have a POSIX lock.
HolderRecord holder_describe_self(const struct stat *file, bool is_locked);

typedef enum {
  HOLDER_ALIVE,
  HOLDER_GONE,
  HOLDER_ELSEWHERE, // This machine cannot see the process.
  HOLDER_UNNAMED,   // The record is missing or incomplete.
} HolderState;

// Judges the record of a file on which no POSIX lock was found.
HolderState holder_find_state(const HolderRecord *record, const struct stat *file);
