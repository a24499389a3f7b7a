#include "boundary/evaluator.h"

#include "grid/periodic.h"

double evaluator_value(BCEvaluator *evaluator, Formula *formula, const double position[AXES],
                       bool is_required) {
  double value;
  if (evaluator->status != STATUS_OK) return 0;
  const Status status =
      formula_evaluate(formula, position, evaluator->time, &value, evaluator->error);
  if (is_required) evaluator->status = status;
  return status == STATUS_OK ? value : 0;
}

double evaluator_surface_value(BCEvaluator *evaluator, const Surface *surface, Formula *formula,
                               const double position[AXES], bool is_required) {
  const Solid *solid = surface->solid;
  double original[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &evaluator->config->grid.axis[axis];
    original[axis] = position[axis];
    if (solid && solid->wrap && along->periodic && shape_has_bounds(&solid->shape))
      original[axis] -= axis_length(along) *
                        round((position[axis] - solid->shape.middle[axis]) / axis_length(along));
  }
  return evaluator_value(evaluator, formula, original, is_required);
}

double evaluator_turning(BCEvaluator *evaluator, const Surface *surface, const double foot[AXES],
                         const float normal[AXES], double distance, int component) {
  double change = 0;
  for (int side = 0; side < SIDES; side++) {
    double beside[AXES];
    for (int axis = 0; axis < AXES; axis++)
      beside[axis] =
          foot[axis] + 0.5 * outward(side) * distance *
                           ((axis == component) - (double)normal[component] * normal[axis]);
    for (int axis = 0; axis < AXES; axis++)
      if (formula_varies_in_space(surface->velocity[axis]))
        change -=
            outward(side) * (double)normal[axis] *
            evaluator_surface_value(evaluator, surface, surface->velocity[axis], beside, false);
  }
  return change;
}

double evaluator_track(BCEvaluator *evaluator, int axis, double velocity) {
  evaluator->largest[axis] = fmax(evaluator->largest[axis], fabs(velocity));
  return velocity;
}

double evaluator_wall_velocity(BCEvaluator *evaluator, const Surface *surface,
                               const int64_t at[AXES], int axis, bool is_required) {
  const Grid *grid = &evaluator->config->grid;
  if (!surface || !surface->moves || !surface_is_wall(surface)) return 0;
  double position[AXES];
  grid_position(grid, wrapped_index(grid, at).at, axis, position);
  const double value =
      evaluator_surface_value(evaluator, surface, surface->velocity[axis], position, is_required);
  return is_required ? evaluator_track(evaluator, axis, value) : value;
}

const Surface *moving_surface_near(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  const Case *config = cut_cells->config;
  if (!config->walls_move) return NULL;
  const Surface *surface =
      cut_cells_surface_of(cut_cells, wrapped_index(&config->grid, at).at, axis);
  return surface->moves && surface_is_wall(surface) ? surface : NULL;
}

const Surface *moving_surface_of(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  return cut_cells_aperture(cut_cells, at, axis) < 1 ? moving_surface_near(cut_cells, at, axis)
                                                     : NULL;
}
