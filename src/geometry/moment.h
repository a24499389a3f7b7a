// Evaluates the velocities of boundaries and solids at one time.
#pragma once

#include "geometry/survey.h"

// It remembers its first failure, and gives zeros after it.
typedef struct {
  const Case *spec;
  double time;
  double largest[AXES]; // grows to the largest magnitude of each component that counted
  Status status;
  Error *error;
} Moment;

// Where it does not count, as deep in a solid, a formula need not be finite, and then gives 0.
double moment_value(Moment *moment, Formula *formula, const double position[AXES], bool counts);

// The same for a formula of a solid. An image has the values of the solid itself.
double moment_solid_value(Moment *moment, const Solid *solid, Formula *formula,
                          const double position[AXES], bool counts);

// Counts a component towards `largest`, and returns it.
double moment_note(Moment *moment, int axis, double velocity);

// A component of the velocity of a solid, or NO_SOLID, at the centre of the face that stores it.
double moment_solid_velocity(Moment *moment, int solid, const int64_t at[AXES], int axis,
                             bool counts);

// The solid nearest to a face if it moves, or else NO_SOLID; the second gives an open face none.
int moving_solid_near(Survey *survey, const int64_t at[AXES], int axis);
int moving_solid_of(Survey *survey, const int64_t at[AXES], int axis);
