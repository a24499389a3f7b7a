// Keeps the library and its caller from disturbing each other. During a call, the library's threads
// have the C locale and the default floating-point mode, and no other call runs, since neither MPI
// nor HDF5 need be thread-safe. Afterwards the caller has its own settings again.
#pragma once

#include <locale.h>
#include <stdbool.h>

typedef struct {
  locale_t c_locale; // the owner sets it
  int threads;       // the caller's number for OpenMP
  bool has_changed_team;
} Caller;

void caller_enter(Caller *caller, int threads);
void caller_leave(Caller *caller);
