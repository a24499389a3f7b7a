#include "run/memory.h"

#include <math.h>

#include "flow/setup.h"
#include "formats/two_phase.h"
#include "parallel/shared_limits.h"

// These are lower bounds, for each precision. `scalar` is added for each transport equation.
static const struct {
  int steady, transient, scalar;
} MIN_BYTES_PER_CELL[PRECISIONS] = {
    [PRECISION_DOUBLE] = {.steady = 180, .transient = 95, .scalar = 40},
    [PRECISION_SINGLE] = {.steady = 145, .transient = 56, .scalar = 28}};

// The cut-cell geometry takes this much host memory for each cell, but only until the run starts.
// An image adds its wall coefficients and windings, and about as much in lists.
enum { CUT_CELL_BYTES = 28, IMAGE_BYTES = 40 };

// Halos and coarse levels multiply the lower bound by less than this, even on a thin or strongly
// stretched grid.
static const double MAX_OVER_MIN = 40;

// MPI and HDF5 allocate about this much once they write.
static const double LIBRARY_BYTES = 4e6;

double cells_per_rank(const Case *config, const World *world) {
  return (double)box_cells(grid_box(&config->grid)) / world->ranks;
}

double stored_cells_per_rank(const Case *config, const World *world) {
  const int halos = SIDES * flow_halo_depth(config);
  double cells = 1;
  for (const GridAxis *axis = config->grid.axis; axis < config->grid.axis + AXES; axis++)
    cells *= (double)(axis->cells + (axis_is_flat(axis) ? 0 : halos));
  return cells / world->ranks;
}

MemoryNeed memory_bound(const Case *config, const World *world, bool is_upper) {
  const Precision precision = config->solver.precision;
  const int per_cell = (case_is_steady(config) ? MIN_BYTES_PER_CELL[precision].steady
                                               : MIN_BYTES_PER_CELL[precision].transient) +
                       MIN_BYTES_PER_CELL[precision].scalar * config->equations.count;
  return (MemoryNeed){.device = stored_cells_per_rank(config, world) * per_cell *
                                (is_upper ? MAX_OVER_MIN : 1),
                      .host = (double)process_used_bytes()};
}

MemoryNeed memory_of_plan(const Case *config, const World *world, const Device *plan,
                          const Partition *partition, bool has_cut_cells) {
  const double cells = (double)box_cells(partition_box(partition, world->rank)),
               cut_cells = config->solids.count > 0
                               ? (CUT_CELL_BYTES + (case_image(config) ? IMAGE_BYTES : 0)) * cells
                               : 0;
  const double window = fmin(WINDOW_BYTES, AXES * sizeof(double) * cells);
  const double writing = (world->ranks > 1 ? 4 : 2) * window + LIBRARY_BYTES;
  return (MemoryNeed){.device = (double)plan->bytes,
                      .host = (double)process_used_bytes() - (has_cut_cells ? cut_cells : 0) +
                              fmax(cut_cells, writing),
                      .parts = {partition->parts[0], partition->parts[1], partition->parts[2]}};
}

static Status check_fits(double need, double available, const char *qualifier, const char *where,
                         const Case *config, Error *error) {
  if (need <= available) return STATUS_OK;
  return FAIL(error, STATUS_SYSTEM,
              "%s: these %.0f cells need %s %.3f GB of memory %s, but only %.3f GB are free. Use "
              "fewer cells, or more %s",
              config->cells_origin, (double)box_cells(grid_box(&config->grid)), qualifier,
              1e-9 * need, where, 1e-9 * fmax(available, 0),
              strstr(where, "GPU") ? "GPUs" : "memory or machines");
}

typedef struct {
  double need, available;
  bool is_of_group;
} Budget;

// Finds the limit of the machine or of a control group that leaves the least to spare. The need
// includes the memory that is in use already, so that memory counts as available too.
static Status find_tightest(const World *world, double need, double in_use, Budget *tightest,
                            Error *error) {
  const Limits limits = machine_memory_limits("");
  double needs[MOST_LIMITS], uses[MOST_LIMITS];
  TRY(shared_limits_sum(world, &limits, need, needs, error));
  TRY(shared_limits_sum(world, &limits, in_use, uses, error));
  *tightest = (Budget){.available = INFINITY};
  for (int n = 0; n < limits.count; n++) {
    const Limit *limit = &limits.items[n];
    const Budget budget = {needs[n], limit->amount + uses[n], limit->group != WHOLE_MACHINE};
    if (budget.available - budget.need < tightest->available - tightest->need) *tightest = budget;
  }
  return STATUS_OK;
}

Status memory_check(MemoryNeed need, const char *qualifier, const Case *config, const World *world,
                    Device *device, Error *error) {
  const bool is_gpu = device->kind == DEVICE_GPU;
  const double on_host = (is_gpu ? 0 : need.device) + need.host,
               in_use = (double)process_used_bytes();
  Budget host;
  TRY(find_tightest(world, on_host, in_use, &host, error));
  int ranks_on_gpu;
  TRY(world_count_equal(world, device->uuid, sizeof device->uuid, &ranks_on_gpu, error));
  Status status =
      check_fits(host.need, host.available, qualifier,
                 host.is_of_group ? "on one machine, within the limit of the job or container"
                                  : "on one machine",
                 config, error);
  if (status == STATUS_OK)
    status = check_fits(on_host, (double)process_free_bytes() + in_use, qualifier,
                        "in one process, under its ulimit -v", config, error);
  if (status == STATUS_OK && is_gpu)
    status = check_fits(need.device * ranks_on_gpu, (double)device_free_bytes(device), qualifier,
                        "on one GPU", config, error);
  return world_agree(world, status, error);
}
