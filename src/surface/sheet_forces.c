#include "surface/sheet_forces.h"

#include "surface/weights.h"

// The normals of a sheet's two sides have a cosine below this.
static const double BACK_COSINE = -0.9;

// A sample's foot, with the normal of the surface there.
static Spot on_surface(const Remap *remap, const Placed *placed, int64_t n) {
  Spot foot = placed->feet.spots[n];
  foot.normal = mesh_normal(remap->mesh, placed->anchors[foot.index].point);
  return foot;
}

static bool is_on_sheet(const Remap *remap, Bins *points, const Placed *placed, int64_t n) {
  Spot foot = on_surface(remap, placed, n);
  if (placed->samples->items[foot.index].of_wire != 0) return false;
  foot.place = place_of(remap->grid, remap->mesh->points.items[placed->anchors[foot.index].point]);
  const Vertex widths = widths_at(remap->grid, foot.place);
  bins_search(points, foot.place);
  FOR_EACH_NEAR(point, points) {
    if (squared_distance(&foot, point) < FIT_RADIUS * FIT_RADIUS &&
        inner(foot.normal, point->normal) < BACK_COSINE && height_above(&foot, widths, point) < 0)
      return true;
  }
  return false;
}

static double mean_of_sides(const Remap *remap, Bins *points, const Spot *foot,
                            const double *pressure) {
  double sum = 0, total = 0;
  bins_search(points, foot->place);
  FOR_EACH_NEAR(point, points) {
    if (is_on_wire(point)) continue;
    const double weight =
        bump(squared_distance(foot, point), FIT_RADIUS) * remap->mesh->areas[point->index];
    sum += weight * pressure[point->index];
    total += weight;
  }
  return total > 0 ? sum / total : NAN;
}

// Gives a point's force to the cells of its fit. `means` is NAN for those that are not a sheet's.
static void share_out(const SurfaceMesh *mesh, Placed *cells, const Spot *point, double pressure,
                      const double *means, Vertex *forces) {
  double total = 0;
  bins_search(&cells->feet, point->place);
  FOR_EACH_NEAR(foot, &cells->feet) total += fit_weight(mesh, cells->samples, foot, point);
  FOR_EACH_NEAR(foot, &cells->feet) {
    const int64_t n = foot->index;
    const double weight = isnan(means[n]) ? 0 : fit_weight(mesh, cells->samples, foot, point);
    if (weight > 0)
      forces[n] =
          plus(forces[n], weight / total * (pressure - means[n]), mesh->area_vectors[point->index]);
  }
}

INLINE double weight_of_sides(const Spot *foot, const Spot *point) {
  const double cosine = inner(foot->normal, point->normal);
  return bump(squared_distance(foot, point), SPREAD_RADIUS) * fabs(cosine * cosine * cosine);
}

static void spread_over_sides(const Remap *remap, Bins *points, Spot foot, Vertex force,
                              bool is_only_across, Vertex *stress) {
  double area = 0;
  bins_search(points, foot.place);
  FOR_EACH_NEAR(point, points)
  area += weight_of_sides(&foot, point) * remap->mesh->areas[point->index];
  FOR_EACH_NEAR(point, points) {
    const double weight = weight_of_sides(&foot, point);
    if (weight == 0) continue;
    const Vertex taken = is_only_across ? times(inner(force, point->normal), point->normal) : force;
    stress[point->index] = plus(stress[point->index], weight / area, taken);
  }
}

static void take_from_faces(const Remap *remap, const Placed *faces, Vertex *stress) {
  Bins points = remap->points;
  for (int64_t n = 0; n < faces->feet.count; n++) {
    if (!is_on_sheet(remap, &points, faces, n)) continue;
    const Spot foot = on_surface(remap, faces, n);
    double *force = faces->samples->items[foot.index].value;
    const Vertex across = times(dot(force, foot.normal.at), foot.normal);
    spread_over_sides(remap, &points, foot, across, false, stress);
    for (int axis = 0; axis < AXES; axis++) force[axis] -= across.at[axis];
  }
}

Status sheet_forces_spread(const Remap *remap, Placed *cells, const Placed *faces,
                           const double *pressure, bool are_slabs, Vertex *stress) {
  Bins points = remap->points;
  double *means;
  Vertex *forces;
  TRY_ALLOC(cells->arena, means, cells->samples->count, remap->error);
  TRY_ALLOC(cells->arena, forces, cells->samples->count, remap->error);
  for (int64_t n = 0; n < cells->feet.count; n++) {
    const Spot *foot = &cells->feet.spots[n];
    const WallSample *cell = &cells->samples->items[foot->index];
    means[foot->index] =
        is_on_sheet(remap, &points, cells, n) ? mean_of_sides(remap, &points, foot, pressure) : NAN;
    forces[foot->index] =
        times(means[foot->index] - cell->value[SAMPLED_PRESSURE], vertex_of(cell->normal));
  }
  for (const Spot *point = points.spots; point < points.spots + points.count; point++)
    share_out(remap->mesh, cells, point, pressure[point->index], means, forces);
  for (int64_t n = 0; n < cells->feet.count; n++) {
    const Spot foot = on_surface(remap, cells, n);
    if (!isnan(means[foot.index]))
      spread_over_sides(remap, &points, foot, forces[foot.index], are_slabs, stress);
  }
  take_from_faces(remap, faces, stress);
  return STATUS_OK;
}
