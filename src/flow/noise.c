#include "flow/noise.h"

#include <float.h>

// A cycle amplifies the rounding of its input by less than this.
static const double AMPLIFICATION = 30;

RoundingNoise noise_of_rounding(const Flow *flow, double speed) {
  const Case *spec = flow->spec;
  const double inverse_width = sqrt(grid_stiffness(&spec->grid));
  const double pressure = level_largest(&flow->level, flow->variables[PRESSURE]);
  const double links = speed + spec->fluid.viscosity * inverse_width;
  double all_links = links;
  for (int n = 0; n < spec->scalars.count; n++)
    all_links += speed + spec->scalars.items[n].diffusivity * inverse_width;
  return (RoundingNoise){FLT_EPSILON * (speed * all_links + pressure) * inverse_width,
                         AMPLIFICATION * FLT_EPSILON * (speed + pressure / links)};
}
