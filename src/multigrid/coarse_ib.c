#include "multigrid/coarse_ib.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "kernels/multigrid/table.h"

// The fit needs the steady operator lap - wall_coeff, but the kernels have the implicit time step
// 1 / aperture - nu_dt (lap - wall_coeff). A diffusion time of this many L^2 / nu, for the longest
// side L of the domain, makes the first term negligible.
static const double STEADY_DIFFUSION_TIME = 1e6;

// The fraction of a thin wall's resistance that each neighbouring face takes on. With more, the
// correction overshoots in a coarse cell that straddles the wall.
static const double THIN_WALL_FRACTION = 0.5;

void ib_hierarchy_create(IBHierarchy *ib_levels, const Hierarchy *hierarchy,
                         const IBFields *finest) {
  *ib_levels = (IBHierarchy){hierarchy, {*finest}};
  memcpy(ib_levels->conductance[0], finest->aperture, sizeof finest->aperture);
  for (int n = 1; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    IBFields *ib = &ib_levels->levels[n];
    level_cleared_fields(level, PRECISION_SINGLE, ib->aperture, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, ib->wall_coeff, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, ib_levels->conductance[n], AXES);
    if (finest->mass_source.count)
      level_cleared_fields(level, finest->mass_source.precision, &ib->mass_source, 1);
    if (!level->shape.has_outlet_cells) continue;
    level_cleared_fields(level, PRECISION_SINGLE, &ib->outlet_cells, 1);
    level_cleared_fields(level, PRECISION_SINGLE, &ib_levels->sinks[n], 1);
  }
  prolongation_weights_create(hierarchy, ib_levels->pressure_weights);
}

const Field *ib_hierarchy_weight(const IBHierarchy *ib_levels, int level, int staggered) {
  if (!ib_levels) return NULL;
  return staggered == NO_AXIS ? &ib_levels->pressure_weights[level]
                              : &ib_levels->levels[level].aperture[staggered];
}

static Sweep sweep_over(const Level *level, Box box) {
  return with_box(level_sweep(level, PRECISION_SINGLE), box);
}

static ActiveCells active_cells(const IBHierarchy *ib_levels, int n, Field to) {
  const Field *aperture = ib_levels->levels[n].aperture;
  return (ActiveCells){.aperture = {aperture[0], aperture[1], aperture[2]}, .to = to};
}

// See prolongation_weights_create. The Dirichlet ghost cells of the pressure are the outlets'.
static void find_pressure_weights(const IBHierarchy *ib_levels, int n, Field mask) {
  const GridTransfer *transfer = ib_levels->hierarchy->transfers[n];
  const Level *coarse = transfer->coarse;
  level_fill(coarse, &mask, 1, 0);
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (!coarse->shape.ends[axis].is_open[side]) continue;
    const Box faces = level_boundary_faces(coarse, axis, side);
    const Field aperture = ib_levels->levels[n + 1].aperture[axis];
    launch_mark_outlet(coarse->device, sweep_over(coarse, faces),
                       &(MarkOutlet){.aperture = aperture, .to = mask, .axis = axis, .side = side});
  }
  const ActiveCells on_coarse = active_cells(ib_levels, n + 1, mask);
  launch_mark_active(coarse->device, sweep_over(coarse, coarse->owned), &on_coarse);
  level_exchange(coarse, &mask, 1, 1);
  transfer_prolong(transfer, mask, ib_levels->pressure_weights[n], NO_AXIS);
  const ActiveCells on_fine = active_cells(ib_levels, n, ib_levels->pressure_weights[n]);
  launch_invert_active(coarse->device, sweep_over(transfer->fine, transfer->fine->owned), &on_fine);
}

// The test profile u is a uniform flow, slowed near solids by a few sweeps of viscous diffusion.
// It is left in `solution`, and nu_dt (lap - wall_coeff) u in `residual`.
static void find_profile(const Level *level, const IBFields *ib, int axis,
                         const LinearFields *fields, double nu_dt) {
  const Sweep sweep =
      with_variant(sweep_over(level, level_unknowns(level, axis)), ON_AXIS(axis) | WITH_IB);
  const Diffusion args = {.solution = fields->solution,
                          .rhs = fields->rhs,
                          .residual = fields->residual,
                          .nu_dt = nu_dt,
                          .aperture = ib->aperture[axis],
                          .wall_coeff = ib->wall_coeff[axis],
                          .wall_nu_dt = nu_dt};
  level_fill(level, &fields->rhs, 1, 0);
  level_fill(level, &fields->solution, 1, 1);
  launch_copy(level->device, with_variant(sweep, PLAIN),
              &(Copy){.from = args.aperture, .to = args.solution});
  for (int half = 0; half <= 2 * PROFILE_SWEEPS; half++) {
    if (half > 0)
      launch_diffusion_relax(level->device, with_colour(sweep, (Colour)(half % 2)), &args);
    level_exchange(level, &fields->solution, 1, 1);
  }
  launch_diffusion_residual(level->device, sweep, &args);
  level_exchange(level, &fields->residual, 1, 1);
}

