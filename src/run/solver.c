#include "run/solver.h"

#include "steady/steady.h"
#include "transient/transient.h"

static Status create_steady(void **self, Flow *flow, Storage *storage, Error *error) {
  Steady *steady = NULL;
  const Status status = steady_create(&steady, flow, storage, error);
  *self = steady;
  return status;
}

static Status start_steady(void *self, Storage *storage, Error *error) {
  (void)storage;
  return steady_start(self, error);
}

static Status begin_steady(void *self, StartMode start_mode, StepReport *report, Error *error) {
  return steady_assess(self, start_mode, report, error);
}

static Status plan_steady(void *self, double *until, Error *error) {
  (void)self;
  (void)error;
  *until = 0;
  return STATUS_OK;
}

static Status step_steady(void *self, StepReport *report, Error *error) {
  return steady_cycle(self, report, error);
}

static void advise_steady(const void *self, const StepReport *report, Text *advice) {
  steady_advise(self, report, advice);
}

static bool never_switches(const void *self) {
  (void)self;
  return false;
}

static const SolverMethods STEADY_SOLVER = {.create = create_steady,
                                            .start = start_steady,
                                            .begin = begin_steady,
                                            .plan = plan_steady,
                                            .step = step_steady,
                                            .advise = advise_steady,
                                            .is_at_switch = never_switches};

static Status create_transient(void **self, Flow *flow, Storage *storage, Error *error) {
  Transient *transient = NULL;
  const Status status = transient_create(&transient, flow, storage, error);
  *self = transient;
  return status;
}

static Status start_transient(void *self, Storage *storage, Error *error) {
  return transient_start(self, storage, error);
}

static Status begin_transient(void *self, StartMode start_mode, StepReport *report, Error *error) {
  return transient_begin(self, start_mode, report, error);
}

static Status plan_transient(void *self, double *until, Error *error) {
  return transient_plan(self, until, error);
}

static Status step_transient(void *self, StepReport *report, Error *error) {
  return transient_step(self, report, error);
}

static void advise_transient(const void *self, const StepReport *report, Text *advice) {
  (void)report;
  transient_advise(self, advice);
}

static bool is_at_switch(const void *self) { return transient_is_at_switch(self); }

static Status pass_switch(void *self, const Field impulse[2], bool *has_impulse, Error *error) {
  return transient_pass_switch(self, impulse, has_impulse, error);
}

static Status renew_formulas(void *self, uint64_t changed, bool *is_switch, Arena *arena,
                             Error *error) {
  return transient_renew_formulas(self, changed, is_switch, arena, error);
}

static Status adopt_solution(void *self, StepReport *report, Error *error) {
  return transient_adopt_solution(self, report, error);
}

static const double *mean_scalar_flows(const void *self) { return transient_mean_flows(self); }

static const SolverMethods TRANSIENT_SOLVER = {.create = create_transient,
                                               .start = start_transient,
                                               .begin = begin_transient,
                                               .plan = plan_transient,
                                               .step = step_transient,
                                               .advise = advise_transient,
                                               .is_at_switch = is_at_switch,
                                               .pass_switch = pass_switch,
                                               .renew_formulas = renew_formulas,
                                               .adopt_solution = adopt_solution,
                                               .mean_scalar_flows = mean_scalar_flows};

Status solver_create(Solver *solver, Flow *flow, Storage *storage, Error *error) {
  *solver = (Solver){.methods = case_is_steady(flow->config) ? &STEADY_SOLVER : &TRANSIENT_SOLVER};
  return solver->methods->create(&solver->self, flow, storage, error);
}
