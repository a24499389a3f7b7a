#include "fas/simplec.h"

#include "fas/cut_simplec.h"
#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "multigrid/pcg.h"

enum { MOMENTUM_HALF_SWEEPS = 3, PRESSURE_SWEEPS = 3 };

// At the cell Reynolds numbers of turbulent flow, a step must be more implicit to damp eddies.
enum { CUT_HALF_SWEEPS = 6 };

// The factor by which conjugate gradients reduce the error of the pressure correction.
static const double PCG_REDUCTION = 0.1;
enum { PCG_ITERATIONS = 20, PORE_ITERATIONS = 60 }; // at most

// Whether a wall or an inlet may drag the fluid along an axis.
static bool has_wall_motion(const Case *config, int axis) {
  for (int n = 0; n < config->surfaces.count; n++) {
    const Surface *surface = &config->surfaces.items[n];
    if (surface->solid || formula_is_zero(surface->velocity[axis])) continue;
    for (int face = 0; face < AXES * SIDES; face++)
      if (surface->boundary->faces[face] && face / SIDES != axis) return true;
  }
  return config->solids_move;
}

// Most flows past solids have no such source. Their components then share the field of the mass
// source, which holds only zeros unless solids move.
static void create_finest_source(Simplec *simplec, Precision precision) {
  const Flow *flow = simplec->flow;
  const bool has_force =
      flow->models.sources.prescribed.field->count > 0 || flow->config->zones.count > 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (has_force || has_wall_motion(flow->config, axis))
      level_cleared_fields(simplec->level, precision, &simplec->source[axis], 1);
    else
      simplec->source[axis] = simplec->ib->mass_source;
  }
}

void simplec_create(Simplec *simplec, Flow *flow, const PressureSolver *pressure,
                    const Field *scalars, const Viscosities *viscosities, int depth) {
  const Level *level = pressure->hierarchy->levels[depth];
  const Precision precision = flow->solution.variables->precision;
  const MomentumSources *sources = &flow->models.sources;
  *simplec = (Simplec){.flow = flow,
                       .pressure = pressure,
                       .depth = depth,
                       .level = level,
                       .scalars = scalars,
                       .viscosities = viscosities};
  if (pressure->ib_levels) simplec->ib = &pressure->ib_levels->levels[depth];
  if (depth == 0) {
    memcpy(simplec->variables, flow->solution.variables, sizeof simplec->variables);
    memcpy(simplec->source, sources->prescribed.field, sizeof simplec->source);
    if (simplec->ib) create_finest_source(simplec, precision);
    simplec->has_source = sources->total->count > 0;
    simplec->scheme = flow->models.scheme;
    simplec->central = flow->models.central;
  } else {
    level_cleared_fields(level, precision, simplec->variables, FLOW_VARIABLES);
    level_cleared_fields(level, precision, simplec->source, AXES);
    if (viscosities) level_cleared_fields(level, precision, simplec->fluid_velocity, AXES);
    simplec->has_source = true;
    simplec->scheme = SCHEME_BLENDED;
  }
  momentum_sources_choose_fields(sources, level, precision, simplec->source, simplec->force);
  SimplecFields *work = &simplec->work;
  level_cleared_fields(level, PRECISION_SINGLE, work->frozen, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, work->residual, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, work->change, AXES);
  memcpy(work->d_coeff, pressure->d_coeff[depth], sizeof work->d_coeff);
  work->defect = pressure->fields[depth].rhs;
  work->correction = pressure->fields[depth].solution;
}

// source = f + nu wall_coeff u_wall
//
// Without an immersed boundary, `source` shares the fields of the prescribed force f.
void simplec_update_source(Simplec *simplec) {
  const Flow *flow = simplec->flow;
  const Field *prescribed = flow->models.sources.prescribed.field;
  simplec->is_assembled = false;
  if (!simplec->ib) return;
  // The shared zeros are not written, since the drag of a diverged cycle would leave NaN in them.
  Field own[AXES] = {0};
  for (int axis = 0; axis < AXES; axis++) {
    if (simplec->source[axis].data == simplec->ib->mass_source.data) continue;
    own[axis] = simplec->source[axis];
    if (prescribed->count > 0)
      level_copy(simplec->level, &prescribed[axis], &own[axis], 1);
    else
      level_fill(simplec->level, &own[axis], 1, 0);
    if (!simplec->viscosities)
      wall_friction_add_source(&flow->bc.friction[axis], simplec->level,
                               flow->models.viscosity.molecular, own[axis]);
  }
  if (!simplec->viscosities) return;
  Momentum equation = flow_equation(flow);
  memcpy(equation.source, own, sizeof equation.source);
  variable_viscosity_add_wall_source(flow->models.viscosity.variable, equation);
}

