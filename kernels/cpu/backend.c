// Memory and threads on the CPU.
#include "kernels/backend.h"

#include <omp.h>
#include <sys/mman.h>

#include "kernels/cpu/rows.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MIN_CELLS_A_THREAD = 4096 };

static void open_cpu(Device *device, int gpu) {
  (void)gpu;
  snprintf(device->name, sizeof device->name, "CPU");
}

static void *allocate(Device *device, int64_t bytes) {
  (void)device;
  const bool huge = bytes >= HUGE_PAGE;
  void *memory = NULL;
  if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, (size_t)bytes) != 0) return NULL;
#ifdef MADV_HUGEPAGE
  // Only a hint: without it the memory is the same, and slower to reach.
  if (huge) (void)madvise(memory, (size_t)(bytes - bytes % HUGE_PAGE), MADV_HUGEPAGE);
#endif
  return memory;
}

static void release(Device *device, void *memory) {
  (void)device;
  free(memory);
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

// Each thread takes the same rows in every sweep, which are those whose pages it touched first.
static void run_share(RowsFunction *function, const Sweep *sweep, const void *arguments,
                      int64_t rows, Tally *tally) {
  const int64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
  const int64_t first = rows * thread / threads, end = rows * (thread + 1) / threads;
  if (!tally) {
    function(sweep, arguments, first, end, NULL);
    return;
  }
  Tally share = {.sum_count = tally->sum_count, .maximum_count = tally->maximum_count};
  function(sweep, arguments, first, end, &share);
#pragma omp critical
  tally_merge(tally, &share);
}

static bool run(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
                Tally *tally) {
  RowsFunction *function = sweep->precision == PRECISION_DOUBLE
                               ? cpu_rows_double(kernel, sweep->variant)
                               : cpu_rows_single(kernel, sweep->variant);
  if (!function) return false;
  const int64_t rows = box_extent(sweep->box, 1) * box_extent(sweep->box, 2);
  if (device->threads == 1 || rows == 1 ||
      box_cells(sweep->box) < 2 * (int64_t)MIN_CELLS_A_THREAD) {
    function(sweep, arguments, 0, rows, tally);
    return true;
  }
#pragma omp parallel num_threads(device->threads)
  run_share(function, sweep, arguments, rows, tally);
  return true;
}

const Backend *cpu_backend(void) {
  static const Backend backend = {
      open_cpu, allocate, NULL, release, set_bytes, copy_bytes, copy_bytes, wait_for_nothing, run};
  return &backend;
}
