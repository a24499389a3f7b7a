#include "scalar/conjugate_steps.h"

#include <float.h>

#include "kernels/conduction/table.h"
#include "kernels/fields/table.h"

// A steady correction is solved for until its error has fallen by this factor.
// It may give up sooner, since the outer iteration measures what is left.
static const double STEADY_REDUCTION = 0.05;
enum { STEADY_PATIENCE = 6 };

// This many times diffusivity / length^2 keeps every diagonal above zero, and slows nothing.
static const double LEAST_INERTIA = 1e-9;

// `is_fixed` has the regions of fluid, and then the bodies.
static void spread_fixings(const Conjugate *conjugate, int regions, int64_t *is_fixed) {
  const ScalarBCFaces *fluid = &conjugate->fluid_bc->bc_faces, *solid = &conjugate->bc.bc_faces;
  const World *world = conjugate->bc.level->world;
  for (const ScalarBCFace *face = solid->items; face < solid->items + solid->count; face++)
    is_fixed[regions + face->region] |= face->kind == BC_DIRICHLET_IMMERSED;
  for (const ScalarBCFace *face = fluid->items; face < fluid->items + fluid->count; face++)
    is_fixed[face->region] |= face->formula && face->kind != BC_NEUMANN;
  for (int64_t has_changed = 1; has_changed; world_max(world, &has_changed, 1)) {
    world_max(world, is_fixed, regions + conjugate->network->groups[GROUP_BODIES].count);
    has_changed = 0;
    for (const ScalarBCFace *face = fluid->items; face < fluid->items + fluid->count; face++)
      if (face->contact.is_conjugate && is_fixed[face->region] != is_fixed[regions + face->body])
        is_fixed[face->region] = is_fixed[regions + face->body] = has_changed = 1;
  }
}

static Status refuse_body(const Conjugate *conjugate, int64_t body, Error *error) {
  const Case *config = conjugate->bc.config;
  const char *name = config->equations.items[conjugate->bc.scalar].name;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s: [solid %s] has no steady state: %s, since no surface with value.%s or "
              "transfer.%s is in reach of it. Give one, or set mode = transient",
              config->path, config->solids.items[body % IS_HEATED].name,
              body & IS_HEATED ? "its heat has nowhere to go" : "nothing sets its temperature",
              name, name);
}

Status conjugate_check_levels(const Conjugate *conjugate, int regions, Error *error) {
  const World *world = conjugate->bc.level->world;
  const int64_t bodies = conjugate->network->groups[GROUP_BODIES].count;
  const ScalarBCFaces *fluid = &conjugate->fluid_bc->bc_faces;
  Arena scratch = {0};
  int64_t *is_fixed = arena_alloc(&scratch, regions + bodies, sizeof *is_fixed, error);
  const Status status = world_agree(world, is_fixed ? STATUS_OK : STATUS_SYSTEM, error);
  int64_t worst = -1;
  if (status == STATUS_OK && is_fixed) {
    world_max(world, conjugate->bodies, bodies);
    spread_fixings(conjugate, regions, is_fixed);
    for (int64_t n = 0; n < bodies; n++)
      if (!is_fixed[regions + n] && conjugate->bodies[n] & IS_HEATED)
        worst = max_int(worst, conjugate->bodies[n]);
    for (const ScalarBCFace *face = fluid->items; face < fluid->items + fluid->count; face++)
      if (face->contact.is_conjugate && !is_fixed[face->region])
        worst = max_int(worst, conjugate->bodies[face->body]);
    world_max(world, &worst, 1);
  }
  arena_release(&scratch);
  return worst < 0 ? status : refuse_body(conjugate, worst, error);
}

static double diffusivity_of(const Conjugate *conjugate) {
  return conjugate->bc.config->equations.items[conjugate->bc.scalar].diffusivity;
}

static ConjugateWeights steady_weights(const Conjugate *conjugate) {
  return (ConjugateWeights){.diffusivity = {diffusivity_of(conjugate), diffusivity_of(conjugate)},
                            .links = 1};
}

void conjugate_add_fluid_source(const Conjugate *conjugate, Field fluid, Field source) {
  const Level *level = conjugate->bc.level;
  conjugate_synchronise(conjugate, fluid);
  launch_add_link_source(level->device, level_sweep(level, source.precision),
                         &(Coupling){.coeffs = conjugate->equations.coeffs,
                                     .values = {{fluid, conjugate->value}},
                                     .source = source});
  conjugate_add_shifts(&conjugate->equations, steady_weights(conjugate),
                       (MediaFields){{source, conjugate->solver.residual[0].of[IN_SOLID]}});
}