void simplec_copy_boundary_velocity(Simplec *simplec) {
  const Level *level = simplec->level;
  const Sweep sweep = level_sweep(level, simplec->variables->precision);
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(
        level->device, with_box(sweep, level->layout.stored),
        &(Copy){.from = simplec->variables[axis], .to = simplec->work.frozen[axis]});
}

void simplec_clear_work(Simplec *simplec) {
  level_fill(simplec->level, simplec->work.residual, AXES, 0);
  level_fill(simplec->level, simplec->work.change, AXES, 0);
  level_fill(simplec->level, simplec->work.d_coeff, AXES, 0);
  simplec->is_assembled = false;
}

void simplec_clear(Simplec *simplec) {
  const Level *level = simplec->level;
  simplec_clear_work(simplec);
  if (simplec->depth == 0) return;
  level_fill(level, simplec->variables, FLOW_VARIABLES, 0);
  level_fill(level, simplec->source, AXES, 0);
  level_fill(level, simplec->force, AXES, 0);
}

void simplec_set_damping(Simplec *simplec, Damping damping) {
  simplec->is_assembled &= damping.excess == simplec->damping.excess &&
                           damping.inverse_time == simplec->damping.inverse_time;
  simplec->damping = damping;
}

void simplec_variables_changed(Simplec *simplec) {
  const Level *level = simplec->level;
  const Field *variables = simplec->variables;
  simplec->is_assembled = false;
  if (!level_is_open(level)) {
    level_exchange(level, variables, FLOW_VARIABLES, level->shape.velocity_depth);
    return;
  }
  if (simplec->depth > 0) open_cells_clear_outlets(level, simplec->ib, variables[PRESSURE]);
  level_exchange(level, &variables[PRESSURE], 1, 1);
  if (simplec->depth == 0)
    flow_fill_velocity_ghosts(simplec->flow);
  else
    flow_bc_fill_ghosts(&simplec->flow->bc, level, simplec->ib, variables);
}

const Field *simplec_flux(const Simplec *simplec) {
  const VariableViscosity *viscosity = simplec->flow->models.viscosity.variable;
  if (!viscosity || simplec->depth > 0) return simplec->variables;
  return advecting_flux_of(&viscosity->advecting, simplec->variables);
}

Sweep simplec_sweep(const Simplec *simplec, Precision precision) {
  return with_box(level_sweep(simplec->level, precision),
                  level_unknowns(simplec->level, WITH_BOUNDARY));
}

static Sweep flow_sweep(const Simplec *simplec) {
  return simplec_sweep(simplec, simplec->variables->precision);
}

static Sweep single_sweep(const Simplec *simplec) {
  return level_sweep(simplec->level, PRECISION_SINGLE);
}

// QUICK has slack only among solids.
static Sweep assembly_sweep(const Simplec *simplec, Scheme scheme) {
  if (scheme == SCHEME_QUICK && !simplec->ib) scheme = SCHEME_PLAIN_QUICK;
  const int terms = simplec->ib ? WITH_SOURCE | WITH_IB : simplec->has_source ? WITH_SOURCE : PLAIN;
  return with_variant(flow_sweep(simplec), BY_SCHEME(scheme) | terms);
}

static Momentum equation_of(const Simplec *simplec) {
  const Flow *flow = simplec->flow;
  Momentum equation = flow_equation(flow);
  equation.pressure = simplec->variables[PRESSURE];
  equation.central.fraction = simplec->central;
  if (simplec->ib) equation.ib = *simplec->ib;
  for (int axis = 0; axis < AXES; axis++) {
    equation.velocity[axis] = simplec->variables[axis];
    equation.source[axis] = simplec->force[axis];
    equation.force[axis] =
        (simplec->depth == 0 ? flow->models.sources.prescribed.uniform[axis] : 0) +
        flow->solution.driving_acceleration[axis];
  }
  return equation;
}

