// Disjoint sets of the numbers from 0, each named by its least member. `parents[n]` starts as n.
#pragma once

#include "base/portable.h"

INLINE int64_t union_find_root(int64_t *parents, int64_t member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

INLINE void union_find_join(int64_t *parents, int64_t one, int64_t other) {
  one = union_find_root(parents, one);
  other = union_find_root(parents, other);
  parents[max_int(one, other)] = min_int(one, other);
}
