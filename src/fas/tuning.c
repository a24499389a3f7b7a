#include "fas/tuning.h"

// For cavities, plain channels and periodic boxes.
static const SolverTuning ENCLOSED_FLOW = {
    .max_coarse_central = 1, .fmg_coarsest_cycles = 1, .max_speed_up = 1};

// A separated flow needs more upwinding on the coarse levels. Without upwinding, its initial guess
// can be a vortex street.
static const SolverTuning SEPARATED_FLOW = {.max_coarse_central = 0.7,
                                            .scales_bottom_steps = true,
                                            .projects_initial_velocity = true,
                                            .is_fmg_upwind = true,
                                            .fmg_coarsest_cycles = 10,
                                            .delays_acceleration = true,
                                            .max_speed_up = 100};

// A flow may separate behind a solid or a zone, at an inlet or outlet, or where a no-slip wall
// ends.
static bool may_separate(const Case *config) {
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &config->faces[n / SIDES][n % SIDES];
    if (face_has(face, boundary_is_no_slip) && face_has(face, boundary_is_free_slip)) return true;
  }
  return config->solids.count > 0 || case_has_boundary(config, boundary_is_permeable) ||
         case_has_zone(config, zone_acts_on_flow);
}

SolverTuning solver_tuning_choose(const Case *config) {
  SolverTuning tuning = may_separate(config) ? SEPARATED_FLOW : ENCLOSED_FLOW;
  tuning.tries_porous_step = case_image(config) && !case_has_variable_viscosity(config) &&
                             !case_is_buoyant(config, NO_AXIS) &&
                             !case_has_zone(config, zone_acts_on_flow);
  return tuning;
}
