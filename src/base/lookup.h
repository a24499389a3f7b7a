// A map from names to entries, as a balanced tree. A zeroed Lookup is empty and valid. A failed
// allocation is recorded, so a series of additions needs only one lookup_check at its end.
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

// Returns NULL if no entry has the name.
const LookupEntry *lookup_find(const Lookup *lookup, Span name);

Status lookup_check(const Lookup *lookup, Error *error);
void lookup_release(Lookup *lookup);
