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
} Claim;

// Creates the folder if need be. It is bad input if another job has it. A folder that cannot be
// written is no failure yet, since a complete run only reads it: ask claim_check.
Status claim_take(Claim *claim, const char *folder, Error *error);

// As claim_take, for --check: it finds the same faults, but changes nothing and holds nothing.
Status claim_look(Claim *claim, const char *folder, Error *error);

// Fails if the folder, or one of flowsolve's in it, cannot be written.
Status claim_check(const Claim *claim, Error *error);

// Also removes the folders that were created, if they are still empty. A zeroed claim has none.
void claim_release(Claim *claim);
