#include "flow/grips.h"

static int compare_grips(const void *one, const void *other) {
  const Grip *a = one, *b = other;
  for (int axis = AXES - 1; axis >= 0; axis--)
    if (a->at[axis] != b->at[axis]) return ORDER_OF(a->at[axis], b->at[axis]);
  return ORDER_OF(a->order, b->order);
}

// This is the link to the wall that the tables lack on such a face of the box. The aperture
// multiplies it later, and must not.
static void add_patch_grips(Grips *grips, const Level *level, const Survey *survey, int axis,
                            int side) {
  const Box on_box = level_boundary_faces(level, axis, side);
  const Box faces = box_with_range(level_unknowns(level, grips->axis), axis, on_box.lo[axis] - side,
                                   on_box.hi[axis] - side);
  FOR_EACH_CELL(at, faces) {
    const Boundary *across = survey_boundary_of(survey, at, grips->axis);
    const Rim rim = rim_of(survey->spec, at, grips->axis, axis, side);
    const double share = rim.shares[0] + rim.shares[1],
                 aperture = survey_aperture(survey, at, grips->axis);
    const double width = axis_width(&survey->spec->grid.axis[axis], at[axis]);
    if (share == 0 || aperture == 0 || (across && across->type != BOUNDARY_OUTLET)) continue;
    LIST_ADD(&grips->parts, (Grip){{at[0], at[1], at[2]},
                                   grips->parts.count,
                                   2 * share / (width * width * aperture),
                                   NO_SOLID,
                                   axis,
                                   side});
  }
}

static Status merge_parts(Grips *grips, const Level *level, Arena *arena, Error *error) {
  Grip *first = grips->parts.items, *end = first + grips->parts.count;
  TRY_TAKE(arena, grips->drags, grips->parts.count, error);
  for (Grip *part = first; part < end; part++) {
    const bool is_new = part == first || memcmp(part->at, part[-1].at, sizeof part->at) != 0;
    part->entry = is_new ? scatter_add(&grips->targets, level, part->at) : part[-1].entry;
    grips->drags[part->entry] += part->drag;
    if (part->closed > 0) scatter_add(&grips->closed_parts, level, part->at);
  }
  TRY(scatter_finish(&grips->closed_parts, level, true, arena, error));
  return scatter_finish(&grips->targets, level, true, arena, error);
}

static double accelerating_share(const Case *spec, const CutFace *face) {
  return face->solid != NO_SOLID &&
                 formula_varies_in_time(spec->solids.items[face->solid].velocity[face->axis])
             ? 1 - face->aperture
             : 0;
}

Status grips_create(Grips *grips, int axis, const Level *level, const Survey *survey, Field drag,
                    Arena *arena, Error *error) {
  *grips = (Grips){axis};
  for (const CutFace *face = survey->faces.items; face < survey->faces.items + survey->faces.count;
       face++)
    if (face->axis == axis && face->aperture > 0)
      LIST_ADD(&grips->parts, (Grip){{face->at[0], face->at[1], face->at[2]},
                                     grips->parts.count,
                                     face->drag,
                                     face->solid,
                                     .closed = accelerating_share(survey->spec, face)});
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &survey->spec->faces[n / SIDES][n % SIDES];
    if (n / SIDES != axis && face_drags_anywhere(face) && !face_drags_everywhere(face))
      add_patch_grips(grips, level, survey, n / SIDES, n % SIDES);
  }
  TRY(LIST_CHECK(&grips->parts, error));
  LIST_SORT(&grips->parts, compare_grips);
  TRY(merge_parts(grips, level, arena, error));
  Scatter drags = grips->targets;
  drags.values = grips->drags;
  scatter_upload(&drags, level);
  scatter_set(&drags, level, drag, 1);
  return STATUS_OK;
}

void grips_release(Grips *grips) {
  free(grips->parts.items);
  scatter_release(&grips->targets);
  scatter_release(&grips->closed_parts);
}

void grips_evaluate(const Grips *grips, const Inflows *inflows, Moment *moment) {
  double *targets = grips->targets.values, *closed_part = grips->closed_parts.values;
  memset(targets, 0, (size_t)grips->targets.count * sizeof *targets);
  for (const Grip *part = grips->parts.items; part < grips->parts.items + grips->parts.count;
       part++) {
    double velocity = moment_solid_velocity(moment, part->solid, part->at, grips->axis, true);
    if (part->solid == NO_SOLID) {
      const Rim rim = rim_of(moment->spec, part->at, grips->axis, part->box_axis, part->side);
      velocity = rim_velocity(&rim, grips->axis, inflows, moment, false);
    }
    if (part->drag > 0) targets[part->entry] += part->drag / grips->drags[part->entry] * velocity;
    if (part->closed > 0) *closed_part++ = part->closed * velocity;
  }
  scatter_upload(&grips->closed_parts, inflows->level);
  scatter_upload(&grips->targets, inflows->level);
}

// The products pass through the targets' place on the device, which is then restored.
void grips_add_pull(const Grips *grips, const Level *level, double factor, Field to) {
  const Scatter *targets = &grips->targets;
  double pulls[1024];
  for (int64_t first = 0; first < targets->count; first += COUNT_OF(pulls)) {
    const int64_t count = min_int(targets->count - first, COUNT_OF(pulls));
    for (int64_t n = 0; n < count; n++)
      pulls[n] = (float)grips->drags[first + n] * targets->values[first + n];
    device_upload(level->device, (double *)targets->uploaded.data + first, pulls,
                  count * (int64_t)sizeof *pulls);
  }
  scatter_add_to(targets, level, to, factor);
  scatter_upload(targets, level);
}
