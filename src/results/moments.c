#include "results/moments.h"

#include "kernels/measure/table.h"

// A section has a net flow if that exceeds this fraction of its area times its mean speed.
static const double LEAST_NET_FLOW = 1e-3;

static SectionFields fields_of(const FlowState *state, const FlowSection *section) {
  const Flow *flow = state->flow;
  return (SectionFields){.grid = level_sweep(&flow->domain.level, state->variables->precision),
                         .list = section->elements,
                         .flux = {state->flux[0], state->flux[1], state->flux[2]},
                         .pressure = state->variables[PRESSURE],
                         .pressure_offset = flow_view(flow, state->variables, PRESSURE).offset};
}

static Sweep sweep_of(const FlowState *state, const FlowSection *section) {
  return sweep_over_list(section->count, state->variables->precision);
}

static SectionMoments moments_arguments(const FlowState *state, const FlowSection *section,
                                        int variable) {
  const Flow *flow = state->flow;
  const GivenValues given = section_given(section, variable);
  SectionMoments args = {
      .fields = fields_of(state, section), .kind = given.kind, .given = given.values};
  if (variable == PRESSURE) return args;
  const Scalar *scalar = &flow->scalars.items[variable - FLOW_VARIABLES];
  args.value = state->variables[variable];
  args.diffusivity = scalar->equation->diffusivity;
  args.viscosity = flow->config->fluid.viscosity;
  args.wires = section->wires;
  if (given.kind == GIVEN_AMBIENT)
    args.transfer =
        scalar->equation->conditions[section->surface - flow->config->surfaces.items].transfer /
        case_capacity(flow->config, variable - FLOW_VARIABLES);
  for (int axis = 0; axis < AXES; axis++) {
    args.conductance[axis] = scalar->bc.coeffs.conductance[axis];
    args.buoyancy[axis] = buoyancy_coeff(flow->config, variable - FLOW_VARIABLES, axis);
  }
  if (flow->models.viscosity.eddy_diffusion) {
    args.layer_cells = flow->models.viscosity.variable->layer.uploaded;
    args.layer_states = flow->models.viscosity.variable->layer.states;
  }
  return args;
}

// In a closed box any net flow through a slice is the solver's error, however slow the fluid is.
static bool has_net_flow(const FlowSection *section, const Reduction *sums) {
  const Case *config = section->flow->config;
  bool is_possible =
      section->surface || config->solids_move || config->grid.axis[section->normal].periodic;
  for (int n = 0; n < config->surfaces.count; n++)
    is_possible |= boundary_is_permeable(config->surfaces.items[n].boundary);
  return is_possible && fabs(reduction_sum(sums, MOMENT_FLOW)) >
                            LEAST_NET_FLOW * reduction_sum(sums, MOMENT_AREA_SPEED);
}

static double ratio_of(const Reduction *sums, int numerator, int denominator) {
  return reduction_sum(sums, numerator) / reduction_sum(sums, denominator);
}

static Distribution in_case_units(const Case *config, int variable, const Reduction *sums,
                                  double mean, double variance) {
  if (reduction_sum(sums, MOMENT_AREA) == 0) return (Distribution){ABSENT, ABSENT, ABSENT, ABSENT};
  const double scale = variable == PRESSURE ? config->fluid.density : 1;
  const double offset = variable == PRESSURE ? 0 : variable_offset(config, variable);
  return (Distribution){
      .mean = scale * (offset + mean),
      .deviation = scale * sqrt(variance),
      .least = scale * (offset - value_of_key(reduction_maximum(sums, EXTREME_LOW))),
      .most = scale * (offset + value_of_key(reduction_maximum(sums, EXTREME_HIGH)))};
}

static Reduction sum_moments(const FlowState *state, const FlowSection *sections, int count,
                             int variable, double about) {
  const Level *level = &state->flow->domain.level;
  Reduction sums = {.sum_count = MOMENT_SUMS, .maximum_count = EXTREMES};
  for (const FlowSection *section = sections; section < sections + count; section++) {
    SectionMoments args = moments_arguments(state, section, variable);
    args.about = about;
    const Reduction own = reduce_section_moments(level->device, sweep_of(state, section), &args);
    reduction_merge(&sums, &own);
  }
  return level_combine(level, sums);
}

// With the volume flow F through each element, the mean is the mixing-cup value, which the
// conservation laws use. Backflow counts against it, but adds to the variance:
//
//   mean = sum(F phi) / sum(F),   variance = sum(|F| (phi - mean)^2) / sum(|F|)
Distribution section_distribution(const FlowState *state, const FlowSection *sections, int count,
                                  int variable, bool with_deviation) {
  if (variable == PRESSURE && state->flow->config->solids_are_open)
    level_exchange(&state->flow->domain.level, &state->variables[PRESSURE], 1, MAX_HALO_DEPTH);
  Reduction sums = sum_moments(state, sections, count, variable, 0);
  const bool is_by_flow = has_net_flow(sections, &sums);
  const double mean = is_by_flow ? ratio_of(&sums, MOMENT_FLOW_VALUE, MOMENT_FLOW)
                                 : ratio_of(&sums, MOMENT_AREA_VALUE, MOMENT_AREA);
  double variance = 0;
  if (with_deviation) {
    sums = sum_moments(state, sections, count, variable, mean);
    variance = is_by_flow ? ratio_of(&sums, MOMENT_GROSS_SQUARE, MOMENT_GROSS_FLOW)
                          : ratio_of(&sums, MOMENT_AREA_SQUARE, MOMENT_AREA);
  }
  return in_case_units(state->flow->config, variable, &sums, mean, variance);
}

