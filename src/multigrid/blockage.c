#include "multigrid/blockage.h"

#include "multigrid/linear.h"

// They spread the layer in which a profile rises from a wall over about one coarse cell.
enum { PROFILE_SWEEPS = 4 };

// More makes the cell that straddles a thin wall overshoot.
static const double THIN_WALL_SHARE = 0.5;

void blockage_create(Blockage *blockage, const Hierarchy *hierarchy, const Obstacles *finest) {
  *blockage = (Blockage){hierarchy, {*finest}};
  memcpy(blockage->conductance[0], finest->aperture, sizeof finest->aperture);
  for (int n = 1; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    Obstacles *obstacles = &blockage->levels[n];
    level_cleared_fields(level, PRECISION_SINGLE, obstacles->aperture, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, obstacles->drag, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, blockage->conductance[n], AXES);
    if (finest->supply.count)
      level_cleared_fields(level, finest->supply.precision, &obstacles->supply, 1);
    level_cleared_fields(hierarchy->levels[n - 1], PRECISION_SINGLE, &blockage->live_weight[n - 1],
                         1);
  }
}

const Field *blockage_weight(const Blockage *blockage, int level, int staggered) {
  if (!blockage) return NULL;
  return staggered == NO_AXIS ? &blockage->live_weight[level]
                              : &blockage->levels[level].aperture[staggered];
}

static Sweep sweep_over(const Level *level, Box box, int variant) {
  return with_variant(with_box(level_sweep(level, PRECISION_SINGLE), box), variant);
}

static void mark_live(const Blockage *blockage, int n, Box box, Field to, int variant) {
  const Level *level = blockage->hierarchy->levels[n];
  const Field *aperture = blockage->levels[n].aperture;
  launch_mark_live(level->device, sweep_over(level, box, variant),
                   &(MarkLive){{aperture[0], aperture[1], aperture[2]}, to});
}

// Dead cells hold zero, so a correction is divided by the weights of the live ones. The cell
// beyond an open face is live if that part of the face is an outlet.
static void find_live_weight(const Blockage *blockage, int n, Field live) {
  const Link *link = blockage->hierarchy->links[n];
  const Level *coarse = link->coarse;
  level_fill(coarse, &live, 1, 0);
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (!coarse->shape.ends[axis].is_open[side]) continue;
    const Box faces = level_boundary_faces(coarse, axis, side);
    const Field aperture = blockage->levels[n + 1].aperture[axis];
    launch_mark_outlet(coarse->device, sweep_over(coarse, faces, 0),
                       &(MarkOutlet){aperture, live, axis, side});
  }
  mark_live(blockage, n + 1, coarse->owned, live, 0);
  level_exchange(coarse, &live, 1, 1);
  link_interpolate(link, live, blockage->live_weight[n], NO_AXIS);
  mark_live(blockage, n, link->fine->owned, blockage->live_weight[n], 1);
}

// A uniform flow, slowed near the obstacles by a few sweeps of viscosity. The residual field takes
// `spread` (lap - drag) of it.
static void find_profile(const Level *level, const Obstacles *obstacles, int axis,
                         const LinearFields *fields, double spread) {
  const Sweep sweep = sweep_over(level, level_unknowns(level, axis), axis + DIFFUSION_OBSTRUCTED);
  const Diffusion args = {
      fields->unknown,       fields->right, fields->residual, spread, obstacles->aperture[axis],
      obstacles->drag[axis], spread};
  level_fill(level, &fields->right, 1, 0);
  level_fill(level, &fields->unknown, 1, 1);
  launch_copy(level->device, with_variant(sweep, COPY_PLAIN), &(Copy){args.aperture, args.unknown});
  for (int half = 0; half <= 2 * PROFILE_SWEEPS; half++) {
    if (half > 0)
      launch_diffusion_relax(level->device, with_colour(sweep, (Colour)(half % 2)), &args);
    level_exchange(level, &fields->unknown, 1, 1);
  }
  launch_diffusion_residual(level->device, sweep, &args);
  level_exchange(level, &fields->residual, 1, 1);
}

// The coarse drag makes the coarse operator do to that profile what the fine one does.
static void fit_drag(const Blockage *blockage, int n, int axis, const LinearFields *scratch) {
  const Link *link = blockage->hierarchy->links[n];
  const LinearFields *fine = &scratch[n], *coarse = fine + 1;
  const double length = grid_longest_side(&link->fine->shape.grid), spread = 1e6 * length * length;
  find_profile(link->fine, &blockage->levels[n], axis, fine, spread);
  level_fill(link->coarse, &coarse->unknown, 1, 1);
  link_restrict_flux(link, fine->unknown, coarse->unknown, axis);
  link_restrict_density(link, fine->residual, coarse->right, axis);
  level_gather(link->coarse, (Field[]){coarse->unknown, coarse->right}, 2);
  level_exchange(link->coarse, &coarse->unknown, 1, 1);
  launch_fit_drag(
      link->coarse->device, sweep_over(link->coarse, level_unknowns(link->coarse, axis), axis),
      &(FitDrag){coarse->unknown, coarse->right, blockage->levels[n + 1].drag[axis], spread});
}

static void coarsen_conductance(const Blockage *blockage, int n, int axis,
                                const LinearFields *scratch) {
  const Link *link = blockage->hierarchy->links[n];
  const Level *fine = link->fine;
  const Field *from = &blockage->conductance[n][axis], *to = &blockage->conductance[n + 1][axis];
  const Field lack = scratch[n].unknown, spread = scratch[n].right;
  level_fill(fine, &lack, 1, 0);
  level_copy(fine, from, &spread, 1);
  launch_spread_walls(fine->device, sweep_over(fine, fine->owned, axis),
                      &(SpreadWalls){*from, .to = lack});
  level_exchange(fine, &lack, 1, 1);
  launch_spread_walls(fine->device, sweep_over(fine, fine->owned, AXES + axis),
                      &(SpreadWalls){*from, lack, spread, THIN_WALL_SHARE});
  level_exchange(fine, &spread, 1, 1);
  link_restrict_flux(link, spread, *to, axis);
  level_gather(link->coarse, to, 1);
  for (int side = 0; side < SIDES; side++)
    if (link->coarse->shape.ends[axis].is_open[side])
      launch_widen_outlet(
          link->coarse->device,
          sweep_over(link->coarse, level_boundary_faces(link->coarse, axis, side), 0),
          &(WidenOutlet){blockage->levels[n + 1].aperture[axis], *to, axis, side});
  level_exchange(link->coarse, to, 1, 1);
}

void blockage_coarsen(const Blockage *blockage, const LinearFields *scratch) {
  const Hierarchy *hierarchy = blockage->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const Link *link = hierarchy->links[n];
    const Obstacles *fine = &blockage->levels[n], *coarse = fine + 1;
    link_restrict_with_walls(link, fine->aperture, coarse->aperture);
    find_live_weight(blockage, n, scratch[n + 1].unknown);
    for (int axis = 0; axis < AXES; axis++) {
      fit_drag(blockage, n, axis, scratch);
      coarsen_conductance(blockage, n, axis, scratch);
    }
    if (fine->supply.count) link_restrict_cells(link, fine->supply, coarse->supply);
  }
  linear_clear(hierarchy, scratch);
}