static CutLevel cut_level_of(const Simplec *simplec) {
  CutLevel cut = {
      .level = simplec->level,
      .finest = simplec->depth == 0 ? simplec->flow->models.viscosity.variable : NULL,
      .frame_velocity = simplec->frames ? simplec->frames->frame_velocity : NULL,
      .args = {.equation = {.common = equation_of(simplec), .viscosities = *simplec->viscosities},
               .work = simplec->work,
               .damping = simplec->damping}};
  memcpy(cut.args.equation.fluid_velocity, simplec->fluid_velocity, sizeof simplec->fluid_velocity);
  return cut;
}

static MomentumInput source_input(const Simplec *simplec) {
  return (MomentumInput){.level = simplec->level,
                         .scalars = simplec->scalars,
                         .is_coarse = simplec->depth > 0,
                         .velocity = simplec->variables,
                         .coarse_spin = simplec->frames ? simplec->frames->spin : NULL};
}

// force = source + Su, where Su is the sum of the sources that depend on the solution. The outlets'
// hydrostatic head follows the buoyancy.
static void update_force(Simplec *simplec) {
  const MomentumInput input = source_input(simplec);
  momentum_sources_add_su(&simplec->flow->models.sources, &input, 1, simplec->source,
                          simplec->force);
  if (simplec->depth == 0)
    flow_balance_outlets(simplec->flow, simplec->scalars);
  else
    coarse_head_impose(&simplec->head, simplec->scalars, false, simplec->variables[PRESSURE]);
}

// source -= Su of the restricted solution, so that a coarse level feels only the changes of Su.
static void subtract_restricted_su(Simplec *simplec) {
  const MomentumInput input = source_input(simplec);
  momentum_sources_add_su(&simplec->flow->models.sources, &input, -1, simplec->source,
                          simplec->source);
  coarse_head_impose(&simplec->head, simplec->scalars, true, simplec->variables[PRESSURE]);
}

// r += (u_old - u) / the step in pseudo time
static void add_pseudo_time_term(Simplec *simplec) {
  SimplecInertia args = {
      .work = simplec->work, .damping = simplec->damping, .inverse_step = simplec->inverse_step};
  memcpy(args.velocity, simplec->variables, sizeof args.velocity);
  memcpy(args.old_velocity, simplec->old_velocity, sizeof args.old_velocity);
  launch_simplec_inertia(simplec->level->device, flow_sweep(simplec), &args);
}

static void part_links(const Simplec *simplec) {
  const Momentum equation = equation_of(simplec);
  thin_parts_part_residual(&simplec->flow->bc.thin, &equation, &simplec->work, simplec->damping);
}

void simplec_assemble(Simplec *simplec) {
  if (simplec->is_assembled) return;
  update_force(simplec);
  if (simplec->viscosities)
    cut_simplec_start(cut_level_of(simplec), simplec->scheme);
  else
    launch_simplec_start(simplec->level->device, assembly_sweep(simplec, simplec->scheme),
                         &(SimplecStart){.equation = equation_of(simplec),
                                         .work = simplec->work,
                                         .damping = simplec->damping});
  if (simplec->depth == 0) part_links(simplec);
  if (simplec->inverse_step > 0) add_pseudo_time_term(simplec);
  simplec->is_assembled = true;
}

void simplec_set_fas_rhs(Simplec *simplec) {
  const Field *residual = simplec->work.residual;
  CoarseSource args = {.equation = equation_of(simplec),
                       .restricted = {residual[0], residual[1], residual[2]}};
  memcpy(args.equation.source, simplec->source, sizeof simplec->source);
  if (simplec->ib) level_fill(simplec->level, simplec->source, AXES, 0);
  if (simplec->viscosities)
    cut_simplec_set_source(cut_level_of(simplec), simplec->source);
  else
    launch_coarse_source(simplec->level->device,
                         with_variant(flow_sweep(simplec), simplec->ib ? WITH_IB : PLAIN), &args);
  subtract_restricted_su(simplec);
  simplec->is_assembled = false;
}

