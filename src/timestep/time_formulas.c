#include "timestep/time_formulas.h"

#include "flow/forcing.h"

typedef LIST_OF(TimeFormula) FormulaList;

static void add_if_unsteady(FormulaList *list, Formula *formula, int scalar, bool is_on_surface) {
  if (formula && formula_varies_in_time(formula))
    LIST_ADD(list,
             (TimeFormula){.formula = formula, .scalar = scalar, .is_on_surface = is_on_surface});
}

static void list_surface(FormulaList *list, const Case *config, int number) {
  const Surface *surface = &config->surfaces.items[number];
  const Boundary *boundary = surface->boundary;
  for (int axis = 0; axis < AXES; axis++)
    add_if_unsteady(list, surface->velocity[axis], NO_SCALAR, true);
  add_if_unsteady(list, surface->flow_rate, NO_SCALAR, true);
  if (boundary) add_if_unsteady(list, boundary->pressure, NO_SCALAR, true);
  for (int n = 0; n < config->equations.count; n++) {
    const ScalarCondition *condition = case_condition(config, n, number);
    add_if_unsteady(list, condition_formula(condition), n, true);
    if (condition->conducts) add_if_unsteady(list, condition->power, n, true);
  }
}

static Status copy_list(TimeFormulas *formulas, const FormulaList *list, Arena *arena,
                        Error *error) {
  TRY(LIST_CHECK(list, error));
  TRY_ALLOC(arena, formulas->items, list->count, error);
  formulas->count = (int)list->count;
  for (int64_t n = 0; n < list->count; n++) {
    TimeFormula *time_formula = &formulas->items[n];
    *time_formula = list->items[n];
    TRY(expression_create(&time_formula->expression, time_formula->formula, arena, error));
  }
  return STATUS_OK;
}

static Status list_formulas(TimeFormulas *formulas, Flow *flow, Storage *storage, Error *error) {
  const Case *config = flow->config;
  FormulaList list = {0};
  for (int axis = 0; axis < AXES; axis++)
    add_if_unsteady(&list, config->fluid.acceleration[axis], NO_SCALAR, false);
  for (int n = 0; n < config->equations.count; n++)
    add_if_unsteady(&list, config->equations.items[n].source, n, false);
  for (int zone = 0; zone < config->zones.count; zone++)
    for (int n = 0; n < config->scalars.count; n++)
      add_if_unsteady(&list, case_zone_power(config, zone, n), n, false);
  for (int n = 0; n < config->surfaces.count; n++) list_surface(&list, config, n);
  const Status status = copy_list(formulas, &list, &storage->arena, error);
  free(list.items);
  return status;
}

static int staggering_of_force(const Case *config, const Formula *formula) {
  for (int axis = 0; axis < AXES; axis++)
    if (formula == config->fluid.acceleration[axis]) return axis;
  return NO_AXIS;
}

// Walls, inlets and solids each have rules for where their formulas apply, so the points are logged
// during one evaluation of all formulas.
static Status find_surface_points(TimeFormula *time_formula, Flow *flow, Storage *storage,
                                  Error *error) {
  Positions positions = {0};
  formula_log_positions(time_formula->formula, &positions);
  for (int n = 0; n < flow->scalars.count; n++) flow->scalars.items[n].time = NAN;
  Status status = flow_update_forcing(flow, flow->solution.time, error);
  formula_log_positions(time_formula->formula, NULL);
  if (status == STATUS_OK)
    status = points_of_list(&time_formula->points, &positions, time_formula->expression.uses_axis,
                            flow->domain.level.world, &storage->arena, error);
  free(positions.items);
  return status;
}

Status time_formulas_find(TimeFormulas *formulas, Flow *flow, Storage *storage, Error *error) {
  *formulas = (TimeFormulas){0};
  TRY(world_agree(flow->domain.level.world, list_formulas(formulas, flow, storage, error), error));
  for (TimeFormula *time_formula = formulas->items;
       time_formula < formulas->items + formulas->count; time_formula++) {
    if (time_formula->is_on_surface && formula_varies_in_space(time_formula->formula))
      TRY(find_surface_points(time_formula, flow, storage, error));
    else
      points_of_level(&time_formula->points, &flow->domain.level,
                      staggering_of_force(flow->config, time_formula->formula),
                      time_formula->expression.uses_axis);
  }
  return STATUS_OK;
}

double time_formula_value(const TimeFormula *time_formula, const double position[AXES],
                          double time) {
  double value;
  Error ignored;
  return formula_evaluate(time_formula->formula, position, time, &value, &ignored) == STATUS_OK
             ? value
             : NAN;
}
