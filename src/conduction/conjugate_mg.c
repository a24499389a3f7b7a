#include "conduction/conjugate_mg.h"

#include "kernels/conduction/table.h"
#include "kernels/fields/table.h"

enum { BOTTOM_ROUNDS = 3, MAX_ITERATIONS = 40 };

static Precision precision_of(const ConjugateEquations *equations) {
  return equations->coeffs.capacity.precision;
}

static Status find_parents(ConjugateMg *solver, int n, int axis, Arena *arena, Error *error) {
  const Level *level = solver->hierarchy->levels[n];
  const GridAxis *fine = &level->shape.grid.axis[axis];
  const GridAxis *coarse = &solver->hierarchy->levels[n + 1]->shape.grid.axis[axis];
  int32_t *parents;
  TRY_ALLOC(arena, parents, fine->cells + 2, error);
  parents[0] = -1;
  for (int64_t cell = 0; cell < fine->cells; cell++)
    parents[cell + 1] = (int32_t)axis_cell_at(coarse, axis_centre(fine, cell));
  parents[fine->cells + 1] = (int32_t)coarse->cells;
  solver->parents[n][axis] =
      device_clone(level->device, parents, (fine->cells + 2) * (int64_t)sizeof *parents);
  return STATUS_OK;
}

Status conjugate_mg_create(ConjugateMg *solver, const ConjugateEquations *equations,
                           const Hierarchy *hierarchy, Arena *arena, Error *error) {
  const Precision precision = precision_of(equations);
  *solver = (ConjugateMg){equations, hierarchy, .coeffs = {equations->coeffs}};
  for (int n = 0; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    level_cleared_fields(level, precision, solver->rhs[n].of, MEDIA);
    level_cleared_fields(level, precision, solver->solution[n].of, MEDIA);
    level_cleared_fields(level, precision, solver->residual[n].of, MEDIA);
    if (n == 0) continue;
    ConjugateCoeffs *coeffs = &solver->coeffs[n];
    level_cleared_fields(level, PRECISION_SINGLE, coeffs->conductance[IN_SOLID], AXES);
    level_cleared_fields(level, precision, &coeffs->capacity, 1);
    level_cleared_fields(level, precision, coeffs->sink, MEDIA);
    level_cleared_fields(level, precision, &coeffs->link, 1);
    for (int axis = 0; axis < AXES; axis++) {
      level_cleared_fields(level, precision, coeffs->cross[axis], SIDES);
      TRY(find_parents(solver, n - 1, axis, arena, error));
    }
  }
  MediaFields *vectors[] = {&solver->error, &solver->shadow, &solver->direction, &solver->image};
  for (int n = 0; n < COUNT_OF(vectors); n++)
    level_cleared_fields(equations->level, precision, vectors[n]->of, MEDIA);
  TRY_ALLOC(arena, solver->group_shifts,
            max_int(equations->groups[0].count, equations->groups[1].count), error);
  return STATUS_OK;
}

void conjugate_mg_clear(const ConjugateMg *solver) {
  for (int n = 0; n < solver->hierarchy->count; n++) {
    level_fill(solver->hierarchy->levels[n], solver->rhs[n].of, MEDIA, 0);
    level_fill(solver->hierarchy->levels[n], solver->residual[n].of, MEDIA, 0);
  }
}

static Sweep sweep_of(const ConjugateMg *solver, int n) {
  return level_sweep(solver->hierarchy->levels[n], precision_of(solver->equations));
}

static ConjugateTransfer transfer_from(const ConjugateMg *solver, int n) {
  ConjugateTransfer args = {.coarse = sweep_of(solver, n + 1), .coeffs = solver->coeffs[n]};
  memcpy((void *)args.parents, (const void *)solver->parents[n], sizeof args.parents);
  return args;
}

