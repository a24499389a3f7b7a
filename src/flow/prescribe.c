#include "flow/prescribe.h"

#include "case/sheet.h"

typedef struct {
  Prescriber *by;
  Field field;
  Sheet *sheet; // staggered on the axis of the component
} Prescription;

static bool is_closed(const Prescription *what, const int64_t at[AXES]) {
  const Conditions *conditions = what->by->conditions;
  const int axis = what->sheet->staggered;
  return conditions->has_obstacles &&
         field_single_at(what->sheet->level, conditions->obstacles.aperture[axis], at) == 0;
}

static Status evaluate_at(const void *context, const int64_t at[AXES], double *value,
                          Error *error) {
  const Prescription *what = context;
  const int axis = what->sheet->staggered;
  const Boundary *boundary = survey_boundary_of(what->by->conditions->survey, at, axis);
  double found;
  *value = 0;
  if (boundary && boundary->type != BOUNDARY_OUTLET) return STATUS_OK;
  const Status status = sheet_evaluate(what->sheet, at, &found, error);
  if (status != STATUS_OK) return is_closed(what, at) ? STATUS_OK : status;
  what->by->largest[axis] = fmax(what->by->largest[axis], fabs(found));
  *value = found;
  return STATUS_OK;
}

void prescribe_closed_faces(const Level *level, Field normal, int axis) {
  for (int side = 0; side < SIDES; side++)
    if (!level->shape.ends[axis].is_open[side])
      level_fill_box(level, level_boundary_faces(level, axis, side), &normal, 1, 0);
}

static Status prescribe(const Prescription *what, Error *error) {
  Sheet *sheet = what->sheet;
  if (!formula_varies_in_space(sheet->formula)) {
    double value;
    TRY(formula_evaluate(sheet->formula, (double[AXES]){0}, sheet->time, &value, error));
    what->by->largest[sheet->staggered] = fabs(value);
    level_fill_box(sheet->level, sheet->box, &what->field, 1, value);
    prescribe_closed_faces(sheet->level, what->field, sheet->staggered);
    return STATUS_OK;
  }
  return sheet_compute_field(sheet, what->field, evaluate_at, what, error);
}

Status prescribe_vector(Prescriber *prescriber, Formula *const formulas[AXES],
                        const Field vector[AXES], Error *error) {
  const Level *level = prescriber->conditions->level;
  for (int axis = 0; axis < AXES; axis++) {
    if (prescriber->skips_lasting && !formula_varies_in_time(formulas[axis])) continue;
    prescriber->largest[axis] = 0;
    Sheet sheet = {formulas[axis], prescriber->time, level, level_unknowns(level, axis), axis};
    TRY(prescribe(&(Prescription){prescriber, vector[axis], &sheet}, error));
  }
  return STATUS_OK;
}
