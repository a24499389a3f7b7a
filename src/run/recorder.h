// Decides what is written when. All but recorder_create and recorder_release are collective.
#pragma once

#include "checkpoint/checkpoint.h"
#include "formats/csv_table.h"
#include "output/probe_columns.h"
#include "output/snapshots.h"
#include "output/summary.h"
#include "run/simulation.h"

typedef struct {
  const char *output;
  Simulation *simulation;
  const Flow *flow; // the simulation's
  History history;
  Snapshots snapshots, *slices;
  Field *means; // of each variable; borrowed from the workspace while the statistics are written
  double *mean_probes, *force_row, *scalar_flows, *mean_scalar_flows;
  Load *mean_loads;
  CsvTable history_file, probes_file, forces_file; // on rank 0
  ProbeColumns probe_columns;                      // on rank 0
  int64_t checkpoints; // how many the folder has at most, or 0 before this launch has written one
  HaloTraffic earlier_traffic;
  uint64_t seed;       // as in a checkpoint's header
  bool has_checkpoint; // whether this folder has ever had one of the run

  // State: the steps of the last row and snapshot that were due, or -1. Later ones were written
  // only because the run had ended, or after its checkpoint, and go when it continues, but for the
  // snapshot of a complete run.
  int64_t last_row, last_snapshot;
} Recorder;

// Adds its entries to the flow's state, and touches no file. Not collective: agree on the status.
Status recorder_create(Recorder *recorder, const char *output, Simulation *simulation,
                       Error *error);

// Takes the folder back to what it held at the flow's step, and marks it as running. The results
// of a complete run are kept. `stored` is the resolved case of the checkpoint that the run
// continues, or "".
Status recorder_open(Recorder *recorder, const char *stored, Summary *summary, Error *error);

// Writes what is due at the flow's step. At the last one, the rows of the tables always are.
Status recorder_record(Recorder *recorder, bool is_last, Error *error);

// Writes the snapshot, slices and lines of the last step.
Status recorder_record_end(Recorder *recorder, Error *error);

// Writes one unless `keep` is 0, and then removes those beyond `keep`. A doubtful one does not
// count.
Status recorder_checkpoint(Recorder *recorder, bool is_last, Error *error);

// Fills in the figures of the flow, and writes the summary; at an orderly end, the statistics too.
Status recorder_summarise(Recorder *recorder, Summary *summary, Error *error);

void recorder_release(Recorder *recorder);
