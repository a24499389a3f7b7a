#include "multigrid/transfer.h"

#include "kernels/multigrid/table.h"

// The source points of one target point, as global indices, and their weights. An unused tap has
// zero weight and repeats the first index.
typedef struct {
  int64_t at[MAX_TAPS];
  double weight[MAX_TAPS];
} Stencil;

typedef struct {
  const GridAxis *fine;
  const AxisCoarsening *coarsening;
  const AxisEnds *ends;
} AxisPair;

static Stencil single_tap(int64_t at, double weight) { return (Stencil){{at, at, at}, {weight}}; }

static Stencil two_taps(int64_t near, int64_t far, double far_weight) {
  return (Stencil){{near, far, near}, {1 - far_weight, far_weight}};
}

static int64_t child_count(const AxisPair *pair, int64_t coarse_cell) {
  const int64_t inside = axis_wrap(&pair->coarsening->coarse, coarse_cell);
  return pair->coarsening->first_child[inside + 1] - pair->coarsening->first_child[inside];
}

static bool is_ghost(const GridAxis *axis, int64_t cell) {
  return !axis->periodic && (cell < 0 || cell >= axis->cells);
}

static Stencil restrict_cells(const AxisPair *pair, int64_t cell) {
  if (is_ghost(&pair->coarsening->coarse, cell))
    return single_tap(cell < 0 ? cell : pair->fine->cells, 1);
  const int64_t first = pair->coarsening->first_child[cell];
  if (child_count(pair, cell) == 1) return single_tap(first, 1);
  return two_taps(first, first + 1,
                  axis_width(pair->fine, first + 1) / axis_width(&pair->coarsening->coarse, cell));
}

// Full weighting: the transpose of linear interpolation, weighted by volume. For a fine node inside
// a coarse cell, the interpolation weight times the node's volume is half the width of the fine
// cell on its far side.
static Stencil restrict_face_volumes(const AxisPair *pair, int64_t node) {
  const int64_t middle = pair->coarsening->first_child[node];
  const GridAxis *coarse = &pair->coarsening->coarse;
  if ((is_ghost(coarse, node - 1) && !pair->ends->is_open[SIDE_LOW]) ||
      (is_ghost(coarse, node) && !pair->ends->is_open[SIDE_HIGH]))
    return single_tap(middle, 0);
  const double gap = axis_gap(coarse, node);
  Stencil stencil = single_tap(middle, axis_gap(pair->fine, middle) / gap);
  for (int side = 0; side < SIDES; side++) {
    if (is_ghost(coarse, node - 1 + side) || child_count(pair, node - 1 + side) == 1) continue;
    stencil.at[1 + side] = side == SIDE_LOW ? middle - 1 : middle + 1;
    stencil.weight[1 + side] =
        0.5 * axis_width(pair->fine, side == SIDE_LOW ? middle - 2 : middle + 1) / gap;
  }
  return stencil;
}

static Stencil prolong_cells(const AxisPair *pair, int64_t cell, TransferRule rule) {
  const GridAxis *coarse = &pair->coarsening->coarse;
  const int64_t parent = coarsening_first_from(pair->coarsening, cell + 1) - 1;
  const int side = cell == pair->coarsening->first_child[parent] ? SIDE_LOW : SIDE_HIGH;
  const int64_t neighbour = side == SIDE_LOW ? parent - 1 : parent + 1;
  const bool is_dirichlet =
      rule == PROLONG_SCALAR ||
      (rule == PROLONG_TANGENTIAL ? pair->ends->no_slip : pair->ends->is_open)[side];
  if (child_count(pair, parent) == 1 || (is_ghost(coarse, neighbour) && !is_dirichlet))
    return single_tap(parent, 1);
  const double sibling = axis_width(pair->fine, side == SIDE_LOW ? cell + 1 : cell - 1);
  return two_taps(parent, neighbour, 0.5 * sibling / axis_gap(coarse, parent + side));
}

static Stencil prolong_faces(const AxisPair *pair, int64_t node) {
  if (node == pair->fine->cells) return single_tap(pair->coarsening->coarse.cells, 1);
  const int64_t parent = coarsening_first_from(pair->coarsening, node + 1) - 1;
  if (node == pair->coarsening->first_child[parent]) return single_tap(parent, 1);
  return two_taps(parent, parent + 1,
                  axis_width(pair->fine, node - 1) / axis_width(&pair->coarsening->coarse, parent));
}

static Stencil stencil_of(TransferRule rule, const AxisPair *pair, int64_t target) {
  if (target < 0) return single_tap(target, 1);
  switch (rule) {
  case RESTRICT_CELLS: return restrict_cells(pair, target);
  case RESTRICT_FACES: return single_tap(pair->coarsening->first_child[target], 1);
  case RESTRICT_FACE_VOLUMES: return restrict_face_volumes(pair, target);
  case PROLONG_FACES: return prolong_faces(pair, target);
  default: return prolong_cells(pair, target, rule);
  }
}

