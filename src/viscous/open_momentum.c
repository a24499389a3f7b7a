#include "viscous/open_momentum.h"

#include "geometry/patch_openings.h"
#include "kernels/viscous/table.h"

// A patch that only grazes the fluid may have no cell, and so no opening.
static bool is_listed(const CutCells *cut_cells, const PatchFace *face, int axis) {
  return face->axis == axis && patch_opening_near(cut_cells, face->patch->surface, face->foot) >= 0;
}

static Status list_faces(OpenFaceList *list, const FlowBC *bc, int axis, Arena *arena,
                         Arena *scratch, Error *error) {
  const CutCells *cut_cells = bc->cut_cells;
  OpenMomentumFace *faces;
  int64_t count = 0;
  for (int64_t n = 0; n < cut_cells->patch_faces.count; n++)
    count += is_listed(cut_cells, &cut_cells->patch_faces.items[n], axis);
  TRY_ALLOC(scratch, faces, count, error);
  TRY_ALLOC(arena, list->points, count, error);
  for (int64_t n = 0; n < cut_cells->patch_faces.count; n++) {
    const PatchFace *face = &cut_cells->patch_faces.items[n];
    if (!is_listed(cut_cells, face, axis)) continue;
    const int64_t entry = point_list_append(&list->velocity, bc->level, face->at);
    list->points[entry] = inlet_point_at(&bc->inlets.patch_profiles, cut_cells,
                                         face->patch->surface, face->foot, face->normal);
    faces[entry] = (OpenMomentumFace){
        .at = NARROWED(face->at),
        .normal = {(float)face->normal[0], (float)face->normal[1], (float)face->normal[2]},
        .wall_coeff = (float)face->wall_coeff,
        .opening = (int32_t)(list->points[entry].profile - bc->inlets.patch_profiles.items),
        .is_inlet = boundary_is_inlet(face->patch)};
  }
  list->faces = device_clone(bc->level->device, faces, count * (int64_t)sizeof *faces);
  list->pull = device_allocate(bc->level->device, count * (int64_t)sizeof(float));
  return point_list_finish(&list->velocity, bc->level, true, arena, error);
}

static Reduction unit_flow_of(const FlowBC *bc, int64_t opening) {
  const OpenCellLists *lists = &bc->open_cells;
  const PatchProfile *profile = &bc->inlets.patch_profiles.items[opening];
  Reduction sum = {.sum_count = 1};
  for (int64_t n = lists->opening_firsts[opening]; n < lists->opening_firsts[opening + 1]; n++) {
    const CutCell *cut = lists->places[n].cut;
    reduction_add(&sum, 0,
                  dot(cut->normal, profile->opening->normal) *
                      patch_profile_shape(profile, cut->centroid));
  }
  return sum;
}

Status open_momentum_create(OpenMomentumLists *open, const FlowBC *bc, Arena *arena, Error *error) {
  *open =
      (OpenMomentumLists){bc, case_has_patch_on_solid(bc->domain->config, boundary_is_permeable)};
  if (!open->exists) return STATUS_OK;
  level_cleared_fields(bc->level, PRECISION_SINGLE, open->coeff, AXES);
  const int64_t openings = bc->cut_cells->openings.count;
  TRY_ALLOC(arena, open->inflows, openings, error);
  TRY_ALLOC(arena, open->unit_flows, openings, error);
  for (int64_t n = 0; n < openings; n++) open->unit_flows[n] = unit_flow_of(bc, n);
  open->uploaded =
      device_clone(bc->level->device, open->inflows, openings * (int64_t)sizeof(OutletInflow));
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
    for (int64_t n = 0; n < list->velocity.count; n++) {
      const InletPoint *point = &list->points[n];
      list->velocity.values[n] =
          boundary_is_inlet(point->inlet->boundary)
              ? inlets_velocity_on_solid(&open->bc->inlets, point, axis, evaluator)
              : -point->shape * point->normal[axis];
    }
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

// Completes the arguments for one component, and returns the sweep over its faces.
static Sweep select_axis(const OpenMomentumLists *open, int axis, OpenMomentum *args) {
  const OpenFaceList *list = &open->lists[axis];
  args->grid = level_sweep(open->bc->level, open->bc->ib.mass_source.precision);
  args->axis = axis;
  args->faces = list->faces;
  args->inlet_velocity = list->velocity.uploaded.data;
  args->inflows = open->uploaded;
  args->pull = list->pull;
  args->open_coeff = open->coeff[axis];
  return sweep_over_list(list->velocity.count, args->grid.precision);
}

typedef void OpenLaunch(Device *, Sweep, const OpenMomentum *);

static void run_over_faces(const OpenMomentumLists *open, OpenMomentum args, OpenLaunch *launch) {
  for (int axis = 0; axis < AXES; axis++) {
    const Sweep sweep = select_axis(open, axis, &args);
    launch(open->bc->level->device, sweep, &args);
  }
}

static OutletInflow measure_inflow(const OpenMomentumLists *open, int64_t opening,
                                   CutMomentum equation) {
  const OpeningFlows flows =
      open_cells_opening_flows(&open->bc->open_cells, opening, equation.common.velocity);
  if (!(flows.in > flows.out)) return (OutletInflow){0, 0};
  const Reduction sums = level_combine(open->bc->level, open->unit_flows[opening]);
  const double unit = reduction_sum(&sums, 0);
  return unit > 0 ? (OutletInflow){1 - flows.out / flows.in, -flows.net_out / unit}
                  : (OutletInflow){0, 0};
}

static void measure_inflows(const OpenMomentumLists *open, CutMomentum equation) {
  const PatchProfiles *profiles = &open->bc->inlets.patch_profiles;
  for (int64_t n = 0; n < profiles->count; n++)
    if (patch_profile_holds_backflow(&profiles->items[n]))
      open->inflows[n] = measure_inflow(open, n, equation);
  device_upload(open->bc->level->device, open->uploaded, open->inflows,
                profiles->count * (int64_t)sizeof(OutletInflow));
}

void open_momentum_add_drag(const OpenMomentumLists *open, CutMomentum equation,
                            const Field centred[AXES]) {
  if (!open->exists) return;
  level_exchange(open->bc->level, &open->bc->ib.mass_source, 1, 1);
  measure_inflows(open, equation);
  run_over_faces(
      open, (OpenMomentum){.centred = {centred[0], centred[1], centred[2]}, .equation = equation},
      launch_open_face_drag);
}

void open_momentum_add_source(const OpenMomentumLists *open, CutMomentum equation) {
  if (open->exists)
    run_over_faces(open, (OpenMomentum){.equation = equation}, launch_open_face_source);
}
