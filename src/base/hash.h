// Non-cryptographic 64-bit hashes, for detecting changed bits.
#pragma once

#include "base/portable.h"

// The finaliser of the SplitMix64 generator (Steele, Lea & Flood): a bijection that mixes all bits.
INLINE uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

// The next two functions extend a hash, which may start as 0.
INLINE uint64_t hash_join(uint64_t hash, uint64_t more) {
  return scramble(scramble(hash + 1) ^ more);
}

INLINE uint64_t hash_bytes(uint64_t hash, const void *bytes, int64_t count) {
  for (int64_t first = 0; first < count; first += (int64_t)sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + first, (size_t)min_int(count - first, sizeof word));
    hash = hash_join(hash, word);
  }
  return hash_join(hash, (uint64_t)count);
}
