// The shadow is cut into strips. Along a line, rays find where it is shaded, and bisection finds
// the shadow's edges. Across each strip, the shaded length is integrated by adaptive Simpson's
// rule.
#include "results/frontal_area.h"

enum { LEAST_SAMPLES = 64, MOST_SAMPLES = 4096, BISECTIONS = 20, DEEPEST_HALVING = 16 };

// A piece of a strip is halved while its error may exceed this fraction of the bounding rectangle.
static const double TOLERANCE = 1e-6;

// The outermost rays pass this fraction of the bounds inside them.
static const double INSET = 1e-9;

// What lies within so many radii of a wire's centre line is that wire itself.
static const double WIRE_CLEARANCE = 1.5;

typedef struct {
  SolidSet *solid_set;
  Silhouette silhouette;
  int axis, across, along; // of the rays, from strip to strip, and of the lines
  int64_t samples[AXES];
} Shadow;

static double extent_along(const Shadow *shadow, int axis) {
  return shadow->silhouette.bounds.hi[axis] - shadow->silhouette.bounds.lo[axis];
}

static double coordinate_at(const Shadow *shadow, int axis, double sample) {
  const double fraction = fmin(fmax(sample / (double)shadow->samples[axis], INSET), 1 - INSET);
  return shadow->silhouette.bounds.lo[axis] + fraction * extent_along(shadow, axis);
}

static bool has(const Shadow *shadow, const Surface *surface, int part) {
  const Silhouette *of = &shadow->silhouette;
  return surface_counts_for(surface, of->surface) && (of->part == EVERY_PART || part == of->part);
}

// The ray through a point that spans the silhouette's bounds.
static Ray ray_across(const Shadow *shadow, const double point[AXES]) {
  const int axis = shadow->axis;
  const Bounds *box = &shadow->solid_set->box, *own = &shadow->silhouette.bounds;
  const double margin = 2 * shadow->solid_set->tolerance[axis];
  Ray ray = ray_through(point, axis, own->lo[axis] - margin, own->hi[axis] + margin);
  ray.skips_normals = shadow->solid_set->wires.count == 0;
  if (!shadow->solid_set->config->grid.axis[axis].periodic)
    ray.from = fmax(ray.from, box->lo[axis]), ray.to = fmin(ray.to, box->hi[axis]);
  return ray;
}

static bool meets_surface(const Shadow *shadow, Ray ray) {
  const Trace *trace = solid_set_trace(shadow->solid_set, ray);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (has(shadow, patched_surface(shadow->solid_set->config, crossing->solid, crossing->patch),
            crossing->part))
      return true;
  }
  return false;
}

// The positions are counted in samples.
static bool is_shaded(const Shadow *shadow, double across, double along) {
  double point[AXES] = {0};
  point[shadow->across] = coordinate_at(shadow, shadow->across, across);
  point[shadow->along] = coordinate_at(shadow, shadow->along, along);
  return meets_surface(shadow, ray_across(shadow, point));
}

// Rays pass through wires. So an element of one adds its own shadow, unless its centre is in that
// of a wall, or of a wire before it.
static double wire_shadow(const Shadow *shadow, const Wire *wire) {
  SolidSet *solid_set = shadow->solid_set;
  const double cosine = wire->direction[shadow->axis], sine = sqrt(fmax(1 - cosine * cosine, 0));
  Ray ray = ray_across(shadow, wire->centre);
  if (sine == 0 ||
      !has(shadow, &solid_set->config->surfaces.items[wire->surface], (int)wire->part) ||
      meets_surface(shadow, ray))
    return 0;
  ray.to = wire->centre[shadow->axis] - WIRE_CLEARANCE * wire->reach / sine;
  const WireSet wires = solid_set->wires;
  solid_set->wires = (WireSet){0};
  const bool is_hidden = ray.to > ray.from && meets_surface(shadow, ray);
  solid_set->wires = wires;
  return is_hidden ? 0 : 2 * wire->radius * wire->length * sine;
}

// Returns the shaded fraction of a line.
static double shaded_length(const Shadow *shadow, double across) {
  const int64_t samples = shadow->samples[shadow->along];
  double length = 0;
  bool was_shaded = is_shaded(shadow, across, 0);
  for (int64_t n = 0; n < samples; n++) {
    const bool is_next_shaded = is_shaded(shadow, across, (double)(n + 1));
    double low = is_next_shaded == was_shaded, high = 1;
    for (int step = 0; step < BISECTIONS && low < high; step++) {
      const double middle = 0.5 * (low + high);
      *(is_shaded(shadow, across, (double)n + middle) == was_shaded ? &low : &high) = middle;
    }
    length += was_shaded ? 0.5 * (low + high) : 1 - 0.5 * (low + high);
    was_shaded = is_next_shaded;
  }
  return length / (double)samples;
}

typedef struct {
  double from, to, at_from, at_to;
  int depth;
} Piece;

// Adds the strip's shaded fraction of the bounding rectangle.
static void add_strip(const Shadow *shadow, int64_t strip, Reduction *sum) {
  const double from = (double)strip, strips = (double)shadow->samples[shadow->across];
  Piece stack[DEEPEST_HALVING + 1] = {
      {from, from + 1, shaded_length(shadow, from), shaded_length(shadow, from + 1)}};
  for (int count = 1; count > 0;) {
    const Piece piece = stack[--count];
    const double middle = 0.5 * (piece.from + piece.to), width = (piece.to - piece.from) / strips;
    const double at_middle = shaded_length(shadow, middle),
                 ends = 0.5 * (piece.at_from + piece.at_to);
    if (fabs(at_middle - ends) * width <= TOLERANCE || piece.depth == DEEPEST_HALVING) {
      reduction_add(sum, 0, width * (ends + 2 * at_middle) / 3);
      continue;
    }
    stack[count++] = (Piece){piece.from, middle, piece.at_from, at_middle, piece.depth + 1};
    stack[count++] = (Piece){middle, piece.to, at_middle, piece.at_to, piece.depth + 1};
  }
}

