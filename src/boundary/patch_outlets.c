#include "boundary/patch_outlets.h"

#include "boundary/openings.h"
#include "kernels/momentum/table.h"

static const Case *config_of(const PatchOutlets *outlets) {
  return outlets->lists->cut_cells->config;
}

static void create_head(PatchOutlets *outlets, const Boundary *outlet) {
  const CutCells *cut_cells = outlets->lists->cut_cells;
  const Case *config = cut_cells->config;
  PatchHead *head = &outlets->heads[outlet->surface];
  for (int64_t n = 0; n < cut_cells->openings.count; n++) {
    const PatchOpening *opening = &cut_cells->openings.items[n];
    if (opening->surface != outlet->surface) continue;
    head->area += opening->area;
    for (int axis = 0; axis < AXES; axis++)
      head->centre[axis] +=
          opening->area / head->area * (opening->centre[axis] - head->centre[axis]);
  }
  head->has_head = head->area > 0 && outlet_is_hydrostatic(config, outlet);
  outlets->has_buoyancy |= head->has_head && case_is_buoyant(config, NO_AXIS);
  outlets->depend_on_time |= head->has_head && formulas_vary_in_time(config->fluid.acceleration);
}

Status patch_outlets_create(PatchOutlets *outlets, const OpenCellLists *lists, Arena *arena,
                            Error *error) {
  const Case *config = lists->cut_cells->config;
  *outlets = (PatchOutlets){lists, case_has_patch_on_solid(config, boundary_is_outlet)};
  if (!outlets->exist) return STATUS_OK;
  TRY_ALLOC(arena, outlets->heads, config->surfaces.count, error);
  TRY_ALLOC(arena, outlets->of_formula, lists->count, error);
  TRY_ALLOC(arena, outlets->earlier, lists->count, error);
  TRY_ALLOC(arena, outlets->values, lists->count, error);
  outlets->uploaded =
      device_table(lists->level->device, outlets->values, lists->count, PRECISION_DOUBLE);
  for (int n = 0; n < config->boundaries.count; n++)
    if (boundary_is_outlet(&config->boundaries.items[n]))
      create_head(outlets, &config->boundaries.items[n]);
  return STATUS_OK;
}

static void find_mean_acceleration(const PatchOutlets *outlets, int surface,
                                   BCEvaluator *evaluator) {
  const OpenCellLists *lists = outlets->lists;
  const Case *config = config_of(outlets);
  PatchHead *head = &outlets->heads[surface];
  if (!head->has_head || formulas_are_zero(config->fluid.acceleration)) return;
  Reduction sums = {.sum_count = AXES};
  for (int64_t n = lists->firsts[surface]; n < lists->firsts[surface + 1]; n++)
    for (int axis = 0; axis < AXES; axis++)
      reduction_add(&sums, axis,
                    lists->cells[n].area * evaluator_value(evaluator,
                                                           config->fluid.acceleration[axis],
                                                           lists->places[n].cut->centroid, false));
  sums = level_combine(lists->level, sums);
  for (int axis = 0; axis < AXES; axis++)
    head->acceleration[axis] = reduction_sum(&sums, axis) / head->area;
}

// A foot may lie just beyond the patch's rim, where the formula need not be finite.
static double pressure_at(const Boundary *outlet, const double foot[AXES], double fallback,
                          const BCEvaluator *evaluator) {
  double value;
  Error ignored;
  return formula_evaluate(outlet->pressure, foot, evaluator->time, &value, &ignored) == STATUS_OK
             ? value
             : fallback;
}

Interval patch_outlets_evaluate(const PatchOutlets *outlets, const Boundary *outlet,
                                BCEvaluator *evaluator) {
  const OpenCellLists *lists = outlets->lists;
  const Case *config = config_of(outlets);
  Interval range = interval_empty();
  for (int64_t n = lists->firsts[outlet->surface]; n < lists->firsts[outlet->surface + 1]; n++) {
    const OpenCellPlace *place = &lists->places[n];
    const double on_patch =
        evaluator_value(evaluator, outlet->pressure, place->cut->centroid, true);
    double at_feet[2];
    for (int k = 0; k < COUNT_OF(at_feet); k++)
      at_feet[k] =
          pressure_at(outlet, place->feet[k], on_patch, evaluator) / config->fluid.density -
          config->pressure_offset;
    outlets->of_formula[n] = at_feet[0] - lists->cells[n].reach * at_feet[1];
    range = interval_hull(range, interval_of(at_feet[0]));
  }
  find_mean_acceleration(outlets, outlet->surface, evaluator);
  return range;
}

