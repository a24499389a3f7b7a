#include "boundary/formula_fields.h"

#include "formula/formula_field.h"

typedef struct {
  FormulaFields *owner;
  Field field;
  FormulaField *formula_field; // its `staggered` is the component's axis
} Component;

static bool is_closed(const Component *component, const int64_t at[AXES]) {
  const FlowBC *bc = component->owner->bc;
  const int axis = component->formula_field->staggered;
  return bc->has_ib &&
         field_single_at(component->formula_field->level, bc->ib.aperture[axis], at) == 0;
}

static Status evaluate_at(const void *context, const int64_t at[AXES], double *value,
                          Error *error) {
  const Component *component = context;
  const int axis = component->formula_field->staggered;
  const Boundary *boundary = cut_cells_boundary_of(component->owner->bc->cut_cells, at, axis);
  double found;
  *value = 0;
  if (boundary_fixes_normal_velocity(boundary)) return STATUS_OK;
  const Status status = formula_field_evaluate(component->formula_field, at, &found, error);
  if (status != STATUS_OK) return is_closed(component, at) ? STATUS_OK : status;
  component->owner->largest[axis] = fmax(component->owner->largest[axis], fabs(found));
  *value = found;
  return STATUS_OK;
}

void zero_closed_faces(const Level *level, Field normal, int axis) {
  for (int side = 0; side < SIDES; side++)
    if (!level->shape.ends[axis].is_open[side])
      level_fill_box(level, level_boundary_faces(level, axis, side), &normal, 1, 0);
}

static Status set_component(const Component *component, Error *error) {
  FormulaField *formula_field = component->formula_field;
  if (!formula_varies_in_space(formula_field->formula)) {
    double value;
    TRY(formula_evaluate(formula_field->formula, (double[AXES]){0}, formula_field->time, &value,
                         error));
    component->owner->largest[formula_field->staggered] = fabs(value);
    level_fill_box(formula_field->level, formula_field->box, &component->field, 1, value);
    zero_closed_faces(formula_field->level, component->field, formula_field->staggered);
    return STATUS_OK;
  }
  return formula_field_compute(formula_field, component->field, evaluate_at, component, error);
}

Status formula_fields_set_vector(FormulaFields *formula_fields, Formula *const formulas[AXES],
                                 const Field vector[AXES], Error *error) {
  const Level *level = formula_fields->bc->level;
  for (int axis = 0; axis < AXES; axis++) {
    if (formula_fields->skips_steady && !formula_varies_in_time(formulas[axis])) continue;
    formula_fields->largest[axis] = 0;
    FormulaField formula_field = {formulas[axis], formula_fields->time, level,
                                  level_unknowns(level, axis), axis};
    TRY(set_component(&(Component){formula_fields, vector[axis], &formula_field}, error));
  }
  return STATUS_OK;
}
