// A Level is one rank's subdomain of one grid: its cells, their memory layout and metrics, and its
// halo exchanges. The finest grid and each coarse grid of multigrid have one.
#pragma once

#include "grid/metrics.h"
#include "kernels/device.h"
#include "kernels/sweep.h"
#include "parallel/exchange.h"

typedef struct {
  Grid grid;
  AxisEnds ends[AXES];
  Partition partition;
  // A replicated level is stored and computed whole on every rank. Its `partition` then divides
  // only the work of restricting to it.
  bool replicated;
  bool has_outlet_cells; // whether a solid has an outlet, whose cells have a given pressure
  int halo_depth;
  int velocity_depth;             // the halo layers that the momentum equation needs
  const struct SweptCells *swept; // see grid/tiling.h; NULL unless the grid is mostly solid
} LevelShape;

enum { MAX_HALO_DEPTH = 2 };

typedef struct {
  LevelShape shape;
  World *world;
  Device *device;
  Box owned;
  Layout layout;
  Metrics metrics[PRECISIONS];
  Exchange *halo[MAX_HALO_DEPTH]; // halo[n] exchanges n + 1 layers
  Exchange *gather;               // only on a replicated level
  const Tiles *tiles;             // or NULL, if all cells are always swept
} Level;

Status level_create(Level *level, const LevelShape *shape, World *world, Device *device,
                    Arena *arena, Error *error);

// This rank's part of grid_points.
Box level_points(const Level *level, int staggered);

// The part of grid_points that belongs to `box`, which is `owned` or level_restriction_box.
Box level_points_of(const Level *level, Box box, int staggered);

// The points at which a variable is an unknown: the rank's cells, or `box`, plus the high boundary
// faces where they are open, since those faces are stored one index past the last cell. The layer
// is added on the staggered axis, or for WITH_BOUNDARY on all axes.
Box level_unknowns(const Level *level, int staggered);
Box level_unknowns_of(const Level *level, Box box, int staggered);

// The rank's cells, plus the layer that holds the high boundary faces of the domain.
Box level_all_faces(const Level *level);

// Whether every rank has all cells along the axis.
bool level_is_unsplit(const Level *level, int axis);

// Whether the domain has an open face or outlet cells, which fixes the pressure level.
bool level_is_open(const Level *level);

// The rank's faces that lie on one side of the domain; there may be none.
Box level_boundary_faces(const Level *level, int axis, int side);

// These allocate fields on the device, and leave them uninitialised.
Field level_field(const Level *level, Precision precision);
void level_fields(const Level *level, Precision precision, Field *fields, int count);

// Allocates fields of zeros.
void level_cleared_fields(const Level *level, Precision precision, Field *fields, int count);

// A sweep over the cells of both colours that this rank owns. While a solver works, it skips the
// tiles that lie deep in solid, where all fields therefore keep the values of the set-up.
Sweep level_sweep(const Level *level, Precision precision);

void level_fill_box(const Level *level, Box box, const Field *fields, int count, double value);

// These two include the halo and the ghost cells.
void level_fill(const Level *level, const Field *fields, int count, double value);
void level_copy(const Level *level, const Field *from, const Field *to, int count);

// The rank's ghost cells beyond one side of the domain; there may be none.
Box level_ghost_box(const Level *level, int axis, int side);

// Sets the ghost cells of all open faces to zero.
void level_clear_open_ghosts(const Level *level, Field field);

// Updates the first `depth` layers of the halo, for fields of one precision. Collective.
void level_exchange(const Level *level, const Field *fields, int count, int depth);

// Plans a custom exchange. The caller sets only `depth` and `deep_halo` in `layers`. Not
// collective.
Status level_plan_exchange(const Level *level, Exchange **exchange, RoutePlan layers,
                           int cell_bytes, Arena *arena, Error *error);

// A box, split so that communication can overlap the computation on its core.
typedef struct {
  Box edges[AXES * SIDES]; // they cover the cells within `depth` of another rank; some are empty
  Box core;
} OverlapBoxes;

OverlapBoxes level_split_for_overlap(const Level *level, Box box, int depth);

// The cells that this rank computes in a restriction. On a replicated level they are only a part of
// the grid, which level_gather (collective) then sends to all ranks. On other levels they are the
// rank's own cells, and level_gather does nothing.
Box level_restriction_box(const Level *level);
void level_gather(const Level *level, const Field *fields, int count);

// Combines the ranks' partial reductions, as MPI_Allreduce does. Collective.
Reduction level_combine(const Level *level, Reduction partial);

// The maximum norm of a field over its cells, or over its grid_points; NaN if any is. Collective.
double level_largest(const Level *level, Field field);
double level_largest_of(const Level *level, Field field, int staggered);
