#include "run/warnings.h"

#include <inttypes.h>

// The viscous sublayer ends at about y+ = 5, and the first cell must lie well within it.
static const double MAX_Y_PLUS = 3;

// The walls whose first cells lie beyond MAX_Y_PLUS.
typedef struct {
  int count;
  const char *worst;
  double worst_y_plus;
} CoarseWalls;

static CoarseWalls find_coarse_walls(const Case *config, const Loads *loads) {
  CoarseWalls walls = {0};
  for (int n = 0; n < config->surfaces.count; n++) {
    const double y_plus = loads_y_plus(loads, n);
    if (!(y_plus > MAX_Y_PLUS)) continue;
    walls.count++;
    if (y_plus <= walls.worst_y_plus) continue;
    walls.worst = config->surfaces.items[n].name;
    walls.worst_y_plus = y_plus;
  }
  return walls;
}

bool warn_of_coarse_walls(const Flow *flow, const Loads *loads, Text *warnings) {
  const CoarseWalls walls = find_coarse_walls(flow->config, loads);
  if (walls.count == 0) return false;
  text_append(warnings, "in step %" PRId64 " the first cells lie at y+ = %.3g at %s",
              flow->solution.step, walls.worst_y_plus, walls.worst);
  if (walls.count > 1)
    text_append(warnings, ", and beyond %g at %d other wall%s", MAX_Y_PLUS, walls.count - 1,
                walls.count > 2 ? "s" : "");
  text_append(warnings, ". This run has no wall model, so the friction is too low: set [fluid] "
                        "wall_model = yes, or make them thinner, until y+ is about 1\n");
  return true;
}

// A user who sets a diffusivity of 0 accepts the numerical diffusion, and gets no warning.
void warn_of_numerical_diffusion(const Flow *flow, Text *warnings) {
  double speed = 0;
  for (int axis = 0; axis < AXES && flow->scalars.count > 0; axis++)
    speed =
        fmax(speed, level_largest_of(&flow->domain.level, flow->solution.variables[axis], axis));
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    if (n >= flow->config->scalars.count || flow->config->scalars.items[n].diffusivity == 0 ||
        scalar_is_uniform(scalar))
      continue;
    const double ratio = scalar_numerical_diffusion(
        &flow->scalars, scalar, flow->solution.variables, flow->models.viscosity.eddy);
    if (!(ratio > 1)) continue;
    text_append(warnings,
                "the numerical diffusion of %s is %.2g times its own, at a cell Peclet number of "
                "up to %.3g. So the grid sets how much it mixes: compare with finer cells\n",
                scalar->equation->name, ratio,
                speed * grid_widest_cell(&flow->config->grid) / scalar->equation->diffusivity);
  }
}

static const char *advice_for_dry(const Case *config, const Boundary *opening) {
  bool has_cells = false, has_vessel = false, has_file = false;
  for (int face = 0; face < AXES * SIDES; face++) {
    const BoxFace *of_box = &config->faces[face / SIDES][face % SIDES];
    for (int n = 0; n < of_box->patch_count; n++) has_cells |= of_box->patches[n] == opening;
  }
  for (int n = 0; n < config->solids.count; n++) {
    has_vessel |= config->solids.items[n].invert;
    has_file |= config->solids.items[n].shape.file != NULL;
  }
  if (!has_cells && !opening->where) return "Later sections take all of its faces";
  if (!has_cells)
    return "Its `where` holds at the centre of no cell's face that a later section leaves to it. "
           "Widen it, or use finer cells";
  if (has_vessel)
    return "If its duct ends inside the box, put it on that solid: replace `face` by `on`, and "
           "pick the end with `part` or `where`";
  return has_file ? "Solids cover it, or seal it off. " STL_SCALE_HINT
                  : "Solids cover it, or seal it off";
}

Status check_dry_openings(const Loads *loads, bool is_continued, Text *warnings, Error *error) {
  const Case *config = loads->flow->config;
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *opening = &config->boundaries.items[n];
    if (!boundary_is_permeable(opening) || loads->areas[opening->surface] > 0) continue;
    const char *advice = advice_for_dry(config, opening);
    if (!is_continued && !(opening->where && formula_is_zero(opening->where)))
      return FAIL(error, STATUS_BAD_INPUT, "%s: [boundary %s] covers no cell with fluid. %s",
                  config->path, opening->name, advice);
    text_append(warnings, "[boundary %s] covers no cell with fluid. %s\n", opening->name, advice);
  }
  return STATUS_OK;
}
