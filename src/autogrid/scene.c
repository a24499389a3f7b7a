#include "autogrid/scene.h"

bool scene_is_around(const Scene *scene, const char *name) {
  const GridSettings *box = &scene->config->box;
  for (int n = 0; box->around.names && box->around.names[n]; n++)
    if (box->around.is_chosen[n] && strcmp(box->around.names[n], name) == 0) return true;
  return false;
}

const Boundary *scene_face_owner(const Scene *scene, int axis, int side) {
  for (int n = scene->config->boundaries.count - 1; n >= 0; n--) {
    const Boundary *boundary = &scene->config->boundaries.items[n];
    if (boundary->faces[axis * SIDES + side] && !boundary->where) return boundary;
  }
  return NULL;
}

bool scene_face_is_wall(const Scene *scene, int axis, int side) {
  const Boundary *owner = scene_face_owner(scene, axis, side);
  const GridSettings *box = &scene->config->box;
  return !box->periodic[axis] && (owner ? boundary_is_wall(owner) : !box->is_far[axis][side]);
}

static Bounds given_faces(const GridSettings *box) {
  Bounds given;
  for (int axis = 0; axis < AXES; axis++) {
    const double end = box->origin[axis] + box->size[axis];
    given.lo[axis] = isnan(box->origin[axis]) ? -INFINITY : box->origin[axis];
    given.hi[axis] = isnan(end) ? INFINITY : end;
  }
  return given;
}

// The direction of an inlet on a solid is not known yet if it gives only a flow rate. The stream
// may then run either way along the vessel.
static void guess_stream(const Scene *scene, MainStream *stream) {
  bool is_open = false;
  for (int n = 0; n < scene->config->boundaries.count; n++) {
    const Boundary *boundary = &scene->config->boundaries.items[n];
    is_open |= boundary->on && boundary_is_permeable(boundary);
  }
  if (!is_open || bounds_are_empty(&scene->vessel)) return;
  stream->axis = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (!scene->config->box.periodic[axis] &&
        bounds_length(&scene->vessel, axis) > bounds_length(&scene->vessel, stream->axis))
      stream->axis = axis;
  stream->towards[stream->axis][SIDE_LOW] = stream->towards[stream->axis][SIDE_HIGH] = 1;
}

// The stream is sampled in the middle of the bodies, or else of the fluid.
static MainStream find_stream(const Scene *scene) {
  const Bounds *bounds = !bounds_are_empty(&scene->bodies)   ? &scene->bodies
                         : !bounds_are_empty(&scene->vessel) ? &scene->vessel
                                                             : &scene->given;
  double point[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const double middle = 0.5 * (bounds->lo[axis] + bounds->hi[axis]);
    point[axis] = isfinite(middle) ? middle : 0;
  }
  MainStream stream = main_stream_at(scene->config, point);
  if (stream.axis == NO_AXIS) guess_stream(scene, &stream);
  return stream;
}

Status scene_create(Scene *scene, Case *config, Arena *arena, Error *error) {
  *scene = (Scene){.config = config,
                   .given = given_faces(&config->box),
                   .vessel = bounds_empty(),
                   .bodies = bounds_empty(),
                   .ground = bounds_empty()};
  TRY_ALLOC(arena, scene->solids, config->solids.count, error);
  Bounds others = bounds_empty();
  for (int n = 0; n < config->solids.count; n++) {
    const Solid *solid = &config->solids.items[n];
    TRY(extent_of_shape(&scene->solids[n], &solid->shape, &scene->given, error));
    const Bounds inside = bounds_overlap(&scene->solids[n], &scene->given);
    if (!solid->invert && solid->shape.fill >= FILL_FACES) {
      bounds_join(&scene->ground, &inside);
      scene->ground_face = (int)solid->shape.fill - FILL_FACES;
    }
    bounds_join(solid->invert                         ? &scene->vessel
                : scene_is_around(scene, solid->name) ? &scene->bodies
                                                      : &others,
                &inside);
  }
  if (bounds_are_empty(&scene->bodies)) scene->bodies = others;
  scene->stream = find_stream(scene);
  return STATUS_OK;
}
