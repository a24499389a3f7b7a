#include "scalar/scalars.h"

#include <assert.h>

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

Scheme scheme_of(Convection convection) {
  if (convection == CONVECTION_QUICK || convection == CONVECTION_AUTO) return SCHEME_QUICK;
  return convection == CONVECTION_VAN_LEER ? SCHEME_VAN_LEER : SCHEME_BLENDED;
}

double central_fraction_of(Convection convection) {
  return convection == CONVECTION_CENTRAL || convection == CONVECTION_AUTO ? 1 : 0;
}

int scalars_halo_depth(const Case *config) {
  for (int n = 0; n < config->equations.count; n++)
    if (config->solids.count > 0 ||
        scheme_of(config->equations.items[n].convection) != SCHEME_BLENDED)
      return MAX_HALO_DEPTH;
  return 1;
}

static void add_volume_source(const void *self, const SourceInput *input, double weight, Field su) {
  (void)input;
  const Scalar *scalar = self;
  const Level *level = scalar->bc.level;
  launch_blend(level->device, level_sweep(level, su.precision),
               &(Blend){.from = {su, scalar->source}, .weights = {1, weight}, .to = su});
}

static void add_boundary_flux(const void *self, const SourceInput *input, double weight, Field su) {
  (void)input;
  const ScalarBC *bc = self;
  point_list_add_to(&bc->fluxes, bc->level, su, weight);
}

// A Dirichlet condition on a solid is the source a (value - phi), for the wall coefficient a.
static void add_immersed_su(const void *self, const SourceInput *input, double weight, Field su) {
  const ScalarBC *bc = self;
  if (bc->has_wires) scalar_bc_renew_wires(bc, input->velocity);
  point_list_add_to(&bc->wall_sources, bc->level, su, weight);
}

static void add_immersed_sp(const void *self, const SourceInput *input, Field sink) {
  const ScalarBC *bc = self;
  if (bc->has_wires) scalar_bc_renew_wires(bc, input->velocity);
  point_list_add_to(&bc->wall_coeffs, bc->level, sink, 1);
}

// The kernels add a uniform volume source themselves, which saves a pass over the field.
static Status add_prescribed_sources(Scalar *scalar, const Case *config, Error *error) {
  ScalarSources *sources = &scalar->sources;
  if (scalar->source.count)
    TRY(scalar_sources_add(sources, (ScalarSource){scalar, .add_su = add_volume_source}, error));
  TRY(scalar_sources_add(sources, (ScalarSource){&scalar->bc, .add_su = add_boundary_flux}, error));
  if (config->solids.count == 0 && !scalars_are_turbulent(config) &&
      !scalar->equation->has_transfer)
    return STATUS_OK;
  return scalar_sources_add(sources,
                            (ScalarSource){&scalar->bc, scalar->bc.has_wires,
                                           .add_su = add_immersed_su, .add_sp = add_immersed_sp},
                            error);
}

bool scalar_has_unsteady_source(const Scalar *scalar) {
  return (scalar->equation->source && formula_varies_in_time(scalar->equation->source)) ||
         case_zone_power_varies(scalar->bc.config, scalar->bc.scalar);
}

bool scalar_depends_on_time(const Scalar *scalar) {
  return scalar->bc.depend_on_time || scalar_has_unsteady_source(scalar);
}

void scalar_update_sink(const Scalar *scalar, const SourceInput *input) {
  scalar_sources_find_sink(&scalar->sources, input, scalar->bc.level, scalar->bc.coeffs.wall_coeff);
  if (scalar->conjugate) conjugate_update_links(scalar->conjugate);
}

#define CLONED(device, list)                                                                       \
  device_clone((device), (list).items, (list).count *(int64_t)sizeof *(list).items)

// A solid that does not conduct gives its power to the fluid that wets it, or to the conductors
// that touch it. Between the two, only its own conductivity could divide the power.
static Status find_heated_area(const CutCells *cut_cells, const SolidNetwork *network, int scalar,
                               int surface, Error *error) {
  const Case *config = cut_cells->config;
  const char *name = config->equations.items[scalar].name;
  ScalarCondition *condition = &config->equations.items[scalar].conditions[surface];
  Reduction areas = {.sum_count = 2};
  for (int64_t n = 0; n < cut_cells->cells.count; n++)
    if (cut_cells->cells.items[n].surface == surface)
      reduction_add(&areas, 0, cut_cells->cells.items[n].area);
  for (int64_t n = 0; n < network->walls.count && !condition->conducts; n++)
    if (network->walls.items[n].surface == surface)
      reduction_add(&areas, 1, network->walls.items[n].area);
  areas = level_combine(&cut_cells->level, areas);
  const double wetted = reduction_sum(&areas, 0), touching = reduction_sum(&areas, 1);
  condition->area = wetted + touching;
  if (wetted > 0 && touching > 0)
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: the solid touches both the fluid and a solid that conducts, and how its power "
                "divides between them depends on its own conductivity. Give it conductivity.%s",
                formula_origin(condition->power), name);
  if (condition->area > 0 || condition->conducts) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: this has nowhere to go, since no fluid wets the solid. Give it conductivity.%s",
              formula_origin(condition->power), name);
}

