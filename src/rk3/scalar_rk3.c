#include "rk3/scalar_rk3.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"
#include "rk3/tolerances.h"
#include "rk3/wray.h"
#include "scalar/conjugate_steps.h"
#include "scalar/scalar_formulas.h"

// Implicit diffusion acts on theta phi_k+1 + (1 - theta) phi_0. That is second order if
// theta sum(b_k c_k+1) = 1/2, and the sum is 53/60.
static const double SECOND_ORDER_THETA = 30.0 / 53;

static const char BORROWER[] = "the scalars' stages";

static int flow_count(const Scalars *scalars) {
  return scalars->count * case_surfaces_and_parts(scalars->config);
}

Status scalar_rk3_create(ScalarRk3 *rk3, Scalars *scalars, Field eddy_viscosity,
                         const Hierarchy *hierarchy, Storage *storage, Error *error) {
  *rk3 = (ScalarRk3){.scalars = scalars, .workspace = &storage->workspace};
  if (!case_has_variable_viscosity(scalars->config)) rk3->explicit_eddies = eddy_viscosity;
  if (scalars->wall_functions) rk3->implicit_eddies = eddy_viscosity;
  Arena *arena = &storage->arena;
  const Precision precision = scalars->config->solver.precision;
  TRY_ALLOC(arena, rk3->levels, scalars->count, error);
  TRY_ALLOC(arena, rk3->second, scalars->count, error);
  TRY_ALLOC(arena, rk3->current, scalars->count, error);
  TRY_ALLOC(arena, rk3->stage_start, scalars->count, error);
  TRY_ALLOC(arena, rk3->theta, scalars->count, error);
  TRY_ALLOC(arena, rk3->flow_sums, flow_count(scalars), error);
  TRY_ALLOC(arena, rk3->mean_flows, flow_count(scalars), error);
  TRY(workspace_allocate(rk3->workspace, SCRATCH_SCALARS, scalars->level, precision, scalars->count,
                         arena, error));
  level_cleared_fields(scalars->level, precision, rk3->second, scalars->count);
  for (int n = 0; n < scalars->count; n++) {
    scalar_mg_create(&rk3->levels[n], hierarchy, &scalars->items[n].bc.coeffs);
    rk3->current[n] = scalars->items[n].value;
    if (scalars->items[n].conjugate)
      TRY(conjugate_create_solver(scalars->items[n].conjugate, hierarchy, arena, error));
  }
  return merging_create(&rk3->merging, scalars, arena, error);
}

void scalar_rk3_start(ScalarRk3 *rk3) {
  const LinearFields *scratch = linear_borrow(rk3->workspace, __func__);
  for (int n = 0; n < rk3->scalars->count; n++)
    scalar_mg_coarsen(&rk3->levels[n], scratch, rk3->scalars->items[n].equation->diffusivity);
  linear_return(rk3->workspace, __func__);
}

static double largest_eddy_diffusivity(const ScalarRk3 *rk3, int scalar) {
  return rk3->largest_eddy_viscosity / rk3->scalars->items[scalar].equation->turbulent_prandtl;
}

// The coarse levels are renewed only if diffusion reaches them within the step.
static void update_eddy_diffusion(ScalarRk3 *rk3) {
  const Scalars *scalars = rk3->scalars;
  rk3->largest_eddy_viscosity = level_largest(scalars->level, rk3->implicit_eddies);
  const LinearFields *scratch = linear_borrow(rk3->workspace, __func__);
  for (int n = 0; n < scalars->count; n++) {
    const double diffusivity = scalars->items[n].equation->diffusivity;
    const double nu_dt = (diffusivity + largest_eddy_diffusivity(rk3, n)) * rk3->step.dt;
    const bool is_conjugate = scalars->items[n].conjugate;
    if (linear_diffusion_bottom(rk3->levels[n].hierarchy, nu_dt) == 0 && !is_conjugate) continue;
    scalar_mg_update_conductances(&rk3->levels[n]);
    if (!is_conjugate) scalar_mg_update_coefficients(&rk3->levels[n], scratch, diffusivity);
  }
  linear_return(rk3->workspace, __func__);
}

