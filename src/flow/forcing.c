#include "flow/forcing.h"

#include "scalar/scalar_formulas.h"

// The mean pressure gradient that the outlets impose along an axis.
static double outlet_acceleration(const Flow *flow, int axis) {
  const Outlets *outlets = &flow->bc.outlets;
  const bool *is_open = flow->domain.level.shape.ends[axis].is_open;
  const bool is_inside = outlets->on_solids.exist && !axis_is_flat(&flow->config->grid.axis[axis]);
  if (!is_open[SIDE_LOW] && !is_open[SIDE_HIGH] && !is_inside) return 0;
  return fmax(outlets->highest_pressure - outlets->lowest_pressure, 0) /
         axis_length(&flow->config->grid.axis[axis]);
}

static Status update_scalar_forcing(Flow *flow, double time, Error *error) {
  const Scalars *scalars = &flow->scalars;
  for (Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++)
    TRY(scalar_update_forcing(scalars, scalar, time, error));
  if (!scalars->advecting.is_needed) return STATUS_OK;
  BCEvaluator evaluator = {flow->config, time, .error = error};
  advecting_flux_evaluate(&scalars->advecting, &evaluator);
  return world_agree(flow->domain.level.world, evaluator.status, error);
}

static Status update_viscosity_forcing(const Flow *flow, double time, Error *error) {
  const Viscosity *viscosity = &flow->models.viscosity;
  if (!viscosity->variable) return STATUS_OK;
  BCEvaluator evaluator = {flow->config, time, .error = error};
  variable_viscosity_evaluate(viscosity->variable, &evaluator);
  if (viscosity->rans) rans_evaluate(viscosity->rans, &evaluator);
  return world_agree(flow->domain.level.world, evaluator.status, error);
}

static void update_scales(Flow *flow) {
  Forcing *forcing = &flow->forcing;
  const PrescribedForce *force = &flow->models.sources.prescribed;
  int64_t bits[2 * AXES]; // Numbers that are not negative have the order of their bits.
  for (int axis = 0; axis < AXES; axis++) {
    bits[axis] = bits_of(forcing->wall_speed_of_rank[axis]);
    bits[AXES + axis] = bits_of(force->largest[axis] + outlet_acceleration(flow, axis) +
                                flow->models.zones.fan_acceleration[axis]);
  }
  world_max(flow->domain.level.world, bits, COUNT_OF(bits));
  ForcingScales *present = &forcing->present, *peak = &forcing->peak;
  for (int axis = 0; axis < AXES; axis++) {
    present->wall_speed[axis] = double_from_bits(bits[axis]);
    present->acceleration[axis] = double_from_bits(bits[AXES + axis]);
    peak->wall_speed[axis] = fmax(peak->wall_speed[axis], present->wall_speed[axis]);
    peak->acceleration[axis] = fmax(peak->acceleration[axis], present->acceleration[axis]);
  }
}

static Status evaluate(Flow *flow, double time, bool is_first, Error *error) {
  const World *world = flow->domain.level.world;
  flow->forcing.formula_time = time;
  TRY(world_agree(world, momentum_sources_prescribe(&flow->models.sources, time, is_first, error),
                  error));
  if (is_first || flow->bc.depend_on_time) {
    TRY(flow_bc_evaluate(&flow->bc, time, flow->forcing.wall_speed_of_rank, error));
    flow_bc_impose(&flow->bc, flow->solution.variables);
    TRY(update_viscosity_forcing(flow, time, error));
  }
  if (is_first || flow->bc.outlets.depend_on_time)
    TRY(outlets_evaluate(&flow->bc.outlets, time, error));
  TRY(update_scalar_forcing(flow, time, error));
  update_scales(flow);
  return STATUS_OK;
}

Status flow_start_forcing(Flow *flow, Error *error) { return evaluate(flow, 0, true, error); }

Status flow_update_forcing(Flow *flow, double time, Error *error) {
  return flow->forcing.depends_on_time ? evaluate(flow, time, false, error) : STATUS_OK;
}
