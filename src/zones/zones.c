#include "zones/zones.h"

#include "kernels/zones/table.h"
#include "zones/roundness.h"

#define FOR_EACH_ZONE(part, zones)                                                                 \
  for (ZonePart *part = (zones)->parts; (part) < (zones)->parts + (zones)->count; (part)++)

static const Level *level_of(const Zones *zones) { return &zones->domain->level; }
static Precision precision_of(const Zones *zones) {
  return zones->domain->config->solver.precision;
}

static void spread(const Level *level, const ZonePart *part, double amount, Field to) {
  launch_zone_spread(level->device, sweep_over_list(part->count, to.precision),
                     &(ZoneSpread){.grid = level_sweep(level, to.precision),
                                   .cells = part->cells,
                                   .amount = amount,
                                   .to = to});
}

static void add_source(const void *self, const SourceInput *input, double weight, Field su) {
  (void)input;
  const ZoneSource *source = self;
  spread(source->level, source->part, weight * source->density, su);
}

// The sources of zones that overlap add up, so their sum bounds them.
static Status evaluate_sources(const void *self, int scalar, double time, double *largest,
                               Error *error) {
  const Zones *zones = self;
  for (ZoneSource *source = zones->sources; source < zones->sources + zones->source_count;
       source++) {
    if (source->scalar != scalar) continue;
    double power;
    TRY(formula_evaluate(source->part->zone->powers[scalar], (double[AXES]){0}, time, &power,
                         error));
    source->density = power / (case_capacity(zones->domain->config, scalar) * source->part->volume);
    *largest += fabs(source->density);
  }
  return STATUS_OK;
}

static Status create_sources(Zones *zones, Scalars *scalars, Arena *arena, Error *error) {
  const int count = zones->domain->config->scalars.count;
  TRY_ALLOC(arena, zones->sources, (int64_t)zones->count * count, error);
  FOR_EACH_ZONE(part, zones) {
    for (int n = 0; n < count; n++) {
      if (!part->zone->powers[n]) continue;
      ZoneSource *source = &zones->sources[zones->source_count++];
      *source = (ZoneSource){.level = level_of(zones), .part = part, .scalar = n};
      TRY(scalar_sources_add(&scalars->items[n].sources,
                             (ScalarSource){.self = source, .add_su = add_source}, error));
    }
  }
  scalars->evaluate_zone_sources = evaluate_sources;
  scalars->zones = zones;
  return STATUS_OK;
}

static Status create_part(ZonePart *part, Domain *domain, const Zone *zone, Error *error) {
  Device *device = domain->level.device;
  Coverage coverage;
  Status status = coverage_find(&coverage, domain, zone, error);
  if (status == STATUS_OK && zone_turns(zone)) status = roundness_check(&coverage, error);
  if (status == STATUS_OK)
    *part = (ZonePart){.zone = zone,
                       .cells = device_clone(device, coverage.cells.items,
                                             coverage.cells.count * (int64_t)sizeof(ZoneCell)),
                       .frame = device_clone(device, coverage.frame.items,
                                             coverage.frame.count * (int64_t)sizeof(FrameCell)),
                       .count = coverage.cells.count,
                       .own_volume = coverage.volume,
                       .thickness = coverage.thickness};
  coverage_release(&coverage);
  return status;
}

static bool results_use_zones(const Case *config) {
  for (int64_t n = 0; n < config->quantities.count; n++)
    if (config->quantities.items[n].kind == OF_ZONE) return true;
  return false;
}

Status zones_create(Zones *zones, Domain *domain, const Field aperture[AXES], Scalars *scalars,
                    Arena *arena, Error *error) {
  const Case *config = domain->config;
  const Level *level = &domain->level;
  *zones = (Zones){.domain = domain, .aperture = aperture, .count = config->zones.count};
  if (zones->count == 0) return STATUS_OK;
  TRY_ALLOC(arena, zones->parts, zones->count, error);
  for (int n = 0; n < zones->count; n++)
    TRY(create_part(&zones->parts[n], domain, &config->zones.items[n], error));
  if (case_has_zone(config, zone_has_force)) {
    level_cleared_fields(level, precision_of(zones), zones->force, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, zones->stiffness, AXES);
  }
  if (config->has_frames) {
    level_cleared_fields(level, precision_of(zones), zones->frame_velocity, AXES);
    level_cleared_fields(level, precision_of(zones), zones->frame_flux, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, zones->spin, AXES);
  }
  if (results_use_zones(config)) level_cleared_fields(level, PRECISION_SINGLE, &zones->outside, 1);
  return create_sources(zones, scalars, arena, error);
}

