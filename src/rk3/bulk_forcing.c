#include "rk3/bulk_forcing.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"

// An axis is blocked if less than this fraction of a uniform increment survives the projection.
static const double BLOCKED[PRECISIONS] = {1e-8, 1e-5};

// The divergence that the projection of a unit increment may leave, times the width of a cell.
static const double ROUNDING[PRECISIONS] = {1e-13, 1e-8};

static bool is_among_solids(const Flow *flow) {
  return (flow->config->solids.count > 0 || flow->config->has_stiff_zones) &&
         flow_holds_any_mean(flow);
}

void bulk_forcing_create(BulkForcing *bulk_forcing, const Flow *flow) {
  *bulk_forcing = (BulkForcing){flow};
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    bulk_forcing->potentials[axis] = flow->solution.variables[PRESSURE];
    if (flow->forcing.holds_mean[axis])
      level_cleared_fields(&flow->domain.level, flow->solution.variables->precision,
                           &bulk_forcing->potentials[axis], 1);
  }
  if (flow->config->has_stiff_zones && flow_holds_any_mean(flow))
    level_cleared_fields(&flow->domain.level, flow->solution.variables->precision,
                         bulk_forcing->scratch, AXES);
}

static void add_to_open_faces(const BulkForcing *bulk_forcing, const Field velocity[AXES],
                              const double increment[AXES]) {
  const Level *level = &bulk_forcing->flow->domain.level;
  for (int axis = 0; axis < AXES; axis++)
    if (increment[axis] != 0)
      launch_add_by_aperture(level->device, level_sweep(level, velocity->precision),
                             &(ByAperture){.velocity = velocity[axis],
                                           .aperture = bulk_forcing->conductance[axis],
                                           .shift = increment[axis]});
  level_exchange(level, velocity, AXES, 1);
}

// Projects a unit increment along the axis, which gives its X and its column of R.
static void find_response(BulkForcing *bulk_forcing, Projection *projection, int axis) {
  const Flow *flow = bulk_forcing->flow;
  Workspace *workspace = projection->workspace;
  const Field *velocity = workspace_borrow(workspace, SCRATCH_VELOCITY, __func__);
  double increment[AXES] = {0};
  increment[axis] = 1;
  level_fill(&flow->domain.level, velocity, AXES, 0);
  level_fill(&flow->domain.level, &bulk_forcing->potentials[axis], 1, 0);
  add_to_open_faces(bulk_forcing, velocity, increment);
  const bool borrows = !bulk_forcing->scratch->count;
  const ProjectionJob job = {
      .from = velocity,
      .to = velocity,
      .scratch =
          borrows ? workspace_borrow(workspace, SCRATCH_VECTOR, __func__) : bulk_forcing->scratch,
      .update = &(PressureUpdate){.p_from_potential = 1, .rate_kept = 1},
      .target = ROUNDING[velocity->precision] * sqrt(grid_stiffness(&flow->config->grid)),
      .is_increment = true,
      .pressure = &bulk_forcing->potentials[axis]};
  projection_run(projection, &job);
  projection_refine(projection, &job);
  const FlowMeans means = flow_means(flow, velocity);
  for (int n = 0; n < AXES; n++) bulk_forcing->response[n][axis] = means.mean[n];
  if (borrows) workspace_return(workspace, SCRATCH_VECTOR, __func__);
  workspace_return(workspace, SCRATCH_VELOCITY, __func__);
}

Status bulk_forcing_start(BulkForcing *bulk_forcing, Projection *projection, Error *error) {
  const Flow *flow = bulk_forcing->flow;
  bulk_forcing->conductance = projection->mg.d_coeff[0];
  for (int axis = 0; axis < AXES && is_among_solids(flow); axis++) {
    if (!flow->forcing.holds_mean[axis]) continue;
    find_response(bulk_forcing, projection, axis);
    if (!(bulk_forcing->response[axis][axis] > BLOCKED[flow->solution.variables->precision]))
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: bulk_velocity_%c cannot be held, since the solids leave no way along %c",
                  flow->config->path, AXIS_NAMES[axis], AXIS_NAMES[axis]);
    bulk_forcing->blocked[axis] =
        BLOCKED[flow->solution.variables->precision] / bulk_forcing->response[axis][axis];
  }
  return STATUS_OK;
}

// A restart renews them once more than a whole run does, so their cycles are not counted.
void bulk_forcing_renew(BulkForcing *bulk_forcing, Projection *projection) {
  const Flow *flow = bulk_forcing->flow;
  const int64_t cycles = projection->cycles;
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis]) find_response(bulk_forcing, projection, axis);
  projection->cycles = cycles;
}

// Solves R dg = rhs in place, by Gauss-Jordan elimination. R is singular if the only passage runs
// obliquely across two held axes; the later axis then gets no increment.
static void solve_for_increment(const BulkForcing *bulk_forcing, double increment[AXES]) {
  double matrix[AXES][AXES], blocked[AXES];
  memcpy(matrix, bulk_forcing->response, sizeof matrix);
  for (int pivot = 0; pivot < AXES; pivot++) {
    blocked[pivot] = bulk_forcing->blocked[pivot] * bulk_forcing->response[pivot][pivot];
    for (int row = 0; row < AXES && matrix[pivot][pivot] > blocked[pivot]; row++) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (int n = 0; n < AXES; n++) matrix[row][n] -= factor * matrix[pivot][n];
      increment[row] -= factor * increment[pivot];
    }
  }
  for (int axis = 0; axis < AXES; axis++)
    increment[axis] = matrix[axis][axis] > blocked[axis] ? increment[axis] / matrix[axis][axis] : 0;
}

static double mean_of(const Level *level, const Field velocity[AXES], int axis) {
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision), ON_AXIS(axis));
  const Reduction total = level_combine(
      level, reduce_face_total(level->device, sweep, &(FieldTotal){.field = velocity[axis]}));
  return reduction_sum(&total, 0) / grid_volume(&level->shape.grid);
}

void bulk_forcing_apply(const BulkForcing *bulk_forcing, ProjectionJob *job,
                        double increment[AXES]) {
  const Flow *flow = bulk_forcing->flow;
  const Level *level = &flow->domain.level;
  const Field *velocity = job->from;
  memset(increment, 0, AXES * sizeof *increment);
  if (!flow_holds_any_mean(flow)) return;
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      increment[axis] =
          (job->is_increment ? 0 : flow->forcing.held_mean[axis]) - mean_of(level, velocity, axis);
  if (!is_among_solids(flow)) {
    memcpy(job->shift, increment, sizeof job->shift);
    return;
  }
  level_exchange(level, velocity, AXES, 1);
  DivergenceProducts args = {.velocity = {velocity[0], velocity[1], velocity[2]},
                             .mass_source = flow->bc.ib.mass_source};
  memcpy(args.potentials, bulk_forcing->potentials, sizeof args.potentials);
  const Sweep sweep =
      with_variant(level_sweep(level, velocity->precision),
                   flow->config->solids_move && !job->is_increment ? WITH_MASS_SOURCE : PLAIN);
  const Reduction overlaps =
      level_combine(level, reduce_stage_divergence_products(level->device, sweep, &args));
  for (int axis = 0; axis < AXES; axis++)
    if (flow->forcing.holds_mean[axis])
      increment[axis] -= reduction_sum(&overlaps, axis) / grid_volume(&level->shape.grid);
  solve_for_increment(bulk_forcing, increment);
  add_to_open_faces(bulk_forcing, velocity, increment);
}
