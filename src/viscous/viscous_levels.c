#include "viscous/viscous_levels.h"

#include "kernels/fields/table.h"
#include "kernels/multigrid/table.h"
#include "kernels/viscous/table.h"

// With 2 or with 12, a stirrer's cycles are stable too, but slower.
static const double THIN_WALL_DRAG = 5;

Viscosities viscosities_create(const Level *level) {
  Viscosities viscosities;
  level_cleared_fields(level, PRECISION_SINGLE, &viscosities.centres, 1);
  for (int component = 0; component < AXES; component++)
    level_cleared_fields(level, PRECISION_SINGLE, viscosities.faces[component], AXES);
  return viscosities;
}

void viscosities_update_faces(const Viscosities *viscosities, const Level *level,
                              const IBFields *ib, double molecular) {
  FaceViscosities args = {.viscosities = *viscosities, .molecular = molecular};
  memcpy(args.aperture, ib->aperture, sizeof args.aperture);
  const Sweep sweep = with_box(level_sweep(level, PRECISION_SINGLE), level_all_faces(level));
  for (int axis = 0; axis < AXES; axis++)
    launch_face_viscosities(level->device, with_variant(sweep, ON_AXIS(axis)), &args);
  Field all[AXES * AXES];
  memcpy(all, viscosities->faces, sizeof all);
  level_exchange(level, all, COUNT_OF(all), level->shape.velocity_depth);
}

void viscous_levels_create(ViscousLevels *viscous, const IBHierarchy *ib_levels, int count,
                           const Viscosities *finest, double molecular) {
  *viscous = (ViscousLevels){ib_levels, count, molecular, {*finest}};
  for (int n = 1; n < count; n++) {
    const Level *level = ib_levels->hierarchy->levels[n];
    viscous->levels[n] = viscosities_create(level);
    level_cleared_fields(level, PRECISION_SINGLE, &viscous->thinnest[n], 1);
  }
}

void viscous_levels_start(const ViscousLevels *viscous, const LinearFields *scratch) {
  const Hierarchy *hierarchy = viscous->ib_levels->hierarchy;
  for (int n = 0; n + 1 < viscous->count; n++) {
    const Level *level = hierarchy->levels[n];
    launch_least_widths(level->device, level_sweep(level, PRECISION_SINGLE),
                        &(CoarseDrag){.thinnest = scratch[n].residual});
    transfer_restrict_cells(hierarchy->transfers[n], scratch[n].residual, viscous->thinnest[n + 1]);
  }
}

static void coarsen_drag(const ViscousLevels *viscous, int n) {
  const GridTransfer *transfer = viscous->ib_levels->hierarchy->transfers[n];
  const IBFields *fine = &viscous->ib_levels->levels[n], *coarse = fine + 1;
  level_exchange(transfer->fine, fine->wall_coeff, AXES, 1);
  for (int axis = 0; axis < AXES; axis++)
    transfer_restrict_density(transfer, fine->wall_coeff[axis], coarse->wall_coeff[axis], axis);
  level_gather(transfer->coarse, coarse->wall_coeff, AXES);
  CoarseDrag args = {.thinnest = viscous->thinnest[n + 1],
                     .viscosity = viscous->levels[n + 1].centres,
                     .molecular = viscous->molecular};
  memcpy(args.wall_coeff, coarse->wall_coeff, sizeof args.wall_coeff);
  launch_coarsen_drag(transfer->coarse->device, level_sweep(transfer->coarse, PRECISION_SINGLE),
                      &args);
}

static void damp_edges(const ViscousLevels *viscous, int n) {
  const LinearFields *scratch = viscous->scratch;
  const GridTransfer *transfer = viscous->ib_levels->hierarchy->transfers[n];
  const IBFields *coarse = &viscous->ib_levels->levels[n + 1];
  EdgeDamping args = {.strain_rate = scratch[n + 1].residual, .molecular = viscous->molecular};
  memcpy(args.aperture, coarse->aperture, sizeof args.aperture);
  memcpy(args.wall_coeff, coarse->wall_coeff, sizeof args.wall_coeff);
  transfer_restrict_cells(transfer, n == 0 ? viscous->strain_rate : scratch[n].residual,
                          args.strain_rate);
  level_exchange(transfer->coarse, &args.strain_rate, 1, 1);
  launch_damp_edges(transfer->coarse->device, level_sweep(transfer->coarse, PRECISION_SINGLE),
                    &args);
}

// A wall that closes a single face can lie inside a coarse cell, whose corrections would then pass
// through it. So the coarse faces on either side get a drag, for the flow's speed U, their width H
// and the restricted part of the aperture that the wall takes, which is then a quarter:
//
//   K += THIN_WALL_DRAG deficit U / H
static void resist_thin_walls(const ViscousLevels *viscous, int n, int axis) {
  const GridTransfer *transfer = viscous->ib_levels->hierarchy->transfers[n];
  const Level *fine = transfer->fine, *coarse = transfer->coarse;
  const IBFields *ib = &viscous->ib_levels->levels[n];
  const Field deficit = viscous->scratch[n].solution, restricted = viscous->scratch[n + 1].solution;
  const Field coeff = ib[1].wall_coeff[axis];
  const double rate = THIN_WALL_DRAG * viscous->speed * sqrt(grid_stiffness(&coarse->shape.grid));
  level_fill(fine, &deficit, 1, 0);
  launch_find_thin_walls(
      fine->device, level_sweep(fine, PRECISION_SINGLE),
      &(ThinWalls){.conductance = ib->aperture[axis], .deficit = deficit, .axis = axis});
  level_exchange(fine, &deficit, 1, 1);
  level_fill(coarse, &restricted, 1, 0);
  transfer_restrict_density(transfer, deficit, restricted, axis);
  level_gather(coarse, &restricted, 1);
  launch_blend(coarse->device, level_sweep(coarse, PRECISION_SINGLE),
               &(Blend){.from = {coeff, restricted},
                        .weights = {1, rate / viscous->molecular},
                        .to = coeff});
}

void viscous_levels_update(const ViscousLevels *viscous) {
  for (int n = 0; n + 1 < viscous->count; n++) {
    const GridTransfer *transfer = viscous->ib_levels->hierarchy->transfers[n];
    const Viscosities *fine = &viscous->levels[n], *coarse = fine + 1;
    transfer_restrict_cells(transfer, fine->centres, coarse->centres);
    level_exchange(transfer->coarse, &coarse->centres, 1, 1);
    viscosities_update_faces(coarse, transfer->coarse, &viscous->ib_levels->levels[n + 1],
                             viscous->molecular);
    coarsen_drag(viscous, n);
    if (!viscous->scratch) continue;
    damp_edges(viscous, n);
    for (int axis = 0; axis < AXES; axis++) resist_thin_walls(viscous, n, axis);
  }
}