Distribution fluid_distribution(const FlowState *state, FluidVolume volume, int variable,
                                bool with_deviation) {
  const Domain *domain = &state->flow->domain;
  const Level *level = &domain->level;
  const Sweep sweep = level_sweep(level, state->variables->precision);
  FluidMoments args = {.solid_fraction = volume.outside, .value = state->variables[variable]};
  Reduction sums = level_combine(level, reduce_fluid_moments(level->device, sweep, &args));
  args.about = ratio_of(&sums, MOMENT_AREA_VALUE, MOMENT_AREA);
  if (with_deviation)
    sums = level_combine(level, reduce_fluid_moments(level->device, sweep, &args));
  return in_case_units(domain->config, variable, &sums, args.about,
                       with_deviation ? ratio_of(&sums, MOMENT_AREA_SQUARE, MOMENT_AREA) : 0);
}

Distribution solid_distribution(const Flow *flow, int scalar, const Solid *solid) {
  const SolidMoments moments = conjugate_moments(flow->scalars.items[scalar].conjugate,
                                                 (int)(solid - flow->config->solids.items));
  const double offset = flow->config->equations.items[scalar].offset;
  return (Distribution){offset + moments.mean, sqrt(moments.variance),
                        offset + moments.range.lowest, offset + moments.range.highest};
}

Load slice_load(const FlowState *state, const FlowSection *slice, double area,
                bool with_viscosity) {
  const Flow *flow = state->flow;
  const Level *level = &flow->domain.level;
  const Viscosity *viscosity = &flow->models.viscosity;
  SliceLoads args = {.fields = fields_of(state, slice)};
  memcpy(args.velocity, state->variables, sizeof args.velocity);
  if (with_viscosity && viscosity->variable) {
    args.variable_viscosity = viscosity->variable->viscosities.centres;
  } else if (with_viscosity) {
    args.viscosity = viscosity->molecular;
    if (viscosity_has_model(viscosity)) args.eddy_viscosity = viscosity->eddy;
  }
  const Reduction sums =
      level_combine(level, reduce_slice_loads(level->device, sweep_of(state, slice), &args));
  return load_from_sums(&sums, flow->config->fluid.density, area);
}

// A given flux, and a wall function's, are sources in the cells beside the wall.
static bool lacks_wall_flux(const Case *config, const BoxFace *face, int scalar) {
  for (int n = 0; n < face->patch_count; n++) {
    const ScalarCondition *condition = case_condition(config, scalar, face->patches[n]->surface);
    if (condition->flux || condition->ambient ||
        (condition->value && scalars_are_turbulent(config) &&
         !boundary_is_permeable(face->patches[n])))
      return true;
  }
  return false;
}

double slice_scalar_flow(const FlowState *state, const FlowSection *slice, int scalar) {
  const Flow *flow = state->flow;
  const Level *level = &flow->domain.level;
  const Scalar *own = &flow->scalars.items[scalar];
  SliceScalarFlow args = {
      .fields = fields_of(state, slice),
      .transport = scalar_transport(own, state->variables[FLOW_VARIABLES + scalar], state->flux),
      .form = BY_SCHEME(scheme_of(own->equation->convection)) | WITH_FACE_COEFFS,
      .offset = own->equation->offset};
  for (int side = 0; side < SIDES; side++)
    args.lacks_wall_flux[side] =
        lacks_wall_flux(flow->config, &flow->config->faces[slice->normal][side], scalar);
  if (viscosity_has_model(&flow->models.viscosity)) {
    args.transport.eddy_viscosity = flow->models.viscosity.eddy;
    args.form |= WITH_EDDY_VISCOSITY;
  }
  const Reduction sums =
      level_combine(level, reduce_slice_scalar_flow(level->device, sweep_of(state, slice), &args));
  return case_capacity(flow->config, scalar) * reduction_sum(&sums, 0);
}

FluidMotion fluid_motion(const FlowState *state, FluidVolume volume) {
  const Domain *domain = &state->flow->domain;
  const Level *level = &domain->level;
  FluidMoments args = {.solid_fraction = volume.outside,
                       .is_zone = volume.is_zone,
                       .solids = domain->solid_fraction};
  memcpy(args.velocity, state->variables, sizeof args.velocity);
  memcpy(args.flux, state->flux, sizeof args.flux);
  const Reduction sums = level_combine(
      level, reduce_fluid_motion(level->device, level_sweep(level, args.flux->precision), &args));
  FluidMotion motion = {.max_speed = reduction_maximum(&sums, 0)};
  for (int axis = 0; axis < AXES; axis++)
    motion.mean_velocity[axis] = reduction_sum(&sums, axis) / volume.volume;
  return motion;
}
