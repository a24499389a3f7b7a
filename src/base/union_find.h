// Union-find (disjoint sets) on the integers from 0, with path halving. A set's root is its
// smallest member. The caller initialises parents[n] = n.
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
