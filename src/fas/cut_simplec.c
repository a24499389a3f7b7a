#include "fas/cut_simplec.h"

#include "kernels/viscous/table.h"

static Sweep sweep_of(const CutLevel *cut, Precision precision, int variant) {
  const Sweep sweep = with_variant(level_sweep(cut->level, precision), variant);
  return with_box(sweep, level_unknowns(cut->level, WITH_BOUNDARY));
}

static Precision precision_of(const CutLevel *cut) {
  return cut->args.equation.common.pressure.precision;
}

// Returns the arguments with the fluid's flux and its own velocity.
static CutSimplec find_fluid_velocity(const CutLevel *cut) {
  CutSimplec args = cut->args;
  const Momentum *common = &args.equation.common;
  if (cut->finest) {
    variable_viscosity_set_velocity(cut->finest, common->velocity);
    args.equation = variable_viscosity_equation(cut->finest, *common);
    return args;
  }
  FluidVelocity fields = {.axis = NO_AXIS};
  memcpy(fields.flux, common->velocity, sizeof fields.flux);
  memcpy(fields.aperture, common->ib.aperture, sizeof fields.aperture);
  memcpy(fields.fluid_velocity, args.equation.fluid_velocity, sizeof fields.fluid_velocity);
  launch_fluid_velocity(
      cut->level->device,
      with_box(level_sweep(cut->level, precision_of(cut)), cut->level->layout.stored), &fields);
  if (cut->frame_velocity)
    add_frame_velocity(cut->level, cut->frame_velocity, fields.fluid_velocity);
  return args;
}

void cut_simplec_start(CutLevel cut, Scheme scheme) {
  const CutSimplec args = find_fluid_velocity(&cut);
  for (int axis = 0; axis < AXES; axis++)
    launch_cut_simplec_start(cut.level->device,
                             sweep_of(&cut, precision_of(&cut), ON_AXIS(axis) | BY_SCHEME(scheme)),
                             &args);
  launch_cut_mass_defect(cut.level->device, sweep_of(&cut, precision_of(&cut), PLAIN), &cut.args);
}

void cut_simplec_set_source(CutLevel cut, const Field source[AXES]) {
  CutSimplec args = find_fluid_velocity(&cut);
  memcpy(args.equation.common.source, source, sizeof args.equation.common.source);
  for (int axis = 0; axis < AXES; axis++)
    launch_cut_coarse_source(cut.level->device, sweep_of(&cut, precision_of(&cut), ON_AXIS(axis)),
                             &args);
}

void cut_simplec_coarsen_mass_source(VariableViscosity *finest, const Field velocity[AXES],
                                     const IBHierarchy *ib_levels, Field scratch) {
  const Hierarchy *hierarchy = ib_levels->hierarchy;
  const Level *level = hierarchy->levels[0];
  variable_viscosity_set_velocity(finest, velocity);
  FluidMassSource args = {.mass_source = ib_levels->levels[0].mass_source, .of_fluid = scratch};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.flux, finest->flux, sizeof args.flux);
  launch_fluid_mass_source(level->device, level_sweep(level, scratch.precision), &args);
  for (int n = 0; n + 1 < hierarchy->count; n++)
    transfer_restrict_cells(hierarchy->transfers[n],
                            n == 0 ? scratch : ib_levels->levels[n].mass_source,
                            ib_levels->levels[n + 1].mass_source);
}

void cut_simplec_relax(CutLevel cut, int half_sweeps) {
  const Level *level = cut.level;
  for (int half = 0; half < half_sweeps; half++) {
    for (int axis = 0; axis < AXES; axis++)
      launch_cut_simplec_relax(
          level->device,
          with_colour(sweep_of(&cut, PRECISION_SINGLE, ON_AXIS(axis)), (Colour)(half % 2)),
          &cut.args);
    level_exchange(level, cut.args.work.change, AXES, 1);
  }
  launch_cut_change_to_flux(level->device,
                            with_box(level_sweep(level, PRECISION_SINGLE), level->layout.stored),
                            &cut.args);
}
