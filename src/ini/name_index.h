// Finds the few of many names that a text may begin with. Names may stand in quotes, and may have
// any characters, so they are filed under what precedes their first dot or quote. A zeroed
// NameIndex is empty and valid.
#pragma once

#include "base/arena.h"
#include "base/lookup.h"

typedef struct NamedItem {
  const struct NamedItem *next; // with the same key
  int kind, number;
} NamedItem;

typedef struct {
  Lookup by_key;
  Arena arena;
} NameIndex;

// The name must last as long as the index.
Status name_index_add(NameIndex *index, Span name, NamedItem item, Error *error);

// Returns the first of a chain of items, or NULL. It has all whose name the text begins with, if a
// dot or the text's end follows that, and may have others.
const NamedItem *name_index_find(const NameIndex *index, Span text);

void name_index_release(NameIndex *index);
