#include "surface/remap.h"

#include "surface/weights.h"

// In cells.
static const double WETTED_RADIUS = 2.2;

// A point that has the sample behind it, or faces the other way, counts as further away by this
// many cells, squared.
static const double WRONG_SIDE = 0.6;

// A point is a splinter's if it has less than this share of the largest area around it.
static const double SPLINTER_SHARE = 0.15;

static const Vertex NO_NORMAL = {{0}};

enum { SCALING_PASSES = 3, LANES = 4 };

INLINE double spread_weight(const Spot *one, const Spot *other) {
  const double squared = squared_distance(one, other);
  return squared < SPREAD_RADIUS * SPREAD_RADIUS ? bump(squared, SPREAD_RADIUS) * facing(one, other)
                                                 : 0;
}

// Spots of one bin, whose sums over the same nodes are found at once with vector instructions.
typedef struct {
  double place[AXES][LANES], normal[AXES][LANES], sums[LANES];
} Lanes;

// Adds spread_weight times `area`, where neither the node nor any spot is on a wire.
INLINE void add_to_lanes(Lanes *lanes, const Spot *node, double area) {
  const double *place = node->place.at, *normal = node->normal.at;
#pragma omp simd
  for (int n = 0; n < LANES; n++) {
    const double x = lanes->place[0][n] - place[0], y = lanes->place[1][n] - place[1],
                 z = lanes->place[2][n] - place[2];
    const double cosine = lanes->normal[0][n] * normal[0] + lanes->normal[1][n] * normal[1] +
                          lanes->normal[2][n] * normal[2];
    const double weight = bump(x * x + y * y + z * z, SPREAD_RADIUS) * facing_of_walls(cosine);
    lanes->sums[n] += weight > 0 ? weight * area : 0;
  }
}

// For at most LANES spots of one bin. `nodes` is the thread's own copy.
static void find_areas_in_bin(const Remap *remap, Bins *nodes, const Spot *spots, int count,
                              double *areas) {
  Lanes lanes = {0};
  bool has_wire = false;
  for (int n = 0; n < count; n++) {
    has_wire |= is_on_wire(&spots[n]);
    for (int axis = 0; axis < AXES; axis++) {
      lanes.place[axis][n] = spots[n].place.at[axis];
      lanes.normal[axis][n] = spots[n].normal.at[axis];
    }
  }
  bins_search(nodes, spots->place);
  FOR_EACH_NEAR(node, nodes) {
    const double area = remap->weights[node->index];
    if (!has_wire && !is_on_wire(node)) {
      add_to_lanes(&lanes, node, area);
      continue;
    }
    for (int n = 0; n < count; n++) {
      const double weight = spread_weight(&spots[n], node);
      if (weight > 0) lanes.sums[n] += weight * area;
    }
  }
  for (int n = 0; n < count; n++) areas[spots[n].index] = lanes.sums[n];
}

// The integral of w b over the surface around each spot, by the spots' indices.
static void find_weighted_areas(const Remap *remap, const Bins *around, double *areas) {
  Bins nodes = remap->nodes;
#pragma omp parallel for firstprivate(nodes) schedule(dynamic)
  for (int64_t first = 0; first < around->count; first += SEARCH_BATCH) {
    const Spot *spots = around->spots + first,
               *end = around->spots + min_int(first + SEARCH_BATCH, around->count);
    while (spots < end) {
      int count = 1;
      while (count < LANES && spots + count < end && spots[count].bin == spots->bin) count++;
      find_areas_in_bin(remap, &nodes, spots, count, areas);
      spots += count;
    }
  }
}

// The nodes of the quadrature are the points, and then the triangles' centroids.
static Status find_nodes(Remap *remap) {
  const SurfaceMesh *mesh = remap->mesh;
  const int64_t points = mesh->points.count, count = points + mesh->triangles.count;
  Spot *nodes;
  TRY_ALLOC(remap->arena, nodes, count, remap->error);
  TRY_ALLOC(remap->arena, remap->weights, count, remap->error);
#pragma omp parallel for if (points >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < points; n++) nodes[n] = remap->points.spots[n];
#pragma omp parallel for if (mesh->triangles.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const MeshTriangle triangle = mesh->triangles.items[n];
    Vertex centroid = {{0}};
    for (int corner = 0; corner < 3; corner++)
      centroid = plus(centroid, 1. / 3, mesh->points.items[triangle.corners[corner]]);
    nodes[points + n] =
        (Spot){place_of(remap->grid, centroid),
               mesh_is_wire(mesh, triangle.corners[0]) ? NO_NORMAL
                                                       : unit(mesh_area_vector(mesh, triangle)),
               points + n};
  }
  return bins_create(&remap->nodes, remap->grid, nodes, count, remap->arena, remap->error);
}

