// The CPU's tuned loop for the hash of a field.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/fields/sums.h"

// A hash's terms are small integers, which need no batch to add up exactly.
INLINE void field_hash_rows(const Sweep *shared, const FieldHash *arguments, int64_t first_row,
                            int64_t end_row, Reduction *reduction) {
  const Sweep sweep = *shared;
  const FieldHash args = *arguments;
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {
    int64_t sums[HASH_PIECES] = {0};
    for (int64_t place = row.first; place < row.end; place++) {
      const Cell cell = sweep_cell(&sweep, row.half, place, row.y, row.z);
      UNROLLED for (int n = 0; n < HASH_PIECES; n++) sums[n] += field_hash_piece(&args, cell, n);
    }
    for (int n = 0; n < HASH_PIECES; n++) reduction_add(reduction, n, (double)sums[n]);
  }
}
