#include "viscous/open_momentum.h"

#include "kernels/viscous/table.h"

static Status list_faces(OpenFaceList *list, const FlowBC *bc, int axis, Arena *arena,
                         Arena *scratch, Error *error) {
  const CutCells *cut_cells = bc->cut_cells;
  OpenMomentumFace *faces;
  int64_t count = 0;
  for (int64_t n = 0; n < cut_cells->patch_faces.count; n++)
    count += cut_cells->patch_faces.items[n].axis == axis;
  TRY_ALLOC(scratch, faces, count, error);
  TRY_ALLOC(arena, list->points, count, error);
  for (int64_t n = 0; n < cut_cells->patch_faces.count; n++) {
    const PatchFace *face = &cut_cells->patch_faces.items[n];
    if (face->axis != axis) continue;
    const int64_t entry = point_list_append(&list->velocity, bc->level, face->at);
    list->points[entry] = inlet_point_at(&bc->inlets.patch_profiles, cut_cells,
                                         face->patch->surface, face->foot, face->normal);
    faces[entry] = (OpenMomentumFace){
        .at = NARROWED(face->at),
        .normal = {(float)face->normal[0], (float)face->normal[1], (float)face->normal[2]},
        .wall_coeff = (float)face->wall_coeff,
        .is_inlet = boundary_is_inlet(face->patch)};
  }
  list->faces = device_clone(bc->level->device, faces, count * (int64_t)sizeof *faces);
  list->pull = device_allocate(bc->level->device, count * (int64_t)sizeof(float));
  return point_list_finish(&list->velocity, bc->level, true, arena, error);
}

Status open_momentum_create(OpenMomentumLists *open, const FlowBC *bc, Arena *arena, Error *error) {
  *open =
      (OpenMomentumLists){bc, case_has_patch_on_solid(bc->domain->config, boundary_is_permeable)};
  if (!open->exists) return STATUS_OK;
  level_cleared_fields(bc->level, PRECISION_SINGLE, open->coeff, AXES);
  Arena scratch = {0};
  Status status = STATUS_OK;
  for (int axis = 0; axis < AXES && status == STATUS_OK; axis++)
    status = list_faces(&open->lists[axis], bc, axis, arena, &scratch, error);
  arena_release(&scratch);
  return status;
}

void open_momentum_release(OpenMomentumLists *open) {
  for (int axis = 0; axis < AXES; axis++) point_list_release(&open->lists[axis].velocity);
}

void open_momentum_evaluate(const OpenMomentumLists *open, BCEvaluator *evaluator) {
  for (int axis = 0; axis < AXES && open->exists; axis++) {
    const OpenFaceList *list = &open->lists[axis];
    for (int64_t n = 0; n < list->velocity.count; n++)
      if (boundary_is_inlet(list->points[n].inlet->boundary))
        list->velocity.values[n] =
            inlets_velocity_on_solid(&open->bc->inlets, &list->points[n], axis, evaluator);
    point_list_upload(&list->velocity, open->bc->level);
  }
}

void open_momentum_clear_drag(const OpenMomentumLists *open) {
  for (int axis = 0; axis < AXES && open->exists; axis++) {
    PointList zeros = open->lists[axis].velocity;
    zeros.values = NULL;
    point_list_set(&zeros, open->bc->level, open->bc->ib.wall_coeff[axis], 0);
  }
}

typedef void OpenLaunch(Device *, Sweep, const OpenMomentum *);

static void run_over_faces(const OpenMomentumLists *open, OpenMomentum args, OpenLaunch *launch) {
  const Level *level = open->bc->level;
  args.grid = level_sweep(level, open->bc->ib.mass_source.precision);
  for (args.axis = 0; args.axis < AXES; args.axis++) {
    const OpenFaceList *list = &open->lists[args.axis];
    args.faces = list->faces;
    args.inlet_velocity = list->velocity.uploaded.data;
    args.pull = list->pull;
    args.open_coeff = open->coeff[args.axis];
    launch(level->device, sweep_over_list(list->velocity.count, args.grid.precision), &args);
  }
}

void open_momentum_add_drag(const OpenMomentumLists *open, CutMomentum equation,
                            const Field centred[AXES]) {
  if (!open->exists) return;
  run_over_faces(
      open, (OpenMomentum){.centred = {centred[0], centred[1], centred[2]}, .equation = equation},
      launch_open_face_drag);
}

void open_momentum_add_source(const OpenMomentumLists *open, CutMomentum equation) {
  if (open->exists)
    run_over_faces(open, (OpenMomentum){.equation = equation}, launch_open_face_source);
}
