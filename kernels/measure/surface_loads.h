// The forces and torques of the fluid on a surface, per unit density. They are the very terms that
// the discrete momentum equation loses there, so the forces on all surfaces balance those on the
// fluid.
#pragma once

#include "kernels/gradients.h"
#include "kernels/models/sgs_stress.h"
#include "kernels/momentum/open_flow.h"
#include "kernels/reduction.h"

enum { LOAD_FORCE = 0, LOAD_TORQUE = AXES, LOAD_PRESSURE = 2 * AXES, LOAD_FLOW, LOAD_SUMS };

// This is a cell's face on the domain's boundary.
typedef struct {
  int32_t at[AXES];
  float wetted; // the fraction of the face that belongs to the surface
  uint8_t axis, side;
  bool is_no_slip, is_outlet, extrapolates;
} BoundaryElement;

// This is a face near a solid. `closed` is the solid part of its control volume, and `friction` is
// that volume times its wall coefficient.
typedef struct {
  int32_t at[AXES];
  uint8_t axis;
  double closed, friction;
} ImmersedFace;

// This is the part of a solid's surface that lies in one cell.
typedef struct {
  int32_t at[AXES];
  double area, normal[AXES];  // `normal` is the area vector, pointing out of the fluid
  double volume_defect[AXES]; // its fluid volume minus what each axis's apertures imply
} WallElement;

// Each kernel runs over a list of one of the three types above.
typedef struct SurfaceLoads {
  Sweep grid;
  Momentum equation; // a source with data is part of the body force
  Scheme scheme;
  Field eddy_viscosity; // if it has data
  const void *list;
} SurfaceLoads;

INLINE void cell_position(Cell cell, int staggered, double position[AXES]) {
  FOR_EACH_AXIS(axis) {
    const double width = metric(WIDTH, cell, axis);
    position[axis] = (double)metric(NODE, cell, axis) + (axis == staggered ? 0 : 0.5 * width);
  }
}

INLINE void set_load(Terms *terms, const double position[AXES], const double force[AXES]) {
  FOR_EACH_AXIS(axis) {
    const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
    terms->sums[LOAD_FORCE + axis] = force[axis];
    terms->sums[LOAD_TORQUE + axis] = position[next] * force[last] - position[last] * force[next];
  }
  terms->sums[LOAD_PRESSURE] = terms->sums[LOAD_FLOW] = 0;
}

INLINE double boundary_pressure(Field pressure, BoundaryElement element, Cell cell) {
  const int axis = element.axis, out = outward(element.side);
  if (element.is_outlet) return load(pressure, moved(cell, axis, out));
  const double own = load(pressure, cell);
  if (!element.extrapolates) return own;
  const double reach =
      HALF * metric(WIDTH, cell, axis) * metric(INV_GAP, moved(cell, axis, 1 - element.side), axis);
  return own + reach * (own - (double)load(pressure, moved(cell, axis, -out)));
}

INLINE void box_loads_cell(const SurfaceLoads *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const BoundaryElement element = ((const BoundaryElement *)args->list)[entry.index];
  const Field *velocity = args->equation.velocity;
  const int axis = element.axis, out = outward(element.side);
  const Cell cell = sweep_cell_at(&args->grid, element.at), face = moved(cell, axis, element.side);
  const double area = (double)metric(WIDTH, cell, (axis + 1) % AXES) *
                      (double)metric(WIDTH, cell, (axis + 2) % AXES);
  const double pressure_force =
      (double)element.wetted * area * boundary_pressure(args->equation.pressure, element, cell);
  double position[AXES], force[AXES];
  for (int component = 0; component < AXES; component++) {
    double slip = 0;
    for (int side = 0; side < SIDES && element.is_no_slip && component != axis; side++) {
      const Cell inner = moved(cell, component, side);
      slip += 0.5 * (double)(load(velocity[component], inner) -
                             load(velocity[component], moved(inner, axis, out)));
    }
    force[component] = component == axis
                           ? out * pressure_force
                           : (double)element.wetted * area * args->equation.viscosity * slip *
                                 (double)metric(INV_GAP, face, axis);
  }
  cell_position(face, axis, position);
  set_load(terms, position, force);
  terms->sums[LOAD_PRESSURE] = pressure_force;
  if (element.is_outlet) terms->sums[LOAD_FLOW] = out * area * (double)load(velocity[axis], face);
}

