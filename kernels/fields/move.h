// The entries of the lists by which halo exchanges move values.
#pragma once

#include "base/portable.h"

enum { MAX_LISTED_FIELDS = 10 };

// A move copies one element, or RUN_LENGTH consecutive ones.
enum { RUN_LENGTH = 8 };

typedef struct {
  int64_t from, to, length;
} Move;
