#include "scalar/conjugate.h"

#include "kernels/conduction/table.h"

#define CLONED(device, list)                                                                       \
  device_clone((device), (list).items, (list).count *(int64_t)sizeof *(list).items)

static ScalarBCFace face_of(const Conjugate *conjugate, const CutCells *cut_cells,
                            const SolidWall *wall) {
  const Case *config = cut_cells->config;
  const int scalar = conjugate->fluid_bc->scalar;
  const ScalarCondition *condition = case_condition(config, scalar, wall->surface);
  ScalarBCFace face = {
      condition->flux ? BC_NEUMANN : BC_DIRICHLET_IMMERSED,
      wall->surface,
      condition_formula(condition),
      {wall->point[0], wall->point[1], wall->point[2]},
      condition->flux ? wall->area : wall->area / fmax(wall->resistance, 1e-12 * sqrt(wall->area)),
      .contact = {NARROWED(wall->at), NO_AXIS},
      .region = (int)groups_number(&conjugate->network->groups[GROUP_BODIES], cut_cells, wall->at),
      .volume = grid_control_volume(&config->grid, wall->at, NO_AXIS),
      .fluid_fraction = 1,
      .order = wall - conjugate->network->walls.items};
  if (condition->ambient)
    face.resistance = case_capacity(config, scalar) / (condition->transfer * wall->area);
  return face;
}

static Status create_bc(Conjugate *conjugate, const CutCells *cut_cells, Arena *arena,
                        Error *error) {
  const ScalarBC *fluid = conjugate->fluid_bc;
  ScalarBC *bc = &conjugate->bc;
  *bc = (ScalarBC){fluid->level, fluid->config, fluid->scalar};
  level_cleared_fields(bc->level, PRECISION_SINGLE, &bc->coeffs.wall_coeff, 1);
  for (int64_t n = 0; n < conjugate->network->walls.count; n++)
    LIST_ADD(&bc->bc_faces, face_of(conjugate, cut_cells, &conjugate->network->walls.items[n]));
  TRY(LIST_CHECK(&bc->bc_faces, error));
  bc_faces_sort(&bc->bc_faces);
  return scalar_bc_list_faces(bc, arena, error);
}

// The fluid's contacts were added in the order of the interfaces, which is that of their cells.
static Status list_links(Conjugate *conjugate, Arena *scratch, Error *error) {
  const Interfaces *interfaces = &conjugate->network->interfaces;
  const ScalarBCFaces *faces = &conjugate->fluid_bc->bc_faces;
  int64_t *firsts, *links, cells = 0;
  TRY_ALLOC(scratch, firsts, interfaces->count + 1, error);
  TRY_ALLOC(scratch, links, interfaces->count, error);
  double *resistances;
  TRY_ALLOC(scratch, resistances, interfaces->count, error);
  for (int64_t n = 0; n < faces->count; n++) {
    if (!faces->items[n].contact.is_conjugate) continue;
    links[faces->items[n].order] = n;
    resistances[faces->items[n].order] = faces->items[n].resistance;
  }
  for (int64_t n = 0; n < interfaces->count; n++)
    if (n == 0 || memcmp(interfaces->items[n].at, interfaces->items[n - 1].at, sizeof(Index3)) != 0)
      firsts[cells++] = n;
  firsts[cells] = interfaces->count;
  Device *device = conjugate->fluid_bc->level->device;
  conjugate->firsts = device_clone(device, firsts, (cells + 1) * (int64_t)sizeof *firsts);
  conjugate->links = device_clone(device, links, interfaces->count * (int64_t)sizeof *links);
  conjugate->resistances =
      device_clone(device, resistances, interfaces->count * (int64_t)sizeof *resistances);
  conjugate->linked_cells = cells;
  return STATUS_OK;
}

// One body alone is balanced on the coarsest level.
static void create_equations(Conjugate *conjugate, const Domain *domain) {
  const SolidNetwork *network = conjugate->network;
  const Level *level = &domain->level;
  const Precision precision = conjugate->value.precision;
  ConjugateEquations *equations = &conjugate->equations;
  *equations = (ConjugateEquations){level, .shifted = CLONED(level->device, network->shifted),
                                    .terms = CLONED(level->device, network->terms),
                                    .shifted_count = network->shifted.count,
                                    .has_shifts = network->has_shifts};
  ConjugateCoeffs *coeffs = &equations->coeffs;
  coeffs->solid_fraction = conjugate->fluid_bc->coeffs.solid_fraction;
  for (int axis = 0; axis < AXES; axis++) {
    coeffs->conductance[IN_FLUID][axis] = conjugate->fluid_bc->coeffs.conductance[axis];
    coeffs->conductance[IN_SOLID][axis] = domain_upload(domain, network->conductance[axis]);
    level_cleared_fields(level, precision, coeffs->cross[axis], SIDES);
  }
  level_cleared_fields(level, precision, &coeffs->capacity, 1);
  if (network->capacity.data)
    device_upload(level->device, coeffs->capacity.data, network->capacity.data,
                  network->capacity.count * precision_bytes(precision));
  level_cleared_fields(level, precision, coeffs->sink, MEDIA);
  level_cleared_fields(level, precision, &coeffs->link, 1);
  level_cleared_fields(level, precision, equations->shifts.to_centre, MEDIA);
  level_cleared_fields(level, precision, &equations->shifts.along_wall, 1);
  int64_t fewer = 1;
  for (int kind = 0; kind < COUNT_OF(network->groups); kind++) {
    const Groups *groups = &network->groups[kind];
    if (groups->count > fewer)
      equations->groups[kind] =
          (CellSets){groups->count, groups->firsts, CLONED(level->device, groups->cells)};
    fewer = groups->count;
  }
}

