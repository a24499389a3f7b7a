#include "autogrid/outer_box.h"

#include "autogrid/flat_faces.h"

// The distance to the far field, in sizes of the bodies. It is twice that downstream. A disturbance
// decays more slowly in two dimensions, and in creeping flow.
static const double ROOM_IN_3D = 10, ROOM_IN_2D = 50;
static const double SLOW_REYNOLDS = 10, SLOW_ROOM = 3, CREEPING_REYNOLDS = 1, CREEPING_ROOM = 10;

// A half's cut may miss the coordinate 0 by this part of its width.
static const double CUT_TOLERANCE = 1e-3;

static bool is_named(const Case *config, int axis, int side) {
  for (int n = 0; n < config->boundaries.count; n++)
    if (config->boundaries.items[n].faces[axis * SIDES + side]) return true;
  return false;
}

// Whether a solid, inverted or not, has a flat face on one side of these bounds.
static bool ends_flat(const Scene *scene, Bounds bounds, bool is_inverted, int axis, int side) {
  for (int n = 0; n < scene->config->solids.count; n++) {
    const Solid *solid = &scene->config->solids.items[n];
    if ((solid->invert == ANSWER_YES) == is_inverted &&
        *bounds_side(&scene->solids[n], axis, side) == *bounds_side(&bounds, axis, side) &&
        (is_inverted || !solid->shape.level_set) &&
        shape_ends_flat(&solid->shape, scene->solids[n], axis, side))
      return true;
  }
  return false;
}

// Whether the bodies reach from one end of the box to the other, as a wing between two walls does.
// So does one with two flat ends, along the only periodic axis that has no length yet.
static bool is_spanned(const Scene *scene, int axis) {
  const GridSettings *box = &scene->config->box;
  const double length = bounds_length(&scene->bodies, axis);
  if (isinf(length) || box->cells[axis] == 1 || length >= (1 - 1e-6) * box->size[axis]) return true;
  for (int n = 0; n < AXES; n++)
    if ((box->periodic[n] && isnan(box->size[n])) != (n == axis)) return false;
  return axis != scene->stream.axis && ends_flat(scene, scene->bodies, false, axis, SIDE_LOW) &&
         ends_flat(scene, scene->bodies, false, axis, SIDE_HIGH);
}

// The size of the bodies is the root of their frontal area, but at least half their length. In two
// dimensions, or without a stream, it is their longest side.
static double room_around(const Scene *scene, const bool spans[AXES]) {
  const int along = scene->stream.axis;
  const bool is_3d = !spans[0] && !spans[1] && !spans[2];
  double size = 0, frontal_area = 1;
  for (int axis = 0; axis < AXES; axis++) {
    if (!spans[axis]) size = fmax(size, bounds_length(&scene->bodies, axis));
    if (axis != along) frontal_area *= bounds_length(&scene->bodies, axis);
  }
  if (is_3d && along != NO_AXIS) size = fmax(sqrt(frontal_area), 0.5 * size);
  const FluidSettings *fluid = &scene->config->fluid;
  const double viscosity = fmax(fluid->viscosity, fluid->dynamic_viscosity / fluid->density);
  const double reynolds =
      scene->stream.speed > 0 ? scene->stream.speed * size / viscosity : INFINITY;
  const double factor = reynolds < CREEPING_REYNOLDS ? CREEPING_ROOM
                        : reynolds < SLOW_REYNOLDS   ? SLOW_ROOM
                                                     : 1;
  return factor * size * (is_3d ? ROOM_IN_3D : ROOM_IN_2D);
}

// Whether a section names the face as a wall beside the stream, and the opposite face is none.
static bool is_named_floor(const Scene *scene, int axis, int side) {
  const Boundary *opposite = scene_face_owner(scene, axis, !side);
  if (axis == scene->stream.axis || !boundary_is_wall(scene_face_owner(scene, axis, side)))
    return false;
  return opposite ? !boundary_is_wall(opposite) : scene->stream.axis != NO_AXIS;
}

