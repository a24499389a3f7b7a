#include "scalar/scalar_bc.h"

#include "kernels/scalar/table.h"

static bool depend_on_time(const Case *config, int scalar) {
  bool depend = false;
  for (int n = 0; n < config->surfaces.count; n++) {
    const Surface *surface = &config->surfaces.items[n];
    const ScalarCondition *condition = case_condition(config, scalar, n);
    const Formula *given = condition_formula(condition), *power = condition->power;
    depend |= (given && formula_varies_in_time(given)) ||
              (power && formula_varies_in_time(power)) ||
              (condition->value && surface->solid && formulas_vary_in_time(surface->velocity));
    depend |= config->solids_are_open && (surface_velocity_varies_in_time(surface) ||
                                          inlet_has_eddies(config, surface->boundary));
  }
  return depend;
}

static Status create_node_conductance(ScalarBC *bc, int axis, Arena *arena, Error *error) {
  const Layout *layout = &bc->level->layout;
  const GridAxis *along = &bc->config->grid.axis[axis];
  double *table;
  TRY_ALLOC(arena, table, layout_slots(layout, axis), error);
  for (int64_t at = layout->stored.lo[axis]; at < layout->stored.hi[axis]; at++) {
    const BoxFace *face = &bc->config->faces[axis][at > 0];
    const bool is_inside = along->periodic || (at > 0 && at < along->cells);
    table[layout_slot(layout, axis, at)] =
        is_inside     ? 1
        : face->whole ? (float)boundary_conductance(bc->config, face->whole, bc->scalar)
                      : 0;
  }
  for (int side = 0; side < SIDES; side++)
    bc->is_by_face |= bc->config->faces[axis][side].cells != NULL;
  bc->node_conductance[axis] = device_table(bc->level->device, table, layout_slots(layout, axis),
                                            bc->config->solver.precision);
  return STATUS_OK;
}

static Index3 cell_of(const ScalarBCFace *bc_face) {
  const int32_t *at = bc_face->contact.at;
  const Index3 cell = {{at[0], at[1], at[2]}};
  return bc_face->kind == BC_DIRICHLET_GHOST
             ? index_beside(cell.at, bc_face->contact.axis, outward(bc_face->contact.side))
             : cell;
}

typedef struct {
  int64_t element;
  ScalarBCFace *bc_face;
} Sorted;

static int compare_elements(const void *one, const void *other) {
  return ORDER_OF(((const Sorted *)one)->element, ((const Sorted *)other)->element);
}

// Faces of one kind in the same cell share an entry.
static Status list_cells(ScalarBC *bc, ScalarBCKind kind, PointList *point_list, Arena *arena,
                         Error *error) {
  const Level *level = bc->level;
  LIST_OF(Sorted) sorted = {0};
  for (ScalarBCFace *bc_face = bc->bc_faces.items;
       bc_face < bc->bc_faces.items + bc->bc_faces.count; bc_face++)
    if (bc_face->kind == kind)
      LIST_ADD(&sorted, (Sorted){layout_index(&level->layout, cell_of(bc_face).at), bc_face});
  LIST_SORT(&sorted, compare_elements);
  for (int64_t n = 0; n < sorted.count; n++) {
    if (n == 0 || sorted.items[n].element != sorted.items[n - 1].element)
      point_list_append(point_list, level, cell_of(sorted.items[n].bc_face).at);
    sorted.items[n].bc_face->entry = point_list->count - 1;
  }
  free(sorted.items);
  TRY(LIST_CHECK(&sorted, error));
  return point_list_finish(point_list, level, true, arena, error);
}

static Status list_contacts(ScalarBC *bc, Arena *arena, Error *error) {
  const ScalarBCFaces *bc_faces = &bc->bc_faces;
  TRY_ALLOC(arena, bc->contacts, bc_faces->count, error);
  TRY_ALLOC(arena, bc->firsts, bc->config->surfaces.count + 1, error);
  for (int64_t n = 0; n < bc_faces->count; n++) {
    bc->contacts[n] = bc_faces->items[n].contact;
    bc->firsts[bc_faces->items[n].surface + 1]++;
    bc->has_small_cells |= bc_faces->items[n].kind == BC_DIRICHLET_SMALL_CELL;
  }
  for (int n = 0; n < bc->config->surfaces.count; n++) bc->firsts[n + 1] += bc->firsts[n];
  bc->uploaded = device_clone(bc->level->device, bc->contacts,
                              bc_faces->count * (int64_t)sizeof(ScalarBoundaryFace));
  return STATUS_OK;
}

