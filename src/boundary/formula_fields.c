#include "boundary/formula_fields.h"

#include "formula/formula_field.h"

typedef struct {
  const FlowBC *bc;
  int axis;
} Component;

static bool is_closed(const void *context, const int64_t at[AXES]) {
  const Component *component = context;
  const FlowBC *bc = component->bc;
  return bc->has_ib && field_single_at(bc->level, bc->ib.aperture[component->axis], at) == 0;
}

static void zero_fixed_faces(const void *context, Box row, double *values) {
  const Component *component = context;
  const int axis = component->axis;
  const GridAxis *along = &component->bc->level->shape.grid.axis[axis];
  for (int side = 0; side < SIDES && !along->periodic; side++) {
    const int64_t face = side * along->cells;
    const Box faces =
        box_with_range(row, axis, max_int(row.lo[axis], face), min_int(row.hi[axis], face + 1));
    FOR_EACH_CELL(at, faces)
      if (boundary_fixes_normal_velocity(cut_cells_boundary_of(component->bc->cut_cells, at, axis)))
        values[at[0] - row.lo[0]] = 0;
  }
}

void zero_closed_faces(const Level *level, Field normal, int axis) {
  for (int side = 0; side < SIDES; side++)
    if (!level->shape.ends[axis].is_open[side])
      level_fill_box(level, level_boundary_faces(level, axis, side), &normal, 1, 0);
}

static Status set_component(const FormulaField *formula_field, Field field, double *largest,
                            Error *error) {
  if (formula_varies_in_space(formula_field->formula))
    return formula_field_compute(formula_field, field, largest, error);
  double value;
  TRY(formula_evaluate(formula_field->formula, (double[AXES]){0}, formula_field->time, &value,
                       error));
  *largest = fabs(value);
  level_fill_box(formula_field->level, formula_field->box, &field, 1, value);
  zero_closed_faces(formula_field->level, field, formula_field->staggered);
  return STATUS_OK;
}

Status formula_fields_set_vector(FormulaFields *formula_fields, Formula *const formulas[AXES],
                                 const Field vector[AXES], Error *error) {
  const Level *level = formula_fields->bc->level;
  for (int axis = 0; axis < AXES; axis++) {
    if (formula_fields->skips_steady && !formula_varies_in_time(formulas[axis])) continue;
    formula_fields->largest[axis] = 0;
    const FormulaField formula_field = {.formula = formulas[axis],
                                        .time = formula_fields->time,
                                        .level = level,
                                        .box = level_unknowns(level, axis),
                                        .staggered = axis,
                                        .override = zero_fixed_faces,
                                        .is_excused = is_closed,
                                        .context = &(Component){formula_fields->bc, axis}};
    TRY(set_component(&formula_field, vector[axis], &formula_fields->largest[axis], error));
  }
  return STATUS_OK;
}