static void find_mean_buoyancy(const PatchOutlets *outlets, int surface, const Field *scalars) {
  const OpenCellLists *lists = outlets->lists;
  const Case *config = config_of(outlets);
  PatchHead *head = &outlets->heads[surface];
  memset(head->buoyancy, 0, sizeof head->buoyancy);
  for (int n = 0; n < config->scalars.count; n++) {
    const ScalarSettings *scalar = &config->scalars.items[n];
    if (scalar->expansion == 0) continue;
    const Field unused[AXES] = {scalars[n], scalars[n], scalars[n]};
    OpenCells args = open_cells_arguments(lists, surface, unused, scalars[n]);
    args.scalar = scalars[n];
    const Reduction sums = level_combine(
        lists->level,
        reduce_open_cell_integral(lists->level->device,
                                  open_cells_sweep(lists, surface, scalars[n].precision), &args));
    const double excess =
        reduction_sum(&sums, 0) / head->area + (scalar->offset - scalar->reference);
    for (int axis = 0; axis < AXES; axis++)
      head->buoyancy[axis] += buoyancy_coeff(config, n, axis) * excess;
  }
}

static double present_value(const PatchOutlets *outlets, int64_t n) {
  const OpenCellPlace *place = &outlets->lists->places[n];
  const PatchHead *head = &outlets->heads[place->cut->surface];
  double value = outlets->of_formula[n];
  for (int axis = 0; axis < AXES && head->has_head; axis++)
    if (!config_of(outlets)->box.periodic[axis])
      value += (head->acceleration[axis] + head->buoyancy[axis]) *
               (place->feet[0][axis] - head->centre[axis] -
                outlets->lists->cells[n].reach * (place->feet[1][axis] - head->centre[axis]));
  return value;
}

static void upload(const PatchOutlets *outlets) {
  device_upload(outlets->lists->level->device, outlets->uploaded.data, outlets->values,
                outlets->lists->count * (int64_t)sizeof(double));
}

void patch_outlets_upload(const PatchOutlets *outlets) {
  if (!outlets->exist) return;
  for (int64_t n = 0; n < outlets->lists->count; n++)
    outlets->values[n] = present_value(outlets, n);
  upload(outlets);
}

void patch_outlets_balance(const PatchOutlets *outlets, const Field *scalars) {
  for (int n = 0; outlets->has_buoyancy && n < config_of(outlets)->surfaces.count; n++)
    if (outlets->heads[n].has_head) find_mean_buoyancy(outlets, n, scalars);
  patch_outlets_upload(outlets);
}

void patch_outlets_extrapolate(const PatchOutlets *outlets, double lead) {
  if (!outlets->exist) return;
  for (int64_t n = 0; n < outlets->lists->count; n++) {
    const double present = present_value(outlets, n);
    outlets->values[n] = lead == 0 ? present : present + lead * (present - outlets->earlier[n]);
    outlets->earlier[n] = present;
  }
  upload(outlets);
}

void patch_outlets_set(const PatchOutlets *outlets, const Boundary *outlet, double backflow_loss,
                       const Field velocity[AXES], Field pressure) {
  const OpenCellLists *lists = outlets->lists;
  OpenCells args = open_cells_arguments(lists, outlet->surface, velocity, pressure);
  if (lists->count == 0) return;
  args.values = (const double *)outlets->uploaded.data + lists->firsts[outlet->surface];
  args.backflow_loss = backflow_loss;
  launch_outlet_cell_values(lists->level->device,
                            open_cells_sweep(lists, outlet->surface, pressure.precision), &args);
}

Reduction patch_outlets_flows(const PatchOutlets *outlets, const Boundary *outlet,
                              const Field velocity[AXES]) {
  const OpenCellLists *lists = outlets->lists;
  const OpenCells args = open_cells_arguments(lists, outlet->surface, velocity, (Field){0});
  return reduce_outlet_cell_flows(
      lists->level->device, open_cells_sweep(lists, outlet->surface, velocity->precision), &args);
}