Status scalars_find_networks(SolidNetwork **networks, CutCells *cut_cells, World *world,
                             Arena *arena, Error *error) {
  const Case *config = cut_cells->config;
  *networks = arena_alloc(arena, config->equations.count, sizeof **networks, error);
  if (config->equations.count == 0) return STATUS_OK;
  TRY(world_agree(world, *networks ? STATUS_OK : STATUS_SYSTEM, error));
  assert(*networks);
  for (int n = 0; n < config->equations.count && cut_cells_has_solids(cut_cells); n++) {
    if (config->equations.items[n].is_conjugate)
      TRY(network_find(*networks + n, cut_cells, n, error));
    for (int surface = 0; surface < config->surfaces.count; surface++)
      if (case_condition(config, n, surface)->power)
        TRY(find_heated_area(cut_cells, *networks + n, n, surface, error));
  }
  return STATUS_OK;
}

static Status add_conductors(Scalar *scalar, const SolidNetwork *network, const Domain *domain,
                             Arena *arena, Error *error) {
  if (!scalar->equation->is_conjugate) return STATUS_OK;
  scalar->sources.depend_on_solution = true;
  TRY_ALLOC(arena, scalar->conjugate, 1, error);
  return conjugate_create(scalar->conjugate, network, &scalar->bc, domain, arena, error);
}

Status scalars_create(Scalars *scalars, Field *values, Domain *domain, const SolidNetwork *networks,
                      InletFluxes *inlets, Arena *arena, Error *error) {
  const Case *config = domain->config;
  const Level *level = &domain->level;
  CutCells *cut_cells = &domain->cut_cells;
  const WallCells *wall_cells = &domain->wall_cells;
  *scalars = (Scalars){config,
                       level,
                       cut_cells,
                       .solid_fraction = domain->solid_fraction,
                       .region = domain->region,
                       .inlets = inlets};
  if (config->equations.count == 0) return STATUS_OK;
  if (!domain->solid_fraction.count)
    level_cleared_fields(level, PRECISION_SINGLE, &scalars->solid_fraction, 1);
  scalars->firsts = CLONED(level->device, wall_cells->firsts);
  scalars->members = CLONED(level->device, wall_cells->members);
  scalars->small_cells = CLONED(level->device, wall_cells->small_cells);
  scalars->cluster_count = max_int(wall_cells->firsts.count - 1, 0);
  scalars->small_cell_count = wall_cells->small_cells.count;
  TRY(advecting_flux_create(&scalars->advecting, level, cut_cells, arena, error));
  TRY_ALLOC(arena, scalars->items, config->equations.count, error);
  scalars->count = config->equations.count;
  level_cleared_fields(level, config->solver.precision, values, scalars->count);
  for (int n = 0; n < scalars->count; n++) {
    Scalar *scalar = &scalars->items[n];
    *scalar = (Scalar){&config->equations.items[n], values[n]};
    Formula *source = scalar->equation->source;
    if (source && formula_varies_in_space(source))
      level_cleared_fields(level, config->solver.precision, &scalar->source, 1);
    TRY(scalar_bc_create(&scalar->bc, n, level, cut_cells, wall_cells, &networks[n],
                         scalars->solid_fraction, arena, error));
    TRY(add_conductors(scalar, &networks[n], domain, arena, error));
    TRY(part_flows_create(&scalar->part_flows, &scalar->bc, cut_cells, arena, error));
    TRY(add_prescribed_sources(scalar, config, error));
    scalars->depend_on_time |= scalar_depends_on_time(scalar);
  }
  return STATUS_OK;
}

void scalars_release(Scalars *scalars) {
  advecting_flux_release(&scalars->advecting);
  for (int n = 0; n < scalars->count; n++) {
    scalar_bc_release(&scalars->items[n].bc);
    if (scalars->items[n].conjugate) conjugate_release(scalars->items[n].conjugate);
    scalar_sources_release(&scalars->items[n].sources);
  }
}

Transport scalar_transport(const Scalar *scalar, Field value, const Field flux[AXES]) {
  const Field *nodes = scalar->bc.node_conductance;
  return (Transport){.value = value,
                     .velocity = {flux[0], flux[1], flux[2]},
                     .coeffs = scalar->bc.coeffs,
                     .node_conductance = {nodes[0], nodes[1], nodes[2]},
                     .diffusivity = scalar->equation->diffusivity,
                     .central = central_fraction_of(scalar->equation->convection),
                     .inverse_prandtl = 1 / scalar->equation->turbulent_prandtl};
}