Status scalar_bc_create(ScalarBC *bc, int scalar, const Level *level, CutCells *cut_cells,
                        const WallCells *wall_cells, const SolidNetwork *network,
                        Field solid_fraction, Arena *arena, Error *error) {
  const Case *config = cut_cells->config;
  *bc = (ScalarBC){level,
                   config,
                   scalar,
                   {.solid_fraction = solid_fraction},
                   config->solids.count > 0 || scalars_are_turbulent(config),
                   .depend_on_time = depend_on_time(config, scalar)};
  level_cleared_fields(level, PRECISION_SINGLE, bc->coeffs.conductance, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &bc->coeffs.wall_coeff, 1);
  for (int axis = 0; axis < AXES; axis++) TRY(create_node_conductance(bc, axis, arena, error));
  TRY(bc_faces_find(&bc->bc_faces, bc->coeffs.conductance, scalar, level, cut_cells, wall_cells,
                    network, arena, error));
  TRY(scalar_bc_list_faces(bc, arena, error));
  bc->has_wires = wires_have_value(cut_cells, scalar);
  if (!bc->has_wires) return STATUS_OK;
  return wire_cells_create(&bc->wires, &bc->bc_faces, bc->wall_coeffs.count, level->device, error);
}

Status scalar_bc_list_faces(ScalarBC *bc, Arena *arena, Error *error) {
  TRY(list_cells(bc, BC_DIRICHLET_GHOST, &bc->ghosts, arena, error));
  TRY(list_cells(bc, BC_NEUMANN, &bc->fluxes, arena, error));
  TRY(list_cells(bc, BC_DIRICHLET_IMMERSED, &bc->wall_coeffs, arena, error));
  TRY(list_cells(bc, BC_DIRICHLET_IMMERSED, &bc->wall_sources, arena, error));
  return list_contacts(bc, arena, error);
}

void scalar_bc_release(ScalarBC *bc) {
  free(bc->bc_faces.items);
  point_list_release(&bc->ghosts);
  point_list_release(&bc->fluxes);
  point_list_release(&bc->wall_coeffs);
  point_list_release(&bc->wall_sources);
}

static double evaluate_on(const ScalarBC *bc, const ScalarBCFace *bc_face, Formula *formula,
                          BCEvaluator *evaluator) {
  return evaluator_surface_value(evaluator, &bc->config->surfaces.items[bc_face->surface], formula,
                                 bc_face->position, true);
}

// The flow that is given through an inlet's piece. The main opening of a cell has the divergence,
// less the flows of the others.
static double given_outflow(const InletFluxes *inlets, const CutCell *opening) {
  const CutCell *cells = inlets->cut_cells->cells.items, *cell = opening;
  if (!opening->is_main_opening) return inlets_flow_through(inlets, opening - cells);
  while (cell > cells && cell[-1].is_secondary) cell--;
  double others = 0;
  do others += cell == opening ? 0 : inlets_flow_through(inlets, cell - cells);
  while (cell++->is_secondary);
  return -others;
}

static double blowing_rate(const ScalarBC *bc, const ScalarBCFace *bc_face,
                           const InletFluxes *inlets, BCEvaluator *evaluator) {
  if (bc_face->opening)
    return fmax(-inlets_flow_through(inlets, bc_face->opening - inlets->cut_cells->cells.items), 0);
  const Surface *surface = &bc->config->surfaces.items[bc_face->surface];
  double outflow = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (bc_face->normal[axis] != 0)
      outflow +=
          bc_face->normal[axis] * evaluate_on(bc, bc_face, surface->velocity[axis], evaluator);
  return fmax(-outflow, 0);
}

static double diffusive_coeff(const ScalarBC *bc, const ScalarBCFace *bc_face) {
  const double coeff = bc->config->equations.items[bc->scalar].diffusivity * bc_face->size;
  return coeff / (1 + coeff * bc_face->resistance);
}

