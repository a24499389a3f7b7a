#include "boundary/patch_inlets.h"

#include "geometry/patch_openings.h"

InletPoint inlet_point_at(const PatchProfiles *profiles, const CutCells *cut_cells, int surface,
                          const double at[AXES], const double normal[AXES]) {
  const int64_t opening = patch_opening_near(cut_cells, surface, at);
  const double length = sqrt(dot(normal, normal));
  InletPoint point = {.inlet = &cut_cells->config->surfaces.items[surface],
                      .profile = opening < 0 ? NULL : &profiles->items[opening],
                      .at = {at[0], at[1], at[2]}};
  for (int axis = 0; axis < AXES && length > 0; axis++) point.normal[axis] = normal[axis] / length;
  point.shape = point.profile ? patch_profile_shape(point.profile, at) : 0;
  return point;
}

void inlet_point_velocity(const InletPoint *point, BCEvaluator *evaluator, bool is_required,
                          double velocity[AXES]) {
  const Surface *inlet = point->inlet;
  const double *normal = point->profile && patch_profile_is_developed(point->profile)
                             ? point->profile->frame[0]
                             : point->normal;
  for (int axis = 0; axis < AXES; axis++)
    velocity[axis] = inlet->flow_rate && !inlet->moves
                         ? -normal[axis]
                         : evaluator_surface_value(evaluator, inlet, inlet->velocity[axis],
                                                   point->at, is_required);
}

double inlet_point_fluctuation(const InletPoint *point, const BCEvaluator *evaluator,
                               const double direction[AXES]) {
  double sum = 0;
  for (int axis = 0; axis < AXES && point->profile; axis++)
    if (direction[axis] != 0 && !axis_is_flat(&evaluator->config->grid.axis[axis]))
      sum += direction[axis] *
             synthetic_eddies_velocity(&point->profile->eddies, point->at, evaluator->time, axis);
  return sum;
}
