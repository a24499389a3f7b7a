#include "flow/forcing.h"

typedef LIST_OF(Forcing) ForcingList;

static void add(ForcingList *list, Formula *formula, int scalar, bool is_on_surface) {
  if (formula && formula_varies_in_time(formula))
    LIST_ADD(list, (Forcing){formula, scalar, is_on_surface});
}

static void list_surface(ForcingList *list, const Case *spec, const Surface *surface) {
  const Boundary *boundary = surface->boundary;
  for (int axis = 0; axis < AXES; axis++)
    add(list, (boundary ? boundary->velocity : surface->solid->velocity)[axis], NO_SCALAR, true);
  if (boundary) add(list, boundary->flow_rate, NO_SCALAR, true);
  if (boundary) add(list, boundary->pressure, NO_SCALAR, true);
  for (int n = 0; n < spec->scalars.count; n++) {
    add(list, scalar_conditions_of(surface).values[n], n, true);
    add(list, scalar_conditions_of(surface).fluxes[n], n, true);
  }
}

static Status copy_list(Forcings *forcings, const ForcingList *list, Arena *arena, Error *error) {
  TRY(LIST_CHECK(list, error));
  TRY_TAKE(arena, forcings->items, list->count, error);
  forcings->count = (int)list->count;
  for (int64_t n = 0; n < list->count; n++) {
    Forcing *forcing = &forcings->items[n];
    *forcing = list->items[n];
    TRY(expression_create(&forcing->expression, forcing->formula, arena, error));
  }
  return STATUS_OK;
}

static Status list_forcings(Forcings *forcings, Flow *flow, Error *error) {
  const Case *spec = flow->spec;
  ForcingList list = {0};
  for (int axis = 0; axis < AXES; axis++)
    add(&list, spec->fluid.acceleration[axis], NO_SCALAR, false);
  for (int n = 0; n < spec->scalars.count; n++) add(&list, spec->scalars.items[n].source, n, false);
  for (int n = 0; n < spec->surfaces.count; n++)
    list_surface(&list, spec, &spec->surfaces.items[n]);
  const Status status = copy_list(forcings, &list, &flow->arena, error);
  free(list.items);
  return status;
}

static int staggering_of_force(const Case *spec, const Formula *formula) {
  for (int axis = 0; axis < AXES; axis++)
    if (formula == spec->fluid.acceleration[axis]) return axis;
  return NO_AXIS;
}

// Walls, inlets and solids each have rules for where their formulas count, so the points are noted
// while the formulas are evaluated once.
static Status find_surface_points(Forcing *forcing, Flow *flow, Error *error) {
  Positions positions = {0};
  formula_log_positions(forcing->formula, &positions);
  for (int n = 0; n < flow->scalars.count; n++) flow->scalars.items[n].time = NAN;
  Status status = flow_drive_at(flow, flow->time, error);
  formula_log_positions(forcing->formula, NULL);
  if (status == STATUS_OK)
    status = points_of_list(&forcing->points, &positions, forcing->expression.uses_axis,
                            flow->level.world, &flow->arena, error);
  free(positions.items);
  return status;
}

Status forcings_find(Forcings *forcings, Flow *flow, Error *error) {
  *forcings = (Forcings){0};
  TRY(world_agree(flow->level.world, list_forcings(forcings, flow, error), error));
  for (Forcing *forcing = forcings->items; forcing < forcings->items + forcings->count; forcing++) {
    if (forcing->is_on_surface && formula_varies_in_space(forcing->formula))
      TRY(find_surface_points(forcing, flow, error));
    else
      points_of_level(&forcing->points, &flow->level,
                      staggering_of_force(flow->spec, forcing->formula),
                      forcing->expression.uses_axis);
  }
  return STATUS_OK;
}

double forcing_value(const Forcing *forcing, const double position[AXES], double time) {
  double value;
  Error ignored;
  return formula_evaluate(forcing->formula, position, time, &value, &ignored) == STATUS_OK ? value
                                                                                           : NAN;
}
