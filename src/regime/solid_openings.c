#include "regime/solid_openings.h"

static bool is_opening(const Part *part) {
  return part->is_on_solid && boundary_is_permeable(part->surface->boundary);
}

// Until all rays are cast, `frontal_area` has the sign of the normal out of the fluid.
static void cast_ray(Part *parts, SolidSet *solid_set, double point[AXES], int axis, double area) {
  const Trace *trace = lattice_trace(solid_set, point, axis);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (!boundary_is_permeable(crossing->patch)) continue;
    Part *part = part_met_by(parts, crossing);
    point[axis] = crossing->at;
    part_add_point(part, point, area * fabs(crossing->normal[axis]));
    part->frontal_area[axis] += crossing->enters ? area : -area;
  }
}

// The opening is taken to be round or, in 2D, a slot; but at most twice as wide as the passages.
static void complete(Part *part, const Grid *grid, double widest) {
  double diameter = sqrt(4 * part->area / M_PI);
  part->axis = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    if (axis_is_flat(along)) diameter = 2 * part->area / axis_length(along);
    if (fabs(part->frontal_area[axis]) > fabs(part->frontal_area[part->axis])) part->axis = axis;
  }
  part->side = part->frontal_area[part->axis] > 0;
  memset(part->frontal_area, 0, sizeof part->frontal_area);
  diameter = fmin(diameter, widest);
  part->perimeter = diameter > 0 ? 4 * part->area / diameter : 0;
}

void solid_openings_measure(Part *parts, int count, double volume, const Grid *lattice,
                            SolidSet *solid_set) {
  if (!case_has_patch_on_solid(solid_set->config, boundary_is_permeable)) return;
  for (int axis = 0; axis < AXES; axis++) {
    const Box plane = box_with_range(grid_box(lattice), axis, 0, 1);
    if (axis_is_flat(&lattice->axis[axis])) continue;
    FOR_EACH_CELL(at, plane) {
      double point[AXES];
      grid_position(lattice, at, NO_AXIS, point);
      cast_ray(parts, solid_set, point, axis, grid_face_area(lattice, at, axis));
    }
  }
  double wall_area = 0;
  for (int n = 0; n < count; n++)
    wall_area += surface_is_wall(parts[n].surface) ? parts[n].area : 0;
  for (Part *part = parts; part < parts + count; part++)
    if (is_opening(part))
      complete(part, lattice, wall_area > 0 ? 8 * volume / wall_area : INFINITY);
}

bool section_meets_opening(const Part *parts, int count, int axis, double position, double margin) {
  for (const Part *part = parts; part < parts + count; part++) {
    if (is_opening(part) && position > part->bounds.lo[axis] - margin &&
        position < part->bounds.hi[axis] + margin)
      return true;
  }
  return false;
}