void simplec_copy_force_to_residual(Simplec *simplec) {
  update_force(simplec);
  for (int axis = 0; axis < AXES; axis++)
    launch_copy_to_single(
        simplec->level->device, flow_sweep(simplec),
        &(Copy){.from = simplec->force[axis], .to = simplec->work.residual[axis]});
}

void simplec_set_force_from_residual(Simplec *simplec) {
  level_fill(simplec->level, simplec->source, AXES, 0);
  for (int axis = 0; axis < AXES; axis++)
    launch_add_single(simplec->level->device, flow_sweep(simplec),
                      &(Copy){.from = simplec->work.residual[axis], .to = simplec->source[axis]});
  subtract_restricted_su(simplec);
}

void simplec_predict(Simplec *simplec, int half_sweeps) {
  const Level *level = simplec->level;
  const SimplecFields *work = &simplec->work;
  Field assembled[3 * AXES];
  for (int axis = 0; axis < AXES; axis++) {
    assembled[axis] = work->frozen[axis];
    assembled[AXES + axis] = work->change[axis];
    assembled[2 * AXES + axis] = work->d_coeff[axis];
  }
  level_exchange(level, assembled, COUNT_OF(assembled), 1);
  if (simplec->viscosities) {
    cut_simplec_relax(cut_level_of(simplec), half_sweeps);
    return;
  }
  const SimplecRelax relax = {.work = *work,
                              .damping = simplec->damping,
                              .viscosity = simplec->flow->models.viscosity.molecular};
  const Sweep sweep =
      with_variant(simplec_sweep(simplec, PRECISION_SINGLE), simplec->ib ? WITH_IB : PLAIN);
  for (int half = 0; half < half_sweeps; half++) {
    launch_simplec_relax(level->device, with_colour(sweep, (Colour)(half % 2)), &relax);
    level_exchange(level, work->change, AXES, 1);
  }
}

static void adjust_driving_acceleration(Simplec *simplec) {
  Flow *flow = simplec->flow;
  const Level *level = simplec->level;
  if (!flow_holds_any_mean(flow)) return;
  const Field *velocity = simplec->variables;
  const SimplecBulk bulk = {.velocity = {velocity[0], velocity[1], velocity[2]},
                            .work = simplec->work};
  const Reduction integrals = level_combine(
      level, reduce_simplec_bulk(level->device, level_sweep(level, velocity->precision), &bulk));
  SimplecDrive change = {.work = simplec->work};
  for (int axis = 0; axis < AXES; axis++) {
    if (!flow->forcing.holds_mean[axis]) continue;
    const double target = flow->forcing.held_mean[axis] * grid_volume(&level->shape.grid);
    change.acceleration[axis] = (target - reduction_sum(&integrals, BULK_FLOW + axis)) /
                                reduction_sum(&integrals, BULK_D_COEFF + axis);
    flow->solution.driving_acceleration[axis] += change.acceleration[axis];
  }
  launch_simplec_drive(level->device, single_sweep(simplec), &change);
  level_exchange(level, simplec->work.change, AXES, 1);
}

static void find_mass_defect(Simplec *simplec) {
  launch_simplec_defect(simplec->level->device, single_sweep(simplec),
                        &(SimplecDefect){.work = simplec->work});
  open_cells_clear_outlets(simplec->level, simplec->ib, simplec->work.defect);
}

// In the cut-cell form, coarse levels get the mass source of moving walls as a difference, whose
// rounding does not add up to zero.
static bool has_rounded_mass_source(const Simplec *simplec) {
  const Case *config = simplec->flow->config;
  return simplec->viscosities && config->solver.precision == PRECISION_SINGLE &&
         (config->walls_move || config->has_frames) && !level_is_open(simplec->level);
}