static void coarsen(const ConjugateMg *solver, int n) {
  const GridTransfer *transfer = solver->hierarchy->transfers[n];
  const ConjugateCoeffs *fine = &solver->coeffs[n], *coarse = fine + 1;
  if (solver->revision == 0) {
    transfer_restrict_fluxes(transfer, fine->conductance[IN_SOLID], coarse->conductance[IN_SOLID]);
    transfer_restrict_cells(transfer, fine->capacity, coarse->capacity);
  }
  for (int medium = 0; medium < MEDIA; medium++)
    transfer_restrict_cells(transfer, fine->sink[medium], coarse->sink[medium]);
  ConjugateTransfer args = transfer_from(solver, n);
  args.to = solver->residual[n];
  level_copy(transfer->fine, &fine->link, &args.to.of[1], 1);
  for (args.axis = 0; args.axis < AXES; args.axis++) {
    if (axis_is_flat(&transfer->fine->shape.grid.axis[args.axis])) continue;
    for (args.side = 0; args.side < SIDES; args.side++) {
      launch_sort_cross_link(transfer->fine->device, sweep_of(solver, n), &args);
      transfer_restrict_cells(transfer, args.to.of[0], coarse->cross[args.axis][args.side]);
    }
    level_exchange(transfer->coarse, coarse->cross[args.axis], SIDES, 1);
  }
  transfer_restrict_cells(transfer, args.to.of[1], coarse->link);
}

static void prepare(ConjugateMg *solver, const ConjugateProblem *problem) {
  for (int n = 0; n < solver->hierarchy->count; n++) {
    const ScalarCoefficients *fluid = &problem->fluid->levels[n];
    memcpy(solver->coeffs[n].conductance[IN_FLUID], fluid->conductance, sizeof fluid->conductance);
    solver->coeffs[n].solid_fraction = fluid->solid_fraction;
  }
  if (solver->revision == solver->equations->revision) return;
  for (int n = 0; n + 1 < solver->hierarchy->count; n++) coarsen(solver, n);
  solver->revision = solver->equations->revision;
}

void conjugate_find_shifts(const ConjugateEquations *equations, MediaFields values) {
  if (!equations->has_shifts) return;
  launch_find_shifts(equations->level->device,
                     sweep_over_list(equations->shifted_count, precision_of(equations)),
                     &(FindShifts){.cells = equations->shifted,
                                   .terms = equations->terms,
                                   .values = values,
                                   .shifts = equations->shifts});
  level_exchange(equations->level, equations->shifts.to_centre, MEDIA, 1);
}

void conjugate_add_shifts(const ConjugateEquations *equations, ConjugateWeights weights,
                          MediaFields result) {
  if (!equations->has_shifts) return;
  launch_add_shifts(equations->level->device,
                    level_sweep(equations->level, precision_of(equations)),
                    &(AddShifts){.coeffs = equations->coeffs,
                                 .weights = weights,
                                 .shifts = equations->shifts,
                                 .result = result});
}

void conjugate_subtract(const ConjugateEquations *equations, ConjugateWeights weights,
                        MediaFields values, MediaFields rhs) {
  launch_conjugate_residual(equations->level->device,
                            level_sweep(equations->level, precision_of(equations)),
                            &(ConjugateSystem){.coeffs = equations->coeffs,
                                               .weights = weights,
                                               .solution = values,
                                               .rhs = rhs,
                                               .result = rhs,
                                               .rhs_weight = 1});
  conjugate_find_shifts(equations, values);
  conjugate_add_shifts(equations, weights, rhs);
}

// One level of a cycle.
typedef struct {
  const Level *level;
  Sweep plain, sweep; // the second has the form with the problem's convection
  ConjugateSystem system;
} Stage;

static Stage stage_of(const ConjugateMg *solver, const ConjugateProblem *problem, int n) {
  Stage stage = {solver->hierarchy->levels[n],
                 sweep_of(solver, n),
                 with_variant(sweep_of(solver, n), problem->velocity ? WITH_CONVECTION : PLAIN),
                 {.coeffs = solver->coeffs[n],
                  .weights = problem->weights,
                  .solution = solver->solution[n],
                  .rhs = solver->rhs[n],
                  .result = solver->residual[n],
                  .rhs_weight = 1,
                  .grid = sweep_of(solver, n)}};
  if (problem->velocity)
    memcpy(stage.system.velocity, problem->velocity[n], sizeof stage.system.velocity);
  return stage;
}

