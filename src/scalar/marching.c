#include "scalar/marching.h"

typedef struct {
  double first_share, weight;
  double counts; // the weight of its terms in the step's result
} Weights;

enum { STAGES = 3 };
static const Weights WRAY[STAGES] = {
    {0, 8.0 / 15, 1.0 / 4}, {15.0 / 32, 5.0 / 12, 0}, {15.0 / 32, 3.0 / 4, 3.0 / 4}};

// Implicit diffusion is shared between a stage's result and the step's start. With this much of
// the first it is second order.
static const double SECOND_ORDER = 30.0 / 53;

Status marching_create(Marching *marching, const Hierarchy *hierarchy, Arena *arena, Error *error) {
  const Scalars *scalars = marching->scalars;
  const int64_t flows = (int64_t)scalars->count * scalars->spec->surfaces.count;
  TRY_TAKE(arena, marching->media, scalars->count, error);
  TRY_TAKE(arena, marching->first, scalars->count, error);
  TRY_TAKE(arena, marching->second, scalars->count, error);
  TRY_TAKE(arena, marching->present, scalars->count, error);
  TRY_TAKE(arena, marching->implicitness, scalars->count, error);
  TRY_TAKE(arena, marching->passed, flows, error);
  TRY_TAKE(arena, marching->mean_flows, flows, error);
  level_cleared_fields(scalars->level, scalars->spec->solver.precision, marching->first,
                       scalars->count);
  level_cleared_fields(scalars->level, scalars->spec->solver.precision, marching->second,
                       scalars->count);
  for (int n = 0; n < scalars->count; n++) {
    media_create(&marching->media[n], hierarchy, &scalars->items[n].borders.medium);
    marching->present[n] = scalars->items[n].value;
  }
  return merging_create(&marching->merging, scalars, arena, error);
}

void marching_start(const Marching *marching) {
  for (int n = 0; n < marching->scalars->count; n++)
    media_coarsen(&marching->media[n], marching->scratch,
                  marching->scalars->items[n].settings->diffusivity);
}

// One scalar in one stage.
typedef struct {
  const Marching *marching;
  MarchingStage stage;
  const Field *flux;
  int n;
  Scalar *scalar;
  double weight;       // the stage's, times dt
  double implicitness; // or 0
} Work;

// The weights of the terms that pass the surfaces. The links of solids are always implicit.
typedef struct {
  double explicit, box_links, solid_links, sliver_links;
} FlowWeights;

static void count_flows(const Work *work, Field value, FlowWeights weights) {
  const Scalars *scalars = work->marching->scalars;
  const Field *flux = work->flux;
  for (int surface = 0; surface < scalars->spec->surfaces.count && work->stage.counts_flows;
       surface++) {
    const bool is_solid = scalars->spec->surfaces.items[surface].solid;
    borders_add_flow(&work->scalar->borders, surface,
                     (ScalarContacts){.value = value,
                                      {flux[0], flux[1], flux[2]},
                                      weights.explicit,
                                      is_solid ? weights.solid_links : weights.box_links,
                                      is_solid ? weights.sliver_links : 0},
                     &work->marching->passed[surface * scalars->count + work->n]);
  }
}

static Transport explicit_transport(const Work *work) {
  Transport transport =
      scalar_transport(work->scalar, work->marching->present[work->n], work->flux);
  transport.eddy_viscosity = work->marching->eddy_viscosity;
  if (work->implicitness > 0) transport.diffusivity = 0;
  return transport;
}

static Box clear_of_faces(const Grid *grid) {
  Box clear = grid_box(grid);
  for (int axis = 0; axis < AXES; axis++)
    if (!grid->axis[axis].periodic)
      clear.lo[axis] += MAX_HALO_DEPTH, clear.hi[axis] -= MAX_HALO_DEPTH;
  return clear;
}

static void take_explicit_terms(const Work *work, Field next) {
  const Marching *marching = work->marching;
  const Level *level = marching->scalars->level;
  const Scalar *scalar = work->scalar;
  const Field present = marching->present[work->n], *flux = work->flux;
  const Sweep sweep = level_sweep(level, next.precision);
  ScalarStage args = {explicit_transport(work),
                      scalar->value,
                      work->stage.stage == 0 ? scalar->value : marching->first[work->n],
                      next,
                      WRAY[work->stage.stage].first_share,
                      work->weight,
                      scalar->range.lowest,
                      scalar->uniform_source,
                      clear_of_faces(&level->shape.grid)};
  const int variant = (int)scheme_of(scalar->settings->convection) * TRANSPORT_SCHEME +
                      (scalar->borders.is_by_face ? TRANSPORT_BY_FACE : 0) +
                      (marching->eddy_viscosity.count ? TRANSPORT_EDDIES : 0);
  launch_scalar_stage(level->device, with_variant(sweep, variant), &args);
  merging_pass_divergence(&marching->merging, work->n, next, work->weight);
  if (scalar->source.count)
    launch_blend(level->device, sweep,
                 &(Blend){{next, scalar->source}, {1, work->weight}, 0, next});
  scatter_add_to(&scalar->borders.fluxes, level, next, work->weight);
  if (marching->scalars->spec->solids_move)
    borders_leak(&scalar->borders, (ScalarContacts){.value = present,
                                                    {flux[0], flux[1], flux[2]},
                                                    work->weight,
                                                    .next = next,
                                                    marching->scalars->solid_share,
                                                    args.pivot});
}

