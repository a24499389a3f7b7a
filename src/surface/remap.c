#include "surface/remap.h"

// The radii of the weights, in cells. The terms of a sum vary from cell to cell with the wall's
// position, and need the larger one.
static const double FIT_RADIUS = 1.7, SPREAD_RADIUS = 3.0, WETTED_RADIUS = 2.2;

// A point that has the sample behind it, or faces the other way, counts as further away by this
// many cells, squared.
static const double WRONG_SIDE = 0.6;

static const double OPPOSED_COSINE = -0.3;

enum { SCALING_PASSES = 3 };

static double squared_distance(const Spot *one, const Spot *other) {
  const Vertex gap = minus(one->place, other->place);
  return inner(gap, gap);
}

// (1 - d^2 / R^2)^3
static double bump(double squared, double radius) {
  const double rest = fmax(1 - squared * (1 / (radius * radius)), 0);
  return rest * rest * rest;
}

// Faces that meet at a right angle share almost nothing, and opposite faces nothing to speak of.
static double facing(const Spot *one, const Spot *other) {
  const double cosine = inner(one->normal, other->normal);
  return cosine > 0.1 ? cosine * cosine * cosine : cosine > OPPOSED_COSINE ? 1e-3 : 1e-18;
}

static double spread_weight(const Spot *one, const Spot *other) {
  const double squared = squared_distance(one, other);
  return squared < SPREAD_RADIUS * SPREAD_RADIUS ? bump(squared, SPREAD_RADIUS) * facing(one, other)
                                                 : 0;
}

// The integral of w b over the surface around a spot.
static double weighted_area(Remap *remap, const Spot *spot) {
  double sum = 0;
  bins_search(&remap->nodes, spot->place);
  FOR_EACH_NEAR(node, &remap->nodes) {
    const double weight = spread_weight(spot, node);
    if (weight > 0) sum += weight * remap->scales[node->index] * remap->areas[node->index];
  }
  return sum;
}

// A triangle's centroid has three quarters of its area, and its corners the rest. That is exact for
// quadratic functions, so the triangles' uneven sizes leave no pattern in a density.
static Status find_nodes(Remap *remap) {
  const SurfaceMesh *mesh = remap->mesh;
  const int64_t points = mesh->points.count, count = points + mesh->triangles.count;
  Spot *nodes;
  TRY_ALLOC(remap->arena, nodes, count, remap->error);
  TRY_ALLOC(remap->arena, remap->areas, count, remap->error);
  memcpy(nodes, remap->points.spots, (size_t)points * sizeof *nodes);
  for (int64_t n = 0; n < points; n++) remap->areas[n] = 0.25 * mesh->areas[n];
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const MeshTriangle triangle = mesh->triangles.items[n];
    const Vertex area_vector = mesh_area_vector(mesh, triangle);
    Vertex centroid = {{0}};
    for (int corner = 0; corner < 3; corner++)
      centroid = plus(centroid, 1. / 3, mesh->points.items[triangle.corners[corner]]);
    nodes[points + n] = (Spot){place_of(remap->grid, centroid), unit(area_vector), points + n};
    remap->areas[points + n] = 0.75 * norm(area_vector);
  }
  return bins_create(&remap->nodes, remap->grid, nodes, count, remap->arena, remap->error);
}

// Finds the scales b for which b times the weighted area is 1 (Sinkhorn & Knopp 1967). Without
// them, a uniform density would fall by a third towards an edge of the surface.
static Status find_scales(Remap *remap) {
  TRY(find_nodes(remap));
  const int64_t count = remap->nodes.count;
  double *next;
  TRY_ALLOC(remap->arena, remap->scales, count, remap->error);
  TRY_ALLOC(remap->arena, next, count, remap->error);
  for (int64_t n = 0; n < count; n++) remap->scales[n] = 1;
  for (int pass = 0; pass < SCALING_PASSES; pass++) {
    for (const Spot *node = remap->nodes.spots; node < remap->nodes.spots + count; node++)
      next[node->index] = sqrt(remap->scales[node->index] / weighted_area(remap, node));
    memcpy(remap->scales, next, (size_t)count * sizeof *next);
  }
  return STATUS_OK;
}

Status remap_create(Remap *remap, const Grid *grid, const SurfaceMesh *mesh, Arena *arena,
                    Error *error) {
  Spot *spots;
  TRY_ALLOC(arena, spots, mesh->points.count, error);
  for (int64_t n = 0; n < mesh->points.count; n++)
    spots[n] = (Spot){place_of(grid, mesh->points.items[n]), mesh_normal(mesh, n), n};
  *remap = (Remap){grid, mesh, .arena = arena, .error = error};
  return bins_create(&remap->points, grid, spots, mesh->points.count, arena, error);
}

// A point's unit normal among places.
static Vertex normal_in_cells(const Grid *grid, const Spot *point) {
  Vertex normal = widths_at(grid, point->place);
  for (int axis = 0; axis < AXES; axis++) normal.at[axis] *= point->normal.at[axis];
  return unit(normal);
}

// The distance of a spot from a point's tangent plane, in the case's units.
static double height_above(const Spot *spot, Vertex widths, const Spot *point) {
  Vertex gap = minus(spot->place, point->place);
  for (int axis = 0; axis < AXES; axis++) gap.at[axis] *= widths.at[axis];
  return inner(gap, point->normal);
}

