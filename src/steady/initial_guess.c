#include "steady/initial_guess.h"

#include "fas/fas_cycle.h"
#include "fas/fmg.h"
#include "fas/initial_projection.h"
#include "flow/setup.h"
#include "steady/fully_developed.h"
#include "steady/quiescent.h"

enum { NEWTONIAN_CYCLES = 2 };

Status initial_guess_reset(CoupledSolver *solver, Error *error) {
  TRY(flow_start(solver->flow, error));
  scalar_fas_clip_initial_values(&solver->fas->scalar_fas);
  iteration_after_restore(&solver->iteration);
  coupled_measure(solver);
  return STATUS_OK;
}

// At rest, a non-Newtonian fluid has a viscosity that is far from that of its flow. So its guess is
// the flow of a Newtonian one with its apparent viscosity.
static void guess_as_newtonian(CoupledSolver *solver) {
  Fas *fas = solver->fas;
  variable_viscosity_make_uniform(solver->flow->models.viscosity.variable);
  fas_update_momentum_coefficients(fas);
  fmg_initial_guess(fas);
  for (int n = 0; n < NEWTONIAN_CYCLES; n++) fas_cycle(fas, 0);
  coupled_measure(solver);
}

// Inertial resistance has no stiffness at rest, from which Newton's method would overshoot. So the
// guess is a cycle with the stiffness, and the damping, of the flow's expected speed.
static void guess_with_linear_zones(CoupledSolver *solver) {
  Zones *zones = &solver->flow->models.zones;
  CycleSettings settings =
      monitor_settings(&solver->monitor, solver->flow->config->solver.relaxation);
  settings.stagnation_damping = 1;
  fas_configure(solver->fas, &settings, true);
  zones->least_speed = solver->flow->config->scales.speed;
  fas_update_momentum_coefficients(solver->fas);
  fas_cycle(solver->fas, 0);
  zones->least_speed = 0;
  coupled_measure(solver);
}

// Only the coarse levels can make a guess diverge, so the robust methods skip full multigrid. It
// does not shorten a turbulent run, whose viscosity has yet to form. Its coarse levels would count
// the forces of zones twice.
void initial_guess_compute(CoupledSolver *solver) {
  Fas *fas = solver->fas;
  iteration_configure(&solver->iteration);
  if (monitor_uses_porous_step(&solver->monitor)) {
    porous_step(&fas->porous);
    return;
  }
  if (fas->tuning.projects_initial_velocity) fas_project_velocity(fas);
  fas_balance_body_force(fas);
  if (fas->zones.is_porous) fas_balance_porous_zones(fas);
  if (monitor_uses_pseudo_time(&solver->monitor))
    coupled_measure(solver);
  else if (case_is_non_newtonian(solver->flow->config))
    guess_as_newtonian(solver);
  else if (case_has_zone(solver->flow->config, zone_is_nonlinear))
    guess_with_linear_zones(solver);
  else if (!fas->rans.rans && fas->zones.count == 0)
    fmg_initial_guess(fas);
}

Status initial_guess_try_direct(CoupledSolver *solver, bool *is_found, Error *error) {
  const bool may_be_developed = fully_developed_is_possible(solver->flow->config);
  *is_found = false;
  if (!may_be_developed && !quiescent_is_possible(solver->fas)) return STATUS_OK;
  *is_found =
      may_be_developed ? fully_developed_solve(&solver->estimator) : quiescent_solve(solver->fas);
  if (!*is_found) return initial_guess_reset(solver, error);
  coupled_measure(solver);
  return STATUS_OK;
}

bool initial_guess_retry_direct(CoupledSolver *solver) {
  if (solver->monitor.rung == 0 || solver->monitor.cycles != 1 ||
      !fully_developed_is_possible(solver->flow->config))
    return false;
  pseudo_time_save(&solver->pseudo_time);
  const bool is_found = fully_developed_solve(&solver->estimator);
  if (is_found)
    monitor_restart(&solver->monitor, 0);
  else
    pseudo_time_restore(&solver->pseudo_time);
  anderson_restart(&solver->iteration.anderson);
  coupled_measure(solver);
  return is_found;
}
