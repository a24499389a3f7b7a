// Evaluates the formulas of boundary conditions at one time. Nothing here is collective.
#pragma once

#include "geometry/cut_cells.h"

// An evaluator remembers its first failure, and returns zeros from then on.
typedef struct {
  const Case *config;
  double time;
  double largest[AXES]; // the largest magnitude so far of each required velocity component
  Status status;
  Error *error;
} BCEvaluator;

// A value that is not finite is a failure if `is_required`. Otherwise, as deep inside a solid, it
// counts as 0.
double evaluator_value(BCEvaluator *evaluator, Formula *formula, const double position[AXES],
                       bool is_required);

// Like evaluator_value, for a formula of a surface. A periodic image of a solid takes the values of
// the original.
double evaluator_surface_value(BCEvaluator *evaluator, const Surface *surface, Formula *formula,
                               const double position[AXES], bool is_required);

// Fluid that a curved surface does not shear still turns with it. This returns how much one
// component of that fluid's velocity changes from the surface's point `foot` to a distance d along
// the normal n. It is -d times the tangential gradient of u . n, for a fixed n.
double evaluator_turning(BCEvaluator *evaluator, const Surface *surface, const double foot[AXES],
                         const float normal[AXES], double distance, int component);

// Includes a velocity component in `largest`, and returns it.
double evaluator_track(BCEvaluator *evaluator, int axis, double velocity);

// Returns a solid's velocity normal to a face, at the face's centre. It is 0 if `surface` is NULL.
double evaluator_wall_velocity(BCEvaluator *evaluator, const Surface *surface,
                               const int64_t at[AXES], int axis, bool is_required);

// Returns the surface of the solid nearest to a face if it moves, or else NULL.
const Surface *moving_surface_near(CutCells *cut_cells, const int64_t at[AXES], int axis);

// Like moving_surface_near, but NULL for a face that is fully open.
const Surface *moving_surface_of(CutCells *cut_cells, const int64_t at[AXES], int axis);
