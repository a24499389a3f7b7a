// The types of boundary patch. Each type is one row of traits in boundary_types.c, and the solver
// asks only the traits, never the type.
#pragma once

#include <stdbool.h>

typedef enum {
  BOUNDARY_WALL,
  BOUNDARY_SLIP,
  BOUNDARY_INLET,
  BOUNDARY_OUTLET,
  BOUNDARY_METERED_OUTLET, // the reader makes it of an outlet that has a flow rate
  BOUNDARY_TYPES
} BoundaryType;

// The condition that a patch puts on a transported scalar.
typedef enum {
  SCALAR_ZERO_FLUX_BY_DEFAULT, // a value (Dirichlet) or a flux (Neumann) is optional
  SCALAR_VALUE_REQUIRED,       // the case must give a value
  SCALAR_VALUE_ON_BACKFLOW,    // a value acts only where fluid enters, as OpenFOAM's inletOutlet
} ScalarRule;

// A velocity component or a pressure that is not fixed has a zero normal gradient. A well-posed
// type fixes either the normal velocity or the pressure.
typedef struct {
  bool fixes_normal_velocity, fixes_tangential_velocity, fixes_pressure;
  bool is_permeable; // fluid may cross the patch
  ScalarRule scalar_rule;
} BoundaryTraits;

extern const BoundaryTraits BOUNDARY_TRAITS[BOUNDARY_TYPES];
