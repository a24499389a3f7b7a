// Kernels on fields of any meaning. kernels/table.h explains the rows.
#pragma once

#include "kernels/fields/anderson.h"
#include "kernels/fields/copies.h"
#include "kernels/fields/sums.h"
#include "kernels/table.h"

SWEEP(fill, Fill, HOT, PLAIN);
SWEEP(add_constant, Fill, HOT, PLAIN);
SWEEP(copy, Copy, HOT, PLAIN);
SWEEP(copy_to_single, Copy, HOT, PLAIN);
SWEEP(add_single, Copy, HOT, PLAIN);
SWEEP(difference, Copy, HOT, PLAIN);
SWEEP(blend, Blend, HOT, PLAIN);
SWEEP(field_to_dense, CopyDense, HOT, PLAIN);
SWEEP(dense_to_field, CopyDense, HOT, PLAIN);

SWEEP(copy_listed, CopyListed, HOT, PLAIN);
SWEEP(set_listed, SetListed, HOT, PLAIN);
SWEEP(zero_listed, SetListed, HOT, PLAIN);
SWEEP(add_listed, SetListed, HOT, PLAIN);
SWEEP(pack_halo, MoveRuns, HOT, PLAIN);
SWEEP(unpack_halo, MoveRuns, HOT, PLAIN);
SWEEP(copy_halo, MoveRuns, HOT, PLAIN);

REDUCTION(field_total, FieldTotal, HOT, 1, 1, PLAIN);
REDUCTION(face_total, FieldTotal, PADDED, 1, 0, EACH_AXIS(PLAIN));
REDUCTION(field_largest, FieldTotal, HOT, 0, 1, PLAIN);
REDUCTION(field_has_bits, FieldTotal, HOT, 0, 1, PLAIN);
REDUCTION(field_search, FieldSearch, COLD, 0, 1, PLAIN);
REDUCTION(field_hash, FieldHash, TUNED, HASH_PIECES, 0, PLAIN);

REDUCTION(anderson_record, AndersonFields, HOT, ANDERSON_SUMS, 0, PLAIN, FOR_SCALAR,
          FOR_SCALAR | WITH_NORM);
REDUCTION(anderson_products, AndersonFields, PADDED, ANDERSON_BATCH, 0, PLAIN,
          FOR_SCALAR | WITH_NORM);
REDUCTION(anderson_mix, AndersonFields, HOT, 0, AXES, PLAIN, FOR_SCALAR, FOR_SCALAR | WITH_NORM);
SWEEP(anderson_fold, AndersonFields, HOT, SINGLE_ONLY, SINGLE_ONLY | FOR_SCALAR,
      SINGLE_ONLY | FOR_SCALAR | WITH_NORM);
