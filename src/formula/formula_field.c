#include "formula/formula_field.h"

#include <math.h>

// All threads or one, since OpenMP ends those that a smaller team leaves out.
enum { POINTS_WORTH_THREADS = 1000 };

static Status evaluate_with(const FormulaField *formula_field, Formula *formula,
                            const int64_t at[AXES], double *value, Error *error) {
  double position[AXES];
  grid_position(&formula_field->level->shape.grid, at, formula_field->staggered, position);
  return formula_evaluate(formula, position, formula_field->time, value, error);
}

static void fill_fraction(const FormulaField *formula_field, int thread) {
  Formula *copy = formula_thread_copy(formula_field->formula, thread);
  const int64_t rows = box_extent(formula_field->plane, 1), first = formula_field->plane.lo[1];
  const Box fraction =
      box_with_range(formula_field->plane, 1, first + rows * thread / formula_field->threads,
                     first + rows * (thread + 1) / formula_field->threads);
  Error ignored;
  FOR_EACH_CELL(at, fraction) {
    double *value = &formula_field->values[box_position(formula_field->plane, at)];
    if (evaluate_with(formula_field, copy, at, value, &ignored) != STATUS_OK) *value = NAN;
  }
}

Status formula_field_evaluate(FormulaField *formula_field, const int64_t at[AXES], double *value,
                              Error *error) {
  if (!box_contains(formula_field->plane, at)) {
    formula_field->plane = box_with_range(formula_field->box, 2, at[2], at[2] + 1);
#pragma omp parallel for num_threads(formula_field->threads)
    for (int thread = 0; thread < formula_field->threads; thread++)
      fill_fraction(formula_field, thread);
  }
  *value = formula_field->values[box_position(formula_field->plane, at)];
  return isnan(*value) ? evaluate_with(formula_field, formula_field->formula, at, value, error)
                       : STATUS_OK;
}

Status formula_field_compute(FormulaField *formula_field, Field field, PointFunction *function,
                             const void *context, Error *error) {
  const int64_t points = box_extent(formula_field->box, 0) * box_extent(formula_field->box, 1);
  formula_field->threads =
      points >= POINTS_WORTH_THREADS ? formula_field->level->world->threads : 1;
  formula_field->plane = (Box){0};
  TRY(formula_make_thread_copies(formula_field->formula, formula_field->threads, error));
  Arena scratch = {0};
  TRY_ALLOC(&scratch, formula_field->values, points, error);
  const Status status =
      field_compute(formula_field->level, field, formula_field->box, function, context, error);
  arena_release(&scratch);
  return status;
}
