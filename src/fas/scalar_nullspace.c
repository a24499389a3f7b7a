#include "fas/scalar_nullspace.h"

#include "kernels/scalar/table.h"
#include "scalar/backflow.h"
#include "scalar/conjugate_steps.h"

// Discretisation error can explain an imbalance of this fraction of the sources and fluxes.
static const double MAX_IMBALANCE = 0.01;

// A scalar counts as unbounded once it is this many times what its sources add in one flow-through
// time.
static const double UNBOUNDED = 1e4;

// The rounding error of a net source, relative to the largest source.
static const double ROUNDING[PRECISIONS] = {1e-12, 1e-6};

Status scalar_nullspace_create(ScalarNullspace *nullspace, const Scalars *scalars,
                               const Field *sources, Arena *arena, Error *error) {
  const int regions = (int)scalars->cut_cells->regions.count;
  *nullspace = (ScalarNullspace){.scalars = scalars,
                                 .sources = sources,
                                 .regions = regions,
                                 .count = scalars->count * regions};
  TRY_ALLOC(arena, nullspace->fixings, nullspace->count, error);
  TRY_ALLOC(arena, nullspace->inputs, nullspace->count, error);
  TRY_ALLOC(arena, nullspace->imbalances, nullspace->count, error);
  TRY_ALLOC(arena, nullspace->held_means, nullspace->count, error);
  return STATUS_OK;
}

// `entry` is scalar x regions + region.
static ScalarRegion region_of(const ScalarNullspace *nullspace, int entry) {
  const int scalar = entry / nullspace->regions;
  return (ScalarRegion){.value = nullspace->scalars->items[scalar].value,
                        .source = nullspace->sources[scalar],
                        .region = nullspace->scalars->region,
                        .solid_fraction = nullspace->scalars->solid_fraction,
                        .number = (float)(entry % nullspace->regions),
                        .lowest = -INFINITY,
                        .highest = INFINITY};
}

static Reduction totals_of(const ScalarNullspace *nullspace, const ScalarRegion *region) {
  const Level *level = nullspace->scalars->level;
  return level_combine(
      level,
      reduce_scalar_totals(level->device, level_sweep(level, region->value.precision), region));
}

static void shift(const ScalarNullspace *nullspace, const ScalarRegion *region) {
  const Level *level = nullspace->scalars->level;
  launch_scalar_shift(level->device, level_sweep(level, region->value.precision), region);
}

// The name of the first surface that gives the scalar a value, or NULL.
static const char *surface_with_value(const Case *config, int scalar) {
  for (int n = 0; n < config->surfaces.count; n++)
    if (case_condition(config, scalar, n)->value) return config->surfaces.items[n].name;
  return NULL;
}

static Status fail_incompatible(const ScalarNullspace *nullspace, int entry, double net,
                                Error *error) {
  const Scalars *scalars = nullspace->scalars;
  const Grid *grid = &scalars->config->grid;
  const char *name = scalars->items[entry / nullspace->regions].equation->name;
  const Region *region = &scalars->cut_cells->regions.items[entry % nullspace->regions];
  Text text = {0};
  text_append(
      &text,
      "%s: [scalar %s] has no steady state: its sources and fluxes %s a net %.6g per unit time",
      scalars->config->path, name, net > 0 ? "add" : "remove",
      fabs(net) * case_capacity(scalars->config, entry / nullspace->regions));
  if (nullspace->regions > 1) {
    text_append(&text, " in the fluid that begins at ");
    grid_append_cell(grid, box_position(grid_box(grid), region->first.at), &text);
  }
  text_append(&text, ", and that has nowhere to %s. ", net > 0 ? "go" : "come from");
  const char *surface = surface_with_value(scalars->config, entry / nullspace->regions);
  if (surface) text_append(&text, "The value on %s reaches no cell of this fluid. ", surface);
  error_describe(error, "%sGive value.%s on %s, balance them, or set mode = transient",
                 text_string(&text), name,
                 region->has_outlet ? "the outlet that fluid enters by" : "a surface");
  text_release(&text);
  return STATUS_BAD_INPUT;
}

