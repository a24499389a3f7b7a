// Subgrid-scale models of the eddy viscosity in a large-eddy simulation. Without a wall model it is
// zero on the domain's boundary and in cut cells, so walls have the molecular stress alone. g is
// the velocity gradient.
#pragma once

#include "kernels/gradients.h"
#include "kernels/models/sgs_stress.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

#define WALE_CONSTANT 0.325
#define VREMAN_CONSTANT 0.07

// The WALE model (Nicoud & Ducros 1999), where S is the symmetric part of g, and D is the traceless
// symmetric part of g g:
//
//   nu = (C size)^2 (D:D)^(3/2) / ((S:S)^(5/2) + (D:D)^(5/4))
INLINE Real wale_model(Real g[AXES][AXES], Real size_squared) {
  Real square[AXES][AXES], strain = 0, deviation = 0;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) square[i][j] = g[i][0] * g[0][j] + g[i][1] * g[1][j] + g[i][2] * g[2][j];
  }
  const Real third = (square[0][0] + square[1][1] + square[2][2]) * (Real)(1.0 / 3);
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) {
      const Real s = HALF * (g[i][j] + g[j][i]);
      const Real d = HALF * (square[i][j] + square[j][i]) - (i == j ? third : 0);
      strain += s * s;
      deviation += d * d;
    }
  }
  const Real norm = square_root(deviation);
  const Real below = strain * strain * square_root(strain) + deviation * square_root(norm);
  return (Real)(WALE_CONSTANT * WALE_CONSTANT) * size_squared * deviation * norm /
         (below > 0 ? below : 1);
}

// Vreman's (2004) model, where b_ij is the sum over m of width_m^2 g_im g_jm:
//
//   nu = c sqrt((the sum of the principal 2 x 2 minors of b) / g:g)
INLINE Real vreman_model(Real g[AXES][AXES], Cell cell) {
  Real b[AXES][AXES], squares = 0, minors = 0;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) {
      b[i][j] = 0;
      FOR_EACH_AXIS(m)
        b[i][j] += metric(WIDTH, cell, m) * metric(WIDTH, cell, m) * (g[i][m] * g[j][m]);
      squares += g[i][j] * g[i][j];
    }
  }
  FOR_EACH_AXIS(i) {
    const int j = (i + 1) % AXES;
    minors += b[i][i] * b[j][j] - b[i][j] * b[i][j];
  }
  return (Real)VREMAN_CONSTANT * square_root(larger(minors, 0) / (squares > 0 ? squares : 1));
}

typedef struct {
  Field velocity[AXES], viscosity;
  Field sizes[AXES];    // by slot; their product is the square of the cell's size
  Field aperture[AXES]; // single, read only WITH_SOLIDS
} EddyViscosity;

INLINE void find_gradient(const Field velocity[AXES], Cell cell, Real g[AXES][AXES]) {
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) g[i][j] = velocity_gradient(velocity, i, j, cell);
  }
}

// Every model ends with this function. The maximum is that of nu sum(1 / h^2), which limits dt.
INLINE void store_viscosity(const EddyViscosity *args, Cell cell, int variant, Real modelled,
                            Terms *terms) {
  Real stiffness = 0, open_fraction = 1;
  FOR_EACH_AXIS(i) {
    stiffness += metric(INV_WIDTH, cell, i) * metric(INV_WIDTH, cell, i);
    if (variant & WITH_SOLIDS)
      open_fraction *= (Real)(load_single(args->aperture[i], cell) *
                              load_single(args->aperture[i], above(cell, i)));
  }
  const Real viscosity = open_fraction < 1 ? 0 : modelled;
  store(args->viscosity, cell, viscosity);
  terms->maxima[0] = viscosity * stiffness;
}

INLINE Real squared_size(const Field sizes[AXES], Cell cell) {
  Real product = 1;
  FOR_EACH_AXIS(i) product *= load_constant(sizes[i], slot_along(cell, i));
  return product;
}

INLINE void wale_viscosity_cell(const EddyViscosity *args, Cell cell, int variant, Terms *terms) {
  Real g[AXES][AXES];
  find_gradient(args->velocity, cell, g);
  store_viscosity(args, cell, variant, wale_model(g, squared_size(args->sizes, cell)), terms);
}

INLINE void vreman_viscosity_cell(const EddyViscosity *args, Cell cell, int variant, Terms *terms) {
  Real g[AXES][AXES];
  find_gradient(args->velocity, cell, g);
  store_viscosity(args, cell, variant, vreman_model(g, cell), terms);
}

typedef struct {
  Field velocity[AXES], viscosity;
  Field body_force[AXES]; // read only WITH_SOURCE
  Field total[AXES];
} EddyForce;

INLINE void eddy_force_cell(const EddyForce *args, Cell cell, int variant) {
  Real force[AXES];
  FOR_EACH_AXIS(axis) {
    force[axis] = eddy_stress(args->velocity, args->viscosity, axis, cell);
    if (variant & WITH_SOURCE) force[axis] += load(args->body_force[axis], cell);
  }
  FOR_EACH_AXIS(axis) store(args->total[axis], cell, force[axis]);
}