// A cluster of cut cells, or the sample of a wall function, may reach two cells into the halo.
void scalar_fill_ghosts(const Scalars *scalars, const Scalar *scalar, Field value) {
  const bool has_clusters = scalars->config->solids.count > 0 && !case_is_steady(scalars->config);
  const bool is_narrow = scheme_of(scalar->equation->convection) == SCHEME_BLENDED &&
                         !has_clusters && !scalars->wall_functions;
  point_list_set(&scalar->bc.ghosts, scalars->level, value, 1);
  level_exchange(scalars->level, &value, 1, is_narrow ? 1 : MAX_HALO_DEPTH);
}

double scalar_mean(const Scalars *scalars, const Scalar *scalar) {
  const Level *level = scalars->level;
  const ScalarRegion all = {
      .value = scalar->value, .source = scalar->value, .solid_fraction = scalars->solid_fraction};
  const Reduction totals = level_combine(
      level, reduce_scalar_totals(level->device, level_sweep(level, all.value.precision), &all));
  return reduction_sum(&totals, SCALAR_CONTENT) / reduction_sum(&totals, SCALAR_VOLUME);
}

static Interval range_of(const Scalars *scalars, Field value, bool skips_solids) {
  const Level *level = scalars->level;
  const Sweep sweep =
      with_variant(level_sweep(level, value.precision), skips_solids ? WITH_SOLIDS : PLAIN);
  const Reduction reduced = level_combine(
      level, reduce_scalar_range(
                 level->device, sweep,
                 &(ScalarRange){.value = value, .solid_fraction = scalars->solid_fraction}));
  return (Interval){0 - value_of_key(reduction_maximum(&reduced, 1)),
                    value_of_key(reduction_maximum(&reduced, 0))};
}

void scalars_measure(const Scalars *scalars) {
  for (Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++) {
    scalar->range = range_of(scalars, scalar->value, scalars->config->solids.count > 0);
    if (scalar->conjugate)
      scalar->conjugate->range = range_of(scalars, scalar->conjugate->value, false);
  }
}

void scalars_after_restart(const Scalars *scalars) {
  for (const Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++) {
    scalar_fill_ghosts(scalars, scalar, scalar->value);
    if (scalar->conjugate) conjugate_synchronise(scalar->conjugate, scalar->value);
  }
  scalars_measure(scalars);
}

double scalar_numerical_diffusion(const Scalars *scalars, const Scalar *scalar,
                                  const Field velocity[AXES], Field eddy_viscosity) {
  const Level *level = scalars->level;
  Dissipation args = {.transport = scalar_transport(
                          scalar, scalar->value, advecting_flux_of(&scalars->advecting, velocity)),
                      .scheme = scheme_of(scalar->equation->convection)};
  if (!case_has_variable_viscosity(scalars->config)) args.transport.eddy_viscosity = eddy_viscosity;
  const Sweep sweep = level_sweep(level, velocity->precision);
  const Reduction reduced =
      level_combine(level, reduce_scalar_dissipation(level->device, sweep, &args));
  return reduction_sum(&reduced, DISSIPATION_NUMERICAL) /
         reduction_sum(&reduced, DISSIPATION_PHYSICAL);
}

double scalar_flow_through(const Scalars *scalars, int scalar, int row, const Field flux[AXES]) {
  const Scalar *own = &scalars->items[scalar];
  const int part = row - part_row(scalars->config, 0);
  if (part < 0 && !scalar_bc_pass(&own->bc, row)) return 0;
  const ScalarBoundary args = {.value = own->value,
                               .velocity = {flux[0], flux[1], flux[2]},
                               .weight = 1,
                               .wall_weight = 1,
                               .small_cell_weight = 1};
  Reduction reduced = {.sum_count = 1};
  if (part < 0)
    scalar_bc_add_flow(&own->bc, row, args, &reduced);
  else
    part_flows_add(&own->part_flows, &own->bc, part, args, &reduced);
  if (part < 0 && own->conjugate) conjugate_add_flow(own->conjugate, row, args, &reduced);
  reduced = level_combine(scalars->level, reduced);
  return case_capacity(scalars->config, scalar) * reduction_sum(&reduced, 0);
}

void scalars_find_flows(const Scalars *scalars, const Field velocity[AXES], double *flows) {
  const Field *flux = advecting_flux_of(&scalars->advecting, velocity);
  for (int n = 0; n < scalars->config->surfaces.count * scalars->count; n++)
    flows[n] = scalar_flow_through(scalars, n % scalars->count, n / scalars->count, flux);
}

void scalars_find_part_flows(const Scalars *scalars, const Field velocity[AXES], double *flows) {
  const int count = case_part_count(scalars->config) * scalars->count;
  if (count == 0) return;
  const Field *flux = advecting_flux_of(&scalars->advecting, velocity);
  for (int n = 0; n < count; n++)
    flows[n] = scalar_flow_through(scalars, n % scalars->count,
                                   part_row(scalars->config, n / scalars->count), flux);
}
