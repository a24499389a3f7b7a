// Memory and threads on the CPU.
#include "kernels/cpu/backend.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernels/backend.h"
#include "kernels/fields/tiles.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MIN_CELLS_A_THREAD = 4096 };
enum { BAND_CELLS = 16384, LEAST_BAND_ROWS = 16 };

typedef struct {
  double stamps[MOST_STAMPS];
  char *workspaces; // WORKSPACE_BYTES for each thread
} State;

static void *allocate(Device *device, int64_t bytes, bool is_pinned) {
  (void)device, (void)is_pinned;
  const bool huge = bytes >= HUGE_PAGE;
  void *memory = NULL;
  if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, (size_t)bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
  // This is only a hint. Without it the memory is the same, but slower to reach.
  if (huge) (void)madvise(memory, (size_t)(bytes - bytes % HUGE_PAGE), MADV_HUGEPAGE);
#endif
  return memory;
}

static void release(Device *device, void *memory, bool is_pinned) {
  (void)device, (void)is_pinned;
  free(memory);
}

static void open_cpu(Device *device, int gpu) {
  (void)gpu;
  snprintf(device->name, sizeof device->name, "CPU");
  State *state = device->backend_state = malloc(sizeof *state);
  if (state)
    state->workspaces = allocate(device, (int64_t)device->threads * WORKSPACE_BYTES, false);
  if (!state || !state->workspaces)
    device_fail(device, "out of memory for %d threads", device->threads);
}

static void close_cpu(Device *device) {
  State *state = device->backend_state;
  free(state->workspaces);
  free(state);
}

static void set_bytes(Device *device, void *memory, int byte, int64_t bytes) {
  (void)device;
  memset(memory, byte, (size_t)bytes);
}

static void copy_bytes(Device *device, void *to, const void *from, int64_t bytes) {
  (void)device;
  memcpy(to, from, (size_t)bytes);
}

static void wait_for_nothing(Device *device) { (void)device; }

static void take_stamp(Device *device, int stamp) {
  ((State *)device->backend_state)->stamps[stamp] = omp_get_wtime();
}

static double seconds_after(Device *device, int stamp) {
  const double *stamps = ((State *)device->backend_state)->stamps;
  return stamps[stamp + 1] - stamps[stamp];
}

typedef struct {
  ThreadFunction *function;
  const Sweep *sweep;
  const void *arguments;
  char *workspaces;
} Job;

static void run_part(const Job *job, int thread, int threads, Reduction *result) {
  job->function(job->sweep, job->arguments, thread, threads,
                job->workspaces + (int64_t)thread * WORKSPACE_BYTES, result);
}

static void run_in_team(const Job *job, Reduction *result) {
  if (!result) {
    run_part(job, omp_get_thread_num(), omp_get_num_threads(), NULL);
    return;
  }
  Reduction part = {.sum_count = result->sum_count, .maximum_count = result->maximum_count};
  run_part(job, omp_get_thread_num(), omp_get_num_threads(), &part);
#pragma omp critical
  reduction_merge(result, &part);
}

void cpu_run_threads(Device *device, ThreadFunction *function, const Sweep *sweep,
                     const void *arguments, Reduction *result) {
  const Job job = {function, sweep, arguments, ((State *)device->backend_state)->workspaces};
  const int64_t cells = box_cells(sweep->box);
  if (device->threads == 1 || cells == box_extent(sweep->box, 0) ||
      cells < 2 * (int64_t)MIN_CELLS_A_THREAD) {
    run_part(&job, 0, 1, result);
    return;
  }
#pragma omp parallel num_threads(device->threads)
  run_in_team(&job, result);
}

typedef struct {
  RowsFunction *function;
  const void *arguments;
} Rows;

// The box is swept in bands along y, narrow enough that a stencil finds the planes below it in the
// cache. Each thread takes the same rows in every sweep, which are those whose pages it touched
// first.
static void run_bands(const Sweep *sweep, const void *arguments, int thread, int threads,
                      void *workspace, Reduction *result) {
  (void)workspace;
  const Rows *kernel = arguments;
  const Box box = sweep->box;
  const int64_t height = box_extent(box, 1), planes = box_extent(box, 2);
  const int64_t rows_a_band = max_int(BAND_CELLS / max_int(box_extent(box, 0), 1), LEAST_BAND_ROWS);
  const int64_t bands = planes > 2 ? divide_up(height, rows_a_band) : 1;
  Sweep band = *sweep;
  for (int64_t n = 0; n < bands; n++) {
    band.box = box_with_range(box, 1, box.lo[1] + height * n / bands,
                              box.lo[1] + height * (n + 1) / bands);
    const int64_t rows = box_extent(band.box, 1) * planes;
    kernel->function(&band, kernel->arguments, rows * thread / threads,
                     rows * (thread + 1) / threads, result);
  }
}

// The first of the boxes from `lo` up to `hi` that ends after a count of cells.
static int64_t box_with_cell(const Tiles *tiles, int64_t lo, int64_t hi, int64_t cell) {
  while (lo < hi) {
    const int64_t middle = (lo + hi) / 2;
    if (tiles->cells_before[middle + 1] <= cell)
      lo = middle + 1;
    else
      hi = middle;
  }
  return lo;
}

// The threads get equal shares of the cells in the layers that the sweep meets.
static void run_tiles(const Sweep *sweep, const void *arguments, int thread, int threads,
                      void *workspace, Reduction *result) {
  (void)workspace;
  const Rows *kernel = arguments;
  const Tiles *tiles = sweep->tiles;
  const int64_t *before = tiles->cells_before;
  const int64_t first = tiles->first_box[tiles_layer_of(tiles, sweep->box.lo[2])],
                end = tiles->first_box[tiles_layer_of(tiles, sweep->box.hi[2] - 1) + 1];
  const int64_t from = before[first] + (before[end] - before[first]) * thread / threads,
                to = before[first] + (before[end] - before[first]) * (thread + 1) / threads;
  Sweep part = *sweep;
  for (int64_t n = box_with_cell(tiles, first, end, from); n < end && before[n] < to; n++) {
    for (int axis = 0; axis < AXES; axis++) {
      part.box.lo[axis] = max_int(tiles->boxes[n].lo[axis], sweep->box.lo[axis]);
      part.box.hi[axis] = min_int(tiles->boxes[n].hi[axis], sweep->box.hi[axis]);
    }
    if (box_cells(part.box) == 0) continue;
    const int64_t rows = box_extent(part.box, 1) * box_extent(part.box, 2),
                  cells = before[n + 1] - before[n];
    kernel->function(&part, kernel->arguments,
                     from > before[n] ? rows * (from - before[n]) / cells : 0,
                     to < before[n + 1] ? rows * (to - before[n]) / cells : rows, result);
  }
}

void cpu_run_rows(Device *device, RowsFunction *function, const Sweep *sweep, const void *arguments,
                  Reduction *result) {
  cpu_run_threads(device, sweep->tiles ? run_tiles : run_bands, sweep, &(Rows){function, arguments},
                  result);
}

static bool run(Device *device, KernelRunner *runner, const Sweep *sweep, const void *arguments,
                Reduction *result) {
  return runner(device, sweep, arguments, result);
}

const Backend *cpu_backend(void) {
  static const Backend backend = {open_cpu,   close_cpu,    allocate,         release,
                                  set_bytes,  copy_bytes,   wait_for_nothing, run,
                                  take_stamp, seconds_after};
  return &backend;
}
