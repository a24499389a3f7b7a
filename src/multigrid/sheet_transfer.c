#include "multigrid/sheet_transfer.h"

#include "kernels/multigrid/table.h"

static int outwards_at(const GridAxis *fine, const GridAxis *coarse, int64_t index) {
  const int64_t cell = axis_wrap(fine, index);
  if (cell < 0 || cell >= fine->cells) return 0;
  const int64_t parent = axis_cell_at(coarse, axis_centre(fine, cell));
  return (fine->nodes[cell + 1] == coarse->nodes[parent + 1]) -
         (fine->nodes[cell] == coarse->nodes[parent]);
}

Status sheet_transfer_create(SheetTransfer *sheets, const GridTransfer *transfer, Error *error) {
  const Level *fine = transfer->fine;
  *sheets = (SheetTransfer){transfer};
  level_cleared_fields(fine, PRECISION_SINGLE, &sheets->codes, 1);
  level_cleared_fields(fine, PRECISION_SINGLE, &sheets->weights, 1);
  for (int axis = 0; axis < AXES; axis++) {
    Arena scratch = {0};
    double *table;
    TRY_ALLOC(&scratch, table, layout_slots(&fine->layout, axis), error);
    for (int64_t at = fine->layout.stored.lo[axis]; at < fine->layout.stored.hi[axis]; at++)
      table[layout_slot(&fine->layout, axis, at)] =
          outwards_at(&fine->shape.grid.axis[axis], &transfer->coarse->shape.grid.axis[axis], at);
    sheets->outwards[axis] =
        device_table(fine->device, table, layout_slots(&fine->layout, axis), PRECISION_SINGLE);
    arena_release(&scratch);
  }
  return STATUS_OK;
}

static SheetCoarsening arguments_of(const SheetTransfer *sheets, Field values) {
  return (SheetCoarsening){
      .outwards = {sheets->outwards[0], sheets->outwards[1], sheets->outwards[2]},
      .codes = sheets->codes,
      .weights = sheets->weights,
      .values = values};
}

static void widen_openings(const Level *coarse, Field conductance, Field scratch, int axis) {
  level_gather(coarse, &conductance, 1);
  level_exchange(coarse, &conductance, 1, 1);
  level_copy(coarse, &conductance, &scratch, 1);
  launch_widen_openings(coarse->device, level_sweep(coarse, PRECISION_SINGLE),
                        &(WidenOpenings){.restricted = scratch, .to = conductance, .axis = axis});
}

void sheet_transfer_coarsen(const SheetTransfer *sheets, const Field fine[AXES],
                            const Field coarse[AXES], const LinearFields *scratch) {
  const Level *level = sheets->transfer->fine;
  const Sweep sweep = level_sweep(level, PRECISION_SINGLE);
  SheetCoarsening args = arguments_of(sheets, scratch->rhs);
  memcpy(args.conductance, fine, sizeof args.conductance);
  args.active = scratch->solution;
  args.kinds = scratch->residual;
  launch_mark_active(level->device, sweep,
                     &(ActiveCells){.aperture = {fine[0], fine[1], fine[2]}, .to = args.active});
  level_exchange(level, &args.active, 1, 1);
  level_fill(level, &args.kinds, 1, KIND_GHOST);
  launch_find_members(level->device, sweep, &args);
  level_exchange(level, &args.kinds, 1, 1);
  level_fill(level, &args.codes, 1, GHOST_CODE);
  launch_find_owners(level->device, sweep, &args);
  level_exchange(level, &args.codes, 1, 1);
  for (args.axis = 0; args.axis < AXES; args.axis++) {
    level_fill(level, &args.values, 1, 0);
    launch_move_conductance(level->device, with_box(sweep, level_points(level, args.axis)), &args);
    level_exchange(level, &args.values, 1, 1);
    transfer_restrict_flux(sheets->transfer, args.values, coarse[args.axis], args.axis);
    widen_openings(sheets->transfer->coarse, coarse[args.axis], scratch[1].rhs, args.axis);
  }
}

void sheet_transfer_restrict(const SheetTransfer *sheets, Field fine, Field coarse) {
  const Level *level = sheets->transfer->fine;
  const SheetCoarsening args = arguments_of(sheets, fine);
  level_exchange(level, &fine, 1, 1);
  launch_adopt_residuals(level->device, level_sweep(level, fine.precision), &args);
  launch_clear_orphans(level->device, level_sweep(level, fine.precision), &args);
  transfer_restrict_cells(sheets->transfer, fine, coarse);
}

void sheet_transfer_add_correction(const SheetTransfer *sheets, Field coarse, Field fine) {
  transfer_add_correction(sheets->transfer, coarse, fine, NO_AXIS, 1, &sheets->weights);
  transfer_add_visible(sheets->transfer, coarse, fine, sheets->codes);
}
