#include "ini/name_index.h"

static Span key_of(Span text) {
  while (text.length > 0 && (text.start[0] == '"' || text.start[0] == '\''))
    text = span_between(text.start + 1, span_end(text));
  return span_between(text.start, span_find(text, ".\"'"));
}

Status name_index_add(NameIndex *index, Span name, NamedItem item, Error *error) {
  NamedItem *added;
  TRY_ALLOC(&index->arena, added, 1, error);
  *added = (NamedItem){NULL, item.kind, item.number};
  const LookupEntry *known = lookup_find(&index->by_key, key_of(name));
  if (known) {
    NamedItem *first = known->item;
    added->next = first->next;
    first->next = added;
  } else {
    lookup_add(&index->by_key, (LookupEntry){key_of(name), .item = added});
  }
  return lookup_check(&index->by_key, error);
}

const NamedItem *name_index_find(const NameIndex *index, Span text) {
  const LookupEntry *known = lookup_find(&index->by_key, key_of(text));
  return known ? known->item : NULL;
}

void name_index_release(NameIndex *index) {
  lookup_release(&index->by_key);
  arena_release(&index->arena);
}
