// Finds things by name in logarithmic time. A zeroed Lookup is empty and ready. Running out of
// memory is remembered, so that a series of additions needs one lookup_check at its end.
#pragma once

#include <stdint.h>

#include "base/span.h"
#include "base/status.h"

typedef struct {
  Span name, text; // they point into the caller's strings
  void *item;
  int64_t number;
} LookupEntry;

typedef struct {
  void *tree;
  bool out_of_memory;
} Lookup;

// Of several entries with one name, the first stays.
void lookup_add(Lookup *lookup, LookupEntry entry);

// NULL if there is none.
const LookupEntry *lookup_find(const Lookup *lookup, Span name);

Status lookup_check(const Lookup *lookup, Error *error);
void lookup_release(Lookup *lookup);