static const Spot *find_anchor(Remap *remap, const Spot *spot, Vertex widths) {
  const Spot *anchor = NULL;
  const bool has_normal = norm(spot->normal) > 0;
  double least = BIN_CELLS * BIN_CELLS;
  bins_search(&remap->points, spot->place);
  FOR_EACH_NEAR(point, &remap->points) {
    double squared = squared_distance(spot, point);
    if (squared >= least) continue;
    if (has_normal && inner(spot->normal, point->normal) <= 0) squared += 4 * WRONG_SIDE;
    if (!has_normal && height_above(spot, widths, point) <= 0) squared += WRONG_SIDE;
    if (squared >= least) continue;
    least = squared;
    anchor = point;
  }
  return anchor;
}

Status remap_place(Remap *remap, const WallSamples *samples, Placed *placed) {
  Spot *spots;
  TRY_ALLOC(remap->arena, spots, samples->count, remap->error);
  TRY_ALLOC(remap->arena, placed->anchors, samples->count, remap->error);
  for (int64_t n = 0; n < samples->count; n++)
    spots[n] = (Spot){place_of(remap->grid, vertex_of(samples->items[n].position)),
                      unit(vertex_of(samples->items[n].normal)), n};
  spots_sort(remap->grid, spots, samples->count);
  int64_t count = 0;
  for (int64_t n = 0; n < samples->count; n++) {
    Spot spot = spots[n];
    const Vertex widths = widths_at(remap->grid, spot.place);
    const Spot *anchor = find_anchor(remap, &spot, widths);
    placed->anchors[spot.index] = (Anchor){NO_ANCHOR};
    if (!anchor) continue;
    placed->anchors[spot.index] = (Anchor){anchor->index, height_above(&spot, widths, anchor)};
    const Vertex normal = normal_in_cells(remap->grid, anchor);
    spot.place = plus(spot.place, -inner(minus(spot.place, anchor->place), normal), normal);
    if (samples->items[spot.index].area == 0) spot.normal = anchor->normal;
    spots[count++] = spot;
  }
  placed->samples = samples;
  return bins_create(&placed->feet, remap->grid, spots, count, remap->arena, remap->error);
}

// The walls of a slit cancel in its cells' area vectors, so such a cell wets both.
bool remap_reaches(Placed *placed, const Spot *point) {
  bins_search(&placed->feet, point->place);
  FOR_EACH_NEAR(foot, &placed->feet) {
    const double squared = squared_distance(foot, point);
    if (squared >= WETTED_RADIUS * WETTED_RADIUS) continue;
    const double cosine = inner(foot->normal, point->normal);
    if (cosine > -OPPOSED_COSINE ||
        (squared < 1.5 &&
         (cosine > OPPOSED_COSINE || placed->samples->items[foot->index].area == 0)))
      return true;
  }
  return false;
}

// Fits a linear function of the tangent plane by moving least squares (Lancaster & Salkauskas
// 1981). Its slope is damped, since the samples may all lie on one side, or on one line. A faint,
// wide weight reaches the points whose own cells are closed.
static double fit_at(const Remap *remap, Placed *placed, int value, const Spot *point) {
  const Vertex normal = normal_in_cells(remap->grid, point);
  const double least_area = 1e-9 * remap->mesh->areas[point->index];
  SmallSystem system = {1 + AXES};
  bins_search(&placed->feet, point->place);
  FOR_EACH_NEAR(foot, &placed->feet) {
    const double squared = squared_distance(foot, point);
    if (squared >= BIN_CELLS * BIN_CELLS) continue;
    const WallSample *sample = &placed->samples->items[foot->index];
    const double weight = (bump(squared, FIT_RADIUS) + 1e-3 * bump(squared, BIN_CELLS)) *
                          facing(foot, point) * (sample->area + least_area);
    const Vertex gap = minus(foot->place, point->place);
    const Vertex along = plus(gap, -inner(gap, normal), normal);
    system_add_row(&system, (double[]){1, along.at[0], along.at[1], along.at[2]},
                   sample->value[value], weight);
  }
  if (system.matrix[0][0] == 0) return NAN;
  for (int n = 1; n <= AXES; n++) system.matrix[n][n] += 0.02 * system.matrix[0][0];
  double solution[1 + AXES];
  system_solve(system, solution);
  return solution[0];
}

void remap_fit(const Remap *remap, Placed *placed, int value, double *field) {
  for (int64_t n = 0; n < remap->points.count; n++)
    field[remap->points.spots[n].index] = fit_at(remap, placed, value, &remap->points.spots[n]);
}

// An amount f gives each point the density f w b / integral(w b).
Status remap_spread(Remap *remap, const Placed *placed, int components, double *field) {
  const Bins *feet = &placed->feet;
  if (feet->count > 0 && !remap->scales) TRY(find_scales(remap));
  for (const Spot *foot = feet->spots; foot < feet->spots + feet->count; foot++) {
    const double *amounts = placed->samples->items[foot->index].value;
    const double area = dot(amounts, amounts) == 0 ? 0 : weighted_area(remap, foot);
    if (area == 0) continue;
    bins_search(&remap->points, foot->place);
    FOR_EACH_NEAR(point, &remap->points) {
      const double weight = spread_weight(foot, point);
      for (int n = 0; n < components && weight > 0; n++)
        field[point->index * components + n] +=
            amounts[n] * weight * remap->scales[point->index] / area;
    }
  }
  return STATUS_OK;
}