void scalar_rk3_begin_step(ScalarRk3 *rk3, Step step) {
  const Scalars *scalars = rk3->scalars;
  rk3->step = step;
  rk3->first = workspace_borrow(rk3->workspace, SCRATCH_SCALARS, BORROWER);
  if (rk3->implicit_eddies.count) update_eddy_diffusion(rk3);
  for (int n = 0; n < scalars->count; n++) {
    const TransportEquation *equation = scalars->items[n].equation;
    const double theta = timestep_theta(scalars->config, step,
                                        equation->diffusivity + largest_eddy_diffusivity(rk3, n),
                                        equation->convection);
    // Only the implicit solver applies a sink in every cell.
    const bool is_implicit = theta > 0 || scalars->items[n].sources.has_renewed_sink ||
                             rk3->implicit_eddies.count || equation->is_conjugate ||
                             equation->has_transfer;
    rk3->theta[n] = is_implicit ? fmax(theta, SECOND_ORDER_THETA) : 0;
  }
  for (int n = 0; n < flow_count(scalars); n++) rk3->flow_sums[n] = (Reduction){.sum_count = 1};
}

void scalar_rk3_end_step(ScalarRk3 *rk3) {
  workspace_return(rk3->workspace, SCRATCH_SCALARS, BORROWER);
  rk3->first = NULL;
}

static RateWeights rate_weights(const Case *config) {
  return (RateWeights){.convection = timestep_convection_weight(config),
                       .diffusion = timestep_diffusion_weight(config)};
}

static bool is_within_statistics(const ScalarRk3 *rk3) {
  return rk3->step.t_end > rk3->scalars->config->statistics.start;
}

// One stage of one scalar.
typedef struct {
  ScalarRk3 *rk3;
  int stage;
  double gamma_dt, end_time;
  const Field *flux; // that advects the scalar
  const SourceInput *source_input;
  Field implicit_rhs; // borrowed
  int n;
  Scalar *scalar;
  double theta;
} ScalarStageJob;

// The weights with which the terms of a stage enter the mean flows through the surfaces.
typedef struct {
  double explicit;     // convection and prescribed fluxes
  double box_links;    // diffusion to Dirichlet faces of the box
  double solid_links;  // diffusion to Dirichlet solids or by wall functions; always implicit
  double sliver_links; // the part of it in sliver cells that are not merged
} FlowWeights;

static void add_surface_flows(const ScalarStageJob *job, Field value, FlowWeights weights) {
  const Scalars *scalars = job->rk3->scalars;
  const Field *flux = job->flux;
  if (!is_within_statistics(job->rk3)) return;
  for (int surface = 0; surface < scalars->config->surfaces.count; surface++) {
    const Surface *which = &scalars->config->surfaces.items[surface];
    const bool is_solid = which->solid ||
                          case_condition(scalars->config, job->n, surface)->ambient ||
                          (scalars->wall_functions && !boundary_is_permeable(which->boundary));
    scalar_bc_add_flow(
        &job->scalar->bc, surface,
        (ScalarBoundary){.value = value,
                         .velocity = {flux[0], flux[1], flux[2]},
                         .weight = weights.explicit,
                         .wall_weight = is_solid ? weights.solid_links : weights.box_links,
                         .small_cell_weight = is_solid ? weights.sliver_links : 0},
        &job->rk3->flow_sums[surface * scalars->count + job->n]);
    if (job->scalar->conjugate)
      conjugate_add_flow(
          job->scalar->conjugate, surface,
          (ScalarBoundary){.weight = weights.explicit, .wall_weight = weights.solid_links},
          &job->rk3->flow_sums[surface * scalars->count + job->n]);
  }
  for (int part = 0; part < case_part_count(scalars->config); part++)
    part_flows_add(&job->scalar->part_flows, &job->scalar->bc, part,
                   (ScalarBoundary){.value = value,
                                    .velocity = {flux[0], flux[1], flux[2]},
                                    .weight = weights.explicit,
                                    .wall_weight = weights.solid_links,
                                    .small_cell_weight = weights.sliver_links},
                   &job->rk3->flow_sums[part_row(scalars->config, part) * scalars->count + job->n]);
}

