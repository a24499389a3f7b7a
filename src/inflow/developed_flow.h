// The developed flow through the openings of a map, as at the end of a long, straight duct:
//
//   div((nu + nu_t) grad(u)) = -G,   u = 0 on the rim
//
// An opening is turbulent if the run has a turbulence model and its own Reynolds number is above
// 2300. Its eddy viscosity is then that of the law of the wall at the distance d from the rim,
// divided by 1 + 2 d / delta, for the largest distance delta. That is the form of Blackadar (1962),
// and the factor 2 gives the core about the eddy viscosity that it has with RANS models.
//
// Nothing here is collective, and every rank finds the same bits.
#pragma once

#include "inflow/opening_map.h"

typedef struct {
  const OpeningMap *map;
  double *friction_velocities; // for each opening; 0 if it is laminar
  double *slopes;              // for each node, u / (mean u) over the law of the wall
} DevelopedFlow;

// Solves for the openings whose patch has `profile = developed`. `speeds` has the mean speed of
// each opening of the map.
Status developed_flow_create(DevelopedFlow *flow, const OpeningMap *map, const double *speeds,
                             Arena *arena, Error *error);

// The speed at a point, over the mean. The mean of that is 1 to within the error
// of the grid.
double developed_flow_shape(const DevelopedFlow *flow, MapPoint point);

typedef struct {
  double kinetic_energy, eddy_viscosity;
} DevelopedTurbulence;

// The turbulence at a point of any opening with a rim, if its flow were developed at this mean
// speed. It needs no solution, and is zero in a laminar opening.
DevelopedTurbulence developed_turbulence(const Case *config, MapPoint point, double speed);
