#include "scalar/settling.h"

enum { SWEEPS = 2 };

static bool is_buoyant(const Case *spec, int n) {
  return case_lift(spec, n, 0) != 0 || case_lift(spec, n, 1) != 0 || case_lift(spec, n, 2) != 0;
}

static Status sort_scalars(Settling *settling, Arena *arena, Error *error) {
  const Case *spec = settling->scalars->spec;
  TRY_TAKE(arena, settling->buoyant.items, spec->scalars.count, error);
  TRY_TAKE(arena, settling->passive.items, spec->scalars.count, error);
  for (int n = 0; n < spec->scalars.count; n++) {
    ScalarSet *set = is_buoyant(spec, n) ? &settling->buoyant : &settling->passive;
    set->items[set->count++] = n;
  }
  return STATUS_OK;
}

Status settling_create(Settling *settling, Scalars *scalars, const Hierarchy *hierarchy, int levels,
                       Arena *arena, Error *error) {
  const Precision precision = scalars->spec->solver.precision;
  *settling = (Settling){scalars, .hierarchy = hierarchy, .stirred_scalar = NO_SCALAR};
  if (scalars->count > 0) media_create_stirred(&settling->stirred, hierarchy);
  TRY(sort_scalars(settling, arena, error));
  TRY_TAKE(arena, settling->media, scalars->count, error);
  for (int n = 0; n < levels; n++) {
    const Level *level = hierarchy->levels[n];
    TRY_TAKE(arena, settling->values[n], scalars->count, error);
    TRY_TAKE(arena, settling->sources[n], scalars->count, error);
    TRY_TAKE(arena, settling->handed_down[n], scalars->count, error);
    level_cleared_fields(level, precision, settling->sources[n], scalars->count);
    if (n == 0) continue;
    level_cleared_fields(level, precision, settling->values[n], scalars->count);
    level_cleared_fields(level, precision, settling->handed_down[n], scalars->count);
  }
  for (int n = 0; n < scalars->count; n++) {
    settling->values[0][n] = scalars->items[n].value;
    media_create(&settling->media[n], hierarchy, &scalars->items[n].borders.medium);
  }
  for (int n = 0; n < hierarchy->count && scalars->count > 0; n++) {
    settling->work[n] = linear_fields(hierarchy->levels[n], PRECISION_SINGLE);
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, settling->frozen[n], AXES);
  }
  return budgets_create(&settling->budgets, scalars, settling->sources[0], arena, error);
}

static Sweep sweep_of(const Settling *settling, int level, int variant) {
  return with_variant(
      level_sweep(settling->hierarchy->levels[level], settling->scalars->spec->solver.precision),
      variant);
}

static Sweep stored_sweep(const Settling *settling, int level, int variant) {
  return with_box(sweep_of(settling, level, variant),
                  settling->hierarchy->levels[level]->layout.stored);
}

static void gather_source(const Settling *settling, const Scalar *scalar, Field source) {
  const Level *level = settling->scalars->level;
  if (scalar->source.count) level_copy(level, &scalar->source, &source, 1);
  scatter_add_to(&scalar->borders.fluxes, level, source, 1);
  scatter_add_to(&scalar->borders.pulls, level, source, 1);
  launch_by_fluid(
      level->device, sweep_of(settling, 0, FLUID_TIMES),
      &(ByFluid){source, settling->scalars->solid_share, source, scalar->uniform_source});
}

Status settling_start(const Settling *settling, Error *error) {
  const Scalars *scalars = settling->scalars;
  for (int n = 0; n < scalars->count; n++) {
    media_coarsen(&settling->media[n], settling->work, scalars->items[n].settings->diffusivity);
    gather_source(settling, &scalars->items[n], settling->sources[0][n]);
  }
  return budgets_start(&settling->budgets, error);
}

void settling_clear(const Settling *settling, int levels) {
  const int count = settling->scalars->count;
  if (count == 0) return;
  linear_clear(settling->hierarchy, settling->work);
  for (int n = 1; n < levels; n++) {
    level_fill(settling->hierarchy->levels[n], settling->values[n], count, 0);
    level_fill(settling->hierarchy->levels[n], settling->sources[n], count, 0);
  }
}

void settling_guess(const Settling *settling) {
  budgets_guess(&settling->budgets);
  scalars_adopt(settling->scalars);
}

void settling_stir(Settling *settling, int top, int scalar) {
  settling->stirred_scalar = scalar;
  if (scalar == NO_SCALAR) return;
  media_stir(&settling->stirred, &settling->media[scalar], (const Field(*)[AXES])settling->frozen,
             top, settling->work[top].residual,
             settling->scalars->items[scalar].settings->diffusivity);
}

static const Media *media_of(const Settling *settling, int n) {
  return n == settling->stirred_scalar ? &settling->stirred.media : &settling->media[n];
}

static ScalarResidual equation_of(const Settling *settling, int level, int n) {
  ScalarResidual args = {scalar_transport(&settling->scalars->items[n], settling->values[level][n],
                                          settling->flux[level]),
                         settling->sources[level][n], settling->work[level].right, 1};
  args.transport.medium = media_of(settling, n)->levels[level];
  if (level > 0 && settling->scalars->items[n].settings->convection != CONVECTION_UPWIND)
    args.transport.central = settling->coarse_central;
  return args;
}

static void find_residual(const Settling *settling, int level, int n, ScalarResidual args) {
  const Scheme scheme =
      level == 0 ? scheme_of(settling->scalars->items[n].settings->convection) : SCHEME_BLENDED;
  launch_scalar_residual(settling->scalars->level->device, sweep_of(settling, level, (int)scheme),
                         &args);
  if (settling->inverse_step == 0) return;
  const Field *old = level == 0 ? settling->old_values : settling->handed_down[level];
  launch_scalar_inertia(settling->scalars->level->device, sweep_of(settling, level, 0),
                        &(ScalarInertia){args.transport.value, old[n],
                                         args.transport.medium.solid_share, args.residual,
                                         args.scale * settling->inverse_step});
}