// fluid (next - right) = weight (c L(next) + (1 - c) L(start) - drag next), where L is diffusion
static bool diffuse(const Work *work, Field right, Field next) {
  const Marching *marching = work->marching;
  const Level *level = marching->scalars->level;
  const Scalar *scalar = work->scalar;
  const double spread = work->weight * scalar->settings->diffusivity;
  launch_system_spread(level->device, level_sweep(level, next.precision),
                       &(ScalarSystem){scalar->value, right, .medium = scalar->borders.medium,
                                       .spread = (1 - work->implicitness) * spread});

  level_copy(level, &marching->present[work->n], &next, 1);
  scatter_set(&scalar->borders.ghosts, level, next, 1);
  const MediaSolver solver = {&marching->media[work->n], marching->scratch,
                              .weights = {.inertia = 1,
                                          .spread = work->implicitness * spread,
                                          .drag_weight = work->weight,
                                          .region = marching->scalars->region},
                              (int)marching->scalars->survey->regions.count};
  return media_improve(&solver, next, right,
                       fmin(marching->scalars->spec->solver.divergence_tolerance, 1e-3));
}

static Status advance(const Work *work, Error *error) {
  const Marching *marching = work->marching;
  const Scalars *scalars = marching->scalars;
  const int stage = work->stage.stage;
  const double counts = WRAY[stage].counts, implicitness = work->implicitness;
  const Field next = stage == 0   ? marching->first[work->n]
                     : stage == 1 ? marching->second[work->n]
                                  : work->scalar->value;
  const Field right = implicitness > 0 ? marching->spare : next;
  const Transport transport = explicit_transport(work);
  merging_begin_stage(&marching->merging, work->n, &transport, work->stage.rate_weights,
                      work->stage.natural_dt, stage == 0);
  const double explicit_links = implicitness == 0 ? counts : stage == 0 ? 1 - implicitness : 0;
  count_flows(work, transport.value, (FlowWeights){counts, explicit_links});
  take_explicit_terms(work, right);
  TRY(scalar_drive_at(scalars, work->scalar, work->stage.until, error));
  scatter_add_to(&work->scalar->borders.pulls, scalars->level, right, work->weight);
  // The last stage overwrites the start, so the first must tell whether that was sound.
  if ((implicitness > 0 && !diffuse(work, right, next)) ||
      (implicitness == 0 && stage == 0 && !isfinite(level_largest(scalars->level, right)))) {
    marching->present[work->n] = right;
    return STATUS_DIVERGED;
  }
  if (implicitness == 0) merging_end_stage(&marching->merging, work->n, next, work->weight);
  count_flows(work, next, (FlowWeights){0, implicitness * counts, counts});
  if (implicitness > 0) merging_end_stage(&marching->merging, work->n, next, 0);
  borders_link_slivers(&work->scalar->borders, next, work->weight);
  count_flows(work, next, (FlowWeights){.sliver_links = counts});
  scalar_complete(scalars, work->scalar, next);
  marching->present[work->n] = next;
  return STATUS_OK;
}

static void sum_flows(const Marching *marching) {
  const Scalars *scalars = marching->scalars;
  for (int n = 0; n < scalars->spec->surfaces.count * scalars->count; n++) {
    if (!borders_pass(&scalars->items[n % scalars->count].borders, n / scalars->count)) continue;
    const Tally tally = level_combine(scalars->level, marching->passed[n]);
    marching->mean_flows[n] = tally_sum(&tally, 0);
  }
}

Status marching_advance(const Marching *marching, MarchingStage stage, const Field velocity[AXES],
                        Error *error) {
  const Scalars *scalars = marching->scalars;
  const Field *flux = carrier_flux(&scalars->carrier, velocity);
  for (int n = 0;
       stage.counts_flows && stage.stage == 0 && n < scalars->spec->surfaces.count * scalars->count;
       n++)
    marching->passed[n] = (Tally){.sum_count = 1};
  for (int n = 0; n < scalars->count; n++) {
    const double implicitness =
        marching->implicitness[n] > 0 ? fmax(marching->implicitness[n], SECOND_ORDER) : 0;
    TRY(advance(&(Work){marching, stage, flux, n, &scalars->items[n],
                        WRAY[stage.stage].weight * stage.dt, implicitness},
                error));
  }
  if (stage.stage < STAGES - 1) return STATUS_OK;
  if (stage.counts_flows) sum_flows(marching);
  scalars_measure(scalars);
  return STATUS_OK;
}

void marching_raise_rates(const Marching *marching, const Field velocity[AXES], RateWeights weights,
                          double *convection, double *explicit) {
  const Scalars *scalars = marching->scalars;
  if (scalars->count == 0) return;
  const Field *flux = carrier_flux(&scalars->carrier, velocity);
  for (const Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++) {
    const Transport transport = scalar_transport(scalar, scalar->value, flux);
    merging_raise_rates(&marching->merging, &transport, weights, convection, explicit);
  }
}
