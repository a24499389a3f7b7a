// Sums and maxima that describe fields.
#pragma once

#include "base/hash.h"
#include "kernels/access.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

typedef struct {
  Field field;
} FieldTotal;

// Finds the plain sum and the largest magnitude.
INLINE void field_total_cell(const FieldTotal *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  terms->sums[0] = terms->maxima[0] = load(args->field, cell);
}

INLINE void field_largest_cell(const FieldTotal *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  terms->maxima[0] = load(args->field, cell);
}

// The maximum is 1 if any value is other than +0.
INLINE void field_has_bits_cell(const FieldTotal *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  terms->maxima[0] = bits_of((double)load(args->field, cell)) != 0;
}

// Finds the volume integral of the velocity on the faces of the variant's axis.
INLINE void face_total_cell(const FieldTotal *args, Cell cell, int variant, Terms *terms) {
  terms->sums[0] =
      (double)control_volume(cell, variant_axis(variant)) * (double)load(args->field, cell);
}

typedef struct {
  Field field;
  Box whole; // the points of all ranks
  double threshold;
} FieldSearch;

// Finds the first point whose magnitude is NaN or at least the threshold. The maximum is the number
// of points from that one to the end, or zero if there is none.
INLINE void field_search_cell(const FieldSearch *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const bool found = !((double)magnitude(load(args->field, cell)) < args->threshold);
  terms->maxima[0] =
      found ? (double)(box_cells(args->whole) - box_position(args->whole, cell.at)) : 0;
}

typedef struct {
  Field field;
  Box whole;
} FieldHash;

// Each value is hashed with its position. The hashes are summed in pieces that doubles hold
// exactly.
enum { HASH_PIECES = 3, HASH_PIECE_BITS = 22 };

INLINE int32_t field_hash_piece(const FieldHash *args, Cell cell, int piece) {
  const double value = load(args->field, cell);
  const int64_t bits = value == value ? bits_of(value) : -1; // Devices differ in their NaNs.
  const uint64_t position = scramble((uint64_t)box_position(args->whole, cell.at) + 1);
  const uint64_t hash = scramble(position ^ (uint64_t)bits);
  return (int32_t)((hash >> (piece * HASH_PIECE_BITS)) & ((1U << HASH_PIECE_BITS) - 1));
}

INLINE void field_hash_cell(const FieldHash *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  UNROLLED for (int piece = 0; piece < HASH_PIECES; piece++) terms->sums[piece] =
      field_hash_piece(args, cell, piece);
}