static LevelFixing fixing_of(const Case *config, const ScalarBCFace *bc_face) {
  if (bc_face->kind == BC_DIRICHLET_IMMERSED) return LEVEL_BY_DIRICHLET;
  if (bc_face->kind != BC_DIRICHLET_GHOST) return LEVEL_FREE;
  return boundary_has_backflow_values(config->surfaces.items[bc_face->surface].boundary)
             ? LEVEL_BY_OUTLET
             : LEVEL_BY_DIRICHLET;
}

static void find_fixings(ScalarNullspace *nullspace) {
  const Scalars *scalars = nullspace->scalars;
  for (int n = 0; n < scalars->count; n++) {
    // A source that depends on the solution fixes the level, as a Dirichlet condition does.
    const bool has_sink =
        scalars->items[n].sources.depend_on_solution && !scalars->items[n].conjugate;
    for (int region = 0; has_sink && region < nullspace->regions; region++)
      nullspace->fixings[n * nullspace->regions + region] = LEVEL_BY_DIRICHLET;
    const ScalarBCFaces *bc_faces = &scalars->items[n].bc.bc_faces;
    for (const ScalarBCFace *bc_face = bc_faces->items; bc_face < bc_faces->items + bc_faces->count;
         bc_face++) {
      int64_t *fixing = &nullspace->fixings[n * nullspace->regions + bc_face->region];
      *fixing = max_int(*fixing, fixing_of(scalars->config, bc_face));
    }
  }
  world_max(scalars->level->world, nullspace->fixings, nullspace->count);
}

void scalar_nullspace_balance(const ScalarNullspace *nullspace, int scalar) {
  for (int entry = scalar * nullspace->regions; entry < (scalar + 1) * nullspace->regions;
       entry++) {
    ScalarRegion region = region_of(nullspace, entry);
    region.source_shift = -nullspace->imbalances[entry];
    if (nullspace->fixings[entry] == LEVEL_FREE) shift(nullspace, &region);
  }
}

// A source and a flux may cancel within each cell, and leave only rounding error as the gross
// input.
Status scalar_nullspace_start(ScalarNullspace *nullspace, Error *error) {
  for (int n = 0; n < nullspace->scalars->count; n++)
    if (nullspace->scalars->items[n].conjugate)
      TRY(conjugate_check_levels(nullspace->scalars->items[n].conjugate, nullspace->regions,
                                 error));
  find_fixings(nullspace);
  for (int entry = 0; entry < nullspace->count; entry++) {
    if (nullspace->fixings[entry] == LEVEL_BY_DIRICHLET) continue;
    ScalarRegion region = region_of(nullspace, entry);
    const Reduction totals = totals_of(nullspace, &region);
    const double volume = reduction_sum(&totals, SCALAR_VOLUME),
                 net = reduction_sum(&totals, SCALAR_INPUT) / volume;
    const double rounding = ROUNDING[region.source.precision] *
                            nullspace->scalars->items[entry / nullspace->regions].largest_source;
    nullspace->inputs[entry] = reduction_sum(&totals, SCALAR_GROSS_INPUT) / volume;
    if (nullspace->fixings[entry] != LEVEL_FREE) continue;
    if (fabs(net) > MAX_IMBALANCE * 0.5 * (nullspace->inputs[entry] + fabs(net)) + rounding)
      return fail_incompatible(nullspace, entry, net * volume, error);
    nullspace->imbalances[entry] = net;
  }
  for (int n = 0; n < nullspace->scalars->count; n++) scalar_nullspace_balance(nullspace, n);
  scalar_nullspace_record_means(nullspace);
  return STATUS_OK;
}

