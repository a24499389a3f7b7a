#include "rk3/cut_stage.h"

#include "kernels/viscous/table.h"

void cut_stages_create(CutStages *cut, Flow *flow, const CoarseGrids *grids, Workspace *workspace) {
  const Viscosity *viscosity = &flow->models.viscosity;
  *cut = (CutStages){.flow = flow, .workspace = workspace};
  viscous_levels_create(&cut->levels, grids->ib_levels, grids->hierarchy.count,
                        &viscosity->variable->viscosities, viscosity->molecular);
  if (!flow->models.sources.total->count)
    level_cleared_fields(&flow->domain.level, flow->config->solver.precision, &cut->no_source, 1);
  if (!viscosity->rans) return;
  rans_solver_create(&cut->rans, viscosity->rans, &grids->hierarchy,
                     linear_borrow(workspace, __func__), NULL, 0);
  linear_return(workspace, __func__);
}

void cut_stages_start(const CutStages *cut) {
  viscous_levels_start(&cut->levels, linear_borrow(cut->workspace, __func__));
  if (cut->rans.rans) rans_solver_start(&cut->rans);
  linear_return(cut->workspace, __func__);
}

void cut_stages_measure(CutStages *cut, Rates *rates) {
  const Flow *flow = cut->flow;
  const Case *config = flow->config;
  const Level *level = &flow->domain.level;
  const VariableViscosity *viscosity = flow->models.viscosity.variable;
  // A shear-thickening fluid answers a disturbance with flow_index times its viscosity.
  const double stiffening = fmax(config->fluid.rheology.flow_index, 1);
  flow_update_viscosity(flow);
  CutRates args = {.viscosities = viscosity->viscosities,
                   .convection_weight = timestep_convection_weight(config),
                   .viscous_weight = stiffening * timestep_viscous_weight()};
  memcpy(args.velocity, flow->solution.variables, sizeof args.velocity);
  memcpy(args.aperture, flow->bc.ib.aperture, sizeof args.aperture);
  const Reduction largest = level_combine(
      level, reduce_cut_rates(level->device, level_sweep(level, viscosity->eddy.precision), &args));
  cut->largest_viscosity = reduction_maximum(&largest, CUT_VISCOSITY);
  rates->viscous = stiffening * reduction_maximum(&largest, CUT_RATE_VISCOUS);
  rates->explicit = fmax(rates->explicit, reduction_maximum(&largest, CUT_RATE_EXPLICIT));
}

void cut_stages_begin_step(const CutStages *cut, Step step) {
  if (step.is_implicit) viscous_levels_update(&cut->levels);
  if (!cut->rans.rans) return;
  linear_borrow(cut->workspace, __func__);
  rans_solver_set_velocity(&cut->rans);
  rans_solver_step(&cut->rans, (RansDamping){.inverse_time = 1 / step.dt, .weight = 1});
  linear_return(cut->workspace, __func__);
}

// A yield surface moves by only a little in each renewal, and implicit steps are long for it.
void cut_stage_renew_viscosity(const CutStages *cut, Step step) {
  if (!step.is_implicit || !case_is_non_newtonian(cut->flow->config)) return;
  flow_update_viscosity(cut->flow);
  viscous_levels_update(&cut->levels);
}

static CutMomentum present_equation(const CutStages *cut) {
  const Flow *flow = cut->flow;
  Momentum common = flow_equation(flow);
  for (int axis = 0; axis < AXES; axis++) {
    common.force[axis] += flow->solution.driving_acceleration[axis];
    if (cut->no_source.count) common.source[axis] = cut->no_source;
  }
  variable_viscosity_set_velocity(flow->models.viscosity.variable, flow->solution.variables);
  return variable_viscosity_equation(flow->models.viscosity.variable, common);
}

void cut_stage_predict(const CutStages *cut, const PredictorJob *job, bool is_implicit) {
  const Flow *flow = cut->flow;
  const Level *level = &flow->domain.level;
  const Field *variables = flow->solution.variables;
  const bool is_inviscid = job->is_increment && job->viscosity == 0;
  const Phase outer = device_enter(level->device, PHASE_MOMENTUM);
  outlets_extrapolate(&flow->bc.outlets, -job->zeta_dt / job->tau, variables, variables[PRESSURE]);
  CutPredict args = {.equation = present_equation(cut),
                     .pressure_rate = job->pressure_rate,
                     .before = job->zeta_dt,
                     .span = job->tau,
                     .lead = job->pressure_offset,
                     .stress_in_rate = is_implicit ? 0 : 1,
                     .stress_in_residual = is_inviscid ? 0 : 1};
  if (is_inviscid) args.equation.common.viscosity = 0;
  const Sweep sweep =
      with_box(level_sweep(level, variables->precision), level_unknowns(level, WITH_BOUNDARY));
  for (int axis = 0; axis < AXES; axis++) {
    args.earlier = job->zeta_dt == 0 ? variables[axis] : job->previous_rate[axis];
    args.kept = job->stores_rate ? job->previous_rate[axis] : job->predicted[axis];
    args.impulse = job->predicted[axis];
    launch_cut_predict(level->device,
                       with_variant(sweep, ON_AXIS(axis) | BY_SCHEME(flow->models.scheme)), &args);
  }
  device_leave(level->device, outer);
}

void cut_stage_add_wall_motion(const CutStages *cut, const Field impulse[AXES], double nu_dt) {
  Momentum common = flow_equation(cut->flow);
  common.viscosity = nu_dt;
  memcpy(common.source, impulse, sizeof common.source);
  variable_viscosity_add_wall_source(cut->flow->models.viscosity.variable, common);
}

ViscousSolver cut_stage_solver(const CutStages *cut, double tau) {
  return (ViscousSolver){
      .levels = &cut->levels, .tau = tau, .largest_viscosity = cut->largest_viscosity};
}

void cut_stage_find_increment(const CutStages *cut, const PredictorJob *job) {
  const ViscousSolver solver = cut_stage_solver(cut, job->viscosity > 0 ? job->tau : 0);
  cut_stage_predict(cut, job, false);
  cut_stage_add_wall_motion(cut, job->predicted, job->viscosity * job->tau);
  viscous_find_free_response(&solver, job->predicted);
  flow_bc_set_faces(&cut->flow->bc, job->predicted, 0);
}