static void smooth(const Stage *stage, int sweeps) {
  for (int half = 0; half < 2 * sweeps; half++) {
    launch_conjugate_relax(stage->level->device, with_colour(stage->sweep, (Colour)(half % 2)),
                           &stage->system);
    level_exchange(stage->level, stage->system.solution.of, MEDIA, 1);
  }
}

// Adds the two constants that make the residuals of both media sum to zero.
static void balance_media(Stage *stage) {
  const Reduction sums = level_combine(
      stage->level, reduce_conjugate_totals(stage->level->device, stage->sweep, &stage->system));
  const double links = reduction_sum(&sums, TOTAL_LINKS);
  double residual[MEDIA], held[MEDIA];
  for (int medium = 0; medium < MEDIA; medium++) {
    residual[medium] = reduction_sum(&sums, TOTAL_RESIDUAL + medium);
    held[medium] = reduction_sum(&sums, TOTAL_HELD + medium);
  }
  const double determinant = held[0] * held[1] + links * (held[0] + held[1]);
  if (!(determinant > 0)) return;
  for (int medium = 0; medium < MEDIA; medium++)
    stage->system.shift[medium] =
        (held[1 - medium] * residual[medium] + links * (residual[0] + residual[1])) / determinant;
  launch_conjugate_shift(stage->level->device, stage->plain, &stage->system);
  level_exchange(stage->level, stage->system.solution.of, MEDIA, 1);
}

static Sweep select_group(Stage *stage, const CellSets *groups, int64_t n) {
  stage->system.cells = groups->cells + groups->firsts[n];
  return sweep_over_list(groups->firsts[n + 1] - groups->firsts[n], stage->plain.precision);
}

static void balance_groups(Stage *stage, const CellSets *groups, double *shifts) {
  if (groups->count == 0) return;
  for (int64_t n = 0; n < groups->count; n++) {
    const Sweep sweep = select_group(stage, groups, n);
    const Reduction sums = level_combine(
        stage->level, reduce_group_totals(stage->level->device, sweep, &stage->system));
    shifts[n] = reduction_sum(&sums, 0) / reduction_sum(&sums, 1);
  }
  for (int64_t n = 0; n < groups->count; n++) {
    const Sweep sweep = select_group(stage, groups, n);
    stage->system.shift[IN_SOLID] = shifts[n];
    launch_group_shift(stage->level->device, sweep, &stage->system);
  }
  level_exchange(stage->level, stage->system.solution.of, MEDIA, 1);
  smooth(stage, 1);
}

// solution = (about) A^-1 rhs, on the finest level
static void cycle(const ConjugateMg *solver, const ConjugateProblem *problem) {
  const bool is_whole = problem->bottom == solver->hierarchy->count - 1;
  for (int n = 0; n <= problem->bottom; n++) {
    Stage stage = stage_of(solver, problem, n);
    level_fill(stage.level, solver->solution[n].of, MEDIA, 0);
    smooth(&stage, CYCLE_SWEEPS);
    for (int round = 0; round < BOTTOM_ROUNDS && is_whole && n == problem->bottom; round++) {
      balance_media(&stage);
      smooth(&stage, CYCLE_SWEEPS);
    }
    if (n == problem->bottom) break;
    launch_conjugate_residual(stage.level->device, stage.sweep, &stage.system);
    for (int medium = 0; medium < MEDIA; medium++)
      transfer_restrict_cells(solver->hierarchy->transfers[n], solver->residual[n].of[medium],
                              solver->rhs[n + 1].of[medium]);
  }
  for (int n = problem->bottom - 1; n >= 0; n--) {
    Stage stage = stage_of(solver, problem, n);
    ConjugateTransfer args = transfer_from(solver, n);
    args.from = solver->solution[n + 1];
    args.to = solver->solution[n];
    launch_conjugate_prolong(stage.level->device, stage.plain, &args);
    level_exchange(stage.level, args.to.of, MEDIA, 1);
    smooth(&stage, CYCLE_SWEEPS);
    for (int kind = 0; kind < COUNT_OF(solver->equations->groups) && n == 0; kind++)
      balance_groups(&stage, &solver->equations->groups[kind], solver->group_shifts);
  }
}

