// Decides where a run starts from: the case's initial state, its own checkpoint, or another's.
// All but restart_seed are collective.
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
  bool removes_results; // on rank 0: whether the folder has any that the run does not continue

  const Options *options;
  const World *world;
  Display *display;
  const char *asker; // the option or key that named another run's checkpoint
  Path folder;       // that the checkpoint is in
  StepList older;    // its checkpoints that are still to be tried
  Arena arena;
} Restart;

// Calls simulation_load. A run that has a checkpoint of its own keeps the defaults that it began
// with.
Status restart_load_case(Simulation *simulation, const Options *options, World *world,
                         Error *error);

// Changes no file. The case takes the nodes of the checkpoint, so that a different C library's tanh
// cannot change a run. Release the arena afterwards, whatever the status.
Status restart_find(Restart *start, const Options *options, const World *world, Display *display,
                    Case *config, Error *error);

// For the header of the run's checkpoints.
uint64_t restart_seed(const Restart *start);

// Reads the checkpoint, if there is one, or else the newest one before it that is not damaged.
Status restart_load(Restart *start, Flow *flow, History *history, const State *state, Error *error);

// Removes the folder's earlier results, unless the run continues them. It refuses if the run has
// been told to end.
Status restart_clear_folder(const Restart *start, Error *error);
