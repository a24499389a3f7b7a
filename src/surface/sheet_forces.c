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

// The sum of the weights of a point's fit, or 0 if it has no cell of a sheet, whose `means` alone
// are not NAN.
static double total_weight(const SurfaceMesh *mesh, Placed *cells, const Spot *point,
                           const double *means) {
  bool has_sheet = false;
  bins_search(&cells->feet, point->place);
  FOR_EACH_NEAR(foot, &cells->feet) has_sheet |= !isnan(means[foot->index]);
  if (!has_sheet) return 0;
  double total = 0;
  FOR_EACH_NEAR(foot, &cells->feet)
  total += fit_weight(mesh, cells->samples, foot, point);
  return total;
}

// Gives a point's force to the cells of its fit that are a sheet's.
static void share_out(const SurfaceMesh *mesh, Placed *cells, const Spot *point, double pressure,
                      double total, const double *means, Vertex *forces) {
  if (total == 0) return;
  bins_search(&cells->feet, point->place);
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

static Status take_from_faces(const Remap *remap, const Placed *faces, Vertex *stress) {
  Bins points = remap->points;
  bool *are_on_sheet;
  TRY_ALLOC(faces->arena, are_on_sheet, faces->feet.count, remap->error);
#pragma omp parallel for firstprivate(points) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < faces->feet.count; n++)
    are_on_sheet[n] = is_on_sheet(remap, &points, faces, n);
  for (int64_t n = 0; n < faces->feet.count; n++) {
    if (!are_on_sheet[n]) continue;
    const Spot foot = on_surface(remap, faces, n);
    double *force = faces->samples->items[foot.index].value;
    const Vertex across = times(dot(force, foot.normal.at), foot.normal);
    spread_over_sides(remap, &points, foot, across, false, stress);
    for (int axis = 0; axis < AXES; axis++) force[axis] -= across.at[axis];
  }
  return STATUS_OK;
}

Status sheet_forces_spread(const Remap *remap, Placed *cells, const Placed *faces,
                           const double *pressure, bool are_slabs, Vertex *stress) {
  Bins points = remap->points;
  double *means, *totals;
  Vertex *forces;
  TRY_ALLOC(cells->arena, means, cells->samples->count, remap->error);
  TRY_ALLOC(cells->arena, forces, cells->samples->count, remap->error);
  TRY_ALLOC(cells->arena, totals, points.count, remap->error);
#pragma omp parallel for firstprivate(points) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < cells->feet.count; n++) {
    const Spot *foot = &cells->feet.spots[n];
    const WallSample *cell = &cells->samples->items[foot->index];
    means[foot->index] =
        is_on_sheet(remap, &points, cells, n) ? mean_of_sides(remap, &points, foot, pressure) : NAN;
    forces[foot->index] =
        times(means[foot->index] - cell->value[SAMPLED_PRESSURE], vertex_of(cell->normal));
  }
  Placed own = *cells;
#pragma omp parallel for firstprivate(own) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < points.count; n++)
    totals[n] = total_weight(remap->mesh, &own, &points.spots[n], means);
  for (int64_t n = 0; n < points.count; n++)
    share_out(remap->mesh, cells, &points.spots[n], pressure[points.spots[n].index], totals[n],
              means, forces);
  for (int64_t n = 0; n < cells->feet.count; n++) {
    const Spot foot = on_surface(remap, cells, n);
    if (!isnan(means[foot.index]))
      spread_over_sides(remap, &points, foot, forces[foot.index], are_slabs, stress);
  }
  return take_from_faces(remap, faces, stress);
}
