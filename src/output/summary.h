// summary.json: the outcome of a run, for scripts. Nothing here is collective.
#pragma once

#include "base/list.h"
#include "measure/loads.h"
#include "measure/totals.h"

// A summary begins with these bytes, which mark the file as flowsolve's.
#define SUMMARY_SIGNATURE "{\n  \"program\": \"flowsolve\",\n"

typedef enum {
  OUTCOME_RUNNING,
  OUTCOME_CONVERGED,
  OUTCOME_FINISHED,
  OUTCOME_STOPPED,
  OUTCOME_NOT_CONVERGED,
  OUTCOME_DIVERGED,
  OUTCOME_UNKNOWN,
} Outcome;

typedef struct {
  double total, setup, solve, output;
} Seconds;

typedef LIST_OF(Probe) ProbeList;

// What a summary gives both for the last state and for the mean over time.
typedef struct {
  double mean_velocity[AXES], driving_acceleration[AXES];
  const double *probe_values; // as the sampler gives them
  const Load *loads;          // for each surface
  const double *scalar_flows; // for each surface and then each scalar
} Figures;

typedef struct {
  Outcome outcome;
  const char *message; // of a run that diverged, or NULL
  const char *reason;  // NULL while running
  bool has_checkpoint;
  uint64_t digest;
  FlowTotals totals;
  Figures last, mean;
  const ProbeList *probe_columns;
  const double *areas; // of the surfaces
  const Load *pressure_responses;
  double averaged_time; // 0 if there is no mean
  Seconds seconds;
  double pressure_cycles, bytes_per_cell;
} Summary;

Status summary_write(const char *output, const Flow *flow, const Summary *summary, Error *error);

// What the folder's summary says; OUTCOME_UNKNOWN if it has none.
Status summary_read_outcome(const char *output, Outcome *outcome, int64_t *step, Error *error);

// Changes the folder's summary to say that the run has written a checkpoint.
Status summary_note_checkpoint(const char *output, Error *error);

// How a run relates to the one whose summary is in the folder.
typedef struct {
  bool was_killed_early; // before its first checkpoint
  bool is_same_problem;
} Predecessor;

Status summary_read_predecessor(const char *output, const Case *config, Predecessor *predecessor,
                                Error *error);

// Appends the names of its lines, each ended by a zero byte.
Status summary_read_lines(const char *output, Text *names, Error *error);

// Appends the labels and positions of its `probe_columns`. The labels are kept in the arena.
Status summary_read_probe_columns(const char *output, ProbeList *columns, Arena *arena,
                                  Error *error);