static const ScalarCondition *condition_of(const Conjugate *conjugate, int solid) {
  const ScalarBC *bc = conjugate->fluid_bc;
  return case_condition(bc->config, bc->scalar, bc->config->solids.items[solid].surface);
}

static Status list_solids(Conjugate *conjugate, const CutCells *cut_cells, Arena *arena,
                          Error *error) {
  const SolidNetwork *network = conjugate->network;
  const Groups *bodies = &network->groups[GROUP_BODIES];
  conjugate->cells =
      (const SolidCell **)arena_alloc(arena, network->solid_count, sizeof(SolidCell *), error);
  if (!conjugate->cells) return STATUS_SYSTEM;
  TRY_ALLOC(arena, conjugate->sources, network->solid_count, error);
  TRY_ALLOC(arena, conjugate->bodies, bodies->count, error);
  for (int solid = 0; solid < network->solid_count; solid++) {
    const SolidVolume *volume = &network->volumes[solid];
    const Formula *power = condition_of(conjugate, solid)->power;
    conjugate->cells[solid] = CLONED(conjugate->bc.level->device, volume->cells);
    for (int64_t n = 0; n < volume->cells.count; n++) {
      const int32_t *at = volume->cells.items[n].at;
      int64_t *body =
          &conjugate->bodies[groups_number(bodies, cut_cells, (int64_t[]){at[0], at[1], at[2]})];
      *body = max_int(*body, solid | (power && !formula_is_zero(power) ? IS_HEATED : 0));
    }
  }
  for (int64_t n = 0; n < conjugate->bc.bc_faces.count; n++) {
    const ScalarBCFace *face = &conjugate->bc.bc_faces.items[n];
    if (face->kind == BC_NEUMANN) conjugate->bodies[face->region] |= IS_HEATED;
  }
  return STATUS_OK;
}

Status conjugate_create(Conjugate *conjugate, const SolidNetwork *network, const ScalarBC *fluid_bc,
                        const Domain *domain, Arena *arena, Error *error) {
  const Precision precision = domain->config->solver.precision;
  *conjugate = (Conjugate){network, fluid_bc};
  level_cleared_fields(&domain->level, precision, &conjugate->value, 1);
  level_cleared_fields(&domain->level, precision, &conjugate->start,
                       !case_is_steady(domain->config));
  level_cleared_fields(&domain->level, precision, &conjugate->first,
                       !case_is_steady(domain->config));
  create_equations(conjugate, domain);
  TRY(create_bc(conjugate, &domain->cut_cells, arena, error));
  TRY(list_solids(conjugate, &domain->cut_cells, arena, error));
  Arena scratch = {0};
  const Status status = list_links(conjugate, &scratch, error);
  arena_release(&scratch);
  return status;
}

Status conjugate_create_solver(Conjugate *conjugate, const Hierarchy *hierarchy, Arena *arena,
                               Error *error) {
  return conjugate_mg_create(&conjugate->solver, &conjugate->equations, hierarchy, arena, error);
}

void conjugate_release(Conjugate *conjugate) { scalar_bc_release(&conjugate->bc); }

void conjugate_evaluate(Conjugate *conjugate, BCEvaluator *evaluator, BCExtrema *extrema) {
  const ScalarBC *bc = &conjugate->bc;
  const BCExtrema own = scalar_bc_evaluate(bc, NULL, evaluator);
  extrema->values = interval_hull(extrema->values, own.values);
  extrema->changing_values = interval_hull(extrema->changing_values, own.changing_values);
  extrema->flux = fmax(extrema->flux, own.flux);
  point_list_set(&bc->wall_coeffs, bc->level, bc->coeffs.wall_coeff, 1);
  for (int solid = 0; solid < conjugate->network->solid_count; solid++) {
    const ScalarCondition *condition = condition_of(conjugate, solid);
    if (!condition->power) continue;
    const double power = evaluator_surface_value(evaluator, solid_surface(bc->config, solid),
                                                 condition->power, (double[AXES]){0}, true) /
                         case_capacity(bc->config, bc->scalar);
    conjugate->sources[solid] = power / conjugate->network->volumes[solid].volume;
    if (condition->area > 0) extrema->flux = fmax(extrema->flux, fabs(power) / condition->area);
  }
}

