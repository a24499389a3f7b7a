// The zones on every level of the steady solver. A cycle holds the force of porous zones and fans
// linear about its first velocity, as Newton's method does, with their stiffness in the wall
// coefficient. kernels/zones/resistance.h has the symbols.
//
// Functions are collective unless they say otherwise, and do nothing without the zones they need.
#pragma once

#include "multigrid/coarse_ib.h"
#include "multigrid/jump_transfer.h"
#include "zones/zones.h"

typedef struct {
  Field stiffness[AXES], openness[AXES], scratch; // single
  double free_rate;
  JumpTransfer jumps; // to the next coarser level, for the openness
  Field frame_velocity[AXES], spin[AXES];
} ZoneLevel;

typedef struct {
  const Zones *zones;
  const IBHierarchy *ib_levels;
  int count; // of the levels that carry the flow; 0 if no zone acts on it
  ZoneLevel *levels;
  bool has_force, is_porous;
} ZoneLevels;

// The finest of `ib_levels` must have wall coefficients of its own. Not collective.
Status zone_levels_create(ZoneLevels *levels, const Zones *zones, const IBHierarchy *ib_levels,
                          int count, Arena *arena, Error *error);

// Call it once, after the geometry is coarsened.
void zone_levels_start(const ZoneLevels *levels);

// Adds the zones' present stiffness to the wall coefficients of all levels.
void zone_levels_add_stiffness(const ZoneLevels *levels);

// Adds to the finest level's source what the stiffness takes from a velocity, which in the cut-cell
// form is the fluid's own. `wall_coeff` is that of the walls alone. Not collective.
void zone_levels_return_drag(const ZoneLevels *levels, const Field wall_coeff[AXES],
                             const Field velocity[AXES], const Field source[AXES]);

// The next two need a porous zone.

// Restricts the momentum residual of level n. A porous face counts by its openness, or the large
// residual of a small error in it would drive the free fluid beside it. Follow it with
// level_gather. The halo of `fine` must be current.
void zone_levels_restrict_residual(const ZoneLevels *levels, int n, const Field fine[AXES],
                                   const Field coarse[AXES]);

// to = openness times the finest level's residual, which then measures the velocity's error alike
// everywhere. Not collective.
void zone_levels_weigh_residual(const ZoneLevels *levels, const Field residual[AXES],
                                const Field to[AXES]);