static Transport explicit_transport(const ScalarStageJob *job) {
  Transport transport = scalar_transport(job->scalar, job->rk3->current[job->n], job->flux);
  transport.eddy_viscosity = job->rk3->explicit_eddies;
  if (job->theta > 0) transport.diffusivity = 0;
  return transport;
}

// The cells whose stencils reach no face of the box.
static Box interior_cells(const Grid *grid) {
  Box interior = grid_box(grid);
  for (int axis = 0; axis < AXES; axis++)
    if (!grid->axis[axis].periodic)
      interior.lo[axis] += MAX_HALO_DEPTH, interior.hi[axis] -= MAX_HALO_DEPTH;
  return interior;
}

// rhs = phi_0 + kappa (phi_1 - phi_0) + gamma dt F(phi_k), with the explicit terms in F
static void apply_explicit_terms(const ScalarStageJob *job, Field rhs) {
  const ScalarRk3 *rk3 = job->rk3;
  const Level *level = rk3->scalars->level;
  const Scalar *scalar = job->scalar;
  const Field *flux = job->flux;
  const Sweep sweep = level_sweep(level, rhs.precision);
  ScalarStage args = {.transport = explicit_transport(job),
                      .start = scalar->value,
                      .first = job->stage == 0 ? scalar->value : rk3->first[job->n],
                      .next = rhs,
                      .first_fraction = WRAY[job->stage].kappa,
                      .weight = job->gamma_dt,
                      .reference = scalar->range.lowest,
                      .source = scalar->uniform_source,
                      .interior = interior_cells(&level->shape.grid)};
  const int variant = BY_SCHEME(scheme_of(scalar->equation->convection)) |
                      (scalar->bc.is_by_face ? WITH_FACE_COEFFS : PLAIN) |
                      (rk3->explicit_eddies.count ? WITH_EDDY_VISCOSITY : PLAIN);
  launch_scalar_stage(level->device, with_variant(sweep, variant), &args);
  merging_pass_divergence(&rk3->merging, job->n, rhs, job->gamma_dt);
  scalar_sources_add_su(&scalar->sources, EXPLICIT_SOURCES, job->source_input, job->gamma_dt, rhs);
  if (rk3->scalars->config->solids_move)
    scalar_bc_leak(&scalar->bc, (ScalarBoundary){.value = rk3->current[job->n],
                                                 .velocity = {flux[0], flux[1], flux[2]},
                                                 .weight = job->gamma_dt,
                                                 .next = rhs,
                                                 .solid_fraction = rk3->scalars->solid_fraction,
                                                 .reference = args.reference});
}

// Adds Su to the right-hand side, and renews Sp if it depends on the solution.
static void add_implicit_sources(const ScalarStageJob *job, Field rhs) {
  const Scalar *scalar = job->scalar;
  scalar_sources_add_su(&scalar->sources, IMPLICIT_SOURCES, job->source_input, job->gamma_dt, rhs);
  if (!scalar->sources.has_renewed_sink) return;
  scalar_update_sink(scalar, job->source_input);
  scalar_mg_update_coefficients(&job->rk3->levels[job->n],
                                linear_borrow(job->rk3->workspace, __func__),
                                scalar->equation->diffusivity);
  linear_return(job->rk3->workspace, __func__);
}

