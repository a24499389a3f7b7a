#include "multigrid/media.h"

// They spread the layer in which a profile rises from a solid over about one coarse cell.
enum { PROFILE_SWEEPS = 4 };

void media_create(Media *media, const Hierarchy *hierarchy, const Medium *finest) {
  *media = (Media){hierarchy, {*finest}};
  for (int n = 1; n < hierarchy->count; n++) {
    const Level *level = hierarchy->levels[n];
    Medium *medium = &media->levels[n];
    level_cleared_fields(level, PRECISION_SINGLE, medium->conductance, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, &medium->drag, 1);
    level_cleared_fields(level, PRECISION_SINGLE, &medium->solid_share, 1);
    level_cleared_fields(hierarchy->levels[n - 1], PRECISION_SINGLE, &media->weights[n - 1], 1);
  }
}

void media_create_stirred(StirredMedia *stirred, const Hierarchy *hierarchy) {
  for (int n = 1; n < hierarchy->count; n++) {
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, stirred->gross[n], AXES);
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, stirred->conductance[n], AXES);
  }
}

static void stir(const Level *level, int variant, const MediumStir *args) {
  const Sweep sweep = with_box(level_sweep(level, PRECISION_SINGLE), level->layout.stored);
  launch_medium_stir(level->device, with_variant(sweep, variant), args);
}

void media_stir(StirredMedia *stirred, const Media *media, const Field (*velocity)[AXES], int top,
                Field scratch, double diffusivity) {
  const Hierarchy *hierarchy = media->hierarchy;
  stirred->media = *media;
  for (int axis = 0; axis < AXES; axis++) {
    stir(hierarchy->levels[top], STIR_GROSS, &(MediumStir){velocity[top][axis], scratch});
    for (int n = top + 1; n < hierarchy->count; n++) {
      const Field *gross = &stirred->gross[n][axis];
      link_restrict_flux(hierarchy->links[n - 1],
                         n == top + 1 ? scratch : stirred->gross[n - 1][axis], *gross, axis);
      level_gather(hierarchy->levels[n], gross, 1);
      level_exchange(hierarchy->levels[n], gross, 1, 1);
      stir(hierarchy->levels[n], axis,
           &(MediumStir){velocity[n][axis], *gross, media->levels[n].conductance[axis],
                         stirred->conductance[n][axis], diffusivity});
      stirred->media.levels[n].conductance[axis] = stirred->conductance[n][axis];
    }
  }
}

ScalarSystem media_system(const MediaSolver *solver, int level) {
  ScalarSystem system = solver->weights;
  system.unknown = solver->fields[level].unknown;
  system.right = solver->fields[level].right;
  system.residual = solver->fields[level].residual;
  system.medium = solver->media->levels[level];
  if (solver->velocity) memcpy(system.velocity, solver->velocity[level], sizeof system.velocity);
  return system;
}

static Sweep sweep_of(const MediaSolver *solver, int n, Precision precision) {
  return with_variant(level_sweep(solver->media->hierarchy->levels[n], precision),
                      solver->velocity ? SYSTEM_CARRIED : 0);
}

static void relax(const Linear *linear, int n, Colour colour) {
  const ScalarSystem system = media_system(linear->coefficients, n);
  Sweep sweep = with_colour(sweep_of(linear->coefficients, n, PRECISION_SINGLE), colour);
  if (colour == COLOUR_BOTH) sweep.variant |= SYSTEM_FROM_ZERO;
  launch_system_relax(linear->hierarchy->levels[n]->device, sweep, &system);
}

static void find_residual(const Linear *linear, int n) {
  const ScalarSystem system = media_system(linear->coefficients, n);
  launch_system_residual(linear->hierarchy->levels[n]->device,
                         sweep_of(linear->coefficients, n, PRECISION_SINGLE), &system);
}

Linear media_linear(const MediaSolver *solver) {
  const Hierarchy *hierarchy = solver->media->hierarchy;
  return (Linear){hierarchy, solver->fields, NO_AXIS, hierarchy->count - 1,
                  relax,     find_residual,  solver,  .walled_weights = solver->media->weights};
}

static void level_regions(const MediaSolver *solver, ScalarSystem system) {
  const Level *level = solver->media->hierarchy->levels[0];
  const Sweep sweep = level_sweep(level, system.unknown.precision);
  for (int n = 0; n < solver->regions; n++) {
    system.number = (float)n;
    const Tally tally = level_combine(level, reduce_system_level(level->device, sweep, &system));
    system.shift = tally_sum(&tally, 0) / tally_sum(&tally, 1);
    if (isfinite(system.shift)) launch_system_shift(level->device, sweep, &system);
  }
  level_exchange(level, &system.unknown, 1, 1);
}

