// Shortens an automatic step until it also suits what walls, forces and the formulas of scalars
// will do during it. They are sampled at its ends and at one time between.
#pragma once

#include "flow/plausible.h"
#include "flow/stepping.h"

// An automatic step has collapsed if it is this share of the time that has passed.
#define COLLAPSED_STEP 1e-9

typedef struct {
  Flow *flow;
  int count;                    // of signals: the Driving, and then a few for each scalar
  double *strongest;            // so far; state
  double *start, *inside, *end; // scratch
} Foresight;

// Adds its entries to the flow's state. Not collective.
Status foresight_create(Foresight *foresight, Flow *flow, Error *error);

// As Rates.driving, for the formulas as they were last evaluated.
double foresight_driving_rate(const Flow *flow);

// The largest given speed so far, for each axis. Not collective.
const double *foresight_strongest_walls(const Foresight *foresight);

// Call after each step. Not collective.
void foresight_note(const Foresight *foresight);

// `previous` is the natural length of the step before, or 0. Collective, and fails if a formula
// does.
Status foresight_shorten(const Foresight *foresight, Rates rates, double previous, double *natural,
                         Error *error);

// The scalar whose formulas changed most in the last step, if that was much, and more than any wall
// or force did; or else NO_SCALAR. Collective, and fails if a formula does.
Status foresight_find_steepest(const Foresight *foresight, int *scalar, Error *error);