static Status measure(Zones *zones, ZonePart *part, Error *error) {
  const Case *config = zones->domain->config;
  const Zone *zone = part->zone;
  const Reduction volume = level_combine(level_of(zones), part->own_volume);
  int64_t bits = bits_of(part->thickness); // Numbers that are not negative have this order.
  world_max(level_of(zones)->world, &bits, 1);
  part->volume = reduction_sum(&volume, 0);
  part->thickness = double_from_bits(bits);
  if (part->volume == 0 || (zone->fan && part->thickness == 0))
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: [zone %s] holds no fluid: it lies outside the box or inside a solid, or is "
                "far smaller than a cell%s",
                config->path, zone->region.name,
                zone->region.shape.file ? ". " STL_SCALE_HINT : "");
  for (int axis = 0; axis < AXES && zone->fan; axis++)
    zones->fan_acceleration[axis] += fabs(zone->direction[axis]) *
                                     interval_magnitude(zone->fan->values) /
                                     (config->fluid.density * part->thickness);
  return STATUS_OK;
}

// Two zones that meet may share a cell, in which each is rounded.
static Status refuse_overlapping_frames(const Zones *zones, Error *error) {
  const Level *level = level_of(zones);
  level_fill(level, zones->spin, 1, 0);
  FOR_EACH_ZONE(part, zones) {
    if (!zone_turns(part->zone)) continue;
    spread(level, part, 1, zones->spin[0]);
    if (level_largest(level, zones->spin[0]) > 1.25)
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: [zone %s] overlaps an earlier zone that turns, and fluid can have only one "
                  "frame. Make one of them smaller",
                  zones->domain->config->path, part->zone->region.name);
  }
  return STATUS_OK;
}

static void add_frame(const Zones *zones, const ZonePart *part) {
  const Level *level = level_of(zones);
  FrameFaces args = {.grid = level_sweep(level, precision_of(zones)), .cells = part->frame};
  memcpy(args.aperture, zones->aperture, sizeof args.aperture);
  memcpy(args.velocity, zones->frame_velocity, sizeof args.velocity);
  memcpy(args.flux, zones->frame_flux, sizeof args.flux);
  launch_frame_faces(level->device, sweep_over_list(part->count, args.grid.precision), &args);
  for (int axis = 0; axis < AXES; axis++)
    spread(level, part, part->zone->rotation[axis], zones->spin[axis]);
}

static Status start_frames(Zones *zones, Error *error) {
  const Level *level = level_of(zones);
  TRY(refuse_overlapping_frames(zones, error));
  level_fill(level, zones->frame_velocity, AXES, 0);
  level_fill(level, zones->frame_flux, AXES, 0);
  level_fill(level, zones->spin, AXES, 0);
  FOR_EACH_ZONE(part, zones) {
    if (zone_turns(part->zone)) add_frame(zones, part);
  }
  level_exchange(level, zones->frame_velocity, AXES, MAX_HALO_DEPTH);
  level_exchange(level, zones->frame_flux, AXES, MAX_HALO_DEPTH);
  level_exchange(level, zones->spin, AXES, 1);
  zones->largest_spin = 0;
  for (int axis = 0; axis < AXES; axis++)
    zones->largest_spin += level_largest(level, zones->spin[axis]);
  return STATUS_OK;
}

Status zones_start(Zones *zones, Error *error) {
  memset(zones->fan_acceleration, 0, sizeof zones->fan_acceleration);
  FOR_EACH_ZONE(part, zones) TRY(measure(zones, part, error));
  return zones->spin->count ? start_frames(zones, error) : STATUS_OK;
}

static ZoneForce force_arguments(const Zones *zones, const ZonePart *part, const Field flux[AXES]) {
  ZoneForce args = {.grid = level_sweep(level_of(zones), flux->precision),
                    .cells = part->cells,
                    .least_speed = zones->least_speed};
  memcpy(args.flux, flux, sizeof args.flux);
  memcpy(args.aperture, zones->aperture, sizeof args.aperture);
  memcpy(args.force, zones->force, sizeof args.force);
  memcpy(args.stiffness, zones->stiffness, sizeof args.stiffness);
  return args;
}

// Q = the integral of u . direction over the zone / its thickness
double zones_flow_rate(const Zones *zones, int zone, const Field flux[AXES]) {
  const Level *level = level_of(zones);
  const ZonePart *part = &zones->parts[zone];
  const ZoneForce args = force_arguments(zones, part, flux);
  const Reduction sums = level_combine(
      level, reduce_zone_flux(level->device, sweep_over_list(part->count, flux->precision), &args));
  double integral = 0;
  for (int axis = 0; axis < AXES; axis++)
    integral += part->zone->direction[axis] * reduction_sum(&sums, axis);
  return integral / part->thickness;
}

