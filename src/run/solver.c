#include "run/solver.h"

Status solver_create(Solver *solver, Flow *flow, Storage *storage, Error *error) {
  *solver = (Solver){0};
  return case_is_steady(flow->config) ? steady_create(&solver->steady, flow, storage, error)
                                      : transient_create(&solver->transient, flow, storage, error);
}

Status solver_start(Solver *solver, Storage *storage, Error *error) {
  return solver->steady ? steady_start(solver->steady, storage, error)
                        : transient_start(solver->transient, storage, error);
}

Status solver_begin(Solver *solver, StartMode start_mode, StepReport *report, Error *error) {
  return solver->steady ? steady_assess(solver->steady, start_mode, report, error)
                        : transient_begin(solver->transient, start_mode, report, error);
}

Status solver_plan(Solver *solver, double *until, Error *error) {
  *until = 0;
  return solver->steady ? STATUS_OK : transient_plan(solver->transient, until, error);
}

Status solver_step(Solver *solver, StepReport *report, Error *error) {
  return solver->steady ? steady_cycle(solver->steady, report, error)
                        : transient_step(solver->transient, report, error);
}
