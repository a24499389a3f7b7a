#include "flow/prescribe.h"

#include "grid/field_io.h"

typedef struct {
  Prescriber *by;
  const Level *level;
  Field field;
  int axis;
  Formula *formula;
} Prescription;

static bool is_closed(const Prescription *what, const int64_t at[AXES]) {
  const Conditions *conditions = what->by->conditions;
  return conditions->has_obstacles &&
         field_single_at(what->level, conditions->obstacles.aperture[what->axis], at) == 0;
}

static Status evaluate_at(const void *context, const int64_t at[AXES], double *value,
                          Error *error) {
  const Prescription *what = context;
  const Boundary *boundary = survey_boundary_of(what->by->conditions->survey, at, what->axis);
  double position[AXES], found;
  *value = 0;
  if (boundary && boundary->type != BOUNDARY_OUTLET) return STATUS_OK;
  grid_position(&what->level->shape.grid, at, what->axis, position);
  const Status status = formula_evaluate(what->formula, position, what->by->time, &found, error);
  if (status != STATUS_OK) return is_closed(what, at) ? STATUS_OK : status;
  what->by->largest[what->axis] = fmax(what->by->largest[what->axis], fabs(found));
  *value = found;
  return STATUS_OK;
}

void prescribe_closed_faces(const Level *level, Field normal, int axis) {
  for (int side = 0; side < SIDES; side++)
    if (!level->shape.ends[axis].is_open[side])
      level_fill_box(level, level_boundary_faces(level, axis, side), &normal, 1, 0);
}

static Status prescribe(const Prescription *what, Error *error) {
  const Box box = level_unknowns(what->level, what->axis);
  if (!formula_varies_in_space(what->formula)) {
    double value;
    TRY(formula_evaluate(what->formula, (double[AXES]){0}, what->by->time, &value, error));
    what->by->largest[what->axis] = fabs(value);
    level_fill_box(what->level, box, &what->field, 1, value);
    prescribe_closed_faces(what->level, what->field, what->axis);
    return STATUS_OK;
  }
  return field_compute(what->level, what->field, box, evaluate_at, what, error);
}

Status prescribe_vector(Prescriber *prescriber, Formula *const formulas[AXES],
                        const Field vector[AXES], Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    if (prescriber->skips_lasting && !formula_varies_in_time(formulas[axis])) continue;
    prescriber->largest[axis] = 0;
    TRY(prescribe(&(Prescription){prescriber, prescriber->conditions->level, vector[axis], axis,
                                  formulas[axis]},
                  error));
  }
  return STATUS_OK;
}