// Fits the coarse wall coefficient K so that both levels' operators agree on the test profile u.
// With the restriction R, and K limited to K >= 0:
//
//   (lap_coarse - K_coarse) R u = R (lap_fine - K_fine) u
static void fit_wall_coeff(const IBHierarchy *ib_levels, int n, int axis,
                           const LinearFields *scratch) {
  const GridTransfer *transfer = ib_levels->hierarchy->transfers[n];
  const LinearFields *fine = &scratch[n], *coarse = fine + 1;
  const double length = grid_longest_side(&transfer->fine->shape.grid);
  const double nu_dt = STEADY_DIFFUSION_TIME * length * length;
  find_profile(transfer->fine, &ib_levels->levels[n], axis, fine, nu_dt);
  level_fill(transfer->coarse, &coarse->solution, 1, 1);
  transfer_restrict_flux(transfer, fine->solution, coarse->solution, axis);
  transfer_restrict_density(transfer, fine->residual, coarse->rhs, axis);
  level_gather(transfer->coarse, (Field[]){coarse->solution, coarse->rhs}, 2);
  level_exchange(transfer->coarse, &coarse->solution, 1, 1);
  launch_fit_wall_coeff(transfer->coarse->device,
                        sweep_over(transfer->coarse, level_unknowns(transfer->coarse, axis)),
                        &(FitWallCoeff){.profile = coarse->solution,
                                        .wanted = coarse->rhs,
                                        .wall_coeff = ib_levels->levels[n + 1].wall_coeff[axis],
                                        .scale = nu_dt,
                                        .axis = axis});
}

// Restricts the conductance as a flux. Plain restriction would lose thin walls, and throttle small
// outlets; kernels/multigrid/coarse_ib.h has the two corrections.
static void restrict_conductance(const IBHierarchy *ib_levels, int n, int axis,
                                 const LinearFields *scratch) {
  const GridTransfer *transfer = ib_levels->hierarchy->transfers[n];
  const Level *fine = transfer->fine;
  const Field *from = &ib_levels->conductance[n][axis], *to = &ib_levels->conductance[n + 1][axis];
  const ThinWalls walls = {.conductance = *from,
                           .deficit = scratch[n].solution,
                           .to = scratch[n].rhs,
                           .fraction = THIN_WALL_FRACTION,
                           .axis = axis};
  level_fill(fine, &walls.deficit, 1, 0);
  level_copy(fine, from, &walls.to, 1);
  launch_find_thin_walls(fine->device, sweep_over(fine, fine->owned), &walls);
  level_exchange(fine, &walls.deficit, 1, 1);
  launch_thicken_thin_walls(fine->device, sweep_over(fine, fine->owned), &walls);
  level_exchange(fine, &walls.to, 1, 1);
  transfer_restrict_flux(transfer, walls.to, *to, axis);
}

static void finish_conductance(const IBHierarchy *ib_levels, int n, int axis) {
  const GridTransfer *transfer = ib_levels->hierarchy->transfers[n];
  const Field *to = &ib_levels->conductance[n + 1][axis];
  level_gather(transfer->coarse, to, 1);
  for (int side = 0; side < SIDES; side++)
    if (transfer->coarse->shape.ends[axis].is_open[side])
      launch_widen_outlet(
          transfer->coarse->device,
          sweep_over(transfer->coarse, level_boundary_faces(transfer->coarse, axis, side)),
          &(WidenOutlet){.aperture =
                             ib_levels->sheets ? *to : ib_levels->levels[n + 1].aperture[axis],
                         .conductance = *to,
                         .axis = axis,
                         .side = side});
  level_exchange(transfer->coarse, to, 1, 1);
}

static void coarsen_outlet_cells(const GridTransfer *transfer, Field fine, Field coarse) {
  transfer_restrict_cells(transfer, fine, coarse);
  launch_mark_outlet_cells(transfer->coarse->device,
                           sweep_over(transfer->coarse, transfer->coarse->owned),
                           &(CoarseSink){.equation.sink = coarse});
}

void ib_hierarchy_coarsen_geometry(const IBHierarchy *ib_levels, const LinearFields *scratch) {
  const Hierarchy *hierarchy = ib_levels->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const IBFields *fine = &ib_levels->levels[n], *coarse = fine + 1;
    transfer_restrict_fluxes(hierarchy->transfers[n], fine->aperture, coarse->aperture);
    if (fine->outlet_cells.count)
      coarsen_outlet_cells(hierarchy->transfers[n], fine->outlet_cells, coarse->outlet_cells);
    find_pressure_weights(ib_levels, n, scratch[n + 1].solution);
    if (ib_levels->sheets)
      sheet_transfer_coarsen(&ib_levels->sheets[n], ib_levels->conductance[n],
                             ib_levels->conductance[n + 1], &scratch[n]);
    for (int axis = 0; axis < AXES; axis++) {
      if (!ib_levels->sheets) restrict_conductance(ib_levels, n, axis, scratch);
      finish_conductance(ib_levels, n, axis);
    }
  }
}

void ib_hierarchy_update_coefficients(const IBHierarchy *ib_levels, const LinearFields *scratch) {
  const Hierarchy *hierarchy = ib_levels->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const IBFields *fine = &ib_levels->levels[n], *coarse = fine + 1;
    for (int axis = 0; axis < AXES; axis++) fit_wall_coeff(ib_levels, n, axis, scratch);
    if (fine->mass_source.count)
      transfer_restrict_cells(hierarchy->transfers[n], fine->mass_source, coarse->mass_source);
  }
  linear_clear(hierarchy, scratch);
}

void ib_hierarchy_coarsen(const IBHierarchy *ib_levels, const LinearFields *scratch) {
  ib_hierarchy_coarsen_geometry(ib_levels, scratch);
  ib_hierarchy_update_coefficients(ib_levels, scratch);
}
