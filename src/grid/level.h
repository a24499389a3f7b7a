// One rank's part of one grid: its cells, their layout and metrics, and its halo exchanges.
#pragma once

#include "grid/metrics.h"
#include "kernels/device.h"
#include "kernels/sweep.h"
#include "parallel/exchange.h"

typedef struct {
  Grid grid;
  AxisEnds ends[AXES];
  Partition partition;
  bool replicated; // every rank holds and computes all cells, and `partition` only shares out
                   // the work of filling them from the level above
  int halo_depth;
  int velocity_depth; // the layers of it that momentum needs
} LevelShape;

enum { MAX_HALO_DEPTH = 2 };

typedef struct {
  LevelShape shape;
  World *world;
  Device *device;
  Box owned;
  Layout layout;
  Metrics metrics[PRECISIONS];
  Exchange *halo[MAX_HALO_DEPTH]; // for each depth from 1
  Exchange *gather;               // on a replicated level

} Level;

Status level_create(Level *level, const LevelShape *shape, World *world, Device *device,
                    Arena *arena, Error *error);

// This rank's share of grid_points.
Box level_points(const Level *level, int staggered);

// The same for `box`, which is this rank's cells or its level_restriction_box.
Box level_points_of(const Level *level, Box box, int staggered);

// The high face of an axis is stored beyond the last cell. These add that layer to the rank's
// cells, or to `box`, if the face is open: on the staggered axis or, for WITH_BOUNDARY, on all.
Box level_unknowns(const Level *level, int staggered);
Box level_unknowns_of(const Level *level, Box box, int staggered);

// Whether this rank has all cells along the axis, as all others then do.
bool level_is_unsplit(const Level *level, int axis);

bool level_is_open(const Level *level);

// The rank's faces that lie on one face of the box; there may be none.
Box level_boundary_faces(const Level *level, int axis, int side);

// A new field whose values are not set.
Field level_field(const Level *level, Precision precision);
void level_fields(const Level *level, Precision precision, Field *fields, int count);

// New fields of zeros.
void level_cleared_fields(const Level *level, Precision precision, Field *fields, int count);

// A sweep over the cells of both colours that this rank owns.
Sweep level_sweep(const Level *level, Precision precision);

void level_fill_box(const Level *level, Box box, const Field *fields, int count, double value);

// These take in the halo.
void level_fill(const Level *level, const Field *fields, int count, double value);
void level_copy(const Level *level, const Field *from, const Field *to, int count);

// The stored cells beyond one wall; empty if there are none.
Box level_ghost_box(const Level *level, int axis, int side);

void level_clear_open_ghosts(const Level *level, Field field);

// Brings the first `depth` layers of the halo up to date, for fields of one precision. Collective.
void level_exchange(const Level *level, const Field *fields, int count, int depth);

// Plans an exchange of that many layers. Not collective.
Status level_plan_exchange(const Level *level, Exchange **exchange, RoutePlan layers,
                           int cell_bytes, Arena *arena, Error *error);

// A box in parts, so that an exchange can go on during the work on most of it.
typedef struct {
  Box edges[AXES * SIDES]; // what lies within some depth of another rank; some are empty
  Box core;
} OverlapBoxes;

OverlapBoxes level_split_for_overlap(const Level *level, Box box, int depth);

// The cells that this rank fills from the level above: on a replicated level only a share of its
// own, which level_gather then hands to all ranks (collective). Elsewhere that does nothing.
Box level_restriction_box(const Level *level);
void level_gather(const Level *level, const Field *fields, int count);

// Completes a reduction over the level's cells on all ranks. Collective.
Reduction level_combine(const Level *level, Reduction reduced);

// The largest magnitude in the cells of a field, or at its grid_points; or NaN. Collective.
double level_largest(const Level *level, Field field);
double level_largest_of(const Level *level, Field field, int staggered);
