#include "shapes/body.h"

#include "shapes/fins.h"
#include "shapes/level_set.h"
#include "shapes/nesting.h"
#include "shapes/open_shells.h"
#include "shapes/voxels.h"

// A ray in the shape's own frame. It passes through the bounding box.
typedef struct {
  const Body *body;
  Ray ray;
  const Grid *grid;
  double shift; // of the shape against the grid, along the ray
  RayHits *hits;
  Error *error;
} Query;

typedef struct {
  // NULL if there is nothing to build
  Status (*prepare)(Body *body, const Placement *placement, Arena *arena, Error *error);
  Bounds (*bounds)(const Body *body);
  Status (*intersect)(const Query *query);
} ShapeMethods;

static Bounds bounds_around(const double center[AXES], const double half_widths[AXES]) {
  Bounds bounds;
  for (int axis = 0; axis < AXES; axis++) {
    bounds.lo[axis] = center[axis] - half_widths[axis];
    bounds.hi[axis] = center[axis] + half_widths[axis];
  }
  return bounds;
}

static Bounds box_bounds(const Body *body) {
  const double *min = body->shape->min, *max = body->shape->max;
  return (Bounds){.lo = {min[0], min[1], min[2]}, .hi = {max[0], max[1], max[2]}};
}

// The ray enters and leaves through the faces of the bounding box.
static Status box_intersect(const Query *query) {
  const Bounds *bounds = &query->body->bounds;
  const int axis = query->ray.axis;
  for (int side = 0; side < SIDES; side++) {
    RayHit hit = {.at = side == SIDE_LOW ? bounds->lo[axis] : bounds->hi[axis],
                  .change = -outward(side)};
    hit.normal[axis] = 1;
    LIST_ADD(query->hits, hit);
  }
  return STATUS_OK;
}

// Solves |x - center|^2 = radius^2 without the component along `straight_axis`, which is the axis
// of a cylinder, or NO_AXIS for a sphere. A ray along that axis meets the two end caps.
static Status round_intersect(const Query *query, int straight_axis) {
  const Shape *shape = query->body->shape;
  const int axis = query->ray.axis;
  double offset[AXES] = {0};
  for (int n = 0; n < AXES; n++)
    if (n != axis && n != straight_axis) offset[n] = query->ray.through[n] - shape->center[n];
  const double half_chord_squared = shape->radius * shape->radius - dot(offset, offset);
  if (half_chord_squared <= 0) return STATUS_OK;
  if (axis == straight_axis) return box_intersect(query);
  for (int side = 0; side < SIDES; side++) {
    offset[axis] = outward(side) * sqrt(half_chord_squared);
    LIST_ADD(query->hits, (RayHit){.at = shape->center[axis] + offset[axis],
                                   .normal = {offset[0], offset[1], offset[2]},
                                   .change = -outward(side)});
  }
  return STATUS_OK;
}

static Bounds sphere_bounds(const Body *body) {
  const double radius = body->shape->radius;
  return bounds_around(body->shape->center, (double[AXES]){radius, radius, radius});
}

static Status sphere_intersect(const Query *query) { return round_intersect(query, NO_AXIS); }

static Bounds cylinder_bounds(const Body *body) {
  const Shape *shape = body->shape;
  double half_widths[AXES] = {shape->radius, shape->radius, shape->radius};
  half_widths[shape->axis] = shape->length > 0 ? 0.5 * shape->length : INFINITY;
  return bounds_around(shape->center, half_widths);
}

static Status cylinder_intersect(const Query *query) {
  return round_intersect(query, query->body->shape->axis);
}

static Bounds formula_bounds(const Body *body) {
  (void)body;
  return (Bounds){.lo = {-INFINITY, -INFINITY, -INFINITY}, .hi = {INFINITY, INFINITY, INFINITY}};
}

static Status formula_intersect(const Query *query) {
  const Bounds segment = ray_bounds(&query->ray);
  const int sign = sign_map_within(&query->body->signs, &segment);
  if (sign < 0) LIST_ADD(query->hits, (RayHit){-INFINITY, .change = 1});
  if (sign != 0) return STATUS_OK;
  return level_set_intersect(query->body->shape->level_set, query->grid, query->ray, query->shift,
                             query->hits, query->error);
}

