#include "parallel/shared_limits.h"

#include <stdlib.h>

typedef struct {
  Limits limits;
  double demand;
} Claim;

static bool is_under(const Limits *limits, uint64_t group) {
  for (int n = 0; n < limits->count; n++)
    if (limits->items[n].group == group) return true;
  return false;
}

Status shared_limits_sum(const World *world, const Limits *limits, double demand,
                         double sums[MOST_LIMITS], Error *error) {
  void *gathered;
  TRY(world_gather_on_host(world, &(Claim){*limits, demand}, sizeof(Claim), &gathered, error));
  const Claim *claims = gathered;
  for (int n = 0; n < limits->count; n++) {
    sums[n] = 0;
    for (const Claim *claim = claims; claim < claims + world->host_ranks; claim++)
      if (is_under(&claim->limits, limits->items[n].group)) sums[n] += claim->demand;
  }
  free(gathered);
  return STATUS_OK;
}
