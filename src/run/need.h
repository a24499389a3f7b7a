// How much memory a run needs, and whether there is that much. Only need_check is collective.
#pragma once

#include "case/case.h"
#include "kernels/device.h"

// Bytes of one rank.
typedef struct {
  double device; // the fields
  double host;   // what the program holds besides, at its peak
} Need;

// The mean over the ranks.
double cells_of_rank(const Case *spec, const World *world);

// A rough one that takes no time. With `is_most` it is never too low, and otherwise never too high.
Need need_bound(const Case *spec, const World *world, bool is_most);

// From a run that has taken its memory on a planning device. `is_surveyed` says whether the process
// holds the survey of the solids.
Need need_of_plan(const Case *spec, const World *world, const Device *plan, bool is_surveyed);

// All ranks get the same status. `wording` goes before the amount that is needed.
Status need_check(Need need, const char *wording, const Case *spec, const World *world,
                  Device *device, Error *error);
