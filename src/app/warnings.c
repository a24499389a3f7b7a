#include "app/warnings.h"

#include <inttypes.h>

// The viscous sublayer ends at about y+ = 5, and the first cell must lie well within it.
static const double MOST_WALL_UNITS = 3;
enum { WALL_CHECK_STEPS = 500 };

// The walls whose first cells lie beyond MOST_WALL_UNITS.
typedef struct {
  int count;
  const char *worst;
  double worst_units;
} CoarseWalls;

static CoarseWalls find_coarse_walls(const Run *run) {
  CoarseWalls walls = {0};
  for (int n = 0; n < run->config.surfaces.count; n++) {
    const double units = loads_wall_units(&run->recorder.loads, n);
    if (!(units > MOST_WALL_UNITS)) continue;
    walls.count++;
    if (units <= walls.worst_units) continue;
    walls.worst = run->config.surfaces.items[n].name;
    walls.worst_units = units;
  }
  return walls;
}

static void warn_of_walls(const Run *run, CoarseWalls walls) {
  Text text = {0};
  text_append(&text, "in step %" PRId64 " the first cells lie at y+ = %.3g at %s",
              run->flow.solution.step, walls.worst_units, walls.worst);
  if (walls.count > 1)
    text_append(&text, ", and beyond %g at %d other wall%s", MOST_WALL_UNITS, walls.count - 1,
                walls.count > 2 ? "s" : "");
  text_append(&text, ". There is no wall model, so the friction is too low: make them thinner, "
                     "until y+ is about 1");
  display_warnings(run->display, text_string(&text));
  text_release(&text);
}

// The start says little, so the walls are measured now and then.
void warn_about_walls(Run *run) {
  const FluidSettings *fluid = &run->config.fluid;
  const bool is_due =
      run->summary.outcome != OUTCOME_RUNNING ||
      (run->flow.solution.step > 0 && run->flow.solution.step % WALL_CHECK_STEPS == 0);
  if (!fluid->turbulence || fluid->viscosity == 0 || !is_due || run->has_warned_of_walls) return;
  const CoarseWalls walls = find_coarse_walls(run);
  run->has_warned_of_walls = walls.count > 0;
  if (walls.count > 0) warn_of_walls(run, walls);
}

void warn_about_steps(Run *run) {
  if (run->report.skip_checkpoint && !run->has_noted_unstable_steps) {
    display_line(
        run->display, "note",
        "step %" PRId64
        " is far beyond the stable ones, so checkpoints wait until the run has proved sound",
        run->flow.solution.step);
    run->has_noted_unstable_steps = true;
  }
  if (!run->report.is_unstable || run->summary.outcome == OUTCOME_RUNNING) return;
  Text text = {0};
  text_append(&text,
              "the run ends in step %" PRId64
              " with steps far beyond the stable ones, so its results may be wrong.",
              run->flow.solution.step);
  transient_advise(run->solver.transient, &text);
  if (run->report.skip_checkpoint && run->config.checkpoint.keep > 0)
    text_append(
        &text, " Then add --fresh, or remove this step's checkpoint to go on from an earlier one.");
  display_warnings(run->display, text_string(&text));
  text_release(&text);
}

// Rounding is all that varies in a scalar that has become uniform.
static bool is_uniform(const Scalar *scalar) {
  return interval_width(scalar->range) <= 1e-5 * interval_magnitude(scalar->range);
}

// A diffusivity of 0 asks for no more than the grid can give.
void warn_about_scalars(const Run *run) {
  const Flow *flow = &run->flow;
  if (run->summary.outcome != OUTCOME_CONVERGED && run->summary.outcome != OUTCOME_FINISHED) return;
  double speed = 0;
  for (int axis = 0; axis < AXES && flow->scalars.count > 0; axis++)
    speed =
        fmax(speed, level_largest_of(&flow->domain.level, flow->solution.variables[axis], axis));
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    if (scalar->equation->diffusivity == 0 || is_uniform(scalar)) continue;
    const double ratio = scalar_numerical_diffusion(
        &flow->scalars, scalar, flow->solution.variables, flow->models.viscosity.eddy);
    if (!(ratio > 1)) continue;
    Error warning;
    error_describe(
        &warning,
        "the numerical diffusion of %s is %.2g times its own, at a cell Peclet number of "
        "up to %.3g. So the grid sets how much it mixes: compare with finer cells",
        scalar->equation->name, ratio,
        speed * grid_widest_cell(&run->config.grid) / scalar->equation->diffusivity);
    display_warnings(run->display, warning.message);
  }
}
