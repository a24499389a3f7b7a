#include "boundary/evaluator.h"

#include "grid/periodic.h"

double evaluator_value(BCEvaluator *evaluator, Formula *formula, const double position[AXES],
                       bool counts) {
  double value;
  if (evaluator->status != STATUS_OK) return 0;
  const Status status =
      formula_evaluate(formula, position, evaluator->time, &value, evaluator->error);
  if (counts) evaluator->status = status;
  return status == STATUS_OK ? value : 0;
}

double evaluator_solid_value(BCEvaluator *evaluator, const Solid *solid, Formula *formula,
                             const double position[AXES], bool counts) {
  double original[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &evaluator->config->grid.axis[axis];
    original[axis] = position[axis];
    if (solid->wrap && along->periodic && shape_has_bounds(&solid->shape))
      original[axis] -= axis_length(along) *
                        round((position[axis] - solid->shape.middle[axis]) / axis_length(along));
  }
  return evaluator_value(evaluator, formula, original, counts);
}

double evaluator_note(BCEvaluator *evaluator, int axis, double velocity) {
  evaluator->largest[axis] = fmax(evaluator->largest[axis], fabs(velocity));
  return velocity;
}

double evaluator_solid_velocity(BCEvaluator *evaluator, int solid, const int64_t at[AXES], int axis,
                                bool counts) {
  const Case *config = evaluator->config;
  if (solid == NO_SOLID || !solid_surface(config, solid)->moves) return 0;
  double position[AXES];
  grid_position(&config->grid, wrapped_index(&config->grid, at).at, axis, position);
  const double value =
      evaluator_solid_value(evaluator, &config->solids.items[solid],
                            solid_surface(config, solid)->velocity[axis], position, counts);
  return counts ? evaluator_note(evaluator, axis, value) : value;
}

int moving_solid_near(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  if (!cut_cells->config->solids_move) return NO_SOLID;
  const int solid =
      cut_cells_solid_of(cut_cells, wrapped_index(&cut_cells->config->grid, at).at, axis);
  return solid_surface(cut_cells->config, solid)->moves ? solid : NO_SOLID;
}

int moving_solid_of(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  return cut_cells_aperture(cut_cells, at, axis) < 1 ? moving_solid_near(cut_cells, at, axis)
                                                     : NO_SOLID;
}