// A triangle's centroid has three quarters of its area, and its corners the rest. That is exact for
// quadratic functions, so the triangles' uneven sizes leave no pattern in a density.
static void find_weights(const Remap *remap) {
  const SurfaceMesh *mesh = remap->mesh;
  const double *scales = remap->scales;
#pragma omp parallel for if (mesh->points.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->points.count; n++)
    remap->weights[n] = 0.25 * mesh->areas[n] * scales[n];
#pragma omp parallel for if (mesh->triangles.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->triangles.count; n++) {
    const int64_t *corners = mesh->triangles.items[n].corners;
    remap->weights[mesh->points.count + n] =
        0.25 * norm(mesh_area_vector(mesh, mesh->triangles.items[n])) *
        (scales[corners[0]] + scales[corners[1]] + scales[corners[2]]);
  }
}

// Finds the scales b for which b times the weighted area is 1 (Sinkhorn & Knopp 1967). Without
// them, a uniform density would fall by a third towards an edge of the surface.
static Status find_scales(Remap *remap) {
  TRY(find_nodes(remap));
  TRY_ALLOC(remap->arena, remap->scales, remap->points.count, remap->error);
  double *areas;
  TRY_ALLOC(remap->arena, areas, remap->points.count, remap->error);
  for (int64_t n = 0; n < remap->points.count; n++) remap->scales[n] = 1;
  find_weights(remap);
  for (int pass = 0; pass < SCALING_PASSES; pass++) {
    find_weighted_areas(remap, &remap->points, areas);
    for (int64_t n = 0; n < remap->points.count; n++)
      remap->scales[n] = sqrt(remap->scales[n] / areas[n]);
    find_weights(remap);
  }
  return STATUS_OK;
}

Status remap_create(Remap *remap, const Grid *grid, const SurfaceMesh *mesh, Arena *arena,
                    Error *error) {
  Spot *spots;
  TRY_ALLOC(arena, spots, mesh->points.count, error);
#pragma omp parallel for if (mesh->points.count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < mesh->points.count; n++)
    spots[n] = (Spot){place_of(grid, mesh->points.items[n]),
                      mesh_is_wire(mesh, n) ? NO_NORMAL : mesh_normal(mesh, n), n};
  *remap = (Remap){grid, mesh, .arena = arena, .error = error};
  return bins_create(&remap->points, grid, spots, mesh->points.count, arena, error);
}

// A point's unit normal among places.
static Vertex normal_in_cells(const Grid *grid, const Spot *point) {
  Vertex normal = widths_at(grid, point->place);
  for (int axis = 0; axis < AXES; axis++) normal.at[axis] *= point->normal.at[axis];
  return unit(normal);
}

// A whole face's force would be a spike on a splinter that faces its own way.
static double least_area_for(const Remap *remap, const Bins *points, const Spot *spot,
                             const WallSample *sample) {
  if (sample->area > 0 || sample->of_wire != 0) return 0;
  double largest = 0;
  FOR_EACH_NEAR(point, points) {
    const double area = remap->mesh->areas[point->index];
    if (area > largest && squared_distance(spot, point) < FIT_RADIUS * FIT_RADIUS) largest = area;
  }
  return SPLINTER_SHARE * largest;
}

static const Spot *find_anchor(const Remap *remap, Bins *points, const Spot *spot, Vertex widths,
                               const WallSample *sample) {
  const Spot *anchor = NULL;
  const bool has_normal = norm(spot->normal) > 0;
  double least = BIN_CELLS * BIN_CELLS;
  bins_search(points, spot->place);
  const double least_area = least_area_for(remap, points, spot, sample);
  FOR_EACH_NEAR(point, points) {
    double squared = squared_distance(spot, point);
    if (squared >= least || is_on_wire(point) != (sample->of_wire != 0)) continue;
    if (remap->mesh->areas[point->index] < least_area) squared += 2 * WRONG_SIDE;
    if (has_normal && inner(spot->normal, point->normal) <= 0) squared += 4 * WRONG_SIDE;
    if (!has_normal && height_above(spot, widths, point) < 0) squared += WRONG_SIDE;
    if (squared >= least) continue;
    least = squared;
    anchor = point;
  }
  return anchor;
}

