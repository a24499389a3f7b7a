// The value that backflow carries in through an outlet; src/scalar/backflow.h has the condition.
// Both kernels run over the list of one boundary's faces, and skip those of other regions of fluid.
#pragma once

#include "kernels/scalar/transport.h"

typedef struct {
  Sweep grid;
  ScalarBoundaryFace *list;
  Field value, velocity[AXES];
  ScalarCoefficients coeffs;
  Field region;  // single
  float number;  // of the region
  bool is_mixed; // whether backflow carries `mean`, or else the inner value
  double mean;
} OutletBackflow;

enum {
  OUTLET_INFLOW,
  OUTLET_DIRICHLET_INFLOW, // the part that enters cells with a Dirichlet condition
  OUTLET_OUTFLOW,
  OUTLET_SCALAR_OUTFLOW,
  OUTLET_FLOW_SUMS
};

// Whether the scalar diffuses between a cell and a surface that has a value.
INLINE bool has_dirichlet_link(const ScalarCoefficients *coeffs, Cell cell) {
  bool has_link = load_single(coeffs->wall_coeff, cell) > 0;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      has_link |= metric(INSIDE, face, axis) == 0 &&
                  load_single(coeffs->conductance[axis], face) > (float)CONDUCTING;
    }
  }
  return has_link;
}

// The volume that leaves through a boundary face per unit time.
INLINE double outlet_face_flow(const OutletBackflow *args, ScalarBoundaryFace bc_face, Cell cell) {
  if (bc_face.axis == NO_AXIS) {
    const double gain = bc_face.is_permeable ? (double)divergence(args->velocity, cell) : 0;
    return bc_face.outflow - gain * (double)control_volume(cell, NO_AXIS);
  }
  const Cell face = moved(cell, bc_face.axis, bc_face.side);
  return outward(bc_face.side) * (double)load(args->velocity[bc_face.axis], face) *
         (double)control_volume(cell, NO_AXIS) / (double)metric(WIDTH, cell, bc_face.axis);
}

// The maximum is the largest speed through a face.
INLINE void outlet_scalar_flows_cell(const OutletBackflow *args, Cell entry, int variant,
                                     Terms *terms) {
  (void)variant;
  const ScalarBoundaryFace bc_face = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, bc_face.at);
  const double flow =
      is_in_region(args->region, args->number, cell) ? outlet_face_flow(args, bc_face, cell) : 0;
  terms->sums[OUTLET_INFLOW] = flow < 0 ? -flow : 0;
  terms->sums[OUTLET_DIRICHLET_INFLOW] =
      flow < 0 && has_dirichlet_link(&args->coeffs, cell) ? -flow : 0;
  terms->sums[OUTLET_OUTFLOW] = flow > 0 ? flow : 0;
  terms->sums[OUTLET_SCALAR_OUTFLOW] = flow > 0 ? flow * (double)load(args->value, cell) : 0;
  terms->maxima[0] = bc_face.axis == NO_AXIS ? 0
                                             : flow * (double)metric(WIDTH, cell, bc_face.axis) /
                                                   (double)control_volume(cell, NO_AXIS);
}

// The transport kernels read the condition from the conductance and the ghost cell, and
// scalar_flows reads it from the list.
INLINE void set_backflow_cell(const OutletBackflow *args, Cell entry, int variant) {
  (void)variant;
  ScalarBoundaryFace *bc_face = &args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, bc_face->at);
  if (bc_face->axis == NO_AXIS || !is_in_region(args->region, args->number, cell)) return;
  bc_face->is_given = args->is_mixed && outlet_face_flow(args, *bc_face, cell) < 0;
  bc_face->value = bc_face->is_given ? (Real)args->mean : 0;
  store(args->value, moved(cell, bc_face->axis, outward(bc_face->side)), (Real)bc_face->value);
  store_single(args->coeffs.conductance[bc_face->axis], moved(cell, bc_face->axis, bc_face->side),
               bc_face->is_given ? (float)CONVECTED_ONLY : 0);
}
