// Headers in src/ hold these types of the kernels for a variable viscosity.
#pragma once

#include "kernels/momentum/types.h"

// The effective viscosity, molecular plus modelled, in single precision.
typedef struct {
  Field centres; // zero in solids and outside the box
  // On the low faces of the momentum control volumes, by component and then by the face's axis. It
  // is zero where a wall or the box's boundary parts the two velocities.
  Field faces[AXES][AXES];
} Viscosities;

// The wall layer reaches this many cells from a wall, to the centre of the second cell. Inside it
// the law of the wall replaces the turbulence model; see kernels/viscous/wall_layer.h.
#define LAYER_CELLS 1.5

// All of these fields are in single precision.
typedef struct {
  Field distance; // from the centroid of a cell's fluid to the nearest wall
  Field depth;    // in cells below the layer's edge, so negative outside; at least -LAYER_CELLS
  // The wall stress is the velocity at a distance d, divided by wall_resistance + d resistivity.
  // Both are zero where the stress is that of the cell's own viscosity.
  Field wall_resistance, resistivity;
  Field bending;   // the viscosity times the wall's curvature along the flow
  Field roughness; // of the nearest wall; only for the k-epsilon model
} LayerFields;

// A cell in the wall layer, or next to it.
typedef struct {
  int32_t at[AXES];
  int32_t corner[AXES]; // the lowest of the eight cells around the sample point
  float weights[1 << AXES];
  float mean_distance, geometric_distance; // two weighted means of those cells' wall distances
  float thickness, half_cell;              // along the normal, of the layer and of the first cell
  float normal[AXES], wall_velocity[AXES];
  float curvature[AXES][AXES]; // the gradient of the normal, which is positive on a convex wall
  float roughness;
  float area; // of the wall in this cell
  int32_t surface;
} LayerCell;

// The law of the wall at the layer's edge.
typedef struct {
  double friction_velocity; // u_tau
  double velocity_scale;    // u*, which does not vanish where the flow separates
  double origin;            // the distance by which roughness shifts the law's origin
  double eddy_viscosity, shear_rate;
} WallState;

// A velocity face that a wall drags.
typedef struct {
  int32_t at[AXES];
  float area;     // of the wall, per unit of the control volume
  float distance; // of the face's fluid from the wall
} DraggedFace;

// A velocity face near an inlet or an outlet of a solid.
typedef struct {
  int32_t at[AXES];
  float normal[AXES];
  float wall_coeff; // the viscous conductance to an inlet, over the viscosity
  int32_t opening;
  bool is_inlet;
} OpenMomentumFace;

// What enters an opening of an outlet.
typedef struct {
  double weight, speed; // of the given profile, and its mean
} OutletInflow;

// One surface's part in the drag of a face.
typedef struct {
  int32_t at[AXES];
  int32_t axis;
  int64_t entry;       // of the face among its component's DraggedFaces
  double volume;       // the control volume, times this surface's share of the drag
  double foot[AXES];   // where the shear acts
  double middle[AXES]; // of the surface
} DragShare;

// The momentum equation of kernels/viscous/momentum.h. The `velocity` of `common` is the fluid's
// volume flux per whole area, and its source includes the drag of moving walls.
typedef struct {
  Momentum common;
  Field fluid_velocity[AXES];
  Viscosities viscosities;
  bool has_closed_values; // whether closed faces hold the velocity that passes through them
} CutMomentum;

// The fields that a model's viscosity comes from and goes to.
typedef struct {
  LayerFields layer;
  Field strain_rate; // single
  Field eddy;
  Field viscosity; // single; Viscosities.centres
  double molecular;
} LawFields;

typedef struct {
  CutMomentum equation;
  SimplecFields work;
  Damping damping;
} CutSimplec;
