// The cycle for creeping flow through a porous solid. Coarse grids join pores that the solid keeps
// apart, so they cannot carry the flow itself. porous_step has the equations. Functions are
// collective unless they say otherwise.
#pragma once

#include "fas/simplec.h"
#include "multigrid/diffusion.h"

typedef struct {
  Simplec *finest;
  bool has_inertia;
  Field mobility[AXES], saved_defect; // single
} Porous;

// Takes the memory. Not collective.
void porous_create(Porous *porous, Simplec *finest);

// Finds the mobility. Call it once, when the coarse levels have their wall coefficients.
void porous_start(Porous *porous);

void porous_step(Porous *porous);

// A FAS cycle changes the driving acceleration as if the pressure did not answer, which is far too
// little across a tight zone. There the flow is nearly proportional to that acceleration, so this
// scales the velocity, the pressure and the acceleration to the bulk velocity.
void porous_restore_bulk_velocity(Simplec *finest);