// The solid takes the convection and diffusion of the face's closed part, and the wall friction.
INLINE double face_force(const SurfaceLoads *args, ImmersedFace element, Cell cell, int axis) {
  const Momentum *equation = &args->equation;
  const Field field = equation->velocity[axis];
  const double friction = element.friction * equation->viscosity * (double)load(field, cell);
  if (element.closed == 0) return friction;
  double transport = transport_rate(field, axis, equation->velocity, cell,
                                    (Real)equation->viscosity, args->scheme, equation->central);
  if (args->eddy_viscosity.data)
    transport += (double)eddy_stress(equation->velocity, args->eddy_viscosity, axis, cell);
  return element.closed * transport + friction;
}

// With the axis as a constant, the stencil's offsets are known and its branches go.
INLINE void face_loads_cell(const SurfaceLoads *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const ImmersedFace element = ((const ImmersedFace *)args->list)[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, element.at);
  double position[AXES], force[AXES];
  FOR_EACH_AXIS(axis)
    force[axis] = axis == element.axis ? face_force(args, element, cell, axis) : 0;
  cell_position(cell, element.axis, position);
  set_load(terms, position, force);
}

// The pressure is extrapolated from the cell's centre to the wall with the body force as its
// gradient.
INLINE void cell_loads_cell(const SurfaceLoads *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const WallElement element = ((const WallElement *)args->list)[entry.index];
  const Momentum *equation = &args->equation;
  const Cell cell = sweep_cell_at(&args->grid, element.at);
  const double pressure = load(equation->pressure, cell);
  double position[AXES], force[AXES], pressure_force = pressure * element.area;
  for (int axis = 0; axis < AXES; axis++) {
    double acceleration = equation->force[axis];
    if (equation->source[axis].data) acceleration += (double)load(equation->source[axis], cell);
    force[axis] = pressure * element.normal[axis] + acceleration * element.volume_defect[axis];
    if (element.area > 0)
      pressure_force +=
          acceleration * element.volume_defect[axis] * element.normal[axis] / element.area;
  }
  cell_position(cell, NO_AXIS, position);
  set_load(terms, position, force);
  terms->sums[LOAD_PRESSURE] = pressure_force;
}

// cell_loads takes the pressure of the cell's centre. This adds its change from there to the patch,
// and the flow of an outlet.
INLINE void open_cell_loads_cell(const OpenCells *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, open->at);
  const double rise = (double)load(args->pressure, cell) -
                      (double)load(args->pressure, sweep_cell_at(&args->grid, open->inner));
  const double change = rise * open->reach / (1 - open->reach);
  double position[AXES], force[AXES];
  FOR_EACH_AXIS(axis) force[axis] = change * open->area * open->normal[axis];
  cell_position(cell, NO_AXIS, position);
  set_load(terms, position, force);
  terms->sums[LOAD_PRESSURE] = change * open->area;
  terms->sums[LOAD_FLOW] = args->is_outlet ? open_cell_outflow(args, open, cell) : 0;
}

// The sums are the area, and the area times y+ = sqrt(|u| y / nu) of the first cell.
INLINE void set_wall_units(Terms *terms, double area, double distance, double speed_squared,
                           double viscosity) {
  terms->sums[0] = area;
  terms->sums[1] = area * sqrt(sqrt(speed_squared) * distance / viscosity);
}

INLINE void box_wall_units_cell(const SurfaceLoads *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const BoundaryElement element = ((const BoundaryElement *)args->list)[entry.index];
  const Field *velocity = args->equation.velocity;
  const Cell cell = sweep_cell_at(&args->grid, element.at);
  const Cell ghost = moved(cell, element.axis, outward(element.side));
  const double volume = control_volume(cell, NO_AXIS), width = metric(WIDTH, cell, element.axis);
  double squares = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis == element.axis) continue;
    const double slip = (double)centred_velocity(velocity, axis, cell) -
                        (double)centred_velocity(velocity, axis, ghost);
    squares += slip * slip;
  }
  set_wall_units(terms, (double)element.wetted * volume / width, 0.5 * width, squares,
                 args->equation.viscosity);
}

// The solid must be at rest.
INLINE void solid_wall_units_cell(const SurfaceLoads *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const WallElement element = ((const WallElement *)args->list)[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, element.at);
  double distance = 0, squares = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double width = metric(WIDTH, cell, axis);
    const double slip = centred_velocity(args->equation.velocity, axis, cell);
    if (element.area > 0) distance += 0.5 * width * fabs(element.normal[axis]) / element.area;
    squares += slip * slip;
  }
  set_wall_units(terms, element.area, distance, squares, args->equation.viscosity);
}