static ConjugateStage conjugate_stage(const ScalarStageJob *job) {
  return (ConjugateStage){.number = job->stage,
                          .kappa = WRAY[job->stage].kappa,
                          .gamma_dt = job->gamma_dt,
                          .theta = job->theta,
                          .eddy_nu_dt = job->theta * job->gamma_dt *
                                        largest_eddy_diffusivity(job->rk3, job->n),
                          .reduction = tolerance_of_scalar_diffusion(job->rk3->scalars->config),
                          .magnitude = interval_magnitude(job->scalar->range),
                          .levels = &job->rk3->levels[job->n]};
}

// With the fluid fraction f and the diffusion operator L, this solves
//
//   f (next - rhs) = gamma dt (theta L(next) + (1 - theta) L(phi_0) - sink next)
//
// It returns false if the residual is not finite.
static bool diffuse_implicitly(const ScalarStageJob *job, Field rhs, Field next) {
  const Scalars *scalars = job->rk3->scalars;
  const Level *level = scalars->level;
  const Scalar *scalar = job->scalar;
  const double nu_dt = job->gamma_dt * scalar->equation->diffusivity;
  launch_system_explicit_diffusion(level->device, level_sweep(level, next.precision),
                                   &(ScalarSystem){.solution = scalar->value,
                                                   .rhs = rhs,
                                                   .coeffs = scalar->bc.coeffs,
                                                   .nu_dt = (1 - job->theta) * nu_dt});
  if (scalar->conjugate)
    conjugate_add_explicit_shifts(scalar->conjugate, scalar->value, (1 - job->theta) * nu_dt, rhs);
  level_copy(level, &job->rk3->current[job->n], &next, 1);
  point_list_set(&scalar->bc.ghosts, level, next, 1);
  if (scalar->conjugate) {
    const ConjugateStage stage = conjugate_stage(job);
    return conjugate_end_stage(scalar->conjugate, &stage, rhs, next);
  }
  const ScalarMg solver = {&job->rk3->levels[job->n], linear_borrow(job->rk3->workspace, __func__),
                           .weights = {.inertia = 1,
                                       .nu_dt = job->theta * nu_dt,
                                       .wall_coeff_weight = job->gamma_dt,
                                       .region = scalars->region},
                           (int)scalars->cut_cells->regions.count,
                           job->theta * job->gamma_dt * largest_eddy_diffusivity(job->rk3, job->n)};
  const bool is_finite =
      scalar_mg_improve(&solver, next, rhs, tolerance_of_scalar_diffusion(scalars->config));
  linear_return(job->rk3->workspace, __func__);
  return is_finite;
}

// Merges the small cut cells of the stage's result, and applies the implicit wall terms that are
// still missing. An explicit stage has applied none, and an implicit stage all but the slivers'.
static void finish_cut_cells(const ScalarStageJob *job, Field next) {
  const Merging *merging = &job->rk3->merging;
  const double b = WRAY[job->stage].b;
  if (job->theta == 0) merging_end_stage(merging, job->n, next, job->gamma_dt);
  add_surface_flows(job, next, (FlowWeights){.box_links = job->theta * b, .solid_links = b});
  if (job->theta > 0) merging_end_stage(merging, job->n, next, 0);
  scalar_bc_apply_to_small_cells(&job->scalar->bc, next, job->gamma_dt);
  add_surface_flows(job, next, (FlowWeights){.sliver_links = b});
}

// Merges the small cut cells of phi_k, and adds the surface flows of the explicit terms.
static void prepare_stage(const ScalarStageJob *job) {
  const ScalarRk3 *rk3 = job->rk3;
  const Transport transport = explicit_transport(job);
  // The nominal step decides what merges, so that fitting a step to a stop changes nothing.
  merging_begin_stage(&rk3->merging, job->n, &transport, rate_weights(rk3->scalars->config),
                      rk3->step.nominal_dt, job->stage == 0);
  const double b = WRAY[job->stage].b;
  const double box_links = job->theta == 0 ? b : job->stage == 0 ? 1 - job->theta : 0;
  add_surface_flows(job, transport.value, (FlowWeights){.explicit = b, .box_links = box_links});
}

