// Writes a simulation's results into its output folder, each at the steps at which it is due. All
// functions but recorder_create and recorder_release are collective.
//
// HDF5 files are flushed to the disk, named and indexed in the background, in the order in which
// they were written. After a failure there, no later file gets its name.
#pragma once

#include "checkpoint/checkpoint.h"
#include "formats/csv_table.h"
#include "output/probe_columns.h"
#include "output/snapshots.h"
#include "output/summary.h"
#include "run/simulation.h"
#include "surface/files.h"

typedef struct {
  const char *output;
  Simulation *simulation;
  const Flow *flow;        // the simulation's
  JobQueue disk;           // on rank 0
  int64_t checkpoint_jobs; // how many of its jobs complete the last checkpoint
  History history;
  Snapshots snapshots, *slices;
  SurfaceFiles surfaces;
  Field *means; // of each variable; borrowed from the workspace while the statistics are written
  double *mean_probes, *force_row, *scalar_flows, *mean_scalar_flows;
  Load *mean_loads;
  PartLoad *mean_part_loads;
  double *part_flows, *mean_part_flows;
  CsvTable history_file, probes_file, forces_file, results_file; // on rank 0
  ProbeColumns probe_columns;                                    // on rank 0
  int64_t checkpoint_count;    // for the queue: an upper bound, or 0 before its first checkpoint
  HaloTraffic earlier_traffic; // of the earlier launches of this run
  uint64_t seed;               // as in a checkpoint's header
  bool has_checkpoint;         // whether the run has ever written one into this folder

  // Checkpoints hold these two: the steps of the last row and of the last snapshot that were due,
  // or -1. Any later row or snapshot was written after the checkpoint, or only because the run
  // ended. A run that continues removes those, but keeps the final snapshot of a complete run.
  int64_t last_row, last_snapshot;
  double *result_row;
  int64_t *has_result_rows; // for each result, in checkpoints: whether its column is its own
} Recorder;

// Call it after simulation_build. It registers its checkpoint state, and touches no file. Not
// collective: agree on the status.
Status recorder_create(Recorder *recorder, const char *output, Simulation *simulation,
                       Error *error);

// Rolls the folder back to the present step, and marks it as running. It archives the results of a
// complete run. `stored` is the resolved case of the checkpoint that the run continues, or "".
Status recorder_open(Recorder *recorder, const char *stored, Summary *summary, Error *error);

// Writes what is due at the present step. At the last step, the tables' rows are always due.
Status recorder_record(Recorder *recorder, bool is_last, Error *error);

// Writes the snapshot, slices, surfaces and lines of the last step.
Status recorder_record_end(Recorder *recorder, Error *error);

// Writes a checkpoint unless [checkpoint] keep is 0, and removes the oldest ones beyond that
// number. A checkpoint of a solution that may be blowing up does not count towards it.
Status recorder_checkpoint(Recorder *recorder, bool is_last, Error *error);

// Waits until all files are on the disk, or fails with the cause of a failure in the background.
Status recorder_wait(Recorder *recorder, Error *error);

// Call it after recorder_wait. Fills in the flow's results, and writes the summary. If the run has
// ended without diverging, it writes the time averages too.
Status recorder_summarise(Recorder *recorder, Summary *summary, Error *error);

void recorder_release(Recorder *recorder);
