#include "transient/scalar_rk3.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"
#include "scalar/scalar_formulas.h"

typedef struct {
  double first_fraction, weight;
  double counts; // the weight of its terms in the step's result
} Weights;

enum { STAGES = 3 };
static const Weights WRAY[STAGES] = {
    {0, 8.0 / 15, 1.0 / 4}, {15.0 / 32, 5.0 / 12, 0}, {15.0 / 32, 3.0 / 4, 3.0 / 4}};

// Implicit diffusion is shared between a stage's result and the step's start. With this much of
// the first it is second order.
static const double SECOND_ORDER = 30.0 / 53;

Status scalar_rk3_create(ScalarRk3 *scalar_rk3, const Hierarchy *hierarchy, Arena *arena,
                         Error *error) {
  const Scalars *scalars = scalar_rk3->scalars;
  const int64_t flows = (int64_t)scalars->count * scalars->config->surfaces.count;
  TRY_ALLOC(arena, scalar_rk3->scalar_levels, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->first, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->second, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->present, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->stage_start, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->implicitness, scalars->count, error);
  TRY_ALLOC(arena, scalar_rk3->passed, flows, error);
  TRY_ALLOC(arena, scalar_rk3->mean_flows, flows, error);
  level_cleared_fields(scalars->level, scalars->config->solver.precision, scalar_rk3->first,
                       scalars->count);
  level_cleared_fields(scalars->level, scalars->config->solver.precision, scalar_rk3->second,
                       scalars->count);
  for (int n = 0; n < scalars->count; n++) {
    scalar_mg_create(&scalar_rk3->scalar_levels[n], hierarchy, &scalars->items[n].bc.coeffs);
    scalar_rk3->present[n] = scalars->items[n].value;
  }
  return merging_create(&scalar_rk3->merging, scalars, arena, error);
}

void scalar_rk3_start(const ScalarRk3 *scalar_rk3) {
  for (int n = 0; n < scalar_rk3->scalars->count; n++)
    scalar_mg_coarsen(&scalar_rk3->scalar_levels[n], scalar_rk3->scratch,
                      scalar_rk3->scalars->items[n].equation->diffusivity);
}

// One scalar in one stage.
typedef struct {
  const ScalarRk3 *scalar_rk3;
  ScalarRk3Stage stage;
  const Field *flux;
  const SourceInput *input;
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
  const Scalars *scalars = work->scalar_rk3->scalars;
  const Field *flux = work->flux;
  for (int surface = 0; surface < scalars->config->surfaces.count && work->stage.counts_flows;
       surface++) {
    const bool is_solid = scalars->config->surfaces.items[surface].solid;
    scalar_bc_add_flow(
        &work->scalar->bc, surface,
        (ScalarContacts){.value = value,
                         .velocity = {flux[0], flux[1], flux[2]},
                         .weight = weights.explicit,
                         .link_weight = is_solid ? weights.solid_links : weights.box_links,
                         .sliver_weight = is_solid ? weights.sliver_links : 0},
        &work->scalar_rk3->passed[surface * scalars->count + work->n]);
  }
}