static Status advance_scalar(const ScalarStageJob *job, Error *error) {
  ScalarRk3 *rk3 = job->rk3;
  const Scalars *scalars = rk3->scalars;
  const Field results[RK3_STAGES] = {rk3->first[job->n], rk3->second[job->n], job->scalar->value};
  const Field next = results[job->stage], rhs = job->theta > 0 ? job->implicit_rhs : next;
  prepare_stage(job);
  apply_explicit_terms(job, rhs);
  if (job->scalar->conjugate) {
    const ConjugateStage stage = conjugate_stage(job);
    conjugate_begin_stage(job->scalar->conjugate, &stage);
  }
  TRY(scalar_update_forcing(scalars, job->scalar, job->end_time, error));
  add_implicit_sources(job, rhs);
  // The last stage overwrites phi_0, so the first stage must find out whether phi_0 was finite.
  const bool is_finite = job->theta > 0
                             ? diffuse_implicitly(job, rhs, next)
                             : job->stage > 0 || isfinite(level_largest(scalars->level, rhs));
  if (!is_finite) {
    rk3->current[job->n] = rhs;
    return STATUS_DIVERGED;
  }
  finish_cut_cells(job, next);
  scalar_fill_ghosts(scalars, job->scalar, next);
  if (job->scalar->conjugate) conjugate_synchronise(job->scalar->conjugate, next);
  rk3->current[job->n] = next;
  return STATUS_OK;
}

static void combine_surface_flows(ScalarRk3 *rk3) {
  const Scalars *scalars = rk3->scalars;
  for (int n = 0; n < flow_count(scalars); n++) {
    const int row = n / scalars->count;
    if (row < scalars->config->surfaces.count &&
        !scalar_bc_pass(&scalars->items[n % scalars->count].bc, row))
      continue;
    const Reduction total = level_combine(scalars->level, rk3->flow_sums[n]);
    rk3->mean_flows[n] =
        case_capacity(scalars->config, n % scalars->count) * reduction_sum(&total, 0);
  }
}

Status scalar_rk3_advance(ScalarRk3 *rk3, int stage, double end_time, const Field velocity[AXES],
                          Error *error) {
  Scalars *scalars = rk3->scalars;
  for (int n = 0; n < scalars->count; n++) rk3->stage_start[n] = rk3->current[n];
  ScalarStageJob job = {
      .rk3 = rk3,
      .stage = stage,
      .gamma_dt = WRAY[stage].gamma * rk3->step.dt,
      .end_time = end_time,
      .flux = advecting_flux_of(&scalars->advecting, velocity),
      .source_input = &(SourceInput){.velocity = velocity, .scalars = rk3->stage_start},
      .implicit_rhs = workspace_borrow(rk3->workspace, SCRATCH_VELOCITY, BORROWER)[0]};
  Status status = STATUS_OK;
  for (job.n = 0; job.n < scalars->count && status == STATUS_OK; job.n++) {
    job.scalar = &scalars->items[job.n];
    job.theta = rk3->theta[job.n];
    status = advance_scalar(&job, error);
  }
  workspace_return(rk3->workspace, SCRATCH_VELOCITY, BORROWER);
  if (status != STATUS_OK || stage < RK3_STAGES - 1) return status;
  if (is_within_statistics(rk3)) combine_surface_flows(rk3);
  scalars_measure(scalars);
  return STATUS_OK;
}

void scalar_rk3_raise_rates(const ScalarRk3 *rk3, const Field velocity[AXES], Rates *rates) {
  const Scalars *scalars = rk3->scalars;
  if (scalars->count == 0) return;
  const Field *flux = advecting_flux_of(&scalars->advecting, velocity);
  for (int n = 0; n < scalars->count; n++) {
    Transport transport = scalar_transport(&scalars->items[n], scalars->items[n].value, flux);
    if (rk3->implicit_eddies.count) transport.diffusivity = 0;
    merging_raise_rates(&rk3->merging, n, &transport, rate_weights(scalars->config),
                        &rates->convection, &rates->explicit);
  }
}