// solution = -cycle(A vector)
static void apply(const ConjugateMg *solver, const ConjugateProblem *problem, MediaFields vector) {
  Stage stage = stage_of(solver, problem, 0);
  level_exchange(stage.level, vector.of, MEDIA, 1);
  stage.system.solution = stage.system.rhs = vector;
  stage.system.rhs_weight = 0;
  stage.system.result = solver->rhs[0];
  launch_conjugate_residual(stage.level->device, stage.sweep, &stage.system);
  conjugate_find_shifts(solver->equations, vector);
  conjugate_add_shifts(solver->equations, problem->weights, solver->rhs[0]);
  cycle(solver, problem);
}

typedef struct {
  double mixed, square, largest; // (one, other), (one, one) and max |other|
} Products;

static Products products_of(const ConjugateMg *solver, MediaFields one, MediaFields other) {
  const Level *level = solver->equations->level;
  const Reduction sums =
      level_combine(level, reduce_media_products(level->device, sweep_of(solver, 0),
                                                 &(MediaProducts){.one = one, .other = other}));
  return (Products){reduction_sum(&sums, 0), reduction_sum(&sums, 1), reduction_maximum(&sums, 0)};
}

// to = kept to + weight from
static void blend(const ConjugateMg *solver, MediaFields to, double kept, MediaFields from,
                  double weight) {
  for (int medium = 0; medium < MEDIA; medium++)
    launch_blend(solver->equations->level->device, sweep_of(solver, 0),
                 &(Blend){.from = {to.of[medium], from.of[medium]},
                          .weights = {kept, weight},
                          .to = to.of[medium]});
}

double conjugate_mg_response(ConjugateMg *solver, const ConjugateProblem *problem) {
  prepare(solver, problem);
  cycle(solver, problem);
  const Products products = products_of(solver, solver->solution[0], solver->solution[0]);
  return isfinite(products.square) ? products.largest : INFINITY;
}

// `image` and the cycle's result hold minus the usual v and t.
bool conjugate_mg_correct(ConjugateMg *solver, const ConjugateProblem *problem, MediaFields values,
                          double reduction, double enough) {
  const Level *level = solver->equations->level;
  const MediaFields result = solver->solution[0], error = solver->error;
  const double first = conjugate_mg_response(solver, problem);
  if (isinf(first)) return false;
  const double target = fmax(reduction * first, enough);
  level_copy(level, result.of, error.of, MEDIA);
  level_copy(level, result.of, solver->shadow.of, MEDIA);
  level_copy(level, result.of, solver->direction.of, MEDIA);
  Products present = products_of(solver, solver->shadow, error);
  double milestone = first;
  for (int count = 0, idle = 0; count < MAX_ITERATIONS && present.largest > target; count++) {
    if (present.largest <= 0.5 * milestone) milestone = present.largest, idle = 0;
    if (problem->patience > 0 && idle++ == problem->patience) break;
    apply(solver, problem, solver->direction);
    level_copy(level, result.of, solver->image.of, MEDIA);
    const double rho = present.mixed;
    const double alpha = -rho / products_of(solver, solver->shadow, result).mixed;
    if (!isfinite(alpha)) break;
    blend(solver, values, 1, solver->direction, alpha);
    blend(solver, error, 1, result, alpha);
    if (products_of(solver, error, error).largest <= target) break;
    apply(solver, problem, error);
    const Products along = products_of(solver, result, error);
    const double omega = -along.mixed / along.square;
    if (!isnormal(omega)) break;
    blend(solver, values, 1, error, omega);
    blend(solver, error, 1, result, omega);
    present = products_of(solver, solver->shadow, error);
    blend(solver, solver->direction, 1, solver->image, omega);
    blend(solver, solver->direction, present.mixed / rho * alpha / omega, error, 1);
  }
  blend(solver, values, 1, error, 1);
  return true;
}
