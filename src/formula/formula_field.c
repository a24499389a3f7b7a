#include "formula/formula_field.h"

#include <math.h>
#include <omp.h>

enum { POINTS_WORTH_THREADS = 4096, POINTS_OF_A_SLAB = 1 << 21, POINTS_OF_A_PIECE = 512 };

// Some planes of the box, in the field's precision. A value is NaN where the formula fails.
typedef struct {
  Box box;
  Precision precision;
  void *values;
  _Atomic bool has_failed;
} Slab;

static void store(const Slab *slab, int64_t position, double value) {
  if (slab->precision == PRECISION_DOUBLE)
    ((double *)slab->values)[position] = value;
  else
    ((float *)slab->values)[position] = (float)value;
}

static bool has_failed_at(const Slab *slab, int64_t position) {
  return slab->precision == PRECISION_DOUBLE ? isnan(((double *)slab->values)[position])
                                             : isnan(((float *)slab->values)[position]);
}

// Fills a short piece of a row, and returns the largest magnitude.
static double fill_piece(const FormulaField *sampler, Slab *slab, const double *xs, Box piece,
                         RowMemo *memo) {
  const int64_t count = box_extent(piece, 0), first = box_position(slab->box, piece.lo);
  double position[AXES], values[POINTS_OF_A_PIECE], largest = 0;
  grid_position(&sampler->level->shape.grid, piece.lo, sampler->staggered, position);
  formula_evaluate_row(sampler->formula, position, sampler->time,
                       xs + (piece.lo[0] - slab->box.lo[0]), count, memo, values);
  if (sampler->override) sampler->override(sampler->context, piece, values);
  for (int64_t n = 0; n < count; n++) {
    if (isnan(values[n])) slab->has_failed = true;
    if (fabs(values[n]) > largest) largest = fabs(values[n]);
    store(slab, first + n, values[n] - sampler->offset);
  }
  return largest;
}

// The first thread uploads the slab before, while the others begin on this one.
static double fill_slab(const FormulaField *sampler, Slab *slab, const double *xs, Field field,
                        const Slab *before) {
  const Box box = slab->box;
  const int64_t height = box_extent(box, 1), rows = height * box_extent(box, 2);
  double largest = 0;
#pragma omp parallel reduction(max : largest) if (box_cells(box) >= POINTS_WORTH_THREADS)
  {
    if (omp_get_thread_num() == 0) field_upload(sampler->level, field, before->box, before->values);
    RowMemo memo;
    memo.xs = NULL;
    for (int64_t x = box.lo[0]; x < box.hi[0]; x += POINTS_OF_A_PIECE) {
#pragma omp for schedule(dynamic, 8) nowait
      for (int64_t row = 0; row < rows; row++) {
        const int64_t y = box.lo[1] + row % height, z = box.lo[2] + row / height;
        const Box piece = {{x, y, z}, {min_int(x + POINTS_OF_A_PIECE, box.hi[0]), y + 1, z + 1}};
        largest = fmax(largest, fill_piece(sampler, slab, xs, piece, &memo));
      }
    }
  }
  return largest;
}

static Status mend_slab(const FormulaField *sampler, const Slab *slab, double *largest,
                        Error *error) {
  FOR_EACH_CELL(at, slab->box) {
    double position[AXES], value = 0;
    if (!has_failed_at(slab, box_position(slab->box, at))) continue;
    grid_position(&sampler->level->shape.grid, at, sampler->staggered, position);
    if (!sampler->is_excused(sampler->context, at))
      TRY(formula_evaluate(sampler->formula, position, sampler->time, &value, error));
    *largest = fmax(*largest, fabs(value));
    store(slab, box_position(slab->box, at), value - sampler->offset);
  }
  return STATUS_OK;
}

static Status fill_box(const FormulaField *sampler, Field field, double *largest, Arena *scratch,
                       Error *error) {
  const Box box = sampler->box;
  const int64_t plane = box_extent(box, 0) * box_extent(box, 1);
  const int64_t planes = min_int(divide_up(POINTS_OF_A_SLAB, plane), box_extent(box, 2));
  double *xs;
  TRY_ALLOC(scratch, xs, box_extent(box, 0), error);
  for (int64_t x = box.lo[0]; x < box.hi[0]; x++)
    xs[x - box.lo[0]] = axis_position(sampler->level->shape.grid.axis, x, sampler->staggered == 0);
  Slab slabs[2] = {{.precision = field.precision}, {.precision = field.precision}};
  int turn = 0;
  for (int64_t z = box.lo[2]; z < box.hi[2]; z += planes, turn = 1 - turn) {
    Slab *slab = &slabs[turn];
    if (!slab->values)
      slab->values = arena_alloc(scratch, planes * plane, precision_bytes(field.precision), error);
    if (!slab->values) return STATUS_SYSTEM;
    slab->box = box_with_range(box, 2, z, min_int(z + planes, box.hi[2]));
    slab->has_failed = false;
    *largest = fmax(*largest, fill_slab(sampler, slab, xs, field, &slabs[1 - turn]));
    if (slab->has_failed) TRY(mend_slab(sampler, slab, largest, error));
  }
  field_upload(sampler->level, field, slabs[1 - turn].box, slabs[1 - turn].values);
  return STATUS_OK;
}

Status formula_field_compute(const FormulaField *sampler, Field field, double *largest,
                             Error *error) {
  *largest = 0;
  if (box_cells(sampler->box) == 0) return STATUS_OK;
  Arena scratch = {0};
  const Status status = fill_box(sampler, field, largest, &scratch, error);
  arena_release(&scratch);
  return status;
}
