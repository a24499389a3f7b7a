// Measures a steady flow's residuals, and estimates its error from them and from the last cycles.
#pragma once

#include "flow/report.h"
#include "flow/watch.h"

// The residuals of the flow and its buoyant scalars, in the case's units.
typedef struct {
  double rms[NORM_SUMS];
  double jacobi_step; // the largest change that they ask of a single velocity
  double speed;       // the largest velocity component, or the least speed if that is more
  double weight;      // a speed, that makes accelerations of the other equations' residuals
  double scalar_rate; // the sum of the scalars' residuals, each over its range
  double scalar_step; // as jacobi_step, over the range
} Residuals;

// All of them as one acceleration.
double residuals_combined(const Residuals *residuals);

typedef struct {
  Fas *fas;
  const Watch *watch;
  double force;             // the largest acceleration that pressure cannot balance
  double rounding;          // what a balanced one leaves of the momentum residuals
  double *first_magnitudes; // of each scalar; state
  double *scalar_residuals; // as in Report
} Estimate;

// Takes the memory, and adds its entries to the flow's state. Not collective.
Status estimate_create(Estimate *estimate, Fas *fas, const Watch *watch, Error *error);

// Takes the body force's largest components, and the most that the pressure leaves of it.
void estimate_note_force(Estimate *estimate, const double largest[AXES], double unbalanced);

// Call when a run begins, unless it continues.
void estimate_note_scalars(const Estimate *estimate);

// The largest of the walls, the inlets and the means that are held.
double estimate_given_speed(const Flow *flow);

// Viscosity / length; and the least that the flow's speed is taken to be.
double estimate_viscous_speed(const Case *spec);
double estimate_least_speed(const Estimate *estimate);

// What the nth scalar's errors are relative to.
double estimate_range(const Estimate *estimate, int n);

// The rest are collective.

// It also renews the flow's halos and forces, and freezes the velocity for the scalars.
Residuals estimate_measure(const Estimate *estimate);

// Whether rounding alone can explain the residuals.
bool estimate_is_rounding(const Estimate *estimate, const Residuals *residuals);

// Of the flow and its buoyant scalars. Call it straight after estimate_measure.
Report estimate_report(const Estimate *estimate, const Residuals *residuals);

// The largest error that the residuals of the passive scalars can stand for, over their ranges.
double estimate_passive_error(const Estimate *estimate, double speed);
