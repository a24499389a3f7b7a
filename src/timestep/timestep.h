// The limits on the length of a time step, and the choice between explicit and implicit diffusion.
// These functions read no fields, and are not collective. Sums are over the axes, h is a cell's
// width, and alpha is the largest diffusivity, the viscosity included.
#pragma once

#include "case/case.h"

// An automatic step has collapsed if it is below this fraction of the time.
#define COLLAPSED_STEP 1e-9

// A step is stretched by up to this factor, so that no very short step is left before a stop.
#define LONGEST_STRETCH 1.25

// Inverse times, each the largest over the cells. The weights w are those of timestep_*_weight.
typedef struct {
  double convection;     // sum(|u| / h), which is the Courant number over dt
  double explicit;       // w_c sum(|u| / h) + w_d alpha sum(1 / h^2); it limits explicit diffusion
  double forcing;        // as `convection`, for the speeds that walls and forces are about to cause
  double eddy_diffusion; // w_e nu_t sum(1 / h^2); for an eddy flux that is never implicit
  double viscous;        // the fastest rate of decay by a variable viscosity, or 0 without one
  double zones;          // the fastest rate at which the zones' forces change the velocity
} Rates;

typedef struct {
  double dt;
  double nominal_dt;   // dt before the step was fitted to a stop
  double full_dt;      // dt or, in a substep, that of the whole step
  double t_end;        // the time at the end of the step
  double formula_time; // t_end, or just before it if a formula switches there
  // The weight of the new time in the diffusion of momentum: 0 if it is explicit, 1/2 for
  // Crank-Nicolson, and up to 1 in a step so long that Crank-Nicolson would oscillate.
  double theta;
  bool is_implicit; // whether theta > 0
  bool is_stiff;    // whether explicit diffusion of some variable may be unstable
  bool is_startup;  // whether it follows a sudden change; see timestep_make_startup
} Step;

// Whether the viscous response to a sudden change is over long before the step ends.
INLINE bool timestep_is_very_long(Step step) { return step.theta > 0.5; }

// The largest Courant number that is stable without the help of diffusion.
double timestep_stable_courant(const Case *config);

// The weights w_c, w_d and w_e in Rates.
double timestep_convection_weight(const Case *config);
double timestep_diffusion_weight(const Case *config);
double timestep_eddy_weight(const Case *config);

// The weight with which Rates.viscous enters Rates.explicit.
double timestep_viscous_weight(void);

// Returns alpha.
double timestep_largest_diffusivity(const Case *config);

// 4 diffusivity dt sum(1 / h^2), which is dt times the fastest rate of decay. Explicit diffusion is
// unstable above 2.51.
double timestep_diffusion_number(const Case *config, double diffusivity, double dt);

// sum(U / h + sqrt(A / h)), for the largest components U of the boundary velocities and A of the
// acceleration, and the mean h of each axis.
double timestep_forcing_rate(const Case *config, const double speed[AXES],
                             const double acceleration[AXES]);

// The case's fixed dt, or the automatic one, which may be infinite. `previous` is the nominal dt of
// the step before, or 0 at the start.
double timestep_nominal_dt(const Case *config, Rates rates, double previous);

// Shortens an automatic step where the accuracy of solids that conduct needs it. `previous` is 0 at
// the start and after a sudden change.
double timestep_limit_for_conductors(const Case *config, double dt, double previous);

// Rounds to 15 digits, so that seventeen steps of 0.1 end at 1.7.
double timestep_round_time(double time);

// Makes the step that begins at `time`. If it comes near `stop`, which is the end time or a switch,
// it is stretched or shortened to end there.
Step timestep_fit(const Case *config, Rates rates, double time, double nominal_dt, double stop);

// A fraction of a step. Its t_end and formula_time stay those of the whole step.
Step timestep_substep(const Case *config, Step step, double fraction);

// Marks a step that follows a sudden change. If it is very long, it becomes a backward-Euler step,
// which damps the shortest waves (as in Rannacher, Numer. Math. 43, 1984), and extrapolates no
// pressure.
void timestep_make_startup(Step *step);

// Whether the pressure must be iterated together with the implicit diffusion of this step; see
// rk3/pressure_coupling.h.
bool timestep_needs_coupling(const Case *config, Step step, bool has_narrow_passages);

// Whether any step of the case may need the coupling.
bool timestep_may_need_coupling(const Case *config, bool has_narrow_passages);

// Step.theta for a variable with this diffusivity and convection scheme.
double timestep_theta(const Case *config, Step step, double diffusivity, Convection convection);