static bool is_restriction(TransferRule rule) { return rule < PROLONG_PRESSURE; }

static Status create_taps(GridTransfer *transfer, TransferRule rule, int axis, const AxisPair *pair,
                          Arena *scratch, Error *error) {
  const Layout *from = is_restriction(rule) ? &transfer->fine->layout : &transfer->coarse->layout;
  const Layout *to = is_restriction(rule) ? &transfer->coarse->layout : &transfer->fine->layout;
  const Box targets = is_restriction(rule)
                          ? level_points_of(transfer->coarse,
                                            level_restriction_box(transfer->coarse), WITH_BOUNDARY)
                          : level_points(transfer->fine, rule == PROLONG_FACES ? axis : NO_AXIS);
  const int64_t length = layout_slots(to, axis), count = MAX_TAPS * length;
  const bool wraps =
      !is_restriction(rule) && pair->fine->periodic && level_is_unsplit(transfer->coarse, axis);
  int32_t *slots;
  double *weights;
  TRY_ALLOC(scratch, slots, count, error);
  TRY_ALLOC(scratch, weights, count, error);
  const bool has_values = transfer->fine->device->kind != DEVICE_PLAN;
  for (int64_t target = targets.lo[axis]; has_values && target < targets.hi[axis]; target++) {
    const Stencil stencil = stencil_of(rule, pair, target);
    for (int tap = 0; tap < MAX_TAPS; tap++) {
      const int64_t entry = tap * length + layout_slot(to, axis, target);
      const int64_t at =
          wraps ? axis_wrap(&pair->coarsening->coarse, stencil.at[tap]) : stencil.at[tap];
      slots[entry] = from->reach[axis] ? (int32_t)layout_slot(from, axis, at) : 0;
      weights[entry] = stencil.weight[tap];
    }
  }
  Device *device = transfer->fine->device;
  const int32_t *device_slots = device_clone(device, slots, count * (int64_t)sizeof *slots);
  for (Precision precision = 0; precision < PRECISIONS; precision++)
    transfer->taps[precision][rule][axis] =
        (Taps){.slots = device_slots,
               .weights = device_table(device, weights, count, precision),
               .length = length};
  return STATUS_OK;
}

static bool cut_splits_children(const Partition *fine, const AxisCoarsening *coarsening, int axis) {
  for (int part = 1; part < fine->parts[axis]; part++) {
    const int64_t cut = fine->cuts[axis][part];
    if (coarsening->first_child[coarsening_first_from(coarsening, cut)] != cut) return true;
  }
  return false;
}

Status transfer_create(GridTransfer *transfer, const Level *fine, const Level *coarse,
                       const AxisCoarsening coarsenings[AXES], Error *error) {
  *transfer = (GridTransfer){.fine = fine, .coarse = coarse};
  Arena scratch = {0};
  Status status = STATUS_OK;
  for (int axis = 0; axis < AXES; axis++) {
    const AxisPair pair = {&fine->shape.grid.axis[axis], &coarsenings[axis],
                           &fine->shape.ends[axis]};
    transfer->splits_children |=
        !fine->shape.replicated &&
        cut_splits_children(&fine->shape.partition, &coarsenings[axis], axis);
    for (TransferRule rule = 0; rule < TRANSFER_RULES && status == STATUS_OK; rule++)
      status = create_taps(transfer, rule, axis, &pair, &scratch, error);
  }
  arena_release(&scratch);
  return status;
}

// The rule `along` applies on the staggered axis, and `across` on the others.
static TransferSweep plan_transfer(const GridTransfer *transfer, Transfer args, int staggered,
                                   TransferRule along, TransferRule across, int variant) {
  const Level *source = is_restriction(across) ? transfer->fine : transfer->coarse;
  const Level *target = is_restriction(across) ? transfer->coarse : transfer->fine;
  if (!args.base.data) args.base = args.to;
  args.from_half_row = source->layout.half_row;
  for (int axis = 0; axis < AXES; axis++) {
    args.from_stride[axis] = source->layout.stride[axis];
    args.taps[axis] = transfer->taps[args.to.precision][axis == staggered ? along : across][axis];
  }
  const Box box = level_unknowns_of(
      target, is_restriction(across) ? level_restriction_box(target) : target->owned, staggered);
  return (TransferSweep){
      .sweep = with_variant(with_box(level_sweep(target, args.to.precision), box), variant),
      .args = args};
}

static void run_transfer(const GridTransfer *transfer, Transfer args, int staggered,
                         TransferRule along, TransferRule across, int variant) {
  const TransferSweep planned = plan_transfer(transfer, args, staggered, along, across, variant);
  launch_transfer(transfer->fine->device, planned.sweep, &planned.args);
}

