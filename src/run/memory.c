#include "run/memory.h"

#include <math.h>

#include "base/machine.h"
#include "formats/h5fields.h"

// For each cell. The survey's fields last only until the run starts.
static const struct {
  int steady, transient, scalar;
} LEAST_BYTES[PRECISIONS] = {{240, 95, 40}, {205, 56, 28}};
enum { CUT_CELL_BYTES = 28 };

// Halos and coarse levels multiply that by less, even on a thin or strongly stretched grid.
static const double MOST_OVER_LEAST = 30;

// What MPI and HDF5 come to hold once they write.
static const double LIBRARY_BYTES = 4e6, PARALLEL_LIBRARY_BYTES = 8e6;

double cells_of_rank(const Case *config, const World *world) {
  return (double)box_cells(grid_box(&config->grid)) / world->ranks;
}

MemoryNeed memory_bound(const Case *config, const World *world, bool is_most) {
  const Precision precision = config->solver.precision;
  const int each =
      (case_is_steady(config) ? LEAST_BYTES[precision].steady : LEAST_BYTES[precision].transient) +
      LEAST_BYTES[precision].scalar * config->equations.count;
  return (MemoryNeed){cells_of_rank(config, world) * each * (is_most ? MOST_OVER_LEAST : 1),
                      (double)process_used_bytes()};
}

MemoryNeed memory_of_plan(const Case *config, const World *world, const Device *plan,
                          bool has_cut_cells) {
  const double cells = cells_of_rank(config, world),
               cut_cells = config->solids.count > 0 ? CUT_CELL_BYTES * cells : 0;
  const double slab = fmin(SLAB_BYTES, AXES * sizeof(double) * cells);
  const double writing =
      world->ranks > 1 ? 3 * slab + PARALLEL_LIBRARY_BYTES : slab + LIBRARY_BYTES;
  return (MemoryNeed){(double)plan->bytes, (double)process_used_bytes() -
                                               (has_cut_cells ? cut_cells : 0) +
                                               fmax(cut_cells, writing)};
}

static Status compare(double need, double available, const char *wording, const char *where,
                      const Case *config, Error *error) {
  if (need <= available) return STATUS_OK;
  return FAIL(error, STATUS_SYSTEM,
              "%s: these %.0f cells need %s %.3f GB of memory %s, but only %.3f GB are free. Use "
              "fewer cells, or more %s",
              config->cells_origin, (double)box_cells(grid_box(&config->grid)), wording,
              1e-9 * need, where, 1e-9 * fmax(available, 0),
              strstr(where, "GPU") ? "GPUs" : "memory or machines");
}

// What the program holds already is no longer free.
Status memory_check(MemoryNeed need, const char *wording, const Case *config, const World *world,
                    Device *device, Error *error) {
  const bool is_gpu = device->kind == DEVICE_GPU;
  const double on_host = (is_gpu ? 0 : need.device) + need.host,
               held = (double)process_used_bytes();
  const double all_need = world_sum_on_host(world, on_host),
               all_hold = world_sum_on_host(world, held);
  int sharers;
  TRY(world_count_equal(world, device->uuid, sizeof device->uuid, &sharers, error));
  Status status = compare(all_need, (double)machine_free_bytes() + all_hold, wording,
                          "on one machine", config, error);
  if (status == STATUS_OK)
    status = compare(on_host, (double)process_free_bytes() + held, wording,
                     "in one process, under its ulimit -v", config, error);
  if (status == STATUS_OK && is_gpu)
    status = compare(need.device * sharers, (double)device_free_bytes(device), wording,
                     "on one GPU", config, error);
  return world_agree(world, status, error);
}