// Whether the bodies are halves, cut by a plane of symmetry: a slip face beside the stream, whose
// opposite is not named, on the side where they end at the coordinate 0.
static bool is_cut_at(const Scene *scene, int axis, int side) {
  const Boundary *owner = scene_face_owner(scene, axis, side);
  Bounds bodies = scene->bodies;
  return axis != scene->stream.axis && owner && owner->type == BOUNDARY_SLIP &&
         !is_named(scene->config, axis, !side) &&
         fabs(*bounds_side(&bodies, axis, side)) < CUT_TOLERANCE * bounds_length(&bodies, axis);
}

// Without a named floor, a low face that no section names is one, if the sky above it is named. A
// high face is not, since the slip face opposite it is most likely a plane of symmetry.
static bool is_floor(const Scene *scene, int axis, int side) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (is_named_floor(scene, face / SIDES, face % SIDES)) return is_named_floor(scene, axis, side);
  const Boundary *sky = scene_face_owner(scene, axis, SIDE_HIGH);
  return side == SIDE_LOW && axis != scene->stream.axis && !scene_face_owner(scene, axis, side) &&
         sky && !boundary_is_wall(sky) && !is_cut_at(scene, axis, SIDE_HIGH);
}

// The floor lies at 0 if the bodies are above that by less than their length. Otherwise they stand
// on it.
static double floor_under(Bounds bodies, int axis, int side) {
  double longest = 0;
  for (int n = 0; n < AXES; n++)
    if (isfinite(bounds_length(&bodies, n))) longest = fmax(longest, bounds_length(&bodies, n));
  const double foot = *bounds_side(&bodies, axis, side), clearance = -outward(side) * foot;
  return clearance >= 0 && clearance <= longest ? 0 : foot;
}

// Sets an axis from the faces that it would have if the case gave none. A given length is shared
// out around the `core` in the same proportion.
static Status set_axis(GridSettings *box, int axis, Bounds wanted, const Bounds *core,
                       Error *error) {
  const double below = core->lo[axis] - wanted.lo[axis], above = wanted.hi[axis] - core->hi[axis];
  const double spare = box->size[axis] - bounds_length(core, axis);
  const double share = below + above > 0 && spare > 0 ? below / (below + above) : 0.5;
  if (isnan(box->origin[axis]))
    box->origin[axis] = isnan(spare) ? wanted.lo[axis] : core->lo[axis] - share * spare;
  if (isnan(box->size[axis])) box->size[axis] = wanted.hi[axis] - box->origin[axis];
  if (!isfinite(box->origin[axis] + box->size[axis]))
    return FAIL(error, STATUS_BAD_INPUT,
                "the solids have no end along %c, so the box cannot be chosen. Give its length "
                "there, with auto for the other axes, or for a 2D case set periodic = %c",
                AXIS_NAMES[axis], AXIS_NAMES[axis]);
  if (box->size[axis] > 0) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT, "the solids have no thickness along %c for the box to fit",
              AXIS_NAMES[axis]);
}

// Along endless solids the box is centred on 0, and one unit long if it is periodic.
static Status fit_axis(GridSettings *box, int axis, Bounds fitted, Error *error) {
  if (isinf(fitted.lo[axis]) || isinf(fitted.hi[axis])) {
    if (box->periodic[axis] && isnan(box->size[axis])) box->size[axis] = 1;
    if (isinf(fitted.lo[axis]) && isinf(fitted.hi[axis]) && isnan(box->origin[axis]))
      box->origin[axis] = -0.5 * box->size[axis];
  }
  return set_axis(box, axis, fitted, &fitted, error);
}

