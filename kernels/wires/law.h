// The drag and the heat transfer of a wire that is thinner than a cell, at any speed.
//
// The resistance R between a long cylinder and a stream is known. The grid accounts for a part of
// it by itself, since the wire disturbs the points around it. So the conductance to a point is
//
//   1 / (R_wire - R_grid)
//
// In slow flow both are Oseen's logarithm, of the wire's radius a and of the point's equivalent
// radius r. Their difference is then Peaceman's ln(r / a); see thin/wires.h. The functions
// below join that limit to those of fast flow. The joins are our own.
#pragma once

#include "base/elementary.h"
#include "kernels/wires/types.h"

// In slow flow, the drag is 4 pi mu U / ln(OSEEN_DRAG / Re) (Lamb 1911), and the Nusselt number is
// 2 / ln(OSEEN_HEAT / Pe) (Cole & Roshko 1954).
#define OSEEN_DRAG 7.406
#define OSEEN_HEAT 4.492

// In fast flow a cylinder has a drag coefficient of 1.1. The grid's points have half of the deficit
// in a wake that is as wide as they are.
#define CYLINDER_WAKE 3.1
#define GRID_WAKE 0.4

// Slower flow than at this Reynolds number has the same conductance.
#define LEAST_WIRE_REYNOLDS 1e-8

// This tends to ln(x) in slow flow, and to wake x in fast flow, where x is small.
INLINE double oseen_resistance(double x, double wake) {
  return logarithm(1 + x * (x + wake) / (x + 1));
}

// The conductance per length over 2 pi times the diffusivity, from two resistances in that unit.
INLINE double net_conductance(double of_wire, double of_grid) {
  return 1 / fmax(of_wire - of_grid, 1e-3 * of_wire);
}

typedef struct {
  double reynolds; // of the undisturbed stream across the wire
  double drag;     // per length, over 4 pi mu times the point's velocity
} WireFlow;

// The wire slows the point's fluid to the fraction 1 - R_grid / R_wire of the stream's speed.
INLINE WireFlow wire_flow(const WireLink *link, const double velocity[AXES], double viscosity) {
  double lengthwise = 0, squares = 0;
  for (int axis = 0; axis < AXES; axis++) {
    lengthwise += velocity[axis] * link->direction[axis];
    squares += velocity[axis] * velocity[axis];
  }
  const double speed = sqrt(fmax(squares - lengthwise * lengthwise, 0.));
  const double local = fmax(2 * link->radius * speed / viscosity, LEAST_WIRE_REYNOLDS);
  WireFlow flow = {local, 0};
  for (int pass = 0; pass < 4; pass++) {
    const double x = OSEEN_DRAG / flow.reynolds, of_wire = oseen_resistance(x, CYLINDER_WAKE);
    flow.drag =
        net_conductance(of_wire, oseen_resistance(x * link->radius / link->grid_radius, GRID_WAKE));
    flow.reynolds = local * fmin(of_wire * flow.drag, 20.);
  }
  return flow;
}

// The conductance of a diffusing quantity, per length and over 2 pi times its diffusivity. Fast
// flow has the boundary layer's Nusselt number of Churchill & Bernstein (1977).
INLINE double wire_conductance(const WireLink *link, double reynolds, double prandtl) {
  const double x = OSEEN_HEAT / (reynolds * prandtl);
  const double nusselt =
      0.62 * sqrt(reynolds) * power(prandtl, 1. / 3) / sqrt(sqrt(1 + power(0.4 / prandtl, 2. / 3)));
  return net_conductance(logarithm(1 + x + 2 / nusselt),
                         oseen_resistance(x * link->radius / link->grid_radius, GRID_WAKE));
}

// The same for one component of momentum. Along the wire it diffuses as a scalar does.
INLINE double wire_drag(const WireLink *link, const double velocity[AXES], double viscosity,
                        int component) {
  const WireFlow flow = wire_flow(link, velocity, viscosity);
  const double lengthwise = link->direction[component] * link->direction[component];
  return 2 * flow.drag * (1 - lengthwise) + wire_conductance(link, flow.reynolds, 1) * lengthwise;
}
