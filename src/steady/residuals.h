// Measures a steady flow's residuals, and estimates its error from them and from the last cycles.
#pragma once

#include "flow/step_report.h"
#include "steady/convergence.h"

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
  const ConvergenceMonitor *monitor;
  double force;             // the largest acceleration that pressure cannot balance
  double rounding;          // what a balanced one leaves of the momentum residuals
  double *first_magnitudes; // of each scalar; state
  double *scalar_residuals; // as in StepReport
} ErrorEstimator;

// Takes the memory, and adds its entries to the flow's state. Not collective.
Status estimator_create(ErrorEstimator *estimator, Fas *fas, const ConvergenceMonitor *monitor,
                        Storage *storage, Error *error);

// Takes the body force's largest components, and the most that the pressure leaves of it.
void estimator_note_force(ErrorEstimator *estimator, const double largest[AXES], double unbalanced);

// Call when a run begins, unless it continues.
void estimator_note_scalars(const ErrorEstimator *estimator);

// The largest of the walls, the inlets and the means that are held.
double estimator_given_speed(const Flow *flow);

// Viscosity / length; and the least that the flow's speed is taken to be.
double estimator_viscous_speed(const Case *config);
double estimator_least_speed(const ErrorEstimator *estimator);

// What the nth scalar's errors are relative to.
double estimator_range(const ErrorEstimator *estimator, int n);

// The rest are collective.

// It also renews the flow's halos and forces, and freezes the velocity for the scalars.
Residuals estimator_measure(const ErrorEstimator *estimator);

// Whether rounding alone can explain the residuals.
bool estimator_is_rounding(const ErrorEstimator *estimator, const Residuals *residuals);

// Of the flow and its buoyant scalars. Call it straight after estimator_measure.
StepReport estimator_report(const ErrorEstimator *estimator, const Residuals *residuals);

// The largest error that the residuals of the passive scalars can stand for, over their ranges.
double estimator_passive_error(const ErrorEstimator *estimator, double speed);
