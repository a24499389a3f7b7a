// The steady condition for backflow through an outlet that gives a scalar no value.
//
// With a zero gradient, fluid enters with the value that it already has. Only diffusion against the
// flow then sets the level of an eddy that the outlet cuts, and that falls off exponentially with
// the Peclet number, so the steady equation is all but singular. Backflow therefore carries the
// bulk (mixing-cup) mean of what leaves by the same outlet from the same region of fluid:
//
//   phi_b = sum(Q phi) / sum(Q),   over the faces whose volume flow Q is outward
//
// If no more enters than leaves, backflow then brings in no more of an error's square than the
// outflow removes, which the steady solver's error bound assumes.
//
// An outlet that serves as an inlet takes the mean of all that leaves the region, as in a closed
// loop. But if its inflow touches a surface with a value, it keeps the zero gradient: diffusion
// across the flow then fixes a fully developed profile. These rules are our own.
#pragma once

#include "scalar/scalars.h"

// Renews the condition on the finest level, for the scalar's present values and the advecting
// `flux`. An outlet whose largest speed is below `least_speed` keeps the zero gradient. Returns
// whether any conductance may have changed. Collective.
bool scalar_update_backflow(const Scalars *scalars, Scalar *scalar, const Field flux[AXES],
                            double least_speed);

// Whether any fluid enters a region by a boundary that gives the scalar a value. Collective.
bool scalar_has_inflow_with_value(const Scalars *scalars, const Scalar *scalar,
                                  const Field flux[AXES], int region);