double zones_fan_power(const Zones *zones, const Field flux[AXES]) {
  double power = 0;
  for (int n = 0; n < zones->count; n++) {
    const Table *curve = zones->parts[n].zone->fan;
    if (!curve) continue;
    const double flow_rate = zones_flow_rate(zones, n, flux);
    power += fmax(flow_rate * table_value(curve, flow_rate), 0);
  }
  return power > 0 ? power / zones->domain->config->fluid.density : 0;
}

// A curve is flat near its ends and beyond them, where Newton's method would overshoot. So its
// slope counts as at least the mean one, or less far beyond the ends.
static double steepness_of(const Table *curve, double flow_rate) {
  const double range = interval_width(table_range(curve)), step = 1e-3 * range;
  const double fall = table_value(curve, flow_rate - step) - table_value(curve, flow_rate + step);
  const double reach = interval_width(interval_hull(table_range(curve), interval_of(flow_rate)));
  const double mean = interval_width(curve->values) * range / (reach * reach);
  return range > 0 ? fmax(fabs(fall) / (2 * step), mean) : 0;
}

// The stiffness slows every change of the flow within the fan, though only that of its rate Q needs
// it. In a steady run the system's own resistance, about rise / Q, already provides that much.
static double stiffness_of(const Case *config, const Table *curve, double flow_rate) {
  const double steepness = steepness_of(curve, flow_rate), rise = table_value(curve, flow_rate);
  const bool is_resisted = case_is_steady(config) && flow_rate > 0 && rise > 0;
  return is_resisted ? fmax(steepness - rise / flow_rate, 0) : steepness;
}

// The rise in pressure is spread over the thickness L, so the fan's power is the rise times Q:
//
//   acceleration = direction rise(Q) / (density L)
static void add_fan(const Zones *zones, const ZonePart *part, ZoneForce *args) {
  const Zone *zone = part->zone;
  const double flow_rate = zones_flow_rate(zones, (int)(part - zones->parts), args->flux);
  const double mass = zones->domain->config->fluid.density * part->thickness; // per unit area
  const double stiffness = stiffness_of(zones->domain->config, zone->fan, flow_rate);
  for (int axis = 0; axis < AXES; axis++) {
    args->push[axis] = zone->direction[axis] * table_value(zone->fan, flow_rate) / mass;
    args->fan_rate[axis] =
        fabs(zone->direction[axis]) * stiffness * part->volume / (part->thickness * mass);
  }
}

void zones_update(const Zones *zones, const Field flux[AXES]) {
  if (!zones->force->count) return;
  const Level *level = level_of(zones);
  level_fill(level, zones->force, AXES, 0);
  level_fill(level, zones->stiffness, AXES, 0);
  FOR_EACH_ZONE(part, zones) {
    if (!zone_has_force(part->zone)) continue;
    ZoneForce args = force_arguments(zones, part, flux);
    for (int axis = 0; axis < AXES; axis++) {
      args.darcy[axis] = zone_darcy_rate(part->zone, zones->domain->config->fluid.viscosity, axis);
      args.inertial[axis] = 0.5 * part->zone->inertial_resistance[axis];
    }
    if (part->zone->fan) add_fan(zones, part, &args);
    launch_zone_force(level->device, sweep_over_list(part->count, flux->precision), &args);
  }
}

double zones_largest_stiffness(const Zones *zones) {
  double largest = 0;
  for (int axis = 0; axis < AXES && zones->stiffness->count; axis++)
    largest = fmax(largest, level_largest_of(level_of(zones), zones->stiffness[axis], axis));
  return largest;
}

Field zones_outside(const Zones *zones, int zone) {
  const Level *level = level_of(zones);
  level_fill(level, &zones->outside, 1, 1);
  launch_zone_outside(level->device, sweep_over_list(zones->parts[zone].count, PRECISION_SINGLE),
                      &(ZoneSpread){.grid = level_sweep(level, PRECISION_SINGLE),
                                    .cells = zones->parts[zone].cells,
                                    .solid_fraction = zones->domain->solid_fraction,
                                    .to = zones->outside});
  return zones->outside;
}

// A fan at an end of its curve, as in a closed duct, is there only to the solver's tolerance.
void zones_warn_of_fans(const Zones *zones, const Field flux[AXES], Text *warnings) {
  for (int n = 0; n < zones->count; n++) {
    const Zone *zone = zones->parts[n].zone;
    if (!zone->fan) continue;
    const Interval range = table_range(zone->fan);
    const double flow_rate = zones_flow_rate(zones, n, flux), slack = 1e-4 * interval_width(range);
    if (flow_rate >= range.lowest - slack && flow_rate <= range.highest + slack) continue;
    text_append(
        warnings,
        "the fan %s runs outside its curve: its flow rate is %.4g, and [table %s] goes from "
        "%g to %g. It keeps the rise of the nearest row, %g; add rows that reach that far\n",
        zone->region.name, flow_rate, zone->fan->name, range.lowest, range.highest,
        table_value(zone->fan, flow_rate));
  }
}