// Puts the residuals where the solver takes them.
static ConjugateProblem pose(const Conjugate *conjugate, const SteadyConjugate *steady,
                             double weight) {
  const Level *level = conjugate->bc.level;
  const MediaFields rhs = conjugate->solver.rhs[0];
  const Sweep sweep = level_sweep(level, conjugate->value.precision);
  ConjugateProblem problem = {steady_weights(conjugate), steady->levels, steady->velocity,
                              conjugate->solver.hierarchy->count - 1, STEADY_PATIENCE};
  level_fill(level, rhs.of, MEDIA, 0);
  conjugate_add_heating(conjugate, 1, rhs.of[IN_SOLID]);
  point_list_add_to(&conjugate->bc.wall_sources, level, rhs.of[IN_SOLID], 1);
  conjugate_subtract(&conjugate->equations, problem.weights,
                     (MediaFields){{steady->fluid, conjugate->value}}, rhs);
  level_fill(level, &rhs.of[IN_FLUID], 1, 0);
  launch_add_single(level->device, sweep,
                    &(Copy){.from = steady->residual, .to = rhs.of[IN_FLUID]});
  const double length = grid_longest_side(&level->shape.grid);
  for (int medium = 0; medium < MEDIA; medium++) {
    const Field own = rhs.of[medium];
    launch_blend(level->device, sweep,
                 &(Blend){.from = {own, own}, .weights = {weight, 0}, .to = own});
    problem.weights.inertia[medium] = LEAST_INERTIA * diffusivity_of(conjugate) / (length * length);
  }
  problem.weights.inertia[IN_FLUID] += steady->damping;
  return problem;
}

void conjugate_correct(Conjugate *conjugate, const SteadyConjugate *steady, double weight) {
  const ConjugateProblem problem = pose(conjugate, steady, weight);
  conjugate_mg_correct(&conjugate->solver, &problem,
                       (MediaFields){{steady->fluid, conjugate->value}}, STEADY_REDUCTION, 0);
  conjugate_synchronise(conjugate, steady->fluid);
}

double conjugate_error(Conjugate *conjugate, const SteadyConjugate *steady) {
  const ConjugateProblem problem = pose(conjugate, steady, 1);
  return conjugate_mg_response(&conjugate->solver, &problem);
}

void conjugate_begin_stage(const Conjugate *conjugate, const ConjugateStage *stage) {
  const Level *level = conjugate->bc.level;
  const Field rhs = conjugate->solver.rhs[0].of[IN_SOLID];
  if (stage->number == 0) level_copy(level, &conjugate->value, &conjugate->start, 1);
  if (stage->number <= 1) level_copy(level, &conjugate->value, &conjugate->first, 1);
  launch_solid_content(level->device, level_sweep(level, rhs.precision),
                       &(SolidContent){.start = conjugate->start,
                                       .first = conjugate->first,
                                       .capacity = conjugate->equations.coeffs.capacity,
                                       .result = rhs,
                                       .first_fraction = stage->kappa});
  conjugate_add_heating(conjugate, stage->gamma_dt, rhs);
}

static double largest_solid_diffusivity(const Conjugate *conjugate) {
  const Case *config = conjugate->bc.config;
  const int scalar = conjugate->bc.scalar;
  double largest = 0;
  for (int n = 0; n < AXES * config->solids.count; n++) {
    const Solid *solid = &config->solids.items[n / AXES];
    if (solid_conducts(solid, scalar))
      largest = fmax(largest, solid->scalars.conductivities[scalar][n % AXES] /
                                  (solid->density * solid->scalars.heat_capacities[scalar]));
  }
  return largest;
}

void conjugate_add_explicit_shifts(const Conjugate *conjugate, Field fluid, double nu_dt,
                                   Field rhs) {
  conjugate_find_shifts(&conjugate->equations, (MediaFields){{fluid, conjugate->value}});
  conjugate_add_shifts(&conjugate->equations, (ConjugateWeights){.diffusivity = {nu_dt}},
                       (MediaFields){{rhs, conjugate->solver.residual[0].of[IN_SOLID]}});
}

bool conjugate_end_stage(Conjugate *conjugate, const ConjugateStage *stage, Field rhs,
                         Field fluid) {
  const Level *level = conjugate->bc.level;
  const ConjugateEquations *equations = &conjugate->equations;
  const MediaFields residual = conjugate->solver.rhs[0], values = {{fluid, conjugate->value}};
  const double nu_dt = stage->gamma_dt * diffusivity_of(conjugate);
  const double reach = fmax(stage->theta * nu_dt + stage->eddy_nu_dt,
                            stage->gamma_dt * largest_solid_diffusivity(conjugate));
  const ConjugateProblem problem = {
      {{1, 1}, {stage->theta * nu_dt, nu_dt}, stage->gamma_dt},
      stage->levels,
      .bottom = linear_diffusion_bottom(conjugate->solver.hierarchy, reach)};
  level_copy(level, &rhs, &residual.of[IN_FLUID], 1);
  point_list_add_to(&conjugate->bc.wall_sources, level, residual.of[IN_SOLID], stage->gamma_dt);
  conjugate_subtract(equations, problem.weights, values, residual);
  const double epsilon = fluid.precision == PRECISION_DOUBLE ? DBL_EPSILON : (double)FLT_EPSILON;
  if (!conjugate_mg_correct(&conjugate->solver, &problem, values, stage->reduction,
                            0.1 * epsilon * stage->magnitude))
    return false;
  conjugate_synchronise(conjugate, fluid);
  return true;
}