double media_largest_response(const MediaSolver *solver) {
  const Linear linear = media_linear(solver);
  linear_cycle(&linear, 0, true);
  level_regions(solver, media_system(solver, 0));
  return level_largest(linear.hierarchy->levels[0], solver->fields->unknown);
}

static void find_defect(const Linear *linear, Field unknown, Field right) {
  const MediaSolver *solver = linear->coefficients;
  ScalarSystem system = media_system(solver, 0);
  system.residual = system.right;
  system.unknown = unknown;
  system.right = right;
  if (linear->bottom == linear->hierarchy->count - 1) level_regions(solver, system);
  launch_system_residual(linear->hierarchy->levels[0]->device,
                         sweep_of(solver, 0, unknown.precision), &system);
}

bool media_improve(const MediaSolver *solver, Field unknown, Field right, double reduction) {
  Linear linear = media_linear(solver);
  linear.bottom = linear_soft_level(linear.hierarchy, solver->weights.spread);
  return linear_improve(&linear, find_defect, unknown, right, reduction);
}

static void mark_box(const Media *media, int n, Box box, int variant, Field profile, Field to) {
  const Level *level = media->hierarchy->levels[n];
  launch_medium_mark(level->device,
                     with_variant(with_box(level_sweep(level, PRECISION_SINGLE), box), variant),
                     &(MediumMark){media->levels[n], profile, to});
}

static void mark(const Media *media, int n, int variant, Field profile, Field to) {
  mark_box(media, n, media->hierarchy->levels[n]->owned, variant, profile, to);
}

// Solid cells hold no correction, so one that is interpolated is divided by the weights of the
// others. Beyond a face that gives a value, the correction is zero and counts.
static void find_weight(const Media *media, int n, Field live) {
  const Link *link = media->hierarchy->links[n];
  level_fill(link->coarse, &live, 1, 0);
  for (int face = 0; face < AXES * SIDES; face++)
    mark_box(media, n + 1, level_boundary_faces(link->coarse, face / SIDES, face % SIDES),
             MEDIUM_GIVEN + face, live, live);
  mark(media, n + 1, MEDIUM_LIVE, live, live);
  level_exchange(link->coarse, &live, 1, 1);
  level_fill(link->fine, &media->weights[n], 1, 0);
  link_add_walled(link, live, media->weights[n], 1, NULL);
  mark(media, n, MEDIUM_INVERSE, media->weights[n], media->weights[n]);
}

// A coarse cell's drag takes as much from a profile that rises from the solids as its children's.
static void fit_drag(const Media *media, int n, const LinearFields *scratch, double diffusivity) {
  const Link *link = media->hierarchy->links[n];
  const LinearFields *fine = &scratch[n], *coarse = fine + 1;
  const MediaSolver solver = {media, scratch, .weights = {.spread = diffusivity, .drag_weight = 1}};
  const Linear linear = media_linear(&solver);
  level_fill(link->fine, &fine->right, 1, 0);
  level_fill(link->fine, &fine->unknown, 1, 1);
  linear_smooth(&linear, n, PROFILE_SWEEPS, false);
  mark(media, n, MEDIUM_DRAG, fine->unknown, fine->residual);
  link_restrict_cells(link, fine->residual, media->levels[n + 1].drag);
  mark(media, n, MEDIUM_FLUID, fine->unknown, fine->residual);
  link_restrict_cells(link, fine->residual, coarse->right);
  mark(media, n + 1, MEDIUM_QUOTIENT, coarse->right, media->levels[n + 1].drag);
}

void media_coarsen(const Media *media, const LinearFields *scratch, double diffusivity) {
  const Hierarchy *hierarchy = media->hierarchy;
  for (int n = 0; n + 1 < hierarchy->count; n++) {
    const Medium *fine = &media->levels[n], *coarse = fine + 1;
    link_restrict_with_walls(hierarchy->links[n], fine->conductance, coarse->conductance);
    link_restrict_cells(hierarchy->links[n], fine->solid_share, coarse->solid_share);
    find_weight(media, n, scratch[n + 1].unknown);
    fit_drag(media, n, scratch, diffusivity);
  }
  linear_clear(hierarchy, scratch);
}