static void evaluate_bc_face(const ScalarBC *bc, const ScalarBCFace *bc_face,
                             const InletFluxes *inlets, BCEvaluator *evaluator,
                             BCExtrema *extrema) {
  ScalarBoundaryFace *contact = &bc->contacts[bc_face - bc->bc_faces.items];
  const TransportEquation *scalar = &bc->config->equations.items[bc->scalar];
  const double given = evaluate_on(bc, bc_face, bc_face->formula, evaluator);
  const double prescribed = bc_face->kind == BC_NEUMANN
                                ? given / case_flux_unit(bc->config, bc->scalar, bc_face->surface)
                                : given - scalar->offset;
  const bool changes = formula_varies_in_time(bc_face->formula);
  if (bc_face->kind == BC_NEUMANN) {
    contact->flux = prescribed * bc_face->size;
    bc->fluxes.values[bc_face->entry] +=
        contact->flux / (bc_face->volume * bc_face->fluid_fraction);
    extrema->flux = fmax(extrema->flux, fabs(prescribed));
    if (changes) extrema->changing_flux = fmax(extrema->changing_flux, fabs(prescribed));
    return;
  }
  contact->value = prescribed;
  contact->coeff = diffusive_coeff(bc, bc_face) + blowing_rate(bc, bc_face, inlets, evaluator);
  extrema->values = interval_hull(extrema->values, (Interval){prescribed, prescribed});
  if (changes)
    extrema->changing_values =
        interval_hull(extrema->changing_values, (Interval){prescribed, prescribed});
  if (bc_face->kind == BC_DIRICHLET_GHOST)
    bc->ghosts.values[bc_face->entry] = prescribed;
  else if (bc_face->kind == BC_DIRICHLET_IMMERSED)
    bc->wall_coeffs.values[bc_face->entry] += contact->coeff / bc_face->volume;
}

// The formula's value at the cell's centre, or `own` if it is uniform or not finite there.
static double value_at_centre(const ScalarBC *bc, const ScalarBCFace *bc_face, double own,
                              double time) {
  if (!formula_varies_in_space(bc_face->formula)) return own;
  ScalarBCFace centred = *bc_face;
  grid_position(&bc->config->grid, cell_of(bc_face).at, NO_AXIS, centred.position);
  Error ignored;
  BCEvaluator trial = {bc->config, time, .error = &ignored};
  const double value = evaluate_on(bc, &centred, bc_face->formula, &trial);
  return trial.status == STATUS_OK ? value - bc->config->equations.items[bc->scalar].offset : own;
}

// The wall coefficient is stored in single precision, and the faces' coefficients must add up to
// exactly that value. Rounding a coefficient changes the wall distance that it stands for, so the
// Dirichlet value is extrapolated to the new distance, and a linear profile stays exact.
static void add_wall_source(const ScalarBC *bc, const ScalarBCFace *bc_face,
                            ScalarBoundaryFace *contact, double time) {
  const double wall_coeff = bc->wall_coeffs.values[bc_face->entry];
  const double rounding = (float)wall_coeff > 0 ? (float)wall_coeff / wall_coeff : 1;
  contact->coeff *= rounding;
  if (contact->is_conjugate) return;
  contact->value +=
      (1 / rounding - 1) * (contact->value - value_at_centre(bc, bc_face, contact->value, time));
  bc->wall_sources.values[bc_face->entry] +=
      contact->coeff * contact->value / (bc_face->volume * bc_face->fluid_fraction);
}

BCExtrema scalar_bc_evaluate(const ScalarBC *bc, const InletFluxes *inlets,
                             BCEvaluator *evaluator) {
  const ScalarBCFace *bc_faces = bc->bc_faces.items;
  const int64_t count = bc->bc_faces.count;
  const PointList *point_lists[] = {&bc->ghosts, &bc->fluxes, &bc->wall_coeffs, &bc->wall_sources};
  BCExtrema extrema = {interval_empty(), .changing_values = interval_empty()};
  for (int n = 0; n < COUNT_OF(point_lists); n++)
    memset(point_lists[n]->values, 0, (size_t)point_lists[n]->count * sizeof(double));
  for (int64_t n = 0; n < count; n++) {
    if (bc_faces[n].opening) bc->contacts[n].outflow = given_outflow(inlets, bc_faces[n].opening);
    if (bc_faces[n].formula) evaluate_bc_face(bc, &bc_faces[n], inlets, evaluator, &extrema);
    if (!bc_faces[n].contact.is_conjugate) continue;
    bc->contacts[n].coeff = diffusive_coeff(bc, &bc_faces[n]);
    bc->wall_coeffs.values[bc_faces[n].entry] += bc->contacts[n].coeff / bc_faces[n].volume;
  }
  for (int64_t n = 0; n < count; n++)
    if (bc_faces[n].kind == BC_DIRICHLET_IMMERSED)
      add_wall_source(bc, &bc_faces[n], &bc->contacts[n], evaluator->time);
  for (int64_t n = 0; n < bc->fluxes.count; n++)
    extrema.heating = fmax(extrema.heating, fabs(bc->fluxes.values[n]));
  for (int n = 0; n < COUNT_OF(point_lists); n++) point_list_upload(point_lists[n], bc->level);
  device_upload(bc->level->device, bc->uploaded, bc->contacts,
                count * (int64_t)sizeof(ScalarBoundaryFace));

  return extrema;
}

