#include "library/handover.h"

#include "case/case_diff.h"
#include "case/keys.h"
#include "flow/setup.h"

static bool is_same_grid(const Grid *one, const Grid *other) {
  for (int axis = 0; axis < AXES; axis++) {
    if (one->axis[axis].cells != other->axis[axis].cells) return false;
    for (int64_t node = 0; node <= one->axis[axis].cells; node++)
      if (one->axis[axis].nodes[node] != other->axis[axis].nodes[node]) return false;
  }
  return true;
}

// The line is one of case_diff_compare, about a solid.
static bool concerns_shape(Span line) {
  line = span_trimmed(line);
  const Span key = span_take_word(&line);
  const SectionType *type = section_type(SECTION_SOLID);
  for (const Key *known = type->keys; known < type->keys + type->key_count; known++) {
    const size_t length = strlen(known->name);
    if (known->offset - offsetof(Solid, shape) < sizeof(Shape) && key.length > length &&
        span_end(key)[-1 - (ptrdiff_t)length] == '.' &&
        strncmp(span_end(key) - length, known->name, length) == 0)
      return true;
  }
  return false;
}

static Status check_solids(const Case *before, const Case *now, Error *error) {
  Text differences = {0};
  case_diff_compare(text_string(&before->problem), text_string(&now->problem), "solid.",
                    &differences);
  Status status = text_check(&differences, error);
  for (Span rest = span_of(text_string(&differences)); rest.length > 0 && status == STATUS_OK;) {
    const Span line = span_take_line(&rest);
    if (concerns_shape(line))
      status = FAIL(error, STATUS_BAD_INPUT,
                    "that would change the geometry, which needs a new simulation: %.*s",
                    QUOTED_WHOLE(span_trimmed(line)));
  }
  text_release(&differences);
  return status;
}

Status handover_check(const Simulation *before, const Case *now, Error *error) {
  TRY(check_solids(&before->config, now, error));
  if (!is_same_grid(&before->config.grid, &now->grid))
    return FAIL(error, STATUS_BAD_INPUT,
                "that would change the grid, which needs a new simulation");
  const double start = before->config.statistics.start;
  if (start == now->statistics.start ||
      fmin(start, now->statistics.start) >= before->flow.solution.time)
    return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "that would move [statistics] start from %g to %g, but the time is %g already", start,
              now->statistics.start, before->flow.solution.time);
}

static Status keep_partition(const Partition *partition, Simulation *now, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    const int parts = now->partition.parts[axis] = partition->parts[axis];
    TRY_ALLOC(&now->cuts, now->partition.cuts[axis], parts + 1, error);
    for (int n = 0; n <= parts; n++) now->partition.cuts[axis][n] = partition->cuts[axis][n];
  }
  now->keeps_partition = true;
  return STATUS_OK;
}

// Stored values and their time integrals are counted from offsets, which must therefore stay. But
// for a steady run it is the better guess that the pressure follows its outlets.
Status handover_prepare(const Simulation *before, Simulation *now, Error *error) {
  const Case *old = &before->config;
  Case *config = &now->config;
  for (int n = 0; n < config->scalars.count; n++)
    config->equations.items[n].offset = config->scalars.items[n].offset =
        old->scalars.items[n].offset;
  if (case_is_steady(config))
    config->solver.max_steps += before->flow.solution.step;
  else
    config->pressure_offset = old->pressure_offset;
  if (config->fluid.turbulence != old->fluid.turbulence)
    text_append(&now->warnings, "with the new constants, turbulence = auto is %s in place of %s\n",
                turbulence_name(config->fluid.turbulence), turbulence_name(old->fluid.turbulence));
  return keep_partition(&before->partition, now, error);
}

// The two may have different halos, so the values go through the host, a plane at a time.
static Status copy_field(const Level *from, Field source, const Level *to, const StateField *target,
                         Error *error) {
  const Box box = level_points(to, target->staggered);
  Arena scratch = {0};
  void *plane = arena_alloc(&scratch, box_extent(box, 0) * box_extent(box, 1),
                            precision_bytes(source.precision), error);
  if (!plane) return STATUS_SYSTEM;
  for (int64_t z = box.lo[2]; z < box.hi[2]; z++) {
    field_download(from, source, box_with_range(box, 2, z, z + 1), plane);
    field_upload(to, target->field, box_with_range(box, 2, z, z + 1), plane);
  }
  arena_release(&scratch);
  return device_status(from->device, error);
}

static bool is_handed_over(const Simulation *now, StateRole role) {
  return role == STATE_SOLUTION || !case_is_steady(&now->config);
}

static Status copy_fields(const Simulation *before, Simulation *now, Error *error) {
  const State *old = &before->storage.state, *state = &now->storage.state;
  for (int64_t n = 0; n < state->fields.count; n++) {
    const StateField *target = &state->fields.items[n];
    for (int64_t k = 0; k < old->fields.count && is_handed_over(now, target->role); k++)
      if (strcmp(old->fields.items[k].name, target->name) == 0)
        TRY(copy_field(&before->flow.domain.level, old->fields.items[k].field,
                       &now->flow.domain.level, target, error));
  }
  return STATUS_OK;
}

// The entry of a result's mean is named after its formula, which may hold the constants.
static void copy_numbers(const Simulation *before, Simulation *now) {
  const State *old = &before->storage.state, *state = &now->storage.state;
  for (int64_t n = 0; n < state->numbers.count; n++) {
    const StateNumbers *target = &state->numbers.items[n];
    for (int64_t k = 0; k < old->numbers.count && is_handed_over(now, target->role); k++) {
      const StateNumbers *source = &old->numbers.items[k];
      if (strcmp(source->name, target->name) != 0 || source->count != target->count) continue;
      for (int item = 0; item < target->count; item++)
        if (target->reals)
          target->reals[item] = source->reals[item];
        else
          target->integers[item] = source->integers[item];
    }
  }
  for (int n = 0; now->results.means && n < now->config.results.count; n++)
    now->results.means[n] = before->results.means[n];
}

Status handover_begin(const Simulation *before, Simulation *now, Error *error) {
  Flow *flow = &now->flow;
  TRY(flow_agree(flow, copy_fields(before, now, error), error));
  copy_numbers(before, now);
  flow->solution.step = before->flow.solution.step;
  flow->solution.time = before->flow.solution.time;
  flow_after_restart(flow);
  const bool has_same_form =
      case_has_variable_viscosity(&before->config) == case_has_variable_viscosity(&now->config);
  const bool goes_on = !case_is_steady(&now->config) && has_same_form;
  return simulation_begin(now, goes_on ? START_CONTINUE : START_FROM_OTHER, error);
}