void transfer_plan_small(const GridTransfer *transfer, Field coarse_rhs, Field coarse_solution,
                         const Field *weight, SmallLevel *fine) {
  fine->down = plan_transfer(transfer, (Transfer){.from = fine->residual, .to = coarse_rhs},
                             NO_AXIS, RESTRICT_CELLS, RESTRICT_CELLS, PLAIN);
  fine->up = plan_transfer(transfer,
                           (Transfer){.from = coarse_solution,
                                      .to = fine->equation.correction,
                                      .scale = 1,
                                      .weight = weight ? *weight : (Field){0}},
                           NO_AXIS, PROLONG_PRESSURE, PROLONG_PRESSURE,
                           weight ? ACCUMULATE | WEIGHTED : ACCUMULATE);
}

void transfer_restrict_flux(const GridTransfer *transfer, Field fine, Field coarse, int staggered) {
  run_transfer(transfer, (Transfer){.from = fine, .to = coarse}, staggered, RESTRICT_FACES,
               RESTRICT_CELLS, PLAIN);
}

void transfer_restrict_fluxes(const GridTransfer *transfer, const Field fine[AXES],
                              const Field coarse[AXES]) {
  const Box box =
      level_points_of(transfer->coarse, level_restriction_box(transfer->coarse), WITH_BOUNDARY);
  for (int axis = 0; axis < AXES; axis++) {
    const TransferSweep planned =
        plan_transfer(transfer, (Transfer){.from = fine[axis], .to = coarse[axis]}, axis,
                      RESTRICT_FACES, RESTRICT_CELLS, PLAIN);
    launch_transfer(transfer->fine->device, with_box(planned.sweep, box), &planned.args);
  }
  level_gather(transfer->coarse, coarse, AXES);
  level_exchange(transfer->coarse, coarse, AXES, 1);
}

void transfer_restrict_density(const GridTransfer *transfer, Field fine, Field coarse,
                               int staggered) {
  const int centred = fine.precision == coarse.precision ? PLAIN : FROM_SINGLE;
  run_transfer(transfer, (Transfer){.from = fine, .to = coarse}, staggered, RESTRICT_FACE_VOLUMES,
               RESTRICT_CELLS, staggered == NO_AXIS ? centred : ON_AXIS(staggered));
}

void transfer_restrict(const GridTransfer *transfer, Field fine, Field coarse, int staggered) {
  if (staggered != NO_AXIS || transfer->splits_children)
    level_exchange(transfer->fine, &fine, 1, 1);
  transfer_restrict_density(transfer, fine, coarse, staggered);
  level_gather(transfer->coarse, &coarse, 1);
}

void transfer_restrict_cells(const GridTransfer *transfer, Field fine, Field coarse) {
  transfer_restrict(transfer, fine, coarse, NO_AXIS);
}

void transfer_prolong(const GridTransfer *transfer, Field coarse, Field fine, int staggered) {
  run_transfer(transfer, (Transfer){.from = coarse, .to = fine}, staggered, PROLONG_FACES,
               staggered == NO_AXIS ? PROLONG_PRESSURE : PROLONG_TANGENTIAL, PLAIN);
}

static void add_prolonged(const GridTransfer *transfer, Transfer args, int staggered,
                          TransferRule across, const Field *weight) {
  if (weight) args.weight = *weight;
  run_transfer(transfer, args, staggered, PROLONG_FACES, across,
               weight ? ACCUMULATE | WEIGHTED : ACCUMULATE);
}

void transfer_add_correction(const GridTransfer *transfer, Field coarse, Field fine, int staggered,
                             double scale, const Field *weight) {
  add_prolonged(transfer, (Transfer){.from = coarse, .to = fine, .scale = scale}, staggered,
                staggered == NO_AXIS ? PROLONG_PRESSURE : PROLONG_TANGENTIAL, weight);
}

void transfer_add_visible(const GridTransfer *transfer, Field coarse, Field fine, Field codes) {
  const TransferSweep planned =
      plan_transfer(transfer, (Transfer){.from = coarse, .to = fine, .weight = codes}, NO_AXIS,
                    PROLONG_PRESSURE, PROLONG_PRESSURE, PLAIN);
  launch_prolong_visible(transfer->fine->device, planned.sweep, &planned.args);
}

void transfer_correct_into(const GridTransfer *transfer, Field coarse, Field fine, Field corrected,
                           const Field *weight) {
  add_prolonged(transfer, (Transfer){.from = coarse, .to = corrected, .scale = 1, .base = fine},
                NO_AXIS, PROLONG_PRESSURE, weight);
}

void transfer_add_scalar(const GridTransfer *transfer, Field coarse, Field fine, double scale,
                         const Field *weight) {
  add_prolonged(transfer, (Transfer){.from = coarse, .to = fine, .scale = scale}, NO_AXIS,
                PROLONG_SCALAR, weight);
}