static Coupling coupling_of(const Conjugate *conjugate, Field fluid) {
  return (Coupling){
      .grid = level_sweep(conjugate->bc.level, conjugate->value.precision),
      .firsts = conjugate->firsts,
      .links = conjugate->links,
      .resistances = conjugate->resistances,
      .contacts = conjugate->fluid_bc->uploaded,
      .coeffs = conjugate->equations.coeffs,
      .values = {{fluid, conjugate->value}},
      .along_wall = conjugate->equations.shifts.along_wall,
      .wall_coeff = {conjugate->fluid_bc->coeffs.wall_coeff, conjugate->bc.coeffs.wall_coeff}};
}

void conjugate_update_links(Conjugate *conjugate) {
  const Level *level = conjugate->bc.level;
  const Coupling args = coupling_of(conjugate, (Field){0});
  launch_gather_links(level->device, sweep_over_list(conjugate->linked_cells, args.grid.precision),
                      &args);
  launch_find_sinks(level->device, args.grid, &args);
  for (int axis = 0; axis < AXES; axis++) level_exchange(level, args.coeffs.cross[axis], SIDES, 1);
  conjugate->equations.revision++;
}

void conjugate_synchronise(const Conjugate *conjugate, Field fluid) {
  const Level *level = conjugate->bc.level;
  const Coupling args = coupling_of(conjugate, fluid);
  launch_fill_absent(level->device, args.grid, &args);
  level_exchange(level, args.values.of, MEDIA, MAX_HALO_DEPTH);
  conjugate_find_shifts(&conjugate->equations, args.values);
  launch_set_contact_values(level->device,
                            sweep_over_list(conjugate->linked_cells, args.grid.precision), &args);
}

Field conjugate_wall_values(const Conjugate *conjugate, Field fluid) {
  const Level *level = conjugate->bc.level;
  Coupling args = coupling_of(conjugate, fluid);
  args.at_wall = conjugate->solver.residual[0].of[IN_FLUID];
  level_copy(level, &fluid, &args.at_wall, 1);
  launch_find_wall_values(level->device, sweep_over_list(conjugate->linked_cells, fluid.precision),
                          &args);
  return args.at_wall;
}

static SolidCells cells_of(const Conjugate *conjugate, int solid, Field field, double number) {
  return (SolidCells){.grid = level_sweep(conjugate->bc.level, field.precision),
                      .cells = conjugate->cells[solid],
                      .field = field,
                      .number = number};
}

static Sweep sweep_of(const Conjugate *conjugate, int solid) {
  return sweep_over_list(conjugate->network->volumes[solid].cells.count,
                         conjugate->value.precision);
}

void conjugate_add_heating(const Conjugate *conjugate, double weight, Field to) {
  const Level *level = conjugate->bc.level;
  point_list_add_to(&conjugate->bc.fluxes, level, to, weight);
  for (int solid = 0; solid < conjugate->network->solid_count; solid++) {
    if (conjugate->sources[solid] == 0) continue;
    const SolidCells args = cells_of(conjugate, solid, to, weight * conjugate->sources[solid]);
    launch_add_power(level->device, sweep_of(conjugate, solid), &args);
  }
}

// What a conductor passes to its own ambient has not been in the fluid.
void conjugate_add_flow(const Conjugate *conjugate, int surface, ScalarBoundary args,
                        Reduction *reduced) {
  if (case_condition(conjugate->bc.config, conjugate->bc.scalar, surface)->conducts) return;
  args.value = conjugate->value;
  scalar_bc_add_flow(&conjugate->bc, surface, args, reduced);
}

SolidMoments conjugate_moments(const Conjugate *conjugate, int solid) {
  const Level *level = conjugate->bc.level;
  const double volume = conjugate->network->volumes[solid].volume;
  SolidCells args = cells_of(conjugate, solid, conjugate->value, 0);
  Reduction sums =
      level_combine(level, reduce_solid_moments(level->device, sweep_of(conjugate, solid), &args));
  args.number = reduction_sum(&sums, 0) / volume;
  sums =
      level_combine(level, reduce_solid_moments(level->device, sweep_of(conjugate, solid), &args));
  return (SolidMoments){
      args.number,
      reduction_sum(&sums, 1) / volume,
      {0 - value_of_key(reduction_maximum(&sums, 1)), value_of_key(reduction_maximum(&sums, 0))}};
}
