// The header and the entries of a checkpoint, whose format docs/outputs.md describes.
#pragma once

#include "formats/h5file.h"
#include "output/history.h"

enum { CHECKPOINT_FORMAT = 1 };

#define SCALAR_GROUP "state/" SCALAR_STATE

// These are totals over all launches of a run, and over its ranks.
typedef struct {
  int64_t exchanges, bytes;
} HaloTraffic;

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

// Tells whether a checkpoint at the flow's time stores the entries of this role. This function is
// not collective.
bool checkpoint_stores_role(const Flow *flow, StateRole role);
