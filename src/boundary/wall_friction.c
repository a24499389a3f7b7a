#include "boundary/wall_friction.h"

static int compare_wall_faces(const void *one, const void *other) {
  const WallFace *a = one, *b = other;
  for (int axis = AXES - 1; axis >= 0; axis--)
    if (a->at[axis] != b->at[axis]) return ORDER_OF(a->at[axis], b->at[axis]);
  return ORDER_OF(a->order, b->order);
}

// This is the link to the wall that the tables lack on such a face of the box. The aperture
// multiplies it later, and must not.
static void add_patch_faces(WallFriction *friction, const Level *level, const CutCells *cut_cells,
                            int axis, int side) {
  const Box on_box = level_boundary_faces(level, axis, side);
  const Box faces = box_with_range(level_unknowns(level, friction->axis), axis,
                                   on_box.lo[axis] - side, on_box.hi[axis] - side);
  FOR_EACH_CELL(at, faces) {
    const Boundary *across = cut_cells_boundary_of(cut_cells, at, friction->axis);
    const GhostPatches patches =
        ghost_patches_at(cut_cells->config, at, friction->axis, axis, side);
    const double fraction = patches.fractions[0] + patches.fractions[1],
                 aperture = cut_cells_aperture(cut_cells, at, friction->axis);
    const double width = axis_width(&cut_cells->config->grid.axis[axis], at[axis]);
    if (fraction == 0 || aperture == 0 || boundary_fixes_normal_velocity(across)) continue;
    LIST_ADD(&friction->parts, (WallFace){{at[0], at[1], at[2]},
                                          friction->parts.count,
                                          2 * fraction / (width * width * aperture),
                                          NO_SOLID,
                                          axis,
                                          side});
  }
}

static Status merge_parts(WallFriction *friction, const Level *level, Arena *arena, Error *error) {
  WallFace *first = friction->parts.items, *end = first + friction->parts.count;
  TRY_ALLOC(arena, friction->wall_coeffs, friction->parts.count, error);
  for (WallFace *part = first; part < end; part++) {
    const bool is_new = part == first || memcmp(part->at, part[-1].at, sizeof part->at) != 0;
    part->entry = is_new ? point_list_append(&friction->targets, level, part->at) : part[-1].entry;
    friction->wall_coeffs[part->entry] += part->wall_coeff;
    if (part->closed > 0) point_list_append(&friction->closed_parts, level, part->at);
  }
  TRY(point_list_finish(&friction->closed_parts, level, true, arena, error));
  return point_list_finish(&friction->targets, level, true, arena, error);
}

static double accelerating_fraction(const Case *config, const CutFace *face) {
  return face->solid != NO_SOLID &&
                 formula_varies_in_time(solid_surface(config, face->solid)->velocity[face->axis])
             ? 1 - face->aperture
             : 0;
}

Status wall_friction_create(WallFriction *friction, int axis, const Level *level,
                            const CutCells *cut_cells, Field wall_coeff, Arena *arena,
                            Error *error) {
  *friction = (WallFriction){axis};
  for (const CutFace *face = cut_cells->faces.items;
       face < cut_cells->faces.items + cut_cells->faces.count; face++)
    if (face->axis == axis && face->aperture > 0)
      LIST_ADD(&friction->parts,
               (WallFace){{face->at[0], face->at[1], face->at[2]},
                          friction->parts.count,
                          face->wall_coeff,
                          face->solid,
                          .closed = accelerating_fraction(cut_cells->config, face)});
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &cut_cells->config->faces[n / SIDES][n % SIDES];
    if (n / SIDES != axis && face_has(face, boundary_is_no_slip) && !face_is_no_slip(face))
      add_patch_faces(friction, level, cut_cells, n / SIDES, n % SIDES);
  }
  TRY(LIST_CHECK(&friction->parts, error));
  LIST_SORT(&friction->parts, compare_wall_faces);
  TRY(merge_parts(friction, level, arena, error));
  PointList wall_coeffs = friction->targets;
  wall_coeffs.values = friction->wall_coeffs;
  point_list_upload(&wall_coeffs, level);
  point_list_set(&wall_coeffs, level, wall_coeff, 1);
  return STATUS_OK;
}

void wall_friction_release(WallFriction *friction) {
  free(friction->parts.items);
  point_list_release(&friction->targets);
  point_list_release(&friction->closed_parts);
}

void wall_friction_evaluate(const WallFriction *friction, const InletFluxes *inlets,
                            BCEvaluator *evaluator) {
  double *targets = friction->targets.values, *closed_part = friction->closed_parts.values;
  memset(targets, 0, (size_t)friction->targets.count * sizeof *targets);
  for (const WallFace *part = friction->parts.items;
       part < friction->parts.items + friction->parts.count; part++) {
    double velocity =
        evaluator_solid_velocity(evaluator, part->solid, part->at, friction->axis, true);
    if (part->solid == NO_SOLID) {
      const GhostPatches patches =
          ghost_patches_at(evaluator->config, part->at, friction->axis, part->box_axis, part->side);
      velocity = ghost_patches_velocity(&patches, friction->axis, inlets, evaluator, false);
    }
    if (part->wall_coeff > 0)
      targets[part->entry] += part->wall_coeff / friction->wall_coeffs[part->entry] * velocity;
    if (part->closed > 0) *closed_part++ = part->closed * velocity;
  }
  point_list_upload(&friction->closed_parts, inlets->level);
  point_list_upload(&friction->targets, inlets->level);
}

// The products pass through the targets' place on the device, which is then restored.
void wall_friction_add_source(const WallFriction *friction, const Level *level, double factor,
                              Field to) {
  const PointList *targets = &friction->targets;
  double wall_sources[1024];
  for (int64_t first = 0; first < targets->count; first += COUNT_OF(wall_sources)) {
    const int64_t count = min_int(targets->count - first, COUNT_OF(wall_sources));
    for (int64_t n = 0; n < count; n++)
      wall_sources[n] = (float)friction->wall_coeffs[first + n] * targets->values[first + n];
    device_upload(level->device, (double *)targets->uploaded.data + first, wall_sources,
                  count * (int64_t)sizeof *wall_sources);
  }
  point_list_add_to(targets, level, to, factor);
  point_list_upload(targets, level);
}
