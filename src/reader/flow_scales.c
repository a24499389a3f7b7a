#include "reader/flow_scales.h"

#include <math.h>

FlowScales estimate_flow_scales(const Case *config) {
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++) {
    speed = fmax(speed, fabs(config->fluid.bulk_velocity[axis]));
    for (int n = 0; n < config->surfaces.count; n++) {
      double value = 0;
      const double origin[AXES] = {0};
      formula_evaluate(config->surfaces.items[n].velocity[axis], origin, 0, &value, &(Error){0});
      speed = fmax(speed, fabs(value));
    }
  }
  return (FlowScales){speed > 0 ? speed : 1, grid_shortest_side(&config->grid)};
}
