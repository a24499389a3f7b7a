#include "multigrid/cycle.h"

void cycle_run(const Cycle *cycle, int top) {
  int visits_left[MAX_LEVELS] = {0};
  int level = top;
  do {
    for (; level < cycle->bottom; level++) {
      cycle->descend(cycle->context, level);
      visits_left[level + 1] = cycle->visits[level + 1];
    }
    cycle->solve_bottom(cycle->context, level);
    while (level > top && --visits_left[level] <= 0) cycle->ascend(cycle->context, --level);
  } while (level > top);
}

void cycle_make_w(Cycle *cycle, const Hierarchy *hierarchy, int doublings) {
  int last_doubled = 0;
  for (int level = 1; level < cycle->bottom && doublings > 0; level++) {
    if (3 * hierarchy_cells(hierarchy, level) > hierarchy_cells(hierarchy, last_doubled)) continue;
    cycle->visits[level] = 2;
    last_doubled = level;
    doublings--;
  }
}