static Transport explicit_transport(const Work *work) {
  Transport transport =
      scalar_transport(work->scalar, work->scalar_rk3->present[work->n], work->flux);
  transport.eddy_viscosity = work->scalar_rk3->eddy_viscosity;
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
  const ScalarRk3 *scalar_rk3 = work->scalar_rk3;
  const Level *level = scalar_rk3->scalars->level;
  const Scalar *scalar = work->scalar;
  const Field present = scalar_rk3->present[work->n], *flux = work->flux;
  const Sweep sweep = level_sweep(level, next.precision);
  ScalarStage args = {.transport = explicit_transport(work),
                      .start = scalar->value,
                      .first = work->stage.stage == 0 ? scalar->value : scalar_rk3->first[work->n],
                      .next = next,
                      .first_fraction = WRAY[work->stage.stage].first_fraction,
                      .weight = work->weight,
                      .pivot = scalar->range.lowest,
                      .source = scalar->uniform_source,
                      .clear = clear_of_faces(&level->shape.grid)};
  const int variant = BY_SCHEME(scheme_of(scalar->equation->convection)) |
                      (scalar->bc.is_by_face ? WITH_FACE_COEFFS : PLAIN) |
                      (scalar_rk3->eddy_viscosity.count ? WITH_EDDY_VISCOSITY : PLAIN);
  launch_scalar_stage(level->device, with_variant(sweep, variant), &args);
  merging_pass_divergence(&scalar_rk3->merging, work->n, next, work->weight);
  scalar_sources_add_su(&scalar->sources, EXPLICIT_SOURCES, work->input, work->weight, next);
  if (scalar_rk3->scalars->config->solids_move)
    scalar_bc_leak(&scalar->bc,
                   (ScalarContacts){.value = present,
                                    .velocity = {flux[0], flux[1], flux[2]},
                                    .weight = work->weight,
                                    .next = next,
                                    .solid_fraction = scalar_rk3->scalars->solid_fraction,
                                    .pivot = args.pivot});
}

// Adds Su to the right-hand side, and renews Sp if it depends on the solution.
static void add_implicit_sources(const Work *work, Field rhs) {
  const Scalar *scalar = work->scalar;
  scalar_sources_add_su(&scalar->sources, IMPLICIT_SOURCES, work->input, work->weight, rhs);
  if (!scalar->sources.has_renewed_sink) return;
  scalar_update_sink(scalar, work->input);
  scalar_mg_update_coefficients(&work->scalar_rk3->scalar_levels[work->n],
                                work->scalar_rk3->scratch, scalar->equation->diffusivity);
}

// fluid (next - right) = weight (c L(next) + (1 - c) L(start) - drag next), where L is diffusion
static bool diffuse(const Work *work, Field rhs, Field next) {
  const ScalarRk3 *scalar_rk3 = work->scalar_rk3;
  const Level *level = scalar_rk3->scalars->level;
  const Scalar *scalar = work->scalar;
  const double nu_dt = work->weight * scalar->equation->diffusivity;
  launch_system_spread(level->device, level_sweep(level, next.precision),
                       &(ScalarSystem){.solution = scalar->value,
                                       .rhs = rhs,
                                       .coeffs = scalar->bc.coeffs,
                                       .nu_dt = (1 - work->implicitness) * nu_dt});

  level_copy(level, &scalar_rk3->present[work->n], &next, 1);
  point_list_set(&scalar->bc.ghosts, level, next, 1);
  const ScalarMg solver = {&scalar_rk3->scalar_levels[work->n], scalar_rk3->scratch,
                           .weights = {.inertia = 1,
                                       .nu_dt = work->implicitness * nu_dt,
                                       .wall_coeff_weight = work->weight,
                                       .region = scalar_rk3->scalars->region},
                           (int)scalar_rk3->scalars->cut_cells->regions.count};
  return scalar_mg_improve(&solver, next, rhs,
                           fmin(scalar_rk3->scalars->config->solver.divergence_tolerance, 1e-3));
}

