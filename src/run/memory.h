// Estimates the memory that a run needs, and checks that it is free. Only memory_check is
// collective.
#pragma once

#include "case/case.h"
#include "kernels/device.h"
#include "parallel/partition.h"

// With more cells on a rank than this, the geometry alone may exhaust the memory.
enum { LARGE_RANK_CELLS = 1 << 26 };

// The amounts are in bytes, for one rank.
typedef struct {
  double device;   // the fields
  double host;     // the peak of everything else
  int parts[AXES]; // the ranks along each axis that a plan is for; zeros in a bound
} MemoryNeed;

// Gives the mean over the ranks.
double cells_per_rank(const Case *config, const World *world);

// Likewise, with the halos of the whole box, which a slender one mostly consists of.
double stored_cells_per_rank(const Case *config, const World *world);

// Gives a rough upper or lower bound, from the cell count alone.
MemoryNeed memory_bound(const Case *config, const World *world, bool is_upper);

// Gives the need of a run that has been allocated on a planning device. `has_cut_cells` says
// whether the process holds the cut-cell geometry at present.
MemoryNeed memory_of_plan(const Case *config, const World *world, const Device *plan,
                          const Partition *partition, bool has_cut_cells);

// Checks the machine, the process limit and the GPU. All ranks get the same status. In the message,
// `qualifier` comes before the amount that is needed.
Status memory_check(MemoryNeed need, const char *qualifier, const Case *config, const World *world,
                    Device *device, Error *error);