static double mean_of(const ScalarNullspace *nullspace, const ScalarRegion *region) {
  const Reduction totals = totals_of(nullspace, region);
  return reduction_sum(&totals, SCALAR_CONTENT) / reduction_sum(&totals, SCALAR_VOLUME);
}

void scalar_nullspace_record_means(ScalarNullspace *nullspace) {
  for (int entry = 0; entry < nullspace->count; entry++) {
    const ScalarRegion region = region_of(nullspace, entry);
    if (nullspace->fixings[entry] == LEVEL_FREE)
      nullspace->held_means[entry] = mean_of(nullspace, &region);
  }
}

int scalar_nullspace_find_unbounded(const ScalarNullspace *nullspace, double speed) {
  const double length = grid_longest_side(&nullspace->scalars->level->shape.grid);
  for (int entry = 0; entry < nullspace->count; entry++) {
    const Scalar *scalar = &nullspace->scalars->items[entry / nullspace->regions];
    const Interval dirichlet = scalar->extrema.values;
    const double excess =
        fmax(scalar->range.highest - dirichlet.highest, dirichlet.lowest - scalar->range.lowest);
    const double flow_through_time = length / fmax(speed, scalar->equation->diffusivity / length);
    if (nullspace->fixings[entry] == LEVEL_BY_OUTLET && nullspace->inputs[entry] > 0 &&
        excess > UNBOUNDED * nullspace->inputs[entry] * flow_through_time +
                     (dirichlet.highest - dirichlet.lowest))
      return entry / nullspace->regions;
  }
  return NO_SCALAR;
}

int scalar_nullspace_find_incompatible(const ScalarNullspace *nullspace, const Field flux[AXES],
                                       bool has_stalled) {
  const double allowed = has_stalled ? 0 : MAX_IMBALANCE;
  const Scalars *scalars = nullspace->scalars;
  for (int entry = 0; entry < nullspace->count; entry++) {
    const Scalar *scalar = &scalars->items[entry / nullspace->regions];
    if (nullspace->fixings[entry] != LEVEL_BY_OUTLET || nullspace->inputs[entry] == 0 ||
        scalar_has_inflow_with_value(scalars, scalar, flux, entry % nullspace->regions))
      continue;
    const ScalarRegion region = region_of(nullspace, entry);
    const Reduction totals = totals_of(nullspace, &region);
    const double net = reduction_sum(&totals, SCALAR_INPUT) / reduction_sum(&totals, SCALAR_VOLUME);
    if (fabs(net) > allowed * nullspace->inputs[entry] +
                        ROUNDING[region.source.precision] * scalar->largest_source)
      return entry / nullspace->regions;
  }
  return NO_SCALAR;
}

void scalar_nullspace_clip(ScalarNullspace *nullspace) {
  const Scalars *scalars = nullspace->scalars;
  for (int n = 0; n < scalars->count; n++) {
    const Interval dirichlet = scalars->items[n].extrema.values;
    const Conjugate *conjugate = scalars->items[n].conjugate;
    for (int medium = 0; medium <= (conjugate != NULL) && dirichlet.lowest <= dirichlet.highest;
         medium++)
      shift(nullspace, &(ScalarRegion){.value = medium ? conjugate->value : scalars->items[n].value,
                                       .source = nullspace->sources[n],
                                       .solid_fraction = scalars->solid_fraction,
                                       .lowest = dirichlet.lowest,
                                       .highest = dirichlet.highest});
    scalar_nullspace_restore_means(nullspace, n);
  }
}

void scalar_nullspace_restore_means(ScalarNullspace *nullspace, int scalar) {
  for (int entry = scalar * nullspace->regions; entry < (scalar + 1) * nullspace->regions;
       entry++) {
    if (nullspace->fixings[entry] != LEVEL_FREE) continue;
    ScalarRegion region = region_of(nullspace, entry);
    region.shift = nullspace->held_means[entry] - mean_of(nullspace, &region);
    shift(nullspace, &region);
  }
}
