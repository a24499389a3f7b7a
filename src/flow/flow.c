#include "flow/flow.h"

#include "case/convection.h"
#include "kernels/momentum/table.h"

const Field *flow_relative_flux(const Flow *flow) {
  const VariableViscosity *viscosity = flow->models.viscosity.variable;
  const Field *velocity = flow->solution.variables;
  return viscosity ? advecting_flux_of(&viscosity->advecting, velocity) : velocity;
}

static void sum_sources(const Flow *flow, const Field *scalars, const Field *velocity) {
  const MomentumSources *sources = &flow->models.sources;
  const MomentumInput input = {&flow->domain.level, scalars, .velocity = velocity};
  momentum_sources_add_su(sources, &input, 1, sources->prescribed.field, sources->total);
  flow_balance_outlets(flow, scalars);
}

void flow_find_force(const Flow *flow, const Field *scalars) {
  if (flow->models.zones.force->count) zones_update(&flow->models.zones, flow_relative_flux(flow));
  sum_sources(flow, scalars, flow->solution.variables);
}

void flow_find_force_at_rest(const Flow *flow, const Field *scalars, Field zeros) {
  zones_update(&flow->models.zones, (Field[AXES]){zeros, zeros, zeros});
  sum_sources(flow, scalars, NULL);
}

void flow_balance_outlets(const Flow *flow, const Field *scalars) {
  outlets_balance(&flow->bc.outlets, scalars, flow->solution.variables,
                  flow->solution.variables[PRESSURE]);
}

bool flow_holds_any_mean(const Flow *flow) {
  return flow->forcing.holds_mean[0] || flow->forcing.holds_mean[1] || flow->forcing.holds_mean[2];
}

void flow_fill_velocity_ghosts(const Flow *flow) {
  const FlowBC *bc = &flow->bc;
  flow_bc_fill_ghosts(bc, &flow->domain.level, &bc->ib, flow->solution.variables);
  outlets_set_pressure(&bc->outlets, flow->solution.variables, flow->solution.variables[PRESSURE]);
}

void flow_update_outlets(const Flow *flow) {
  const Field *scalars = flow->solution.variables + FLOW_VARIABLES;
  if (subcritical_update(&flow->bc.outlets.subcritical, flow->solution.variables, scalars))
    flow_balance_outlets(flow, scalars);
  outlets_update_backflow_factor(&flow->bc.outlets, flow->solution.variables,
                                 zones_fan_power(&flow->models.zones, flow->solution.variables));
  outlets_set_pressure(&flow->bc.outlets, flow->solution.variables,
                       flow->solution.variables[PRESSURE]);
}

void flow_renew_drag(const Flow *flow) {
  if (flow->models.viscosity.variable) return;
  const Momentum equation = flow_equation(flow);
  thin_parts_renew_drag(&flow->bc.thin, &equation, NULL, NULL);
}

void flow_update_viscosity(const Flow *flow) {
  const Viscosity *viscosity = &flow->models.viscosity;
  flow_renew_drag(flow);
  if (viscosity->rans) rans_fill_all_ghosts(viscosity->rans);
  if (viscosity->variable) variable_viscosity_update(viscosity->variable, flow->solution.variables);
  if (viscosity->eddy_diffusion) eddy_diffusion_update(viscosity->eddy_diffusion);
}

Momentum flow_equation(const Flow *flow) {
  Momentum equation = {.pressure = flow->solution.variables[PRESSURE],
                       .viscosity = flow->models.viscosity.molecular,
                       .central = {flow->models.central, flow->models.viscosity.molecular,
                                   convection_slack(flow->config)},
                       .ib = flow->bc.ib};
  memcpy(equation.velocity, flow->solution.variables, sizeof equation.velocity);
  memcpy(equation.source, flow->models.sources.total, sizeof equation.source);
  memcpy(equation.force, flow->models.sources.prescribed.uniform, sizeof equation.force);
  return equation;
}

int flow_fields(const Flow *flow, FlowFields *fields) {
  const Field *variables = flow->solution.variables;
  *fields = (FlowFields){.velocity = {variables[0], variables[1], variables[2]},
                         .pressure = variables[PRESSURE],
                         .solid_fraction = flow->domain.solid_fraction,
                         .mass_source = flow->bc.ib.mass_source};
  return (flow->config->solids.count > 0 ? WITH_SOLIDS : PLAIN) |
         (flow->config->solids_move ? WITH_MASS_SOURCE : PLAIN);
}

Status flow_agree(const Flow *flow, Status status, Error *error) {
  if (status == STATUS_OK) status = device_status(flow->domain.level.device, error);
  return world_agree(flow->domain.level.world, status, error);
}

FlowMeans flow_means(const Flow *flow, const Field vector[AXES]) {
  const Level *level = &flow->domain.level;
  const FlowFields fields = {.velocity = {vector[0], vector[1], vector[2]},
                             .pressure = flow->solution.variables[PRESSURE]};
  const Reduction reduced = level_combine(
      level, reduce_flow_means(level->device, level_sweep(level, vector->precision), &fields));
  FlowMeans means;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    means.mean[variable] = reduction_sum(&reduced, variable) / grid_volume(&level->shape.grid);
    means.largest[variable] = reduction_maximum(&reduced, variable);
  }
  return means;
}

CentredView flow_view(const Flow *flow, const Field *variables, int variable) {
  CentredView view = {
      CENTRED_SCALAR, &variables[variable], 1, {variable_offset(flow->config, variable)}};
  if (variable != PRESSURE) return view;
  view.scale = flow->config->fluid.density;
  view.offset.region = flow->domain.region;
  view.offset.has_offset = flow->domain.has_outlet;
  return view;
}

CentredView flow_velocity_view(const Flow *flow, const Field velocity[AXES]) {
  return (CentredView){CENTRED_VELOCITY, velocity, 1, .open_cells = flow->bc.open_cells.uploaded,
                       .open_count = flow->bc.open_cells.count};
}

double flow_least_divergence(const Flow *flow, const Field velocity[AXES]) {
  const Level *level = &flow->domain.level;
  if (velocity->precision == PRECISION_DOUBLE) return 0;
  const StageRates args = {.flow = {.velocity = {velocity[0], velocity[1], velocity[2]}}};
  const Reduction reduced = level_combine(
      level, reduce_stage_rates(level->device, level_sweep(level, velocity->precision), &args));
  return SINGLE_DIVERGENCE * reduction_maximum(&reduced, RATE_CONVECTION);
}
