// The names in an output folder, and which of its files are flowsolve's own. Nothing here is
// collective, unless it says so.
#pragma once

#include "base/arena.h"
#include "base/files.h"
#include "case/case.h"
#include "output/file_names.h"

// `folder`/STEP`extension`
Path folder_step_file(const char *folder, int64_t step, const char *extension);

Path folder_line_file(const char *output, const char *line);

typedef struct {
  int64_t *steps; // rising
  int64_t count;
} StepList;

// The steps of the files STEP.h5, as rank 0 sees them. Collective.
Status folder_list_steps(StepList *list, const World *world, const char *folder, Arena *arena,
                         Error *error);

// Removes the files of the steps from `first` to `last`, and any that were left half written.
Status folder_remove_steps(const char *folder, int64_t first, int64_t last, Error *error);

// Appends the path of each file that flowsolve wrote, ended by a zero byte: checkpoints first, and
// the summary last.
Status folder_list_own_files(const char *output, Text *paths, Error *error);

// Removes those, in that order.
Status folder_remove_own_files(const char *output, Error *error);

// Fails if another program's file has a name that the case needs, other than a step's, or if a
// slice's folder cannot be written.
Status folder_check_room(const char *output, const Case *config, bool is_continued, Error *error);

// Appends the paths of the lines and statistics, which are written only when a run ends.
Status folder_list_last_results(const char *output, Text *paths, Error *error);

// Removes the lines and statistics of the last state, and the files that were left half written.
Status folder_remove_leftovers(const char *output, Error *error);
