// What a solver says about the flow as it stands. All but the totals are dimensionless.
#pragma once

#include "flow/flow.h"

// How a solver is to take the flow that it is given.
typedef enum {
  START_INITIAL,    // from the case's initial state
  START_FROM_OTHER, // from the solution of another problem
  START_CONTINUE,   // with the whole state
} StartMode;

typedef struct {
  bool is_done;     // converged, or at the end time
  const char *note; // NULL, or a sentence for the user about the last step

  // Steady:
  double momentum[AXES]; // root mean square of each momentum residual
  double continuity;     // root mean square of the divergence
  const double *scalars; // and of each scalar's residual
  double error;          // the estimate that the tolerance is compared with
  bool is_stalled;       // whether the solver has given up
  bool is_all_rounding;  // whether that keeps the estimate above the tolerance, for good

  // Transient:
  double courant;         // of this flow, with the step that led to it
  double pressure_cycles; // a step, over the whole run
  bool has_totals;        // whether the step got as far as these two, which are those of FlowTotals
  double kinetic_energy, max_divergence;
  bool is_unstable;     // whether the step was far beyond the stable ones
  bool skip_checkpoint; // and the run has not yet outlasted the blow-up that this may bring
} StepReport;
