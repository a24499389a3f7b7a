#include "transient/bulk_forcing.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"

// An axis is blocked if less than this share of a push survives.
static const double BLOCKED[PRECISIONS] = {1e-8, 1e-5};

// What is left of the divergence of a push of 1, times the width of a cell.
static const double ROUNDING[PRECISIONS] = {1e-13, 1e-8};

static bool is_among_solids(const Flow *flow) {
  return flow->config->solids.count > 0 && flow_holds_any_mean(flow);
}

void bulk_forcing_create(BulkForcing *bulk_forcing, const Flow *flow) {
  *bulk_forcing = (BulkForcing){flow};
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    bulk_forcing->potentials[axis] = flow->solution.variables[PRESSURE];
    if (flow->forcing.holds_mean[axis])
      level_cleared_fields(&flow->domain.level, flow->solution.variables->precision,
                           &bulk_forcing->potentials[axis], 1);
  }
}

static void push_open_faces(const Flow *flow, const Field velocity[AXES], const double push[AXES]) {
  const Level *level = &flow->domain.level;
  for (int axis = 0; axis < AXES; axis++)
    if (push[axis] != 0)
      launch_add_by_aperture(level->device, level_sweep(level, velocity->precision),
                             &(ByAperture){.velocity = velocity[axis], .aperture = flow->bc.ib.aperture[axis], .shift = push[axis]});
  level_exchange(level, velocity, AXES, 1);
}

Status bulk_forcing_start(BulkForcing *bulk_forcing, Projection *projection,
                          const Field velocity[AXES], const Field scratch[AXES], Error *error) {
  const Flow *flow = bulk_forcing->flow;
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    if (!flow->forcing.holds_mean[axis]) continue;
    double push[AXES] = {0};
    push[axis] = 1;
    level_fill(&flow->domain.level, velocity, AXES, 0);
    push_open_faces(flow, velocity, push);
    const ProjectionJob job = {velocity,
                               velocity,
                               scratch,
                               .update = &(PressureUpdate){.p_from_potential = 1},
                               .target = ROUNDING[velocity->precision] *
                                         sqrt(grid_stiffness(&flow->config->grid)),
                               .is_change = true,
                               .pressure = &bulk_forcing->potentials[axis]};
    projection_run(projection, &job);
    projection_refine(projection, &job);
    const FlowMeans means = flow_means(flow, velocity);
    for (int n = 0; n < AXES; n++) bulk_forcing->response[n][axis] = means.mean[n];
    if (!(means.mean[axis] > BLOCKED[velocity->precision]))
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: bulk_velocity_%c cannot be held, since the solids leave no way along %c",
                  flow->config->path, AXIS_NAMES[axis], AXIS_NAMES[axis]);
  }
  return STATUS_OK;
}

// Turns the lacking means into the pushes that give them, by Gauss-Jordan elimination. The matrix
// is singular if the only way runs across two held axes; the later one then gets no push.
static void solve_for_push(const BulkForcing *bulk_forcing, double push[AXES]) {
  const double blocked = BLOCKED[bulk_forcing->flow->solution.variables->precision];
  double matrix[AXES][AXES];
  memcpy(matrix, bulk_forcing->response, sizeof matrix);
  for (int pivot = 0; pivot < AXES; pivot++) {
    for (int row = 0; row < AXES && matrix[pivot][pivot] > blocked; row++) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (int n = 0; n < AXES; n++) matrix[row][n] -= factor * matrix[pivot][n];
      push[row] -= factor * push[pivot];
    }
  }
  for (int axis = 0; axis < AXES; axis++)
    push[axis] = matrix[axis][axis] > blocked ? push[axis] / matrix[axis][axis] : 0;
}

static double mean_of(const Level *level, const Field velocity[AXES], int axis) {
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision), ON_AXIS(axis));
  const Reduction reduced =
      level_combine(level, reduce_face_total(level->device, sweep, &(FieldTotal){.field = velocity[axis]}));
  return reduction_sum(&reduced, 0) / grid_volume(&level->shape.grid);
}

void bulk_forcing_apply(const BulkForcing *bulk_forcing, ProjectionJob *job, double push[AXES]) {
  const Flow *flow = bulk_forcing->flow;
  const Level *level = &flow->domain.level;
  const Field *velocity = job->from;
  memset(push, 0, AXES * sizeof *push);
  if (!flow_holds_any_mean(flow)) return;
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      push[axis] =
          (job->is_change ? 0 : flow->forcing.held_mean[axis]) - mean_of(level, velocity, axis);
  if (!is_among_solids(flow)) {
    memcpy(job->shift, push, sizeof job->shift);
    return;
  }
  level_exchange(level, velocity, AXES, 1);
  StageOverlaps args = {.velocity = {velocity[0], velocity[1], velocity[2]}, .mass_source = flow->bc.ib.mass_source};
  memcpy(args.potentials, bulk_forcing->potentials, sizeof args.potentials);
  const Sweep sweep =
      with_variant(level_sweep(level, velocity->precision),
                   flow->config->solids_move && !job->is_change ? WITH_MASS_SOURCE : PLAIN);
  const Reduction overlaps =
      level_combine(level, reduce_stage_overlaps(level->device, sweep, &args));
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      push[axis] -= reduction_sum(&overlaps, axis) / grid_volume(&level->shape.grid);
  solve_for_push(bulk_forcing, push);
  push_open_faces(flow, velocity, push);
}
