// The eddy viscosity of a large-eddy simulation, and its stress. There is none on the box's faces
// or in cut cells, so walls feel the molecular stress alone.
#pragma once

#include "kernels/physics/centred.h"
#include "kernels/reduction.h"

#define WALE_CONSTANT 0.325
#define VREMAN_CONSTANT 0.07

// Nicoud & Ducros (1999), with S the symmetric part of g, and D that of g g less its trace:
//
//   nu = (C size)^2 (D:D)^(3/2) / ((S:S)^(5/2) + (D:D)^(5/4))
INLINE Real wale_viscosity(Real g[AXES][AXES], Real size_squared) {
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

// Vreman (2004), with b_ij the sum over m of width_m^2 g_im g_jm:
//
//   nu = c sqrt((the sum of the principal 2 x 2 minors of b) / g:g)
INLINE Real vreman_viscosity(Real g[AXES][AXES], Cell cell) {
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
  Field aperture[AXES]; // single, with EDDY_SOLIDS
} EddyViscosity;

enum { EDDY_VREMAN = 1, EDDY_SOLIDS = 2, EDDY_VARIANTS = 4 };

// The maximum is of nu sum(1 / h^2).
INLINE void eddy_viscosity_cell(const EddyViscosity *args, Cell cell, int variant, Terms *terms) {
  Real g[AXES][AXES], size_squared = 1, stiffness = 0, openness = 1;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) g[i][j] = velocity_gradient(args->velocity, i, j, cell);
    size_squared *= load_constant(args->sizes[i], cell.slot[i]);
    stiffness += metric(INV_WIDTH, cell, i) * metric(INV_WIDTH, cell, i);
    if (variant & EDDY_SOLIDS)
      openness *= (Real)(load_single(args->aperture[i], cell) *
                         load_single(args->aperture[i], above(cell, i)));
  }
  const Real modelled =
      variant & EDDY_VREMAN ? vreman_viscosity(g, cell) : wale_viscosity(g, size_squared);
  const Real viscosity = openness < 1 ? 0 : modelled;
  store(args->viscosity, cell, viscosity);
  terms->maxima[0] = viscosity * stiffness;
}

// nu (du_i/dx_j + du_j/dx_i) on the edge where the cell's low faces on the two axes meet.
INLINE Real eddy_shear(const Field velocity[AXES], Field viscosity, int i, int j, Cell cell) {
  const int first = i < j ? i : j, second = i < j ? j : i; // Both equations get the same bits.
  const Cell beside = below(cell, first);
  const Real sum = (load(viscosity, cell) + load(viscosity, beside)) +
                   (load(viscosity, below(cell, second)) + load(viscosity, below(beside, second)));
  const Real shear = face_slope(velocity[first], first, cell, second) +
                     face_slope(velocity[second], second, cell, first);
  return HALF * HALF * sum * shear * (metric(INSIDE, cell, first) * metric(INSIDE, cell, second));
}

// div(nu (grad(u) + grad(u)^T)) on a face.
INLINE Real eddy_stress(const Field velocity[AXES], Field viscosity, int component, Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    Real stress[SIDES];
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      stress[side] = axis == component ? 2 * load(viscosity, below(face, axis)) *
                                             face_slope(velocity[axis], axis, face, axis)
                                       : eddy_shear(velocity, viscosity, component, axis, face);
    }
    sum += (stress[SIDE_HIGH] - stress[SIDE_LOW]) * inverse_extent(component, cell, axis);
  }
  return sum;
}

typedef struct {
  Field velocity[AXES], viscosity;
  Field body_force[AXES]; // in variant 1
  Field total[AXES];
} EddyForce;

INLINE void eddy_force_cell(const EddyForce *args, Cell cell, int variant) {
  Real force[AXES];
  FOR_EACH_AXIS(axis) {
    force[axis] = eddy_stress(args->velocity, args->viscosity, axis, cell);
    if (variant) force[axis] += load(args->body_force[axis], cell);
  }
  FOR_EACH_AXIS(axis) store(args->total[axis], cell, force[axis]);
}
