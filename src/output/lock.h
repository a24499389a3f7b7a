// Keeps a second job out of an output folder. The lock is the system's, so it ends with the process
// that holds it, however that ends. Only rank 0 has it.
#pragma once

#include "base/files.h"

typedef struct {
  Path folder;
  size_t old_length; // of the part of that path which was there before
  bool is_held;
  int file;
  bool is_unguarded; // whether the file system has no locks
  Status status;     // with `error`, why the folder cannot be written
  Error error;
} FolderLock;

// Creates the folder if need be. It is bad input if another job has it. A folder that cannot be
// written is no failure yet, since a complete run only reads it: ask folder_lock_check.
Status folder_lock_take(FolderLock *lock, const char *folder, Error *error);

// As folder_lock_take, for --check: it finds the same faults, but changes nothing and holds
// nothing.
Status folder_lock_look(FolderLock *lock, const char *folder, Error *error);

// Fails if the folder, or one of flowsolve's in it, cannot be written.
Status folder_lock_check(const FolderLock *lock, Error *error);

// Also removes the folders that were created, if they are still empty. A zeroed claim has none.
void folder_lock_release(FolderLock *lock);