typedef struct {
  const Shadow *shadow;
  const World *world;
  Reduction sum; // of the strips, and of the wires
} ShadowSum;

// The ranks take the strips in turn, and then the wires.
static void add_shadows(void *worker, void *context, Batch batch) {
  (void)worker;
  ShadowSum *total = context;
  Shadow shadow = *total->shadow;
  SolidSet own = solid_set_fork(shadow.solid_set);
  shadow.solid_set = &own;
  Reduction sum = {.sum_count = 2};
  const int64_t strips = shadow.samples[shadow.across];
  for (int64_t n = batch.first; n < batch.end; n++) {
    const int64_t item = total->world->rank + n * total->world->ranks;
    if (item < strips)
      add_strip(&shadow, item, &sum);
    else if (item - strips < own.wires.count)
      reduction_add(&sum, 1, wire_shadow(&shadow, &own.wires.items[item - strips]));
  }
  solid_set_join(total->shadow->solid_set, &own, batch.first);
#pragma omp critical
  reduction_merge(&total->sum, &sum);
}

// Joins the ranks' bounds, and cuts them down to the shape's own if it has no periodic images.
static Bounds find_bounds(const Domain *domain, const Silhouette *of) {
  const SolidSet *solid_set = &domain->cut_cells.solid_set;
  const Bounds *own = &solid_set->bodies[of->surface->solid - domain->config->solids.items].bounds,
               *box = &solid_set->box;
  Bounds bounds;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &domain->config->grid.axis[axis];
    int64_t keys[SIDES] = {bits_of(rising_key(-of->bounds.lo[axis])),
                           bits_of(rising_key(of->bounds.hi[axis]))};
    world_max(domain->level.world, keys, SIDES);
    const double low = -value_of_key(double_from_bits(keys[SIDE_LOW]));
    const double high = value_of_key(double_from_bits(keys[SIDE_HIGH]));
    bounds.lo[axis] = fmax(box->lo[axis], axis_node(along, axis_cell_at(along, low) - 1));
    bounds.hi[axis] = fmin(box->hi[axis], axis_node(along, axis_cell_at(along, high) + 2));
    const bool pokes_out = own->lo[axis] < box->lo[axis] || own->hi[axis] > box->hi[axis];
    if (axis_is_flat(along) || (along->periodic && pokes_out)) continue;
    bounds.lo[axis] = fmax(bounds.lo[axis], own->lo[axis]);
    bounds.hi[axis] = fmin(bounds.hi[axis], own->hi[axis]);
  }
  return bounds;
}

// The samples lie half a cell apart, or closer if the area is so small that it may be a wire's.
static int64_t count_samples(const Shadow *shadow, int axis) {
  const GridAxis *along = &shadow->solid_set->config->grid.axis[axis];
  if (axis_is_flat(along)) return 1;
  const double size[AXES] = {extent_along(shadow, 0), extent_along(shadow, 1),
                             extent_along(shadow, 2)};
  const double diameter = shadow->silhouette.area / (M_PI * sqrt(dot(size, size)));
  const double cells = (double)(axis_cell_at(along, shadow->silhouette.bounds.hi[axis]) -
                                axis_cell_at(along, shadow->silhouette.bounds.lo[axis]));
  const double for_wire = axis == shadow->along ? 2 * size[axis] / diameter : 0;
  return (int64_t)fmin(fmax(fmax(2 * cells, for_wire), LEAST_SAMPLES), MOST_SAMPLES);
}

Status frontal_area_find(Domain *domain, Silhouette silhouette, int axis, double *area,
                         Error *error) {
  const World *world = domain->level.world;
  *area = 0;
  if (silhouette.area == 0 || axis_is_flat(&domain->config->grid.axis[axis])) return STATUS_OK;
  silhouette.bounds = find_bounds(domain, &silhouette);
  Shadow shadow = {&domain->cut_cells.solid_set, silhouette, axis, (axis + 2) % AXES,
                   (axis + 1) % AXES};
  if (axis_is_flat(&domain->config->grid.axis[shadow.along]))
    shadow.along = shadow.across, shadow.across = (axis + 1) % AXES;
  const double rectangle =
      extent_along(&shadow, shadow.across) * extent_along(&shadow, shadow.along);
  if (!(rectangle > 0)) return STATUS_OK;
  shadow.samples[shadow.across] = count_samples(&shadow, shadow.across);
  shadow.samples[shadow.along] = count_samples(&shadow, shadow.along);
  ShadowSum total = {&shadow, world, {.sum_count = 2}};
  const int64_t items = shadow.samples[shadow.across] + shadow.solid_set->wires.count;
  tasks_run((Tasks){add_shadows, &total, divide_up(items, world->ranks), 1});
  const Reduction sum = level_combine(&domain->level, total.sum);
  *area = rectangle * reduction_sum(&sum, 0) + reduction_sum(&sum, 1);
  return world_agree(world, solid_set_status(shadow.solid_set, error), error);
}
