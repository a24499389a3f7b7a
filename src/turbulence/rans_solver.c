#include "turbulence/rans_solver.h"

#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"
#include "kernels/turbulence/table.h"

// The sink of a cell with a prescribed value, over its diffusion. The coarse levels get the weaker
// one, which holds their cells about as firmly as a wall at the cell's side would.
static const double COARSE_STIFFNESS = 2, FINE_STIFFNESS = 1e12;

// The factor of rans_conductance_cell is no lower next to the wall layer. The steep fronts at the
// edge of a shear layer must not lose their diffusion.
static const double LEAST_CONDUCTANCE = 0.75;

// In a free stream, plain Gauss-Seidel only shifts an error downstream, and the V-cycle makes it
// grow on the way. So the sweeps under-relax convection.
static const double SWEEP_DAMPING = 0.2;

static const Level *level_of(const RansSolver *solver) {
  return solver->levels.hierarchy->levels[0];
}

static double molecular_of(const RansSolver *solver) {
  return solver->rans->viscosity->domain->config->fluid.viscosity;
}

static RansLevelFields create_fields(const Level *level, bool is_finest) {
  RansLevelFields fields = {0};
  level_cleared_fields(level, PRECISION_SINGLE, fields.flux, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, fields.conductance, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &fields.terms.sink, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &fields.terms.diffusivity, is_finest);
  level_cleared_fields(level, PRECISION_SINGLE, &fields.terms.source, 1);
  return fields;
}

void rans_solver_create(RansSolver *solver, const Rans *rans, const Hierarchy *hierarchy,
                        const LinearFields *work, const RansLevelFields *lent, int lent_count) {
  *solver = (RansSolver){.rans = rans, .work = work, .levels.hierarchy = hierarchy};
  for (int n = 0; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    const RansLevelFields fields = n < lent_count ? lent[n] : create_fields(level, n == 0);
    ScalarCoefficients *coeffs = &solver->levels.levels[n];
    *coeffs = (ScalarCoefficients){.wall_coeff = fields.terms.sink,
                                   .solid_fraction = rans->solid_fraction};
    memcpy(coeffs->conductance, fields.conductance, sizeof fields.conductance);
    memcpy(solver->flux[n], fields.flux, sizeof fields.flux);
    solver->levels.weights[n] = fields.terms.source; // They are found after the residual.
    if (n == 0)
      solver->terms = fields.terms;
    else
      level_cleared_fields(level, PRECISION_SINGLE, &coeffs->solid_fraction, 1);
  }
}

static void find_conductance(const RansSolver *solver, int variable) {
  const Level *level = level_of(solver);
  RansConductance args = {
      .diffusivity = solver->terms.diffusivity,
      .value = solver->rans->values[variable],
      .least_factor =
          solver->rans->model->variables[variable].is_singular_at_walls ? LEAST_CONDUCTANCE : 1,
      .molecular = molecular_of(solver)};
  memcpy(args.aperture, solver->rans->viscosity->bc->ib.aperture, sizeof args.aperture);
  memcpy(args.conductance, solver->levels.levels[0].conductance, sizeof args.conductance);
  level_exchange(level, &args.diffusivity, 1, 1);
  launch_rans_conductance(
      level->device, with_box(level_sweep(level, args.value.precision), level_all_faces(level)),
      &args);
  level_exchange(level, args.conductance, AXES, MAX_HALO_DEPTH);
}

void rans_solver_start(const RansSolver *solver) {
  level_fill(level_of(solver), &solver->terms.diffusivity, 1, molecular_of(solver));
  find_conductance(solver, 0);
  scalar_mg_coarsen(&solver->levels, solver->work, molecular_of(solver));
}

void rans_solver_set_velocity(const RansSolver *solver) {
  const Hierarchy *hierarchy = solver->levels.hierarchy;
  const Level *level = level_of(solver);
  const Field *flux = solver->rans->viscosity->flux;
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(level->device,
                          with_box(level_sweep(level, flux->precision), level->layout.stored),
                          &(Copy){.from = flux[axis], .to = solver->flux[0][axis]});
  for (int n = 0; n + 1 < hierarchy->count; n++)
    transfer_restrict_fluxes(hierarchy->transfers[n], solver->flux[n], solver->flux[n + 1]);
}

static void find_terms(const RansSolver *solver, const RansVariable *variable) {
  Device *device = level_of(solver)->device;
  RansFields fields = rans_fields(solver->rans);
  fields.terms = solver->terms;
  variable->terms(device, fields.grid, &fields);
  if (variable->wall_sources)
    variable->wall_sources(device, wall_layer_sweep(&solver->rans->viscosity->layer), &fields);
  if (solver->rans->buoyant) variable->buoyancy(device, fields.grid, &fields);
}

static void add_inflow(const RansSolver *solver, int variable) {
  const PointList *inflow = &solver->rans->solid_inflow[variable];
  const Field mass_source = solver->rans->viscosity->bc->ib.mass_source;
  launch_rans_inflow(level_of(solver)->device,
                     sweep_over_list(inflow->count, mass_source.precision),
                     &(RansInflow){.elements = inflow->elements,
                                   .values = inflow->uploaded.data,
                                   .mass_source = mass_source,
                                   .terms = solver->terms});
}

