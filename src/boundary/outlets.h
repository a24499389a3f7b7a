// Pressure outlets. The pressure in an outlet's ghost cells, over density, is
//
//   p = p_case + hydrostatic head - b u_n^2 / 2 where fluid enters,    0 <= b <= 1
//
// With the backflow factor b = 1, backflow enters at a fixed total pressure, as with OpenFOAM's
// totalPressure condition. The rule that chooses b is our own, and follows no publication.
// kernels/momentum/outlets.h has the kernels.
#pragma once

#include "base/interval.h"
#include "boundary/head_gaps.h"
#include "boundary/patch_outlets.h"
#include "boundary/subcritical.h"
#include "kernels/momentum/types.h"

// An outlet or, if its pressure varies in space, its part on one face of the box or on a solid. All
// pressures here are divided by the density, and counted from the case's pressure offset.
typedef struct {
  const Boundary *outlet;
  Outlet args;      // without fields; its pressure is 0 unless the formula is a constant
  int64_t *members; // indices into the faces of the openings
  int64_t count;
  bool has_cells;     // whether it includes the outlet's cells on a solid
  Interval pressures; // the range of the formula, on all ranks
} OutletList;

typedef struct {
  const Level *level;
  OutletList *lists;
  int count;
  double lowest_pressure, highest_pressure; // of all the formulas
  Openings openings;
  PatchOutlets on_solids;
  HydrostaticHead head;
  HeadGaps gaps;
  Subcritical subcritical;
  bool varies; // whether any face's pressure is more than a constant
  bool depend_on_time;
  double *of_formula; // for each face, the formula's value unless that is a constant
  double *earlier;    // for each face, that value plus the head at the previous stage
} Outlets;

// Not collective. Call outlets_release afterwards, whatever the status.
Status outlets_create(Outlets *outlets, const InletFluxes *inlets, const OpenCellLists *open_cells,
                      Arena *arena, Error *error);
void outlets_release(Outlets *outlets);

// Call this before the functions below. Collective.
void outlets_start(Outlets *outlets);

// Evaluates the pressure formulas. Call it after inlets_evaluate, and follow it with
// outlets_balance. Collective, and all ranks get the same status.
Status outlets_evaluate(Outlets *outlets, double time, Error *error);

// Returns the initial pressure of a run: the first outlet's, or 0. Not collective.
double outlets_first_pressure(const Outlets *outlets);

// Updates the hydrostatic head for these scalars, and sets the ghost pressure if that varies.
// Collective.
void outlets_balance(const Outlets *outlets, const Field *scalars, const Field velocity[AXES],
                     Field pressure);

// Sets the ghost pressure of a Runge-Kutta stage to p + lead (p - p of the previous stage). It then
// has the same stage weights as the body force that it balances. Collective.
void outlets_extrapolate(const Outlets *outlets, double lead, const Field velocity[AXES],
                         Field pressure);

// Computes each outlet's backflow factor from its outflow and inflow, as b = min(Q_out / Q_in, 1).
// So eddies pass a net outlet stably, and a pure inflow keeps its static pressure. With several
// outlets, b is at least 1 - (E_out + W) / E_in, where E is the flux of kinetic energy through all
// outlets and W the work of their pressure differences. Otherwise a jet could feed itself.
// Collective.
// `fan_power`, over the density, may drive a flow in as a difference of pressures does.
void outlets_update_backflow_factor(const Outlets *outlets, const Field velocity[AXES],
                                    double fan_power);

// Sets the pressure in the ghost cells, and in the outlets' cells on solids. Collective.
void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure);

// Fills the outlets' ghosts of a velocity whose halo is current, on any level. `aperture` may have
// no data. Not collective.
void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]);
