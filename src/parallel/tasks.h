// Loops whose items are shared among the rank's threads, in batches. What the items add to lists
// ends up in their own order, so no result depends on the number of threads.
#pragma once

#include "base/box.h"
#include "base/list.h"

// The items with first <= index < end.
typedef struct {
  int64_t first, end;
} Batch;

// `worker` is the thread's own, and `context` is shared. A task must not start tasks, call MPI or
// use a device.
typedef void Task(void *worker, void *context, Batch batch);

typedef struct {
  void *list; // any LIST_OF
  size_t item_bytes;
} TaskList;

#define TASK_LIST(list)                                                                            \
  { (list), sizeof *(list)->items }

enum { MOST_TASK_LISTS = 6 };

typedef struct {
  Task *task;
  void *context;
  int64_t count, batch_size; // of items
  // Each thread works on a copy of this struct, if there is one. Tasks may append to the `lists`,
  // which are members of it, and read only what their own batch has added. All other changes to the
  // copies are lost.
  void *worker;
  size_t worker_bytes;
  TaskList lists[MOST_TASK_LISTS];
} Tasks;

// How many threads share tasks.
int tasks_thread_count(void);

// A lack of memory is recorded in the lists.
void tasks_run(Tasks tasks);

// Returns the tasks with a box's rows along x as their items.
Tasks tasks_over_rows(Box box, Tasks tasks);

// As FOR_EACH_CELL, for the rows of one batch of tasks_over_rows.
#define FOR_EACH_CELL_OF_BATCH(at, box, batch)                                                     \
  for (int64_t row_of_batch = (batch).first; row_of_batch < (batch).end; row_of_batch++)           \
    for (int64_t at[AXES] = {(box).lo[0],                                                          \
                             (box).lo[1] + row_of_batch % max_int(box_extent((box), 1), 1),        \
                             (box).lo[2] + row_of_batch / max_int(box_extent((box), 1), 1)};       \
         (at)[0] < (box).hi[0]; (at)[0]++)

#define OPENMP(directive) _Pragma(#directive)

// As FOR_EACH_CELL, for a statement that changes only its own cell. The threads share the planes.
#define FOR_EACH_CELL_IN_THREADS(at, box)                                                          \
  OPENMP(omp parallel for schedule(dynamic) if (box_extent((box), 2) > 1))                         \
  for (int64_t plane = (box).lo[2]; plane < (box).hi[2]; plane++)                                  \
    FOR_EACH_CELL(at, box_with_range((box), 2, plane, plane + 1))