static Anchor move_onto_surface(const Remap *remap, Bins *points, Spot *spot,
                                const WallSample *sample) {
  const Grid *grid = remap->grid;
  const Vertex widths = widths_at(grid, spot->place);
  const Spot *point = find_anchor(remap, points, spot, widths, sample);
  if (!point) return (Anchor){NO_ANCHOR};
  const Anchor anchor = {point->index, height_above(spot, widths, point)};
  const Vertex normal = normal_in_cells(grid, point);
  spot->place = plus(spot->place, -inner(minus(spot->place, point->place), normal), normal);
  if (sample->area == 0 || is_on_wire(spot)) spot->normal = point->normal;
  return anchor;
}

Status remap_place(const Remap *remap, const WallSamples *samples, Placed *placed, Arena *arena) {
  Spot *spots;
  *placed = (Placed){samples, .arena = arena};
  TRY_ALLOC(arena, spots, samples->count, remap->error);
  TRY_ALLOC(arena, placed->anchors, samples->count, remap->error);
#pragma omp parallel for if (samples->count >= POINTS_WORTH_THREADS)
  for (int64_t n = 0; n < samples->count; n++)
    spots[n] = (Spot){place_of(remap->grid, vertex_of(samples->items[n].position)),
                      unit(vertex_of(samples->items[n].normal)), n};
  spots_sort(remap->grid, spots, samples->count);
  Bins points = remap->points;
#pragma omp parallel for firstprivate(points) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < samples->count; n++)
    placed->anchors[spots[n].index] =
        move_onto_surface(remap, &points, &spots[n], &samples->items[spots[n].index]);
  int64_t count = 0;
  for (int64_t n = 0; n < samples->count; n++)
    if (placed->anchors[spots[n].index].point != NO_ANCHOR) spots[count++] = spots[n];
  return bins_create(&placed->feet, remap->grid, spots, count, arena, remap->error);
}

// The walls of a slit cancel in its cells' area vectors, so such a cell wets both.
bool remap_reaches(Placed *placed, const Spot *point) {
  bins_search(&placed->feet, point->place);
  FOR_EACH_NEAR(foot, &placed->feet) {
    const double squared = squared_distance(foot, point);
    if (squared >= WETTED_RADIUS * WETTED_RADIUS) continue;
    if (is_on_wire(point) && is_on_wire(foot)) return true;
    const double cosine = inner(foot->normal, point->normal);
    if (cosine > -OPPOSED_COSINE ||
        (squared < 1.5 &&
         (cosine > OPPOSED_COSINE || placed->samples->items[foot->index].area == 0)))
      return true;
  }
  return false;
}

// Fits a linear function of the tangent plane by moving least squares (Lancaster & Salkauskas
// 1981). Its slope is damped, since the samples may all lie on one side, or on one line.
static double fit_at(const Remap *remap, Placed *placed, int value, const Spot *point) {
  const Vertex normal = normal_in_cells(remap->grid, point);
  SmallSystem system = {1 + AXES};
  bins_search(&placed->feet, point->place);
  FOR_EACH_NEAR(foot, &placed->feet) {
    const double weight = fit_weight(remap->mesh, placed->samples, foot, point);
    if (weight == 0) continue;
    const WallSample *sample = &placed->samples->items[foot->index];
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

void remap_fit(const Remap *remap, const Placed *placed, int value, double *field) {
  Placed own = *placed;
#pragma omp parallel for firstprivate(own) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < remap->points.count; n++)
    field[remap->points.spots[n].index] = fit_at(remap, &own, value, &remap->points.spots[n]);
}

// An amount f gives each point the density f w b / integral(w b).
Status remap_spread(Remap *remap, const Placed *placed, int components, double *field) {
  if (placed->feet.count == 0) return STATUS_OK;
  if (!remap->scales) TRY(find_scales(remap));
  Bins feet = placed->feet;
  double *shares;
  TRY_ALLOC(placed->arena, shares, placed->samples->count, remap->error);
  find_weighted_areas(remap, &feet, shares);
  for (int64_t n = 0; n < placed->samples->count; n++)
    shares[n] = shares[n] > 0 ? 1 / shares[n] : 0;
#pragma omp parallel for firstprivate(feet) schedule(dynamic, SEARCH_BATCH)
  for (int64_t n = 0; n < remap->points.count; n++) {
    const Spot *point = &remap->points.spots[n];
    bins_search(&feet, point->place);
    FOR_EACH_NEAR(foot, &feet) {
      const double weight = spread_weight(foot, point) * remap->scales[point->index];
      for (int k = 0; k < components && weight > 0; k++)
        field[point->index * components + k] +=
            weight * shares[foot->index] * placed->samples->items[foot->index].value[k];
    }
  }
  return STATUS_OK;
}
