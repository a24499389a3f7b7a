#include "surface/tubes.h"

enum { SIDES_OF_TUBE = 6 };

// Of a cylinder in fast flow: its drag coefficient, and that of friction times sqrt(Re) (Thom
// 1929).
static const double FAST_DRAG = 1.1, FAST_FRICTION = 4;

// A hexagon has the perimeter of a circle whose radius is 3 / pi of its own. Each triangle's first
// edge runs round the tube, and its second along it.
void tubes_add(SurfaceMesh *mesh, const Wire *wire) {
  const Vertex along = vertex_of(wire->direction);
  Vertex other = {{0}};
  other.at[(wire->axis + 1) % AXES] = 1;
  Vertex spoke = times(M_PI / 3 * wire->radius, unit(outer(along, other)));
  const int64_t first = mesh->points.count;
  for (int64_t n = 0; n < SIDES_OF_TUBE; n++) {
    const Vertex middle = plus(vertex_of(wire->centre), 1, spoke);
    const int64_t own = first + 2 * n, next = first + 2 * ((n + 1) % SIDES_OF_TUBE);
    mesh_add_point(mesh, plus(middle, -0.5 * wire->length, along));
    mesh_add_point(mesh, plus(middle, 0.5 * wire->length, along));
    LIST_ADD(&mesh->triangles, (MeshTriangle){{own, next, next + 1}});
    LIST_ADD(&mesh->triangles, (MeshTriangle){{next + 1, own + 1, own}});
    spoke = plus(times(0.5, spoke), 0.5 * sqrt(3), outer(along, spoke));
  }
  mesh->wire_points += mesh->points.count - first;
}

// Friction has half of a cylinder's drag in creeping flow. The Reynolds number follows from the
// drag.
static double share_of_friction(double stress, double diameter, double viscosity) {
  if (viscosity == 0) return 0;
  const double reynolds = sqrt(2 * M_PI * stress / FAST_DRAG) * diameter / viscosity;
  return 1 / sqrt(4 + reynolds * (FAST_DRAG / FAST_FRICTION) * (FAST_DRAG / FAST_FRICTION));
}

// Half of an even stress across a tube is shear, and half is pressure. The pressure acts on the
// area vector, which is shorter than the area at a corner of the hexagon.
static Vertex divided_stress(const SurfaceMesh *mesh, int64_t point, Vertex stress, Vertex side,
                             Vertex along, double viscosity, bool has_wall_functions) {
  const Vertex normal = mesh_normal(mesh, point), axial = times(inner(stress, along), along);
  const Vertex across = minus(stress, axial), pushing = times(inner(stress, normal), normal);
  const double share =
      share_of_friction(norm(across), SIDES_OF_TUBE / M_PI * norm(side), viscosity);
  const double kept = has_wall_functions ? 2 * share : 1;
  return plus(plus(times(kept, axial), 2 * share, minus(across, pushing)),
              2 * (1 - share) * mesh->areas[point] / norm(mesh->area_vectors[point]), pushing);
}

Status tubes_divide_drag(const SurfaceMesh *mesh, double viscosity, bool has_wall_functions,
                         Vertex *stress, Arena *scratch, Error *error) {
  const int64_t first = mesh->points.count - mesh->wire_points;
  const Vertex *points = mesh->points.items;
  bool *is_done;
  TRY_ALLOC(scratch, is_done, mesh->wire_points, error);
  for (int64_t n = 0; n < 3 * mesh->triangles.count; n++) {
    const int64_t *corners = mesh->triangles.items[n / 3].corners, point = corners[n % 3];
    if (point < first || is_done[point - first]) continue;
    is_done[point - first] = true;
    stress[point] = divided_stress(
        mesh, point, stress[point], minus(points[corners[1]], points[corners[0]]),
        unit(minus(points[corners[2]], points[corners[1]])), viscosity, has_wall_functions);
  }
  return STATUS_OK;
}
