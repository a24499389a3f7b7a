// The velocity that is given at a point of a patch on a solid. Nothing here is collective.
#pragma once

#include "boundary/evaluator.h"
#include "inflow/patch_profiles.h"

typedef struct {
  const Surface *inlet;
  const PatchProfile *profile; // of its opening
  double at[AXES];
  double normal[AXES]; // a unit vector, out of the fluid
  double shape;        // the factor that a developed profile puts on the velocity, or 1
} InletPoint;

// `normal` may have any length. `profile` is NULL if the patch has no opening.
InletPoint inlet_point_at(const PatchProfiles *profiles, const CutCells *cut_cells, int surface,
                          const double at[AXES], const double normal[AXES]);

// The velocity before it is shaped and scaled. An inlet with only a flow rate has a unit vector
// into the fluid.
void inlet_point_velocity(const InletPoint *point, BCEvaluator *evaluator, bool is_required,
                          double velocity[AXES]);

// The component of the synthetic eddies' fluctuation along a unit vector, with a variance of 1.
double inlet_point_fluctuation(const InletPoint *point, const BCEvaluator *evaluator,
                               const double direction[AXES]);
