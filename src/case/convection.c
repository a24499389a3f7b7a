#include "case/convection.h"

static bool has_wall_across(const Case *config, int axis) {
  return face_has(&config->faces[axis][SIDE_LOW], boundary_is_wall) ||
         face_has(&config->faces[axis][SIDE_HIGH], boundary_is_wall);
}

// A wall that moves along an axis that is not periodic, as a cavity's lid does, drives fluid into a
// face of the box.
static bool wall_moves_towards_a_face(const Case *config) {
  for (int n = 0; n < config->surfaces.count; n++) {
    const Surface *surface = &config->surfaces.items[n];
    for (int axis = 0; axis < AXES; axis++)
      if (boundary_is_wall(surface->boundary) && !config->grid.axis[axis].periodic &&
          !formula_is_zero(surface->velocity[axis]))
        return true;
  }
  return false;
}

// Buoyancy in a heated cavity drives fluid into a corner. In a layer or a duct, the mean flow runs
// along the walls.
static bool force_drives_into_a_corner(const Case *config) {
  int walled_axes = 0;
  bool is_driven = false;
  for (int axis = 0; axis < AXES; axis++) {
    if (config->grid.axis[axis].periodic) continue;
    walled_axes += has_wall_across(config, axis);
    is_driven |=
        case_is_buoyant(config, axis) || formula_varies_in_space(config->fluid.acceleration[axis]);
  }
  return is_driven && walled_axes > 1;
}

// Central differences wiggle upstream of whatever a stream runs into.
static bool has_impinging_stream(const Case *config) {
  return config->solids.count > 0 || case_has_boundary(config, boundary_is_permeable) ||
         case_has_zone(config, zone_acts_on_flow) || wall_moves_towards_a_face(config) ||
         force_drives_into_a_corner(config);
}

// Turbulence in a periodic box, a channel or a duct needs a scheme that conserves kinetic energy.
Convection convection_of_momentum(const Case *config) {
  if (config->solver.convection != CONVECTION_AUTO) return config->solver.convection;
  return has_impinging_stream(config) ? CONVECTION_AUTO : CONVECTION_CENTRAL;
}

// The walls of a box lie along the grid lines.
static bool has_oblique_wall(const Case *config) {
  for (int n = 0; n < config->solids.count; n++)
    if (config->solids.items[n].shape.kind != SHAPE_BOX) return true;
  return false;
}

// A flow that follows a curved solid crosses the grid lines, and there QUICK's dissipation acts as
// friction. A wiggle of amplitude a has a third difference of 8 a. So with none up to the size of
// the first difference, a wiggle stays far too small to make an extremum.
double convection_slack(const Case *config) {
  return config->solver.convection == CONVECTION_AUTO && has_oblique_wall(config) ? 1.0 / 16 : 0;
}
