// The rules for the length of a time step. They work on numbers alone.
#pragma once

#include "case/case.h"

// An automatic step has collapsed if it is this share of the time that has passed.
#define COLLAPSED_STEP 1e-9

// A step is stretched by up to this factor, so that no sliver is left before a stop.
#define LONGEST_STRETCH 1.25

// At obstacles and the edges of outlets, a start from rest is this much quicker than the driving
// suggests.
#define START_CAUTION 20

// Inverse times.
typedef struct {
  double convection; // the Courant number over dt
  double explicit;   // dt times this must stay below 1 for explicit diffusion to be stable
  double driving;    // as `convection`, for the speeds that walls and forces are about to cause
  double eddies;     // as `explicit`, for the eddy viscosity alone, which is never implicit
} Rates;

typedef struct {
  double dt;
  double until;        // the time at its end
  double natural;      // dt before it was fitted to a stop
  double formula_time; // `until`, or just before it if a formula switches there
  double whole_dt;     // dt, or that of the step which this is a part of
  bool is_implicit;
  double implicitness; // then 0.5, for Crank-Nicolson; more in a step so long that that would ring
  bool is_stiff;       // whether anything that diffuses may need to be implicit
  bool is_startup;     // whether such a long step is fully implicit, and extrapolates no pressure
} Step;

// The viscous response to a sudden change is over long before such a step ends.
INLINE bool timestep_is_very_long(Step step) { return step.implicitness > 0.5; }

// The largest Courant number that is stable without the help of diffusion.
double timestep_stable_courant(const Case *config);

// The weights that make Rates.explicit from sum(|u| / h) and sum(1 / h^2).
double timestep_convection_weight(const Case *config);
double timestep_diffusion_weight(const Case *config); // for each unit of diffusivity
double timestep_eddy_weight(const Case *config);

// Of the viscosity and the scalars'.
double timestep_largest_diffusivity(const Case *config);

// dt times the fastest rate of decay; explicit diffusion is unstable above 2.5.
double timestep_diffusion_number(const Case *config, double diffusivity, double dt);

// From the largest components of any wall's velocity, and of the acceleration.
double timestep_driving_rate(const Case *config, const double speed[AXES],
                             const double acceleration[AXES]);

// `previous` is the natural length of the step before, or 0. An automatic one may be infinite.
double timestep_natural_length(const Case *config, Rates rates, double previous);

// To 15 digits, so that seventeen steps of 0.1 end at 1.7.
double timestep_tidied(double time);

// A step that comes near the stop, which is the end time or a switch, is fitted to it.
Step timestep_fit(const Case *config, Rates rates, double time, double natural, double stop);

// A share of a step. Its `until` and `formula_time` stay those of the whole.
Step timestep_part(const Case *config, Step step, double fraction);

// For a step after a sudden change.
void timestep_make_startup(Step *step);

// Whether the pressure must be iterated together with the implicit diffusion of this step, and
// whether that may be so in any step of the case.
bool timestep_needs_coupling(const Case *config, Step step, bool has_ib);
bool timestep_may_need_coupling(const Case *config, bool has_ib);

// That of a quantity in a step, or 0 if its diffusion is explicit.
double timestep_implicitness(const Case *config, Step step, double diffusivity,
                             Convection convection);
