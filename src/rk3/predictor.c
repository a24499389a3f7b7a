#include "rk3/predictor.h"

#include "kernels/momentum/table.h"

// The middle stage has no weight in the step's result, so it keeps the eddy stress of the first
// stage. The stress is stored together with the sources, so it is renewed if they have changed.
static bool needs_new_eddy_force(const Flow *flow, const PredictorJob *job) {
  const MomentumSources *sources = &flow->models.sources;
  const bool is_middle_stage = job->stores_rate && job->zeta_dt != 0;
  return !is_middle_stage || (sources->prescribed.field->count && flow->forcing.depends_on_time) ||
         sources->depend_on_solution;
}

static Momentum update_equation(Flow *flow, const PredictorJob *job) {
  const Viscosity *viscosity = &flow->models.viscosity;
  Momentum equation = flow_equation(flow);
  equation.viscosity = job->viscosity;
  if (!viscosity_has_model(viscosity)) return equation;
  if (needs_new_eddy_force(flow, job))
    viscosity_find_force(viscosity, flow->solution.variables, flow->models.sources.total);
  memcpy(equation.source, viscosity->force, sizeof equation.source);
  return equation;
}

static Scheme fastest_form(Scheme scheme, Central central) {
  if (scheme == SCHEME_BLENDED && central.fraction == 1) return SCHEME_CENTRAL;
  return scheme == SCHEME_QUICK && central.slack == 0 ? SCHEME_PLAIN_QUICK : scheme;
}

static int kernel_variant(const Models *models, Central central) {
  const bool has_source = models->sources.total->count || viscosity_has_model(&models->viscosity);
  return BY_SCHEME(fastest_form(models->scheme, central)) | (has_source ? WITH_SOURCE : PLAIN);
}

void predictor_run(Flow *flow, const PredictorJob *job) {
  const Level *level = &flow->domain.level;
  const Field *variables = flow->solution.variables;
  const Phase outer = device_enter(level->device, PHASE_MOMENTUM);
  outlets_extrapolate(&flow->bc.outlets, -job->zeta_dt / job->tau, variables, variables[PRESSURE]);
  StagePredict args = {.equation = update_equation(flow, job),
                       .pressure_rate = job->pressure_rate,
                       .own = job->is_increment ? 0 : 1,
                       .now = job->gamma_dt,
                       .before = job->zeta_dt,
                       .span = job->tau,
                       .lead = job->pressure_offset};
  for (int axis = 0; axis < AXES; axis++) {
    args.drive[axis] = flow->solution.driving_acceleration[axis];
    args.earlier[axis] = job->zeta_dt == 0 ? variables[axis] : job->previous_rate[axis];
    args.kept[axis] = job->stores_rate ? job->previous_rate[axis] : job->predicted[axis];
    args.predicted[axis] = job->predicted[axis];
  }
  const Sweep sweep = with_variant(level_sweep(level, variables->precision),
                                   kernel_variant(&flow->models, args.equation.central));
  launch_stage_predict(level->device, with_box(sweep, level_unknowns(level, WITH_BOUNDARY)), &args);
  thin_parts_part_stage(&flow->bc.thin, &args.equation, job->gamma_dt, job->predicted,
                        job->stores_rate ? job->previous_rate : NULL);
  device_leave(level->device, outer);
}

void predictor_apply_ib_forcing(const Flow *flow, const Field predicted[AXES], PredictedKind kind,
                                double nu_dt) {
  const FlowBC *bc = &flow->bc;
  const double velocity_weight = kind == PREDICTED_INCREMENT ? 0 : 1;
  for (int axis = 0; axis < AXES && bc->has_ib; axis++) {
    const PointList *targets = &bc->friction[axis].wall_velocity;
    (kind == PREDICTED_RHS ? launch_ib_diffusion_rhs : launch_ib_forcing)(
        flow->domain.level.device, sweep_over_list(targets->count, predicted->precision),
        &(IBForcing){.elements = targets->elements,
                     .targets = targets->uploaded.data,
                     .velocity = flow->solution.variables[axis],
                     .predicted = predicted[axis],
                     .aperture = bc->ib.aperture[axis],
                     .wall_coeff = bc->ib.wall_coeff[axis],
                     .own = velocity_weight,
                     .nu_dt = nu_dt});
  }
  flow_bc_set_faces(bc, predicted, velocity_weight);
}
