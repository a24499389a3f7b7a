// How much memory a run needs, and whether there is that much. Only memory_check is collective.
#pragma once

#include "case/case.h"
#include "kernels/device.h"

// With more cells on a rank than this, the geometry alone may exhaust the memory.
enum { LARGE_RANK_CELLS = 1 << 26 };

// Bytes of one rank.
typedef struct {
  double device; // the fields
  double host;   // what the program holds besides, at its peak
} MemoryNeed;

// The mean over the ranks.
double cells_of_rank(const Case *config, const World *world);

// A rough one that takes no time. With `is_most` it is never too low, and otherwise never too high.
MemoryNeed memory_bound(const Case *config, const World *world, bool is_most);

// From a run that has taken its memory on a planning device. `has_cut_cells` says whether the
// process holds the survey of the solids.
MemoryNeed memory_of_plan(const Case *config, const World *world, const Device *plan,
                          bool has_cut_cells);

// All ranks get the same status. `wording` goes before the amount that is needed.
Status memory_check(MemoryNeed need, const char *wording, const Case *config, const World *world,
                    Device *device, Error *error);