void scalar_bc_renew_wires(const ScalarBC *bc, const Field velocity[AXES]) {
  if (bc->wires.count == 0) return;
  launch_wire_transfer(
      bc->level->device, sweep_over_list(bc->wires.count, velocity->precision),
      &(WireTransfer){.grid = level_sweep(bc->level, velocity->precision),
                      .firsts = bc->wires.firsts,
                      .links = bc->wires.links,
                      .contacts = bc->uploaded,
                      .velocity = {velocity[0], velocity[1], velocity[2]},
                      .solid_fraction = bc->coeffs.solid_fraction,
                      .viscosity = bc->config->fluid.viscosity,
                      .diffusivity = bc->config->equations.items[bc->scalar].diffusivity,
                      .wall_coeffs = bc->wall_coeffs.uploaded.data,
                      .wall_sources = bc->wall_sources.uploaded.data});
}

BCExtrema bc_extrema_combine(BCExtrema own, const World *world) {
  double most[] = {-own.values.lowest,
                   own.values.highest,
                   own.flux,
                   own.heating,
                   own.changing_flux,
                   -own.changing_values.lowest,
                   own.changing_values.highest};
  int64_t keys[COUNT_OF(most)];
  for (int n = 0; n < COUNT_OF(most); n++) keys[n] = bits_of(rising_key(most[n]));
  world_max(world, keys, COUNT_OF(keys));
  for (int n = 0; n < COUNT_OF(most); n++) most[n] = value_of_key(double_from_bits(keys[n]));
  return (BCExtrema){{0 - most[0], most[1]}, most[2], most[3], most[4], {0 - most[5], most[6]}};
}

bool scalar_bc_pass(const ScalarBC *bc, int surface) {
  const Surface *which = &bc->config->surfaces.items[surface];
  const ScalarCondition *condition = case_condition(bc->config, bc->scalar, surface);
  return condition_passes(condition) || boundary_is_permeable(which->boundary) ||
         (which->solid && bc->config->walls_move);
}

void scalar_bc_add_flow(const ScalarBC *bc, int surface, ScalarBoundary args, Reduction *reduced) {
  const int64_t first = bc->firsts[surface], count = bc->firsts[surface + 1] - first;
  if (count == 0 || (args.weight == 0 && args.wall_weight == 0 && args.small_cell_weight == 0))
    return;
  args.grid = level_sweep(bc->level, args.value.precision);
  args.list = bc->uploaded + first;
  args.offset = bc->config->equations.items[bc->scalar].offset;
  const Reduction part =
      reduce_scalar_flows(bc->level->device, sweep_over_list(count, args.value.precision), &args);
  reduction_merge(reduced, &part);
}

void scalar_bc_leak(const ScalarBC *bc, ScalarBoundary args) {
  args.grid = level_sweep(bc->level, args.value.precision);
  args.list = bc->uploaded;
  launch_scalar_transpiration(bc->level->device,
                              sweep_over_list(bc->bc_faces.count, args.value.precision), &args);
}

void scalar_bc_apply_to_small_cells(const ScalarBC *bc, Field value, double time) {
  if (!bc->has_small_cells) return;
  const ScalarBoundary args = {.grid = level_sweep(bc->level, value.precision),
                               .list = bc->uploaded,
                               .value = value,
                               .small_cell_weight = time,
                               .solid_fraction = bc->coeffs.solid_fraction};
  launch_small_cell_wall_flux(bc->level->device,
                              sweep_over_list(bc->bc_faces.count, value.precision), &args);
}
