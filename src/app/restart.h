// Decides where a run starts from: the case's initial state, its own checkpoint, or another run's
// checkpoint, which is called a seed. Unless its comment says otherwise, each function is
// collective.
#pragma once

#include "app/display.h"
#include "app/options.h"
#include "checkpoint/checkpoint.h"
#include "output/folder.h"
#include "run/simulation.h"

typedef enum {
  RESTART_NONE,
  RESTART_OWN_CHECKPOINT,
  RESTART_OTHER_RUN,  // --restart
  RESTART_OTHER_GRID, // [initial] from
} RestartKind;

typedef struct {
  RestartKind kind;
  Path path; // of the checkpoint
  CheckpointHeader header;
  bool is_same_problem;
  bool removes_results; // on rank 0: whether the run must remove earlier results

  const Options *options;
  const World *world;
  Display *display;
  const char *requested_by; // the option or key that named another run's checkpoint
  Path folder;              // the checkpoint's folder, or empty if a single file was named
  StepList older;           // that folder's checkpoints that have not been tried
  Arena arena;
} Restart;

// Calls simulation_load. A run that has a checkpoint of its own keeps the defaults that it began
// with.
Status restart_load_case(Simulation *simulation, const Options *options, World *world,
                         Error *error);

// Finds the checkpoint, and checks it against the case. It changes no file. The case takes the
// nodes of the checkpoint, so that a different C library's tanh cannot change a run. Release the
// arena afterwards, whatever the status.
Status restart_find(Restart *restart, const Options *options, const World *world, Display *display,
                    Case *config, Error *error);

// Gives the checksum of the run's seed, or 0, for the header of its checkpoints. Not collective.
uint64_t restart_seed(const Restart *restart);

// Replaces a damaged checkpoint by the newest sound one before it. On entry, `error` describes the
// damage.
Status restart_fall_back(Restart *restart, const Case *config, Error *error);

// Turns damage in another run's checkpoint into bad input. Not collective.
Status restart_refuse_seed(const Restart *restart, Status status, Error *error);