static void find_residual(const RansSolver *solver, Field value) {
  const Level *level = level_of(solver);
  RansResidual args = {.value = value,
                       .terms = solver->terms,
                       .molecular = molecular_of(solver),
                       .residual = solver->work->rhs};
  memcpy(args.flux, solver->rans->viscosity->flux, sizeof args.flux);
  memcpy(args.conductance, solver->levels.levels[0].conductance, sizeof args.conductance);
  launch_rans_residual(level->device, level_sweep(level, value.precision), &args);
}

static void fix_wall_layer(const RansSolver *solver, double stiffness) {
  const Level *level = level_of(solver);
  const WallLayer *layer = &solver->rans->viscosity->layer;
  launch_fix_layer(level->device, sweep_over_list(layer->cells.count, PRECISION_SINGLE),
                   &(FixedCells){.grid = level_sweep(level, PRECISION_SINGLE),
                                 .cells = layer->uploaded,
                                 .depth = layer->fields.depth,
                                 .diffusivity = solver->terms.diffusivity,
                                 .sink = solver->terms.sink,
                                 .residual = solver->work->rhs,
                                 .stiffness = stiffness});
}

static void coarsen(const RansSolver *solver) {
  const Hierarchy *hierarchy = solver->levels.hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const ScalarCoefficients *fine = &solver->levels.levels[n], *coarse = fine + 1;
    transfer_restrict_fluxes(hierarchy->transfers[n], fine->conductance, coarse->conductance);
    transfer_restrict_cells(hierarchy->transfers[n], fine->wall_coeff, coarse->wall_coeff);
  }
}

// On each level, `residual` takes phi times the fluid fraction, and `solution` takes phi.
static void find_weights(const RansSolver *solver, Field value) {
  const ScalarLevels *levels = &solver->levels;
  Device *device = level_of(solver)->device;
  launch_times_fluid_to_single(device, level_sweep(level_of(solver), value.precision),
                               &(ByFluid){.from = value,
                                          .solid_fraction = levels->levels[0].solid_fraction,
                                          .to = solver->work->residual});
  for (int n = 0; n + 1 < levels->hierarchy->count; n++) {
    const GridTransfer *transfer = levels->hierarchy->transfers[n];
    const LinearFields *fine = &solver->work[n], *coarse = fine + 1;
    transfer_restrict_cells(transfer, fine->residual, coarse->residual);
    launch_over_fluid(device, level_sweep(transfer->coarse, PRECISION_SINGLE),
                      &(ByFluid){.from = coarse->residual,
                                 .solid_fraction = levels->levels[n + 1].solid_fraction,
                                 .to = coarse->solution});
    level_exchange(transfer->coarse, &coarse->solution, 1, 1);
    level_fill(transfer->fine, &levels->weights[n], 1, 0);
    transfer_add_scalar(transfer, coarse->solution, levels->weights[n], 1, NULL);
    launch_correction_weight(
        device, level_sweep(transfer->fine, PRECISION_SINGLE),
        &(CorrectionWeights){.content = fine->residual,
                             .solid_fraction = levels->levels[n].solid_fraction,
                             .weight = levels->weights[n]});
  }
}

static void solve_correction(const RansSolver *solver, bool is_fixed, RansDamping damping) {
  const ScalarMg system = {.scalar_levels = &solver->levels,
                           .fields = solver->work,
                           .velocity = (const Field(*)[AXES])solver->flux,
                           .weights = {.inertia = damping.inverse_time,
                                       .nu_dt = molecular_of(solver),
                                       .wall_coeff_weight = 1,
                                       .sweep_damping = SWEEP_DAMPING}};
  const Linear linear = scalar_mg_linear(&system);
  if (is_fixed) fix_wall_layer(solver, COARSE_STIFFNESS);
  coarsen(solver);
  if (is_fixed) fix_wall_layer(solver, FINE_STIFFNESS);
  linear_cycle(&linear, 0, true);
}

static void set_wall_values(const RansSolver *solver) {
  const Rans *rans = solver->rans;
  const RansFields fields = rans_fields(rans);
  for (int n = 0; n < rans->model->count; n++) {
    RansKernel *kernel = rans->model->variables[n].wall_values;
    if (!kernel) continue;
    kernel(level_of(solver)->device, wall_layer_sweep(&rans->viscosity->layer), &fields);
    rans_fill_ghosts(rans, n);
  }
}

void rans_solver_step(const RansSolver *solver, RansDamping damping) {
  const Rans *rans = solver->rans;
  const Level *level = level_of(solver);
  set_wall_values(solver);
  if (rans->buoyant) eddy_diffusion_find_stratification(rans->buoyant, rans->stratification);
  for (int n = 0; n < rans->model->count; n++) {
    const RansVariable *variable = &rans->model->variables[n];
    find_terms(solver, variable);
    add_inflow(solver, n);
    find_conductance(solver, n);
    find_residual(solver, rans->values[n]);
    find_weights(solver, rans->values[n]);
    solve_correction(solver, variable->wall_values, damping);
    launch_rans_update(level->device, level_sweep(level, rans->values[n].precision),
                       &(RansUpdate){.value = rans->values[n],
                                     .change = solver->work->solution,
                                     .weight = damping.weight,
                                     .least = rans->least[n]});
    rans_fill_ghosts(rans, n);
  }
}
