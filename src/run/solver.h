// The interface that the steady and the transient solver share. A step is a time step of the
// transient solver, or a multigrid cycle of the steady solver.
#pragma once

#include "flow/step_report.h"

// Each function takes the solver's own object as `self`. Unless its comment says otherwise, it is
// collective, and all ranks get the same status.
typedef struct {
  // Allocates the solver, on a planning device too, and registers its checkpoint state. Not
  // collective: agree on the status.
  Status (*create)(void **self, Flow *flow, Storage *storage, Error *error);

  // Computes the coefficients. Call it once after flow_start, and before a checkpoint is read.
  Status (*start)(void *self, Storage *storage, Error *error);

  // Takes over the initial or restarted solution, and reports on it.
  Status (*begin)(void *self, StartMode start_mode, StepReport *report, Error *error);

  // Chooses the next step, and gives the time at which it will end.
  Status (*plan)(void *self, double *until, Error *error);

  // Takes the planned step. After STATUS_DIVERGED the message gives the cause, and the solution
  // holds the bad values.
  Status (*step)(void *self, StepReport *report, Error *error);

  // Appends what to change if the run did not converge, or if its last step was unstable. Not
  // collective.
  void (*advise)(const void *self, const StepReport *report, Text *advice);

  // Says whether a formula is discontinuous at the present time. If so, pass_switch must come
  // before plan.
  bool (*is_at_switch)(const void *self);

  // The remaining functions are NULL in a solver that does not advance in time.

  // Takes the solution from just before the discontinuity to just after it. If the velocity jumps,
  // `has_impulse` is true, and the two fields get the integral of the pressure over the jump, and
  // zeros. A formula that fails is bad input.
  Status (*pass_switch)(void *self, const Field impulse[2], bool *has_impulse, Error *error);

  // Takes over the formulas that use variables, after formula_renew. If the `changed` ones drive
  // the flow, `is_switch` is true, and pass_switch must follow. Not collective.
  Status (*renew_formulas)(void *self, uint64_t changed, bool *is_switch, Arena *arena,
                           Error *error);

  // Takes over a solution that was changed between steps.
  Status (*adopt_solution)(void *self, StepReport *report, Error *error);

  // Gives each scalar's flow through each surface, averaged over the last step, once the statistics
  // have begun. Not collective.
  const double *(*mean_scalar_flows)(const void *self);
} SolverMethods;

typedef struct {
  const SolverMethods *methods;
  void *self;
} Solver;

// Creates the solver that the case asks for; see SolverMethods.create.
Status solver_create(Solver *solver, Flow *flow, Storage *storage, Error *error);
