#include "parallel/tasks.h"

#include <omp.h>

enum { CELLS_OF_A_BATCH = 2048 };

typedef LIST_OF(char) AnyList;

// What one batch has added to one list of its thread, and where that belongs in the whole list.
typedef struct {
  int64_t first, count, place;
  int thread;
} Stretch;

typedef struct {
  const Tasks *tasks;
  int64_t batches;
  int lists;
  Stretch *stretches; // for each batch and list; NULL if one thread appends to the lists themselves
} Team;

static void *list_in(const Team *team, void *worker, int n) {
  return (char *)worker + ((char *)team->tasks->lists[n].list - (char *)team->tasks->worker);
}

static AnyList load_list(const void *list) {
  AnyList loaded;
  memcpy(&loaded, list, sizeof loaded);
  return loaded;
}

static void store_list(void *list, AnyList stored) { memcpy(list, &stored, sizeof stored); }

static void run_batch(const Team *team, void *worker, int64_t batch) {
  const Tasks *tasks = team->tasks;
  Stretch *stretches = team->stretches ? team->stretches + batch * team->lists : NULL;
  for (int n = 0; stretches && n < team->lists; n++)
    stretches[n] =
        (Stretch){load_list(list_in(team, worker, n)).count, .thread = omp_get_thread_num()};
  const int64_t first = batch * tasks->batch_size;
  tasks->task(worker, tasks->context,
              (Batch){first, min_int(first + tasks->batch_size, tasks->count)});
  for (int n = 0; stretches && n < team->lists; n++)
    stretches[n].count = load_list(list_in(team, worker, n)).count - stretches[n].first;
}

// Lengthens a whole list, and gives each stretch its place there.
static void make_room(const Team *team, int n) {
  const TaskList *own = &team->tasks->lists[n];
  AnyList whole = load_list(own->list);
  int64_t count = whole.count;
  for (int64_t batch = 0; batch < team->batches; batch++) {
    Stretch *stretch = &team->stretches[batch * team->lists + n];
    stretch->place = count;
    count += stretch->count;
  }
  if (count > whole.capacity)
    whole.items = list_resized(whole.items, count, &whole.capacity, own->item_bytes);
  whole.out_of_memory |= count > whole.capacity;
  if (count <= whole.capacity) whole.count = count;
  store_list(own->list, whole);
}

// All threads call it, and each moves its own stretches.
static void gather_list(const Team *team, void *worker, int n) {
  const TaskList *shared = &team->tasks->lists[n];
  const AnyList own = load_list(list_in(team, worker, n));
  if (own.out_of_memory) {
#pragma omp critical
    {
      AnyList whole = load_list(shared->list);
      whole.out_of_memory = true;
      store_list(shared->list, whole);
    }
  }
#pragma omp barrier
#pragma omp single
  make_room(team, n);
  const AnyList whole = load_list(shared->list);
  const int thread = omp_get_thread_num();
  const int64_t bytes = (int64_t)shared->item_bytes;
  for (int64_t batch = 0; batch < team->batches; batch++) {
    const Stretch *stretch = &team->stretches[batch * team->lists + n];
    if (stretch->thread == thread && stretch->count > 0 &&
        stretch->place + stretch->count <= whole.count)
      memcpy(whole.items + stretch->place * bytes, own.items + stretch->first * bytes,
             (size_t)(stretch->count * bytes));
  }
  free(own.items);
}

static void work(const Team *team) {
  const Tasks *tasks = team->tasks;
  max_align_t worker[tasks->worker_bytes / sizeof(max_align_t) + 1];
  if (tasks->worker) memcpy(worker, tasks->worker, tasks->worker_bytes);
  for (int n = 0; team->stretches && n < team->lists; n++)
    store_list(list_in(team, worker, n), (AnyList){0});
#pragma omp barrier
#pragma omp for schedule(monotonic : dynamic)
  for (int64_t batch = 0; batch < team->batches; batch++) run_batch(team, worker, batch);
  for (int n = 0; n < team->lists; n++) {
    if (team->stretches)
      gather_list(team, worker, n);
    else
      store_list(tasks->lists[n].list, load_list(list_in(team, worker, n)));
  }
}

int tasks_thread_count(void) { return omp_get_max_threads(); }

// The team has all threads or one, since OpenMP ends the threads that a smaller team leaves out.
// Without memory for the stretches, one thread does the work.
void tasks_run(Tasks tasks) {
  Team team = {&tasks, divide_up(tasks.count, tasks.batch_size)};
  while (team.lists < MOST_TASK_LISTS && tasks.lists[team.lists].list) team.lists++;
  bool is_shared = team.batches > 1 && omp_get_max_threads() > 1;
  if (is_shared && team.lists > 0) {
    team.stretches = calloc((size_t)(team.batches * team.lists), sizeof *team.stretches);
    is_shared = team.stretches;
  }
#pragma omp parallel if (is_shared)
  work(&team);
  free(team.stretches);
}

Tasks tasks_over_rows(Box box, Tasks tasks) {
  tasks.count = box_cells(box) > 0 ? box_extent(box, 1) * box_extent(box, 2) : 0;
  tasks.batch_size = divide_up(CELLS_OF_A_BATCH, max_int(box_extent(box, 0), 1));
  return tasks;
}
