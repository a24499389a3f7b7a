#include "timestep/tuning.h"

static const TransientTuning CLOSED_BOX = {.sudden_start_factor = 1, .has_exact_start = true};

static const TransientTuning OPEN_BOX = {.sudden_start_factor = 20, .has_exact_start = true};

static const TransientTuning IMMERSED_BOUNDARY = {
    .sudden_start_factor = 20, .first_diffusion_number = 0.25, .has_narrow_passages = true};

// A variable viscosity has implicit wall drag at the box's walls too.
static const TransientTuning DRAGGING_BOX = {.sudden_start_factor = 20,
                                             .first_diffusion_number = 0.25};

TransientTuning transient_tuning(const Flow *flow) {
  if (flow->models.viscosity.variable && flow->config->solids.count == 0) return DRAGGING_BOX;
  if (flow->bc.has_ib) return IMMERSED_BOUNDARY;
  return level_is_open(&flow->domain.level) ? OPEN_BOX : CLOSED_BOX;
}
