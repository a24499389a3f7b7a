// The steady solver's stopping criterion, for the flow and all scalars. All functions are
// collective, and all ranks get the same status.
#pragma once

#include "steady/coupled.h"
#include "steady/passive_scalars.h"

typedef struct {
  CoupledSolver *coupled;
  PassiveScalars *passive;
  bool has_false_extrema; // whether only those kept the last estimate above the tolerance
} ConvergenceTest;

// Reports the scaled residuals and the error. The coupled solver's residuals must be current.
StepReport convergence_test_measure(ConvergenceTest *test);

// Adds to a report whether the run has converged, has stalled, or is limited by rounding error.
void convergence_test_decide(const ConvergenceTest *test, StepReport *report);

// Does the same at the end of a cycle. It also records the passive scalars' progress, and returns
// STATUS_DIVERGED if the case turns out to have no steady solution that can be computed.
Status convergence_test_conclude_cycle(ConvergenceTest *test, StepReport *report, Error *error);
