#include "base/lookup.h"

#include <search.h>

#include "base/list.h"

static int compare_names(const void *first, const void *second) {
  const Span one = ((const LookupEntry *)first)->name, other = ((const LookupEntry *)second)->name;
  return one.length == other.length ? memcmp(one.start, other.start, one.length)
                                    : ORDER_OF(one.length, other.length);
}

void lookup_add(Lookup *lookup, LookupEntry entry) {
  LookupEntry *copy = malloc(sizeof *copy);
  if (copy) *copy = entry;
  LookupEntry **node = copy ? (LookupEntry **)tsearch(copy, &lookup->tree, compare_names) : NULL;
  lookup->out_of_memory |= !node;
  if (!node || *node != copy) free(copy);
}

const LookupEntry *lookup_find(const Lookup *lookup, Span name) {
  LookupEntry **node = (LookupEntry **)tfind(&(LookupEntry){name}, &lookup->tree, compare_names);
  return node ? *node : NULL;
}

Status lookup_check(const Lookup *lookup, Error *error) {
  return lookup->out_of_memory ? FAIL(error, STATUS_SYSTEM, "out of memory for a list of names")
                               : STATUS_OK;
}

void lookup_release(Lookup *lookup) {
  tdestroy(lookup->tree, free);
  *lookup = (Lookup){0};
}
