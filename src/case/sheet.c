#include "case/sheet.h"

#include <math.h>

// All threads or one, since OpenMP ends those that a smaller team leaves out.
enum { POINTS_WORTH_THREADS = 1000 };

static Status evaluate_with(const Sheet *sheet, Formula *formula, const int64_t at[AXES],
                            double *value, Error *error) {
  double position[AXES];
  grid_position(&sheet->level->shape.grid, at, sheet->staggered, position);
  return formula_evaluate(formula, position, sheet->time, value, error);
}

static void fill_share(const Sheet *sheet, int thread) {
  Formula *twin = formula_twin(sheet->formula, thread);
  const int64_t rows = box_extent(sheet->plane, 1), first = sheet->plane.lo[1];
  const Box share = box_with_range(sheet->plane, 1, first + rows * thread / sheet->threads,
                                   first + rows * (thread + 1) / sheet->threads);
  Error ignored;
  FOR_EACH_CELL(at, share) {
    double *value = &sheet->values[box_position(sheet->plane, at)];
    if (evaluate_with(sheet, twin, at, value, &ignored) != STATUS_OK) *value = NAN;
  }
}

Status sheet_evaluate(Sheet *sheet, const int64_t at[AXES], double *value, Error *error) {
  if (!box_contains(sheet->plane, at)) {
    sheet->plane = box_with_range(sheet->box, 2, at[2], at[2] + 1);
#pragma omp parallel for num_threads(sheet->threads)
    for (int thread = 0; thread < sheet->threads; thread++) fill_share(sheet, thread);
  }
  *value = sheet->values[box_position(sheet->plane, at)];
  return isnan(*value) ? evaluate_with(sheet, sheet->formula, at, value, error) : STATUS_OK;
}

Status sheet_compute_field(Sheet *sheet, Field field, PointFunction *function, const void *context,
                           Error *error) {
  const int64_t points = box_extent(sheet->box, 0) * box_extent(sheet->box, 1);
  sheet->threads = points >= POINTS_WORTH_THREADS ? sheet->level->world->threads : 1;
  sheet->plane = (Box){0};
  TRY(formula_make_twins(sheet->formula, sheet->threads, error));
  Arena scratch = {0};
  TRY_TAKE(&scratch, sheet->values, points, error);
  const Status status = field_compute(sheet->level, field, sheet->box, function, context, error);
  arena_release(&scratch);
  return status;
}
