// Evaluates the velocities of boundaries and solids at one time.
#pragma once

#include "geometry/cut_cells.h"

// It remembers its first failure, and gives zeros after it.
typedef struct {
  const Case *config;
  double time;
  double largest[AXES]; // grows to the largest magnitude of each component that counted
  Status status;
  Error *error;
} BCEvaluator;

// Where it does not count, as deep in a solid, a formula need not be finite, and then gives 0.
double evaluator_value(BCEvaluator *evaluator, Formula *formula, const double position[AXES],
                       bool counts);

// The same for a formula of a solid. An image has the values of the solid itself.
double evaluator_solid_value(BCEvaluator *evaluator, const Solid *solid, Formula *formula,
                             const double position[AXES], bool counts);

// Counts a component towards `largest`, and returns it.
double evaluator_note(BCEvaluator *evaluator, int axis, double velocity);

// A component of the velocity of a solid, or NO_SOLID, at the centre of the face that stores it.
double evaluator_solid_velocity(BCEvaluator *evaluator, int solid, const int64_t at[AXES], int axis,
                                bool counts);

// The solid nearest to a face if it moves, or else NO_SOLID; the second gives an open face none.
int moving_solid_near(CutCells *cut_cells, const int64_t at[AXES], int axis);
int moving_solid_of(CutCells *cut_cells, const int64_t at[AXES], int axis);
