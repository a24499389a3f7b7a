#include "rk3/boundary_rates.h"

#include "flow/forcing.h"

// The points of the finite difference are this fraction of the smooth span apart.
static const double SPACING = 1.0 / 64;

enum { DIRICHLET_FACES = 0, CLOSED_PARTS = AXES, MASS_SOURCE = 2 * AXES, LISTS };

static void add_closed_parts(Flow *flow, const Field *velocity, double scale) {
  for (int axis = 0; axis < AXES && velocity && flow->bc.has_ib; axis++)
    point_list_add_to(&flow->bc.friction[axis].closed_parts, &flow->domain.level, velocity[axis],
                      scale);
}

Status boundary_rates_advance(Flow *flow, double time, const Field *predicted, Error *error) {
  add_closed_parts(flow, flow->solution.variables, -1);
  add_closed_parts(flow, predicted, -1);
  const Status status = flow_update_forcing(flow, time, error);
  add_closed_parts(flow, flow->solution.variables, 1);
  add_closed_parts(flow, predicted, 1);
  return status;
}

// The finite difference of one list of boundary values.
typedef struct {
  const PointList *dirichlet;
  double *present, *rates; // for each entry: f0, and dt f'
} Difference;

// A one-sided difference, from the values f0, f1 and f2 at the times t, t + a and t + b:
//
//   f' = ((f1 - f0) b / a - (f2 - f0) a / b) / (b - a), to second order
static Status differentiate(Flow *flow, double span, double dt, const Difference lists[LISTS],
                            Error *error) {
  const double time = flow->forcing.formula_time;
  const double a = (time + SPACING * span) - time, b = (time + 2 * SPACING * span) - time;
  if (a == 0 || a == b) return STATUS_OK;
  const double distances[] = {a, b}, weights[] = {b / a / (b - a), -a / b / (b - a)};
  for (int point = 0; point < COUNT_OF(distances); point++) {
    TRY(flow_bc_evaluate(&flow->bc, time + distances[point], (double[AXES]){0}, error));
    for (const Difference *list = lists; list < lists + LISTS; list++)
      for (int64_t n = 0; n < list->dirichlet->count; n++)
        list->rates[n] += dt * weights[point] * (list->dirichlet->values[n] - list->present[n]);
  }
  return STATUS_OK;
}

static Status allocate_differences(const FlowBC *bc, Difference lists[LISTS], Arena *scratch,
                                   Error *error) {
  for (int n = 0; n < LISTS; n++) {
    const PointList *dirichlet = n == MASS_SOURCE ? &bc->inlets.mass_source
                                 : n >= CLOSED_PARTS
                                     ? &bc->friction[n - CLOSED_PARTS].closed_parts
                                     : &bc->dirichlet[n - DIRICHLET_FACES].face_values;
    lists[n].dirichlet = dirichlet;
    TRY_ALLOC(scratch, lists[n].present, dirichlet->count, error);
    TRY_ALLOC(scratch, lists[n].rates, dirichlet->count, error);
    for (int64_t entry = 0; entry < dirichlet->count; entry++)
      lists[n].present[entry] = dirichlet->values[entry];
  }
  return STATUS_OK;
}

Status boundary_rates_impose(Flow *flow, double span, double dt, const Field increment[AXES],
                             Error *error) {
  Arena scratch = {0};
  Difference lists[LISTS];
  Status status = allocate_differences(&flow->bc, lists, &scratch, error);
  const Status agreed = world_agree(flow->domain.level.world, status, error);
  if (status == STATUS_OK) status = agreed;
  if (status == STATUS_OK) status = differentiate(flow, span, dt, lists, error);
  for (int n = 0; n < LISTS && status == STATUS_OK; n++) {
    PointList rates = *lists[n].dirichlet;
    rates.values = lists[n].rates;
    point_list_upload(&rates, &flow->domain.level);
  }
  if (status == STATUS_OK) {
    add_closed_parts(flow, increment, 1);
    flow_bc_impose(&flow->bc, increment);
  }
  arena_release(&scratch);
  return status;
}
