// The estimate of a steady solution's iteration error, which the tolerance is compared with.
// estimator_report has its formula.
#pragma once

#include "convergence/monitor.h"
#include "convergence/residuals.h"
#include "flow/step_report.h"

typedef struct {
  Fas *fas;
  const ConvergenceMonitor *monitor;
  ReferenceScales scales;
  double *scalar_residuals; // each scalar's scaled residual, as last measured
  // While the first is set, a report finds whether it meets the default tolerance, whatever the
  // case's own is.
  int64_t seeks_default;
  bool meets_default;
} ErrorEstimator;

// Takes the memory, and registers the checkpoint state. Not collective, as the other functions are.
Status estimator_create(ErrorEstimator *estimator, Fas *fas, const ConvergenceMonitor *monitor,
                        Storage *storage, Error *error);

// Measures as residuals_measure does, with the settings of the monitor's present method.
Residuals estimator_measure(ErrorEstimator *estimator);

// Whether rounding error alone can explain the residuals.
bool estimator_is_rounding(const ErrorEstimator *estimator, const Residuals *residuals);

// The scaled residuals and the error of the flow and its buoyant scalars. Call it straight after
// estimator_measure.
StepReport estimator_report(ErrorEstimator *estimator, const Residuals *residuals);

// The largest error that the passive scalars' residuals can hide, each over its range.
double estimator_passive_error(ErrorEstimator *estimator, double speed);