void settling_freeze(Settling *settling, int level, const Field velocity[AXES], bool solves) {
  const Field *flux = level == 0 ? carrier_flux(&settling->scalars->carrier, velocity) : velocity;
  settling->flux[level] = flux;
  for (int axis = 0; axis < AXES; axis++)
    launch_copy(settling->scalars->level->device, stored_sweep(settling, level, COPY_TO_SINGLE),
                &(Copy){flux[axis], settling->frozen[level][axis]});
  for (int n = level; solves && n + 1 < settling->hierarchy->count; n++)
    link_restrict_with_walls(settling->hierarchy->links[n], settling->frozen[n],
                             settling->frozen[n + 1]);
}

// Too small to slow anything, the least inertia keeps every diagonal above zero.
static MediaSolver solver_of(const Settling *settling, int n) {
  const ScalarSettings *scalar = settling->scalars->items[n].settings;
  const double longest = grid_longest_side(&settling->scalars->spec->grid);
  return (MediaSolver){media_of(settling, n),
                       settling->work,
                       settling->frozen,
                       {.inertia = 1e-3 * scalar->diffusivity / (longest * longest),
                        .spread = scalar->diffusivity,
                        .drag_weight = 1}};
}

static void complete(const Settling *settling, int level, int n) {
  if (level == 0)
    scalar_complete(settling->scalars, &settling->scalars->items[n], settling->values[0][n]);
  else
    level_exchange(settling->hierarchy->levels[level], &settling->values[level][n], 1, 1);
}

// Only convection needs under-relaxation. Coarser levels would not feel that of the diagonal, so a
// cycle takes a share of the residual instead.
void settling_step(const Settling *settling, int level, int n, bool solves) {
  ScalarResidual equation = equation_of(settling, level, n);
  MediaSolver solver = solver_of(settling, n);
  if (is_buoyant(settling->scalars->spec, n)) solver.weights.inertia += settling->inverse_time;
  if (solves)
    equation.scale = settling->relaxation;
  else
    solver.weights.excess = 1 / settling->relaxation - 1;
  find_residual(settling, level, n, equation);
  const Linear linear = media_linear(&solver);
  if (solves)
    linear_cycle(&linear, level, true);
  else
    linear_smooth(&linear, level, SWEEPS, true);
  launch_copy(settling->scalars->level->device, sweep_of(settling, level, COPY_ADD_SINGLE),
              &(Copy){settling->work[level].unknown, settling->values[level][n]});
  complete(settling, level, n);
}

// A coarse cell has the mean over its fluid. Any values would do, so single precision does.
static void restrict_values(const Settling *settling, int level, int n) {
  const Link *link = settling->hierarchy->links[level];
  const Medium *fine = &settling->media[n].levels[level], *coarse = fine + 1;
  const Field content = settling->work[level].residual, value = settling->values[level + 1][n];
  const double lowest = level == 0 ? settling->scalars->items[n].range.lowest : 0;
  launch_by_fluid(link->fine->device, sweep_of(settling, level, FLUID_TIMES_SINGLE),
                  &(ByFluid){settling->values[level][n], fine->solid_share, content, -lowest});
  link_restrict_cells(link, content, value);
  launch_by_fluid(link->fine->device, sweep_of(settling, level + 1, FLUID_OVER),
                  &(ByFluid){value, coarse->solid_share, value});
  complete(settling, level + 1, n);
  level_copy(link->coarse, &value, &settling->handed_down[level + 1][n], 1);
}

void settling_hand_down(const Settling *settling, int level, int n) {
  restrict_values(settling, level, n);
  find_residual(settling, level, n, equation_of(settling, level, n));
  link_restrict_cells(settling->hierarchy->links[level], settling->work[level].right,
                      settling->work[level + 1].right);
  const ScalarResidual coarse = equation_of(settling, level + 1, n);
  launch_scalar_residual(settling->scalars->level->device,
                         sweep_of(settling, level + 1, RESIDUAL_ADOPTED), &coarse);
}

void settling_take_correction(const Settling *settling, int level, int n, double share) {
  const Field change = settling->handed_down[level + 1][n];
  launch_copy(settling->scalars->level->device, stored_sweep(settling, level + 1, COPY_CHANGE),
              &(Copy){settling->values[level + 1][n], change});
  link_add_walled(settling->hierarchy->links[level], change, settling->values[level][n], share,
                  &settling->media[n].weights[level]);
  complete(settling, level, n);
}

ScalarResiduals settling_measure(const Settling *settling, int scalar) {
  const Level *level = settling->scalars->level;
  const MediaSolver solver = solver_of(settling, scalar);
  const ScalarSystem system = media_system(&solver, 0);
  find_residual(settling, 0, scalar, equation_of(settling, 0, scalar));
  const Tally tally = level_combine(
      level, reduce_system_norms(level->device, level_sweep(level, PRECISION_SINGLE), &system));
  return (ScalarResiduals){sqrt(tally_sum(&tally, 0) / grid_volume(&level->shape.grid)),
                           tally_maximum(&tally, 0)};
}

double settling_diffusive_response(const Settling *settling, int scalar) {
  MediaSolver solver = solver_of(settling, scalar);
  solver.velocity = NULL;
  solver.weights.inertia *= 100;
  solver.weights.region = settling->scalars->region;
  solver.regions = settling->budgets.regions;
  find_residual(settling, 0, scalar, equation_of(settling, 0, scalar));
  return media_largest_response(&solver);
}
