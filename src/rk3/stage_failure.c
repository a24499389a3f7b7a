#include "rk3/stage_failure.h"

#include "flow/failure.h"

static bool find_in_field(Flow *flow, const char *operation, const char *name, Field field) {
  return field_find_nonfinite(&flow->failure, &flow->domain.level,
                              (NamedField){operation, name, field, NO_AXIS});
}

// Searches all that the momentum predictor reads. Returns false if it is all finite.
static bool find_in_inputs(Rk3 *rk3, int stage) {
  Flow *flow = rk3->flow;
  const char *origin = stage == 0 ? BEFORE_THE_STEP : "the projection";
  return failure_find_nonfinite(flow, origin, flow->solution.variables, 0,
                                stage == 0 ? variable_count(flow->config) : FLOW_VARIABLES) ||
         find_in_field(flow, origin, "dp/dt", rk3->pressure_rate) ||
         find_in_field(flow, "the eddy model", "eddy_viscosity", flow->models.viscosity.eddy) ||
         failure_find_nonfinite(flow, "the transport of scalars", rk3->scalars.current,
                                FLOW_VARIABLES, flow->scalars.count);
}

void stage_failure_find_in_scalars(Rk3 *rk3, int stage) {
  if (!find_in_inputs(rk3, stage))
    failure_find_largest(rk3->flow, "implicit diffusion", rk3->scalars.current, FLOW_VARIABLES,
                         rk3->flow->scalars.count);
}

Status stage_failure_find_in_momentum(Rk3 *rk3, int stage, const Field predicted[AXES],
                                      const char *solver) {
  if (!find_in_inputs(rk3, stage) &&
      !failure_find_nonfinite(rk3->flow, "the momentum equation", predicted, 0, AXES))
    failure_find_largest(rk3->flow, solver, predicted, 0, AXES);
  return STATUS_DIVERGED;
}