static Status stl_prepare(Body *body, const Placement *placement, Arena *arena, Error *error) {
  TRY(trimesh_create(&body->mesh, body->shape->triangles, body->shape->triangle_count, error));
  if (body->shape->fill != FILL_CAP) TRY(fins_detach(&body->mesh, error));
  TRY(open_shells_close(&body->mesh, body->shape->fill, placement, &body->notes, error));
  TRY(trimesh_rays_create(&body->caster, &body->mesh, arena, error));
  if (placement->is_inverted && body->shape->fill != FILL_CAP)
    body->caster.thinnest = placement->tolerance;
  TRY(nesting_find(&body->caster, body->shape, placement, &body->notes, error));
  return text_check(&body->notes, error);
}

static Bounds stl_bounds(const Body *body) { return body->mesh.bounds; }

static Status stl_intersect(const Query *query) {
  trimesh_rays_intersect(&query->body->caster, &query->ray, query->hits);
  return STATUS_OK;
}

static Status image_intersect(const Query *query) {
  return voxels_intersect(query->body->shape, query->ray, query->hits, query->error);
}

static const ShapeMethods METHODS[SHAPE_KINDS] = {
    [SHAPE_SPHERE] = {.bounds = sphere_bounds, .intersect = sphere_intersect},
    [SHAPE_CYLINDER] = {.bounds = cylinder_bounds, .intersect = cylinder_intersect},
    [SHAPE_BOX] = {.bounds = box_bounds, .intersect = box_intersect},
    [SHAPE_FORMULA] = {.bounds = formula_bounds, .intersect = formula_intersect},
    [SHAPE_STL] = {.prepare = stl_prepare, .bounds = stl_bounds, .intersect = stl_intersect},
    [SHAPE_VOXELS] = {.bounds = box_bounds, .intersect = image_intersect},
};

static Status prepare(Body *body, const Shape *shape, const Placement *placement, Arena *arena,
                      Error *error) {
  const ShapeMethods *methods = &METHODS[shape->kind];
  *body = (Body){.shape = shape};
  if (methods->prepare) TRY(methods->prepare(body, placement, arena, error));
  body->bounds = methods->bounds(body);
  return STATUS_OK;
}

struct KeptBody {
  Placement placement;
  Body body;
  Arena arena;
};

static void release_kept(struct KeptBody *kept) {
  body_release(&kept->body);
  arena_release(&kept->arena);
  free(kept);
}

static Status keep(const Shape *shape, const Placement *placement, Error *error) {
  struct KeptBody *kept = calloc(1, sizeof *kept);
  if (!kept) return FAIL(error, STATUS_SYSTEM, "out of memory for a solid");
  kept->placement = *placement;
  const Status status = prepare(&kept->body, shape, placement, &kept->arena, error);
  if (status == STATUS_OK)
    *shape->cache = (BodyCache){kept, release_kept};
  else
    release_kept(kept);
  return status;
}

// The survey of a case and its cut cells share one body. Patches decide what some shells mean, and
// are still being placed while the case is read, so with them each user prepares its own.
Status body_create(Body *body, const Shape *shape, const Placement *placement, Arena *arena,
                   Error *error) {
  if (!shape->cache || placement->config) return prepare(body, shape, placement, arena, error);
  *body = (Body){.shape = shape};
  if (!shape->cache->kept) TRY(keep(shape, placement, error));
  const struct KeptBody *kept = shape->cache->kept;
  if (!placements_are_equal(&kept->placement, placement))
    return prepare(body, shape, placement, arena, error);
  *body = kept->body;
  body->shape = shape;
  body->is_borrowed = true;
  return STATUS_OK;
}

void body_release(Body *body) {
  if (body->is_borrowed) return;
  trimesh_release(&body->mesh);
  text_release(&body->notes);
}

Status body_intersect(const Body *body, const Grid *grid, Ray ray, const double shift[AXES],
                      RayHits *hits, Error *error) {
  const int axis = ray.axis;
  ray.from -= shift[axis];
  ray.to -= shift[axis];
  for (int n = 0; n < AXES; n++) {
    ray.through[n] -= shift[n];
    if ((n == axis ? ray.to : ray.through[n]) < body->bounds.lo[n] ||
        (n == axis ? ray.from : ray.through[n]) > body->bounds.hi[n])
      return STATUS_OK;
  }
  const int64_t before = hits->count;
  const Query query = {
      .body = body, .ray = ray, .grid = grid, .shift = shift[axis], .hits = hits, .error = error};
  TRY(METHODS[body->shape->kind].intersect(&query));
  for (int64_t n = before; n < hits->count; n++) hits->items[n].at += shift[axis];
  return STATUS_OK;
}
