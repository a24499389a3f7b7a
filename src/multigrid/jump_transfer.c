#include "multigrid/jump_transfer.h"

#include "kernels/multigrid/table.h"
#include "kernels/zones/table.h"

// Beyond the box, a periodic axis repeats, and on any other each cell has a parent of its own.
static int32_t parent_of(const GridAxis *fine, const GridAxis *coarse, int64_t cell) {
  if (!fine->periodic && (cell < 0 || cell >= fine->cells))
    return (int32_t)(cell < 0 ? cell : coarse->cells + cell - fine->cells);
  const int64_t wrapped = axis_wrap(fine, cell);
  return (int32_t)(axis_cell_at(coarse, axis_centre(fine, wrapped)) +
                   (cell - wrapped) / fine->cells * coarse->cells);
}

static Status create_tables(JumpTransfer *jumps, int axis, Arena *arena, Error *error) {
  const Level *level = jumps->transfer->fine;
  const GridAxis *fine = &level->shape.grid.axis[axis];
  const int64_t count = fine->cells + 2 * (int64_t)JUMP_MARGIN, faces = fine->cells + 1;
  int32_t *parents;
  float *lengths;
  TRY_ALLOC(arena, parents, count, error);
  TRY_ALLOC(arena, lengths, faces, error);
  for (int64_t n = 0; n < count; n++)
    parents[n] = parent_of(fine, &jumps->transfer->coarse->shape.grid.axis[axis], n - JUMP_MARGIN);
  for (int64_t face = 0; face < faces; face++)
    lengths[face] = (float)(axis_gap(fine, face) +
                            0.5 * is_inner_face(parents, face - 1) * axis_gap(fine, face - 1) +
                            0.5 * is_inner_face(parents, face + 1) * axis_gap(fine, face + 1));
  jumps->parents[axis] = device_clone(level->device, parents, count * (int64_t)sizeof *parents);
  jumps->lengths[axis] = device_clone(level->device, lengths, faces * (int64_t)sizeof *lengths);
  return STATUS_OK;
}

Status jump_transfer_create(JumpTransfer *jumps, const GridTransfer *transfer, Arena *arena,
                            Error *error) {
  *jumps = (JumpTransfer){.transfer = transfer};
  level_cleared_fields(transfer->fine, PRECISION_SINGLE, jumps->portions, AXES);
  level_cleared_fields(transfer->fine, PRECISION_SINGLE, jumps->series, AXES);
  level_cleared_fields(transfer->fine, PRECISION_SINGLE, jumps->shares, AXES);
  level_cleared_fields(transfer->fine, PRECISION_SINGLE, &jumps->fine_weights, 1);
  level_cleared_fields(transfer->coarse, PRECISION_SINGLE, &jumps->is_active, 1);
  for (int axis = 0; axis < AXES; axis++) TRY(create_tables(jumps, axis, arena, error));
  return STATUS_OK;
}

// Ghost cells count as active, since only those of outlets get a share.
static void mark_active(const Level *level, const Field aperture[AXES], Field to) {
  ActiveCells args = {.to = to};
  memcpy(args.aperture, aperture, sizeof args.aperture);
  level_fill(level, &to, 1, 1);
  launch_mark_active(level->device, level_sweep(level, PRECISION_SINGLE), &args);
  level_exchange(level, &to, 1, 1);
}

void jump_transfer_start(const JumpTransfer *jumps, const Field fine_aperture[AXES],
                         const Field coarse_aperture[AXES]) {
  mark_active(jumps->transfer->fine, fine_aperture, jumps->fine_weights);
  mark_active(jumps->transfer->coarse, coarse_aperture, jumps->is_active);
}

static JumpAxis along(const JumpTransfer *jumps, int axis) {
  return (JumpAxis){.parents = jumps->parents[axis],
                    .lengths = jumps->lengths[axis],
                    .portion = jumps->portions[axis],
                    .series = jumps->series[axis],
                    .share = jumps->shares[axis],
                    .axis = axis};
}

static Sweep sweep_of(const Level *level, int staggered) {
  return with_box(level_sweep(level, PRECISION_SINGLE), level_unknowns(level, staggered));
}

void jump_transfer_update(const JumpTransfer *jumps, const Field coeff[AXES]) {
  const Level *fine = jumps->transfer->fine;
  JumpAxis args[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    args[axis] = along(jumps, axis);
    args[axis].coeff = coeff[axis];
    launch_inner_portion(fine->device, sweep_of(fine, NO_AXIS), &args[axis]);
  }
  level_exchange(fine, jumps->portions, AXES, 1);
  for (int axis = 0; axis < AXES; axis++)
    launch_series_coeff(fine->device, sweep_of(fine, axis), &args[axis]);
  level_exchange(fine, jumps->series, AXES, 1);
  for (int axis = 0; axis < AXES; axis++)
    launch_path_share(fine->device, sweep_of(fine, NO_AXIS), &args[axis]);
  level_exchange(fine, jumps->shares, AXES, 1);
}

void jump_transfer_restrict(const JumpTransfer *jumps, Field fine, Field scratch, Field coarse) {
  const GridTransfer *transfer = jumps->transfer;
  if (transfer->fine->shape.has_outlet_cells)
    launch_face_product(transfer->fine->device, sweep_of(transfer->fine, NO_AXIS),
                        &(Resistance){.openness = jumps->fine_weights, .from = fine, .to = fine});
  for (int axis = 0; axis < AXES; axis++) {
    if (transfer->fine->shape.grid.axis[axis].cells ==
        transfer->coarse->shape.grid.axis[axis].cells)
      continue;
    JumpAxis args = along(jumps, axis);
    args.from = fine;
    args.to = scratch;
    level_exchange(transfer->fine, &fine, 1, 1);
    launch_pass_shares(transfer->fine->device, sweep_of(transfer->fine, NO_AXIS), &args);
    fine = args.to;
    scratch = args.from;
  }
  transfer_restrict_cells(transfer, fine, coarse);
}

void jump_transfer_restrict_force(const JumpTransfer *jumps, Field fine, Field scratch,
                                  Field coarse, int axis) {
  const Level *level = jumps->transfer->fine;
  JumpAxis args = along(jumps, axis);
  args.from = fine;
  args.to = scratch;
  level_fill(level, &scratch, 1, 0);
  launch_path_force(level->device, sweep_of(level, axis), &args);
  level_exchange(level, &scratch, 1, 1);
  transfer_restrict_flux(jumps->transfer, scratch, coarse, axis);
}

void jump_transfer_add(const JumpTransfer *jumps, Field coarse, Field fine, double scale) {
  const Level *level = jumps->transfer->fine;
  JumpProlong args = {.coarse = level_sweep(jumps->transfer->coarse, coarse.precision),
                      .is_active = jumps->is_active,
                      .fine_weights = jumps->fine_weights,
                      .from = coarse,
                      .to = fine,
                      .scale = scale};
  memcpy((void *)args.parents, (const void *)jumps->parents, sizeof args.parents);
  memcpy(args.shares, jumps->shares, sizeof args.shares);
  launch_jump_prolong(level->device, level_sweep(level, fine.precision), &args);
}
