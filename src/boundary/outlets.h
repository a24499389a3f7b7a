// The case's outlets; kernels/momentum/outlets.h has their condition.
#pragma once

#include "base/interval.h"
#include "boundary/head_gaps.h"
#include "boundary/subcritical.h"
#include "kernels/momentum/types.h"

// An outlet or, if its pressure varies in space, its part on one face of the box. Pressures here
// are over density, and less the datum.
typedef struct {
  const Boundary *outlet;
  Outlet args;      // without fields; its given pressure is 0 unless that is a constant
  int64_t *members; // among the faces of the openings
  int64_t count;
  Interval pressures; // that the formula gives, on all ranks
} OutletList;

typedef struct {
  const Level *level;
  OutletList *lists;
  int count;
  double lowest_pressure, highest_pressure; // that the formulas give
  Openings openings;
  HydrostaticHead head;
  HeadGaps gaps;
  Subcritical subcritical;
  bool varies; // whether any face has a pressure besides a constant one
  bool depend_on_time;
  double *of_formula; // for each face: the pressure, unless that is a constant
  double *earlier;    // and that with the head, as the last stage had it
} Outlets;

// Not collective. Call outlets_release afterwards, whatever the status.
Status outlets_create(Outlets *outlets, const InletFluxes *inlets, Arena *arena, Error *error);
void outlets_release(Outlets *outlets);

// Call before the rest. Collective.
void outlets_start(Outlets *outlets);

// Evaluates the formulas, after the inflows. Follow it with outlets_balance. Collective, and all
// ranks get the same status.
Status outlets_evaluate(Outlets *outlets, double time, Error *error);

// The pressure that a run starts from: the first outlet's, or 0. Not collective.
double outlets_first_pressure(const Outlets *outlets);

// Renews the hydrostatic head for these values of the scalars, and sets the pressure beyond the
// outlets if that varies. Collective.
void outlets_balance(const Outlets *outlets, const Field *scalars, const Field velocity[AXES],
                     Field pressure);

// Sets that pressure for a Runge-Kutta stage, to present + lead (present - that of the stage
// before). It then has the weights of the body force that it balances. Not collective.
void outlets_extrapolate(const Outlets *outlets, double lead, const Field velocity[AXES],
                         Field pressure);

// Settles how much of its kinetic energy backflow pays for: all where more leaves an outlet than
// enters, and none where nothing leaves, so that a pressure difference can drive a flow. But the
// energy that comes in free must not exceed what goes out and the pressures' work, or a jet would
// feed itself. Collective.
void outlets_update_backflow_factor(const Outlets *outlets, const Field velocity[AXES]);

// Not collective.
void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure);

// Completes a velocity whose halo is current, on any level. `aperture` may have no data. Not
// collective.
void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]);
