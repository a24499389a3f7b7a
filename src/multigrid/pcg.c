#include "multigrid/pcg.h"

#include "kernels/fields/table.h"
#include "kernels/multigrid/table.h"

static Reduction products_with(const Pcg *pcg, Field test) {
  const Level *level = pcg->solver->hierarchy->levels[pcg->depth];
  PressureProducts args = {.equation = pressure_equation(pcg->solver, pcg->depth), .test = test};
  args.equation.correction = pcg->direction;
  return level_combine(level, reduce_pressure_products(
                                  level->device, pressure_sweep(pcg->solver, pcg->depth), &args));
}

double pcg_advance(Pcg *pcg) {
  const Level *level = pcg->solver->hierarchy->levels[pcg->depth];
  const Field preconditioned = pcg->solver->fields[pcg->depth].solution, direction = pcg->direction;
  if (pcg->curvature == 0) level_fill(level, &direction, 1, 0);
  pressure_cycle(pcg->solver, pcg->depth);
  const Reduction with_z = products_with(pcg, preconditioned);
  const double beta =
      pcg->curvature == 0 ? 0 : -reduction_sum(&with_z, PRODUCT_OPERATOR) / pcg->curvature;
  const double mean = level_is_open(level) || pcg->solver->has_d_coeff
                          ? 0
                          : reduction_sum(&with_z, PRODUCT_ONE) / grid_volume(&level->shape.grid);
  launch_blend(level->device, level_sweep(level, direction.precision),
               &(Blend){.from = {preconditioned, direction},
                        .weights = {1, beta},
                        .constant = -mean,
                        .to = direction});
  level_exchange(level, &direction, 1, 1);
  const Reduction with_d = products_with(pcg, direction);
  pcg->curvature = reduction_sum(&with_d, PRODUCT_OPERATOR);
  return pcg->curvature == 0 ? 0 : reduction_sum(&with_d, PRODUCT_DEFECT) / pcg->curvature;
}

void pcg_remove_net_defect(const PressureSolver *solver, int depth, Field scratch) {
  const Level *level = solver->hierarchy->levels[depth];
  const Sweep sweep = level_sweep(level, PRECISION_SINGLE);
  const Field defect = solver->fields[depth].rhs;
  ActiveCells active = {.to = scratch};
  memcpy(active.aperture, solver->d_coeff[depth], sizeof active.aperture);
  launch_mark_active(level->device, sweep, &active);
  const Reduction sums =
      products_with(&(Pcg){.solver = solver, .direction = scratch, .depth = depth}, scratch);
  const double volume = reduction_sum(&sums, PRODUCT_ONE);
  const double mean = volume > 0 ? reduction_sum(&sums, PRODUCT_DEFECT) / volume : 0;
  launch_blend(level->device, sweep,
               &(Blend){.from = {defect, scratch}, .weights = {1, -mean}, .to = defect});
}

// A step lowers the squared energy norm of the error by step^2 |(d, A d)|. The last step's gain
// estimates the error that is left, and the sum of all gains estimates the initial error.
void pcg_solve(const PressureSolver *solver, int depth, const Field scratch[PCG_SCRATCH],
               double reduction, int most_iterations) {
  const Level *level = solver->hierarchy->levels[depth];
  const LinearFields *fields = &solver->fields[depth];
  const Sweep stored = with_box(level_sweep(level, fields->rhs.precision), level->layout.stored);
  Pcg pcg = {.solver = solver, .direction = scratch[0], .depth = depth};
  PressureResidual residual = {.equation = pressure_equation(solver, depth),
                               .residual = fields->rhs};
  const Field rhs = residual.equation.defect = scratch[1];
  const Field solution = residual.equation.correction = scratch[2];
  level_copy(level, &fields->rhs, &rhs, 1);
  level_fill(level, &solution, 1, 0);
  double gained = 0;
  for (int count = 0; count < most_iterations; count++) {
    const double step = pcg_advance(&pcg);
    const double gain = step * step * fabs(pcg.curvature);
    launch_blend(level->device, stored,
                 &(Blend){.from = {solution, pcg.direction},
                          .weights = {1, step},
                          .constant = 0,
                          .to = solution});
    gained += gain;
    if (!(gain > reduction * reduction * gained)) break;
    launch_pressure_residual(level->device, pressure_sweep(solver, depth), &residual);
  }
  level_copy(level, &solution, &fields->solution, 1);
  level_copy(level, &rhs, &fields->rhs, 1);
}
