// Writes and reads checkpoints, whose format docs/outputs.md describes. A function is collective
// unless its comment says otherwise.
#pragma once

#include "formats/h5file.h"
#include "output/history.h"

enum { CHECKPOINT_FORMAT = 1 };

#define SCALAR_GROUP "state/" SCALAR_STATE

// These are totals over all launches of a run, and over its ranks.
typedef struct {
  int64_t exchanges, bytes;
} HaloTraffic;

// Writes STEP.h5 and STEP.xmf in `folder`. `earlier` is the traffic before this launch.
Status checkpoint_write(const char *folder, const Flow *flow, const History *history,
                        HaloTraffic earlier, uint64_t seed, const State *state, Error *error);

// The header identifies the problem and the step of a checkpoint.
typedef struct {
  int64_t step;
  double time;
  const char *problem;
  Grid grid;
  HaloTraffic traffic;
  uint64_t seed; // After --restart this is that checkpoint's `contents`, and otherwise 0.

  // Only checkpoint_read_header sets the members below.
  uint64_t contents; // This is a hash of the solution's checksums.
  const char *resolved;
  double pressure_offset;
} CheckpointHeader;

// The checksum covers the members before `seed`. This function is not collective.
uint64_t checkpoint_header_checksum(const CheckpointHeader *header);

// A damaged or unreadable file gives STATUS_SYSTEM, and one of a later format STATUS_BAD_INPUT.
Status checkpoint_read_header(CheckpointHeader *header, const World *world, const char *path,
                              Arena *arena, Error *error);

// Reads the solution into the flow, from either precision. A scalar that the checkpoint lacks keeps
// its values. To continue the same problem, pass a history: the function then reads the history and
// the solver's state too.
Status checkpoint_read_state(const char *path, Flow *flow, History *history, const State *state,
                             Error *error);

// Verifies the checksums of the solution in a checkpoint of any grid.
void checkpoint_verify_solution(H5File *h5, const Grid *stored, const Flow *flow,
                                const State *state);

// Verifies the checksum of the solid fractions, if the checkpoint has them. They are read with the
// same split as `flow_level`.
void checkpoint_verify_solids(H5File *h5, const Grid *stored, const Level *flow_level);

// These two functions are not collective.
bool checkpoint_has_solids(const CheckpointHeader *header);
bool checkpoint_has_scalar(const CheckpointHeader *header, const char *name);

// Returns the offset that must be added to the stored values of an entry.
double checkpoint_offset(H5File *h5, const char *entry);

// Tells whether the checkpoint has this entry of the solution.
bool checkpoint_has_entry(H5File *h5, const char *entry);

// Tells whether a checkpoint at the flow's time stores the entries of this role. This function is
// not collective.
bool checkpoint_stores_role(const Flow *flow, StateRole role);
