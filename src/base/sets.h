// Disjoint sets of the numbers from 0, each named by its least member. `parents[n]` starts as n.
#pragma once

#include "base/portable.h"

INLINE int64_t set_of(int64_t *parents, int64_t member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

INLINE void sets_join(int64_t *parents, int64_t one, int64_t other) {
  one = set_of(parents, one);
  other = set_of(parents, other);
  parents[max_int(one, other)] = min_int(one, other);
}
