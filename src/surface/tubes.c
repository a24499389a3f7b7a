#include "surface/tubes.h"

enum { SIDES_OF_TUBE = 6 };

static bool belongs_to(const SolidSet *solid_set, const Wire *wire, int surface) {
  return solid_set->config->solids.items[wire->solid].surface == surface;
}

bool surface_has_wires(const SolidSet *solid_set, int surface) {
  for (int64_t n = 0; n < solid_set->wires.count; n++)
    if (belongs_to(solid_set, &solid_set->wires.items[n], surface)) return true;
  return false;
}

// A hexagon has the perimeter of a circle whose radius is 3 / pi of its own.
static void add_tube(SurfaceMesh *mesh, const Wire *wire) {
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
    LIST_ADD(&mesh->triangles, (MeshTriangle){{own, next + 1, own + 1}});
    spoke = plus(times(0.5, spoke), 0.5 * sqrt(3), outer(along, spoke));
  }
  mesh->wire_points += mesh->points.count - first;
}

void tubes_add(SurfaceMesh *mesh, const SolidSet *solid_set, int surface) {
  for (int64_t n = 0; n < solid_set->wires.count; n++)
    if (belongs_to(solid_set, &solid_set->wires.items[n], surface))
      add_tube(mesh, &solid_set->wires.items[n]);
}
