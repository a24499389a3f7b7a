#include "boundary/formula_fields.h"

#include "formula/formula_field.h"

typedef struct {
  FormulaFields *by;
  Field field;
  FormulaField *formula_field; // staggered on the axis of the component
} Prescription;

static bool is_closed(const Prescription *what, const int64_t at[AXES]) {
  const FlowBC *bc = what->by->bc;
  const int axis = what->formula_field->staggered;
  return bc->has_ib && field_single_at(what->formula_field->level, bc->ib.aperture[axis], at) == 0;
}

static Status evaluate_at(const void *context, const int64_t at[AXES], double *value,
                          Error *error) {
  const Prescription *what = context;
  const int axis = what->formula_field->staggered;
  const Boundary *boundary = cut_cells_boundary_of(what->by->bc->cut_cells, at, axis);
  double found;
  *value = 0;
  if (boundary_fixes_normal_velocity(boundary)) return STATUS_OK;
  const Status status = formula_field_evaluate(what->formula_field, at, &found, error);
  if (status != STATUS_OK) return is_closed(what, at) ? STATUS_OK : status;
  what->by->largest[axis] = fmax(what->by->largest[axis], fabs(found));
  *value = found;
  return STATUS_OK;
}

void zero_closed_faces(const Level *level, Field normal, int axis) {
  for (int side = 0; side < SIDES; side++)
    if (!level->shape.ends[axis].is_open[side])
      level_fill_box(level, level_boundary_faces(level, axis, side), &normal, 1, 0);
}

static Status set_component(const Prescription *what, Error *error) {
  FormulaField *formula_field = what->formula_field;
  if (!formula_varies_in_space(formula_field->formula)) {
    double value;
    TRY(formula_evaluate(formula_field->formula, (double[AXES]){0}, formula_field->time, &value,
                         error));
    what->by->largest[formula_field->staggered] = fabs(value);
    level_fill_box(formula_field->level, formula_field->box, &what->field, 1, value);
    zero_closed_faces(formula_field->level, what->field, formula_field->staggered);
    return STATUS_OK;
  }
  return formula_field_compute(formula_field, what->field, evaluate_at, what, error);
}

Status formula_fields_set_vector(FormulaFields *formula_fields, Formula *const formulas[AXES],
                                 const Field vector[AXES], Error *error) {
  const Level *level = formula_fields->bc->level;
  for (int axis = 0; axis < AXES; axis++) {
    if (formula_fields->skips_lasting && !formula_varies_in_time(formulas[axis])) continue;
    formula_fields->largest[axis] = 0;
    FormulaField formula_field = {formulas[axis], formula_fields->time, level,
                                  level_unknowns(level, axis), axis};
    TRY(set_component(&(Prescription){formula_fields, vector[axis], &formula_field}, error));
  }
  return STATUS_OK;
}