// The step no longer needs the momentum residuals, so conjugate gradients work in their fields.
static void solve_pressure_correction(Simplec *simplec, PressureMethod method) {
  if (method == PRESSURE_BY_PCG && has_rounded_mass_source(simplec))
    pcg_remove_net_defect(simplec->pressure, simplec->depth, simplec->work.residual[0]);
  if (method == PRESSURE_BY_SWEEPS)
    pressure_relax(simplec->pressure, simplec->depth, PRESSURE_SWEEPS);
  else if (method == PRESSURE_BY_CYCLE)
    pressure_cycle(simplec->pressure, simplec->depth);
  else
    pcg_solve(simplec->pressure, simplec->depth, simplec->work.residual, PCG_REDUCTION,
              method == PRESSURE_IN_PORES ? PORE_ITERATIONS : PCG_ITERATIONS);
}

static void correct_velocity_and_pressure(Simplec *simplec) {
  const Field *variables = simplec->variables;
  SimplecCorrect args = {.velocity = {variables[0], variables[1], variables[2]},
                         .pressure = variables[PRESSURE],
                         .work = simplec->work,
                         .viscosity = simplec->flow->models.viscosity.molecular};
  if (simplec->viscosities) args.viscosities = simplec->viscosities->centres;
  launch_simplec_correct(
      simplec->level->device,
      with_variant(flow_sweep(simplec), simplec->viscosities ? WITH_EDDY_VISCOSITY : PLAIN), &args);
  simplec_variables_changed(simplec);
}

// SIMPLEC (Van Doormaal & Raithby 1984) in delta form. The residual r is that of the case's scheme,
// in the flow's precision. The corrections use the upwind coefficients a_nb, which is deferred
// correction (Khosla & Rubin 1974), and single precision. With a = sum(a_nb), the under-relaxation
// factor alpha and the damping time tau:
//
//   1. r = -u . grad(u) + nu lap(u) - nu wall_coeff u - grad(p) + force + g
//      1 / d = a (1 / alpha - 1) + 1 / tau + nu wall_coeff
//   2. (a + 1 / d) du - sum(a_nb du_nb) = r, by red-black Gauss-Seidel
//   3. g += dg and du += d dg, where mean(u + du) + mean(d) dg = the bulk velocity
//   4. m = div(u + du) - the mass source
//   5. div(d grad(p')) = m
//   6. u += du - d grad(p'),   p += p' - nu m
//
// g is the driving acceleration, and -nu m is the rotational term of Timmermans et al. (1996).
void simplec_step(Simplec *simplec, PressureMethod method, bool holds_bulk_velocity) {
  simplec_assemble(simplec);
  simplec_predict(simplec, simplec->viscosities ? CUT_HALF_SWEEPS : MOMENTUM_HALF_SWEEPS);
  simplec_finish_step(simplec, method, holds_bulk_velocity);
}

void simplec_finish_step(Simplec *simplec, PressureMethod method, bool holds_bulk_velocity) {
  if (holds_bulk_velocity) adjust_driving_acceleration(simplec);
  find_mass_defect(simplec);
  solve_pressure_correction(simplec, method);
  correct_velocity_and_pressure(simplec);
}

// With u = 0, nu = 0, alpha = 1 and tau = 1, the equations of simplec_step have a_nb = 0 and d = 1.
// The source is the body force alone, without the moving walls' shear.
void simplec_assemble_at_rest(Simplec *simplec, Field zeros, const ZoneLevels *zones) {
  const Field *body_force = simplec->flow->models.sources.total;
  SimplecStart args = {.equation = equation_of(simplec),
                       .work = simplec->work,
                       .damping = {.excess = 0, .inverse_time = 1}};
  args.equation.viscosity = 0;
  args.equation.ib.mass_source = zeros;
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = zeros;
    args.equation.source[axis] = body_force->count > 0 ? body_force[axis] : zeros;
  }
  launch_simplec_start(simplec->level->device, assembly_sweep(simplec, SCHEME_BLENDED), &args);
  if (zones) {
    zone_levels_weigh_residual(zones, simplec->work.change, simplec->work.change);
    zone_levels_weigh_residual(zones, simplec->work.d_coeff, simplec->work.d_coeff);
  }
  level_exchange(simplec->level, simplec->work.change, AXES, 1);
  level_exchange(simplec->level, simplec->work.d_coeff, AXES, 1);
  find_mass_defect(simplec);
  simplec->is_assembled = false;
}