static Status advance(const Work *work, Error *error) {
  const ScalarRk3 *scalar_rk3 = work->scalar_rk3;
  const Scalars *scalars = scalar_rk3->scalars;
  const int stage = work->stage.stage;
  const double counts = WRAY[stage].counts, implicitness = work->implicitness;
  const Field next = stage == 0   ? scalar_rk3->first[work->n]
                     : stage == 1 ? scalar_rk3->second[work->n]
                                  : work->scalar->value;
  const Field rhs = implicitness > 0 ? scalar_rk3->spare : next;
  const Transport transport = explicit_transport(work);
  merging_begin_stage(&scalar_rk3->merging, work->n, &transport, work->stage.rate_weights,
                      work->stage.natural_dt, stage == 0);
  const double explicit_links = implicitness == 0 ? counts : stage == 0 ? 1 - implicitness : 0;
  count_flows(work, transport.value, (FlowWeights){counts, explicit_links});
  take_explicit_terms(work, rhs);
  TRY(scalar_update_forcing(scalars, work->scalar, work->stage.until, error));
  add_implicit_sources(work, rhs);
  // The last stage overwrites the start, so the first must tell whether that was sound.
  if ((implicitness > 0 && !diffuse(work, rhs, next)) ||
      (implicitness == 0 && stage == 0 && !isfinite(level_largest(scalars->level, rhs)))) {
    scalar_rk3->present[work->n] = rhs;
    return STATUS_DIVERGED;
  }
  if (implicitness == 0) merging_end_stage(&scalar_rk3->merging, work->n, next, work->weight);
  count_flows(work, next, (FlowWeights){0, implicitness * counts, counts});
  if (implicitness > 0) merging_end_stage(&scalar_rk3->merging, work->n, next, 0);
  scalar_bc_link_slivers(&work->scalar->bc, next, work->weight);
  count_flows(work, next, (FlowWeights){.sliver_links = counts});
  scalar_fill_ghosts(scalars, work->scalar, next);
  scalar_rk3->present[work->n] = next;
  return STATUS_OK;
}

static void sum_flows(const ScalarRk3 *scalar_rk3) {
  const Scalars *scalars = scalar_rk3->scalars;
  for (int n = 0; n < scalars->config->surfaces.count * scalars->count; n++) {
    if (!scalar_bc_pass(&scalars->items[n % scalars->count].bc, n / scalars->count)) continue;
    const Reduction reduced = level_combine(scalars->level, scalar_rk3->passed[n]);
    scalar_rk3->mean_flows[n] = reduction_sum(&reduced, 0);
  }
}

Status scalar_rk3_advance(const ScalarRk3 *scalar_rk3, ScalarRk3Stage stage,
                          const Field velocity[AXES], Error *error) {
  const Scalars *scalars = scalar_rk3->scalars;
  const Field *flux = advecting_flux_of(&scalars->advecting, velocity);
  for (int n = 0; stage.counts_flows && stage.stage == 0 &&
                  n < scalars->config->surfaces.count * scalars->count;
       n++)
    scalar_rk3->passed[n] = (Reduction){.sum_count = 1};
  for (int n = 0; n < scalars->count; n++) scalar_rk3->stage_start[n] = scalar_rk3->present[n];
  const SourceInput input = {.velocity = velocity, .scalars = scalar_rk3->stage_start};
  for (int n = 0; n < scalars->count; n++) {
    // Only the implicit solver applies a sink in every cell.
    const bool is_implicit =
        scalar_rk3->implicitness[n] > 0 || scalars->items[n].sources.has_renewed_sink;
    const double implicitness = is_implicit ? fmax(scalar_rk3->implicitness[n], SECOND_ORDER) : 0;
    TRY(advance(&(Work){scalar_rk3, stage, flux, &input, n, &scalars->items[n],
                        WRAY[stage.stage].weight * stage.dt, implicitness},
                error));
  }
  if (stage.stage < STAGES - 1) return STATUS_OK;
  if (stage.counts_flows) sum_flows(scalar_rk3);
  scalars_measure(scalars);
  return STATUS_OK;
}

void scalar_rk3_raise_rates(const ScalarRk3 *scalar_rk3, const Field velocity[AXES],
                            RateWeights weights, double *convection, double *explicit) {
  const Scalars *scalars = scalar_rk3->scalars;
  if (scalars->count == 0) return;
  const Field *flux = advecting_flux_of(&scalars->advecting, velocity);
  for (int n = 0; n < scalars->count; n++) {
    const Transport transport = scalar_transport(&scalars->items[n], scalars->items[n].value, flux);
    merging_raise_rates(&scalar_rk3->merging, n, &transport, weights, convection, explicit);
  }
}
