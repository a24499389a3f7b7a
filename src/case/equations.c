#include "case/equations.h"

#include <string.h>

Status case_add_equation(Case *config, TransportEquation equation, TransportEquation **added,
                         Error *error) {
  const int count = config->equations.count;
  TransportEquation *items = config->equations.items;
  if ((count & (count - 1)) == 0) { // The list's capacity is a power of two, and it is full.
    TRY_ALLOC(&config->arena, items, max_int(2 * (int64_t)count, 1), error);
    if (count > 0) memcpy(items, config->equations.items, (size_t)count * sizeof *items);
  }
  TRY_ALLOC(&config->arena, equation.conditions, config->surfaces.count, error);
  items[count] = equation;
  *added = &items[count];
  config->equations.items = items;
  config->equations.count++;
  return STATUS_OK;
}
