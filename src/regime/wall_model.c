#include "regime/wall_model.h"

#include <math.h>

// The friction velocity of a barely turbulent flow, over its speed. It falls as the flow speeds up.
static const double FRICTION_RATIO = 0.06;

// Cells resolve a wall if their centres lie within this many wall units of it.
static const double RESOLVED_Y_PLUS = 2;

// A solid may lie in any cell.
static double thickest_wall_cell(const Case *config) {
  if (config->solids.count > 0) return grid_widest_cell(&config->grid);
  double thickest = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const GridAxis *along = &config->grid.axis[n / SIDES];
    if (face_has(&config->faces[n / SIDES][n % SIDES], boundary_is_wall))
      thickest = fmax(thickest, axis_width(along, n % SIDES == SIDE_LOW ? 0 : along->cells - 1));
  }
  return thickest;
}

static bool has_rough_wall(const Case *config) {
  for (int n = 0; n < config->surfaces.count; n++)
    if (surface_roughness(&config->surfaces.items[n]) > 0) return true;
  return false;
}

static bool resolves_walls(const Case *config) {
  return FRICTION_RATIO * config->scales.speed * 0.5 * thickest_wall_cell(config) <=
         RESOLVED_Y_PLUS * config->fluid.viscosity;
}

void choose_wall_model(Case *config) {
  FluidSettings *fluid = &config->fluid;
  if (fluid->wall_model == WALL_MODEL_AUTO && (config->solids_are_open || config->has_frames))
    fluid->wall_model = WALL_MODEL_YES;
  if (fluid->wall_model == WALL_MODEL_AUTO)
    fluid->wall_model = fluid->viscosity > 0 && (has_rough_wall(config) || !resolves_walls(config))
                            ? WALL_MODEL_YES
                            : WALL_MODEL_NO;
  if (case_is_les(config) && fluid->wall_model == WALL_MODEL_NO && has_rough_wall(config))
    text_append(&config->warnings, "roughness does nothing, since this run has no wall model\n");
}
