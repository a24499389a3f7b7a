// One launch of the program, from a case file to its results.
#pragma once

#include "app/restart.h"
#include "output/lock.h"
#include "run/memory.h"
#include "run/recorder.h"

typedef struct {
  const Options *options;
  World *world;
  Display *display;
  double launched; // on the world's clock

  Case config;
  int parts[AXES];
  FolderLock lock; // on rank 0
  Restart restart;
  Device device;
  Error why_no_gpu;
  Storage storage;
  Flow flow;
  Solver solver;
  Recorder recorder;

  StepReport report;
  Summary summary;
  int64_t first_step; // of this launch
  bool has_warned_of_walls, has_noted_unstable_steps;
  double inlet_mismatch; // at time 0
} Run;

// Runs the case or, for --check, describes it. Collective, and all ranks get the same status. The
// run comes with its first four members set, and the rest zero.
Status run_case(Run *run, Error *error);

// Solves from the flow's step to the end, and writes what is due. Collective.
Status run_to_the_end(Run *run, Error *error);

// Sets the summary's outcome if the flow as it stands ends the run.
void run_judge(Run *run);

// The exit status for the summary's outcome, with its message.
Status run_exit_status(const Run *run, Error *error);
