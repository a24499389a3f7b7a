#include "formula/formula_field.h"

#include <math.h>

// A plane uses all threads or one, since OpenMP terminates the threads that a smaller team leaves
// out.
enum { POINTS_WORTH_THREADS = 1000 };

static Status evaluate_with(const FormulaField *sampler, Formula *formula, const int64_t at[AXES],
                            double *value, Error *error) {
  double position[AXES];
  grid_position(&sampler->level->shape.grid, at, sampler->staggered, position);
  return formula_evaluate(formula, position, sampler->time, value, error);
}

static void fill_rows(const FormulaField *sampler, int thread) {
  Formula *copy = formula_thread_copy(sampler->formula, thread);
  const int64_t rows = box_extent(sampler->plane, 1), first = sampler->plane.lo[1];
  const Box own_rows = box_with_range(sampler->plane, 1, first + rows * thread / sampler->threads,
                                      first + rows * (thread + 1) / sampler->threads);
  Error ignored;
  FOR_EACH_CELL(at, own_rows) {
    double *value = &sampler->values[box_position(sampler->plane, at)];
    if (evaluate_with(sampler, copy, at, value, &ignored) != STATUS_OK) *value = NAN;
  }
}

Status formula_field_evaluate(FormulaField *sampler, const int64_t at[AXES], double *value,
                              Error *error) {
  if (!box_contains(sampler->plane, at)) {
    sampler->plane = box_with_range(sampler->box, 2, at[2], at[2] + 1);
#pragma omp parallel for num_threads(sampler->threads)
    for (int thread = 0; thread < sampler->threads; thread++) fill_rows(sampler, thread);
  }
  *value = sampler->values[box_position(sampler->plane, at)];
  return isnan(*value) ? evaluate_with(sampler, sampler->formula, at, value, error) : STATUS_OK;
}

Status formula_field_compute(FormulaField *sampler, Field field, PointFunction *function,
                             const void *context, Error *error) {
  const int64_t points = box_extent(sampler->box, 0) * box_extent(sampler->box, 1);
  sampler->threads = points >= POINTS_WORTH_THREADS ? sampler->level->world->threads : 1;
  sampler->plane = (Box){0};
  TRY(formula_make_thread_copies(sampler->formula, sampler->threads, error));
  Arena scratch = {0};
  TRY_ALLOC(&scratch, sampler->values, points, error);
  const Status status =
      field_compute(sampler->level, field, sampler->box, function, context, error);
  arena_release(&scratch);
  return status;
}