// A flat end that lay on a face of the box would take that face's conditions and loads. So it gets
// a cell of solid behind it, unless a section names that face.
static Status fit_vessel(const Scene *scene, int axis, Error *error) {
  GridSettings *box = &scene->config->box;
  Bounds fitted = scene->vessel;
  for (int side = 0; side < SIDES && !box->periodic[axis] && box->cells[axis] == 0; side++)
    if (!is_named(scene->config, axis, side) && ends_flat(scene, scene->vessel, true, axis, side))
      *bounds_side(&fitted, axis, side) += outward(side) * box->cell_size;
  return fit_axis(box, axis, fitted, error);
}

static Status leave_room(const Scene *scene, int axis, double room, Error *error) {
  GridSettings *box = &scene->config->box;
  const bool has_length = !isnan(box->size[axis]);
  if (box->periodic[axis] && axis == scene->stream.axis && !has_length)
    return FAIL(error, STATUS_BAD_INPUT,
                "the stream repeats along %c, so give its period there, with auto for other axes",
                AXIS_NAMES[axis]);
  Bounds wanted = scene->bodies, core = scene->bodies;
  for (int side = 0; side < SIDES; side++) {
    double *face = bounds_side(&wanted, axis, side);
    if (is_cut_at(scene, axis, side)) continue;
    if (!box->periodic[axis] && is_floor(scene, axis, side)) {
      *face = *bounds_side(&core, axis, side) = floor_under(scene->bodies, axis, side);
      continue;
    }
    *face += outward(side) * room * (1 + scene->stream.towards[axis][side]);
    box->is_far[axis][side] = !has_length && scene->stream.axis != NO_AXIS &&
                              (side == SIDE_HIGH || isnan(box->origin[axis]));
  }
  return set_axis(box, axis, wanted, &core, error);
}

// The box fits the outline of the ground, has a cell of solid below it, and leaves room above all.
static Status fit_ground(const Scene *scene, int axis, Error *error) {
  GridSettings *box = &scene->config->box;
  const int down = scene->ground_face % SIDES;
  const bool is_vertical = axis == scene->ground_face / SIDES;
  for (int side = 0; side < SIDES; side++)
    box->is_far[axis][side] =
        scene->stream.axis != NO_AXIS && isnan(box->size[axis]) && !(is_vertical && side == down);
  if (!is_vertical) return fit_axis(box, axis, scene->ground, error);
  Bounds core = scene->ground;
  bounds_join(&core, &scene->bodies);
  Bounds wanted = core;
  *bounds_side(&wanted, axis, !down) += outward(!down) * ROOM_IN_3D * bounds_length(&core, axis);
  const double lowest = down == SIDE_LOW ? scene->ground.lo[axis] : scene->ground.hi[axis];
  *bounds_side(&core, axis, down) = *bounds_side(&wanted, axis, down) =
      lowest + outward(down) * box->cell_size;
  return set_axis(box, axis, wanted, &core, error);
}

Status outer_box_choose(const Scene *scene, bool *has_room, Error *error) {
  GridSettings *box = &scene->config->box;
  const bool has_vessel = !bounds_are_empty(&scene->vessel);
  const bool has_ground = !bounds_are_empty(&scene->ground);
  bool spans[AXES];
  for (int axis = 0; axis < AXES; axis++) spans[axis] = is_spanned(scene, axis);
  const double room = room_around(scene, spans);
  *has_room = false;
  for (int axis = 0; axis < AXES; axis++) {
    if (!isnan(box->origin[axis] + box->size[axis])) continue;
    if (!has_vessel && bounds_are_empty(&scene->bodies))
      return FAIL(error, STATUS_BAD_INPUT, "the box must be given, since no solid %s",
                  scene->config->solids.count ? "reaches past its origin"
                                              : "shows how large it is");
    *has_room |= !has_vessel && (has_ground || !spans[axis]);
    TRY(has_vessel    ? fit_vessel(scene, axis, error)
        : has_ground  ? fit_ground(scene, axis, error)
        : spans[axis] ? fit_axis(box, axis, scene->bodies, error)
                      : leave_room(scene, axis, room, error));
  }
  return STATUS_OK;
}
