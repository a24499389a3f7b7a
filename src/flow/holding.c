#include "flow/holding.h"

// An axis is blocked if less than this share of a push survives.
static const double BLOCKED[PRECISIONS] = {1e-8, 1e-5};

// What is left of the divergence of a push of 1, times the width of a cell.
static const double ROUNDING[PRECISIONS] = {1e-13, 1e-8};

static bool is_among_solids(const Flow *flow) {
  return flow->spec->solids.count > 0 && flow_holds_any_mean(flow);
}

void holding_create(Holding *holding, const Flow *flow) {
  *holding = (Holding){flow};
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    holding->potentials[axis] = flow->variables[PRESSURE];
    if (flow->holds_mean[axis])
      level_cleared_fields(&flow->level, flow->variables->precision, &holding->potentials[axis], 1);
  }
}

static void push_open_faces(const Flow *flow, const Field velocity[AXES], const double push[AXES]) {
  const Level *level = &flow->level;
  for (int axis = 0; axis < AXES; axis++)
    if (push[axis] != 0)
      launch_shift_open(
          level->device, level_sweep(level, velocity->precision),
          &(ShiftOpen){velocity[axis], flow->conditions.obstacles.aperture[axis], push[axis]});
  level_exchange(level, velocity, AXES, 1);
}

Status holding_start(Holding *holding, Projection *projection, const Field velocity[AXES],
                     const Field scratch[AXES], Error *error) {
  const Flow *flow = holding->flow;
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    if (!flow->holds_mean[axis]) continue;
    double push[AXES] = {0};
    push[axis] = 1;
    level_fill(&flow->level, velocity, AXES, 0);
    push_open_faces(flow, velocity, push);
    const ProjectionJob job = {velocity,
                               velocity,
                               scratch,
                               .update = &(PressureUpdate){.p_from_potential = 1},
                               .target = ROUNDING[velocity->precision] *
                                         sqrt(grid_stiffness(&flow->spec->grid)),
                               .is_change = true,
                               .pressure = &holding->potentials[axis]};
    projection_run(projection, &job);
    projection_refine(projection, &job);
    const FlowMeans means = flow_means(flow, velocity);
    for (int n = 0; n < AXES; n++) holding->response[n][axis] = means.mean[n];
    if (!(means.mean[axis] > BLOCKED[velocity->precision]))
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: bulk_velocity_%c cannot be held, since the solids leave no way along %c",
                  flow->spec->path, AXIS_NAMES[axis], AXIS_NAMES[axis]);
  }
  return STATUS_OK;
}

// Turns the lacking means into the pushes that give them, by Gauss-Jordan elimination. The matrix
// is singular if the only way runs across two held axes; the later one then gets no push.
static void solve_for_push(const Holding *holding, double push[AXES]) {
  const double blocked = BLOCKED[holding->flow->variables->precision];
  double matrix[AXES][AXES];
  memcpy(matrix, holding->response, sizeof matrix);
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
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision), axis);
  const Tally tally =
      level_combine(level, reduce_face_total(level->device, sweep, &(FieldTotal){velocity[axis]}));
  return tally_sum(&tally, 0) / grid_volume(&level->shape.grid);
}

void holding_push(const Holding *holding, ProjectionJob *job, double push[AXES]) {
  const Flow *flow = holding->flow;
  const Level *level = &flow->level;
  const Field *velocity = job->from;
  memset(push, 0, AXES * sizeof *push);
  if (!flow_holds_any_mean(flow)) return;
  for (int axis = 0; axis < AXES; axis++)
    if (flow->holds_mean[axis])
      push[axis] = (job->is_change ? 0 : flow->held_mean[axis]) - mean_of(level, velocity, axis);
  if (!is_among_solids(flow)) {
    memcpy(job->shift, push, sizeof job->shift);
    return;
  }
  level_exchange(level, velocity, AXES, 1);
  StageOverlaps args = {{velocity[0], velocity[1], velocity[2]}, flow->conditions.obstacles.supply};
  memcpy(args.potentials, holding->potentials, sizeof args.potentials);
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision),
                                   flow->spec->solids_move && !job->is_change);
  const Tally overlaps = level_combine(level, reduce_stage_overlaps(level->device, sweep, &args));
  for (int axis = 0; axis < AXES; axis++)
    if (flow->holds_mean[axis])
      push[axis] -= tally_sum(&overlaps, axis) / grid_volume(&level->shape.grid);
  solve_for_push(holding, push);
  push_open_faces(flow, velocity, push);
}
