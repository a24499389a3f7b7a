// Decides where a run starts from: the case's initial state, its own checkpoint, or another's.
// All but origin_seed are collective.
#pragma once

#include "output/checkpoint.h"
#include "output/folder.h"
#include "run/display.h"
#include "run/options.h"

typedef enum {
  ORIGIN_INITIAL,
  ORIGIN_OWN_CHECKPOINT,
  ORIGIN_SEED,       // --restart
  ORIGIN_OTHER_GRID, // [initial] from
} OriginKind;

typedef struct {
  OriginKind kind;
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
} Origin;

// As case_load. A run that has a checkpoint of its own keeps the defaults that it began with.
Status origin_read_case(Case *spec, const Options *options, const World *world, Error *error);

// Changes no file. The case takes the nodes of the checkpoint, so that a different C library's tanh
// cannot change a run. Release the arena afterwards, whatever the status.
Status origin_find(Origin *origin, const Options *options, const World *world, Display *display,
                   Case *spec, Error *error);

// For the header of the run's checkpoints.
uint64_t origin_seed(const Origin *origin);

// Reads the checkpoint, if there is one, or else the newest one before it that is not damaged.
Status origin_load(Origin *origin, Flow *flow, History *history, Error *error);

// Removes the folder's earlier results, unless the run continues them. It refuses if the run has
// been told to end.
Status origin_clear_folder(const Origin *origin, Error *error);
