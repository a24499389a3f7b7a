// Checkpoints; docs/outputs.md describes the format. Every function is collective.
#pragma once

#include "output/h5file.h"
#include "output/history.h"

enum { CHECKPOINT_FORMAT = 1 };

#define SCALAR_GROUP "state/" SCALAR_STATE

// Totals over all launches of a run, and over its ranks.
typedef struct {
  int64_t exchanges, bytes;
} HaloTraffic;

// Writes STEP.h5 and STEP.xmf in `folder`. `earlier` is the traffic before this launch.
Status checkpoint_write(const char *folder, const Flow *flow, const History *history,
                        HaloTraffic earlier, uint64_t seed, const State *state, Error *error);

// What a checkpoint is of.
typedef struct {
  int64_t step;
  double time;
  const char *problem;
  Grid grid;
  HaloTraffic traffic;
  uint64_t seed; // the contents of the checkpoint that --restart began the run from, or 0

  // Only after reading:
  uint64_t contents; // a hash of the solution's checksums
  const char *resolved;
  double pressure_offset;
} CheckpointHeader;

// Of the members before the seed.
uint64_t checkpoint_header_checksum(const CheckpointHeader *header);

// A damaged or unreadable file gives STATUS_SYSTEM, and one from a later version bad input.
Status checkpoint_read_header(CheckpointHeader *header, const World *world, const char *path,
                              Arena *arena, Error *error);

// Reads the solution into the flow, from either precision; a scalar that it lacks is left as it is.
// With a history, which is for continuing the same problem, it reads that and the rest of the state
// too.
Status checkpoint_read_state(const char *path, Flow *flow, History *history, const State *state,
                             Error *error);

// Tests the checksums of the solution in a checkpoint of any grid.
void checkpoint_verify_solution(H5File *h5, const Grid *stored, const Flow *flow,
                                const State *state);

// The same for its solid shares, if it has them. `like` is a level whose split will do.
void checkpoint_verify_solids(H5File *h5, const Grid *stored, const Level *like);

// These two are not collective.
bool checkpoint_has_solids(const CheckpointHeader *header);
bool checkpoint_has_scalar(const CheckpointHeader *header, const char *name);

// What the stored values of an entry are counted from.
double checkpoint_offset(H5File *h5, const char *entry);

// Whether it has an entry of the solution.
bool checkpoint_has(H5File *h5, const char *entry);

// Whether a checkpoint at the flow's time has the entries of this role. Not collective.
bool checkpoint_holds(const Flow *flow, StateRole role);
