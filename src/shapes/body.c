#include "shapes/body.h"

#include "shapes/level_set.h"

// Whether the radius bounds a solid along this axis.
static bool is_round(const Solid *solid, int axis) {
  return solid->shape == SHAPE_SPHERE || (solid->shape == SHAPE_CYLINDER && axis != solid->axis);
}

Status body_create(Body *body, const Solid *solid, Arena *arena, Error *error) {
  *body = (Body){.solid = solid};
  if (solid->shape == SHAPE_STL) {
    TRY(trimesh_create(&body->mesh, solid->triangles, solid->triangle_count, error));
    body->bounds = body->mesh.bounds;
    return trimesh_rays_create(&body->lines, &body->mesh, arena, error);
  }
  for (int axis = 0; axis < AXES; axis++) {
    const double reach = is_round(solid, axis) ? solid->radius
                         : solid->length > 0   ? 0.5 * solid->length
                                               : INFINITY;
    const bool is_box = solid->shape == SHAPE_BOX;
    body->bounds.lo[axis] = is_box ? solid->min[axis] : solid->center[axis] - reach;
    body->bounds.hi[axis] = is_box ? solid->max[axis] : solid->center[axis] + reach;
  }
  return STATUS_OK;
}

void body_release(Body *body) { trimesh_release(&body->mesh); }

// A sphere, a cylinder or a box: the line is within its bounds.
static void hit_convex(const Body *body, const double through[AXES], int axis, RayHits *hits) {
  const Solid *solid = body->solid;
  double offset[AXES] = {0};
  for (int n = 0; n < AXES; n++)
    if (n != axis && is_round(solid, n)) offset[n] = through[n] - solid->center[n];
  const double room = solid->radius * solid->radius - dot(offset, offset);
  if (solid->shape != SHAPE_BOX && room <= 0) return;
  for (int side = 0; side < SIDES; side++) {
    RayHit hit = {side == SIDE_LOW ? body->bounds.lo[axis] : body->bounds.hi[axis],
                  .change = -outward(side)};
    hit.normal[axis] = 1;
    if (is_round(solid, axis)) {
      offset[axis] = outward(side) * sqrt(room);
      hit.at = solid->center[axis] + offset[axis];
      memcpy(hit.normal, offset, sizeof offset);
    }
    LIST_ADD(hits, hit);
  }
}

Status body_hit(const Body *body, const Grid *grid, Ray ray, const double shift[AXES],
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
  if (body->solid->shape == SHAPE_FORMULA)
    TRY(level_set_hit(body->solid->level, grid, ray, shift[axis], hits, error));
  else if (body->solid->shape == SHAPE_STL)
    trimesh_rays_hit(&body->lines, ray.through, axis, hits);
  else
    hit_convex(body, ray.through, axis, hits);
  for (int64_t n = before; n < hits->count; n++) hits->items[n].at += shift[axis];
  return STATUS_OK;
}
