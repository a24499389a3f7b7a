// The load kernels use the absolute velocity near a solid, but only the fluid's velocity relative
// to the wall exerts a load. This file subtracts the part of the wall velocity s, and adds the
// viscous stress of its strain.
#include "measure/wall_motion_loads.h"

#include "boundary/junctions.h"
#include "geometry/part_pieces.h"
#include "kernels/measure/surface_loads.h"

// The central differences of the wall velocity reach this fraction of a cell to each side.
static const double DIFFERENCE_STEP = 0.5;

typedef struct {
  double value[AXES], gradient[AXES][AXES]; // of each component, along each axis
  double laplacian[AXES];
} WallMotion;

static WallMotion motion_at(BCEvaluator *evaluator, const Surface *surface, const int64_t at[AXES],
                            const double position[AXES]) {
  const Grid *grid = &evaluator->config->grid;
  WallMotion motion = {.value = {0}};
  for (int component = 0; component < AXES; component++) {
    Formula *formula = surface->velocity[component];
    motion.value[component] = evaluator_surface_value(evaluator, surface, formula, position, false);
    for (int n = 0; n < AXES * SIDES && formula_varies_in_space(formula); n++) {
      const GridAxis *along = &grid->axis[n / SIDES];
      if (axis_is_flat(along)) continue;
      const double step =
          DIFFERENCE_STEP * axis_width(along, min_int(at[n / SIDES], along->cells - 1));
      double beside[AXES] = {position[0], position[1], position[2]};
      beside[n / SIDES] += outward(n % SIDES) * step;
      const double change = evaluator_surface_value(evaluator, surface, formula, beside, false) -
                            motion.value[component];
      motion.gradient[component][n / SIDES] += outward(n % SIDES) * change / (2 * step);
      motion.laplacian[component] += change / (step * step);
    }
  }
  return motion;
}

static void add_force(void *sums, const double position[AXES], const double force[AXES]) {
  Terms terms;
  set_load(&terms, position, force);
  for (int n = 0; n < LOAD_PRESSURE; n++) reduction_add(sums, n, terms.sums[n]);
}

// F = -V (shear coefficient nu s + (1 - aperture) (nu laplacian(s) - s . grad(s)))
static void add_face(ForceSink *add, void *sink, const Flow *flow, BCEvaluator *evaluator,
                     const WallFace *face) {
  const double viscosity = flow->models.viscosity.molecular;
  const int axis = face->axis;
  double position[AXES], force[AXES] = {0};
  grid_position(&flow->config->grid, face->at, axis, position);
  const WallMotion motion = motion_at(evaluator, face->surface, face->at, position);
  const double rate = viscosity * motion.laplacian[axis] - dot(motion.value, motion.gradient[axis]);
  force[axis] =
      -grid_control_volume(&flow->config->grid, face->at, axis) *
      (wall_face_shear_coeff(face) * viscosity * motion.value[axis] + (1 - face->aperture) * rate);
  add(sink, position, force);
}

// F = -nu (grad(s) + grad(s)^T - div(s)) . normal
static void add_strain(ForceSink *add, void *sink, const Flow *flow, BCEvaluator *evaluator,
                       const CutCell *cell) {
  double position[AXES], force[AXES] = {0};
  grid_position(&flow->config->grid, cell->at, NO_AXIS, position);
  const WallMotion motion =
      motion_at(evaluator, cut_cell_surface(flow->config, cell), cell->at, position);
  for (int i = 0; i < AXES; i++)
    for (int j = 0; j < AXES; j++)
      force[i] -= flow->models.viscosity.molecular *
                  ((motion.gradient[i][j] + motion.gradient[j][i]) * cell->normal[j] -
                   motion.gradient[j][j] * cell->normal[i]);
  add(sink, position, force);
}

// The two walls of a gap shear each other. In the laminar form, the term's own wall also has
//
//   F = -V aperture lambda nu drift
static void add_gap(ForceSink *add, void *sink, const Flow *flow, BCEvaluator *evaluator,
                    const FrictionTerm *term, bool is_own) {
  const WallFace *face = term->face;
  double position[AXES], force[AXES] = {0};
  grid_position(&flow->config->grid, face->at, face->axis, position);
  double rate = (is_own ? 1 : -1) * term->gap.shear_coeff * friction_term_slip(term, evaluator);
  if (is_own && !flow->models.viscosity.variable)
    rate -= face->aperture * face->wall_coeff * friction_term_drift(term, evaluator);
  force[face->axis] = grid_control_volume(&flow->config->grid, face->at, face->axis) *
                      flow->models.viscosity.molecular * rate;
  add(sink, position, force);
}

static void add_gaps_to_parts(Reduction *sums, const Flow *flow, BCEvaluator *evaluator) {
  for (int axis = 0; axis < AXES; axis++) {
    const WallFriction *friction = &flow->bc.friction[axis];
    for (int64_t n = 0; n < friction->gap_terms.count; n++) {
      const FrictionTerm *term = &friction->terms.items[friction->gap_terms.items[n]];
      const int own = term->face->part, facing = term->gap.facing_part;
      if (own != NO_PART) add_gap(add_force, &sums[own], flow, evaluator, term, true);
      if (facing != NO_PART) add_gap(add_force, &sums[facing], flow, evaluator, term, false);
    }
  }
}

static int row_if_moving(const Case *config, const Surface *surface) {
  return surface && surface->moves ? (int)(surface - config->surfaces.items) : NO_ROW;
}

static int row_of_face(const void *context, int64_t number) {
  const CutCells *cut_cells = context;
  return row_if_moving(cut_cells->config, cut_cells->wall_faces.items[number].surface);
}

static int row_of_cell(const void *context, int64_t number) {
  const CutCells *cut_cells = context;
  return row_if_moving(cut_cells->config,
                       cut_cell_surface(cut_cells->config, &cut_cells->cells.items[number]));
}

// A gap's term has an even number for its own wall, and the next for the one that faces it.
typedef struct {
  const Case *config;
  const WallFriction *friction;
} Gaps;

static const FrictionTerm *gap_term(const WallFriction *friction, int64_t number) {
  return &friction->terms.items[friction->gap_terms.items[number / 2]];
}

static int row_of_gap(const void *context, int64_t number) {
  const Gaps *gaps = context;
  const FrictionTerm *term = gap_term(gaps->friction, number);
  return (int)((number % 2 ? term->gap.facing : term->surface) - gaps->config->surfaces.items);
}

Status wall_motion_index_create(MotionIndex *index, const Flow *flow, Arena *arena, Error *error) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  const int rows = flow->config->surfaces.count;
  *index = (MotionIndex){0};
  for (int axis = 0; axis < AXES; axis++) {
    const Gaps gaps = {flow->config, &flow->bc.friction[axis]};
    const RowItems items = {row_of_gap, &gaps, 2 * gaps.friction->gap_terms.count};
    TRY(row_index_create(&index->gaps[axis], items, rows, arena, error));
  }
  if (!flow->config->solids_move || flow->models.viscosity.variable) return STATUS_OK;
  TRY(row_index_create(&index->faces,
                       (RowItems){row_of_face, cut_cells, cut_cells->wall_faces.count}, rows, arena,
                       error));
  return row_index_create(&index->cells, (RowItems){row_of_cell, cut_cells, cut_cells->cells.count},
                          rows, arena, error);
}

void wall_motion_forces(const Flow *flow, const MotionIndex *index, int surface, ForceSink *add,
                        void *sink) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  Error ignored;
  BCEvaluator evaluator = {
      .config = flow->config, .time = flow->forcing.formula_time, .error = &ignored};
  for (int axis = 0; axis < AXES; axis++)
    for (int64_t n = 0; n < row_index_count(index->gaps[axis], surface); n++) {
      const int64_t number = row_index_at(index->gaps[axis], surface, n);
      add_gap(add, sink, flow, &evaluator, gap_term(&flow->bc.friction[axis], number),
              number % 2 == 0);
    }
  for (int64_t n = 0; n < row_index_count(index->faces, surface); n++)
    add_face(add, sink, flow, &evaluator,
             &cut_cells->wall_faces.items[row_index_at(index->faces, surface, n)]);
  for (int64_t n = 0; n < row_index_count(index->cells, surface); n++)
    add_strain(add, sink, flow, &evaluator,
               &cut_cells->cells.items[row_index_at(index->cells, surface, n)]);
}

// Gives each surface that has some of a cell's flow, and then NULL. `cursor` starts at -1.
static const Surface *next_surface(const MovingCell *cell, int *cursor) {
  if (*cursor < 0) {
    *cursor = 0;
    return cell->surface;
  }
  const Surface *surface = cell->junction ? junction_next_wall(cell->junction, cursor) : NULL;
  return surface && surface == cell->surface ? junction_next_wall(cell->junction, cursor) : surface;
}

// A junction's flow is divided among the walls that move there.
static double flow_through(const MovingCell *cell, const Surface *surface, BCEvaluator *evaluator) {
  if (!cell->junction) return cell->surface == surface ? cell->flow : 0;
  const double own = surface->moves ? junction_flow(cell->junction, surface, evaluator) : 0;
  if (cell->surface != surface) return own;
  return own + (cell->flow - junction_flow(cell->junction, NULL, evaluator));
}

static Reduction *sums_of(Reduction *sums, const Flow *flow, const Surface *surface) {
  return &sums[surface - flow->config->surfaces.items];
}

static bool is_moving_solid(const Surface *surface, bool in_time) {
  return surface && surface->solid && surface->moves &&
         surface_velocity_varies_in_time(surface) == in_time;
}

// `in_time` picks the solids whose velocity depends on time, or else the others.
static void add_moving_solids(Reduction *sums, const Flow *flow, BCEvaluator *evaluator,
                              bool in_time) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  if (!flow->config->solids_move || flow->models.viscosity.variable) return;
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    if (is_moving_solid(face->surface, in_time))
      add_face(add_force, sums_of(sums, flow, face->surface), flow, evaluator, face);
  }
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cell = &cut_cells->cells.items[n];
    const Surface *surface = cut_cell_surface(flow->config, cell);
    if (is_moving_solid(surface, in_time))
      add_strain(add_force, sums_of(sums, flow, surface), flow, evaluator, cell);
  }
}

static void add_all_gaps(Reduction *sums, const Flow *flow, BCEvaluator *evaluator) {
  for (int axis = 0; axis < AXES; axis++) {
    const WallFriction *friction = &flow->bc.friction[axis];
    for (int64_t n = 0; n < friction->gap_terms.count; n++) {
      const FrictionTerm *term = &friction->terms.items[friction->gap_terms.items[n]];
      const Surface *own = term->surface, *facing = term->gap.facing;
      if (own) add_gap(add_force, sums_of(sums, flow, own), flow, evaluator, term, true);
      if (facing) add_gap(add_force, sums_of(sums, flow, facing), flow, evaluator, term, false);
    }
  }
}

static void add_flow(Reduction *sums, const Flow *flow, const Surface *surface, double rate) {
  reduction_add(sums_of(sums, flow, surface), LOAD_FLOW, rate);
}

static void add_cell_flows(Reduction *sums, const Flow *flow, BCEvaluator *evaluator,
                           const MovingCell *cell) {
  int cursor = -1;
  for (const Surface *surface; (surface = next_surface(cell, &cursor));)
    add_flow(sums, flow, surface, flow_through(cell, surface, evaluator));
}

// Where a moving solid covers part of an outlet's face, the flux through that part is the solid's
// own motion, and is subtracted.
static void add_covered_outlets(Reduction *sums, const Flow *flow, BCEvaluator *evaluator,
                                const MovingCell *cell) {
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const Index3 face = index_beside(cell->at, axis, side);
    const Boundary *outlet = cut_cells_boundary_of(&flow->domain.cut_cells, face.at, axis);
    if (!boundary_is_outlet(outlet) || cell->closed[axis][side] == 1) continue;
    add_flow(sums, flow, boundary_surface(flow->config, outlet),
             -outward(side) * cell->closed[axis][side] *
                 grid_face_area(&flow->config->grid, face.at, axis) *
                 evaluator_wall_velocity(evaluator, cell->face_surfaces[axis][side], face.at, axis,
                                         false));
  }
}

void wall_motion_loads_add_constant(Reduction *sums, const Flow *flow) {
  Error ignored;
  add_moving_solids(sums, flow, &(BCEvaluator){.config = flow->config, .error = &ignored}, false);
}

void wall_motion_loads_add_present(Reduction *sums, const Flow *flow) {
  const InletFluxes *inlets = &flow->bc.inlets;
  Error ignored;
  BCEvaluator evaluator = {
      .config = flow->config, .time = flow->forcing.formula_time, .error = &ignored};
  if (flow->bc.depend_on_time) add_moving_solids(sums, flow, &evaluator, true);
  add_all_gaps(sums, flow, &evaluator);
  for (int64_t n = 0; n < inlets->cells.count; n++) {
    const MovingCell *cell = &inlets->cells.items[n];
    add_cell_flows(sums, flow, &evaluator, cell);
    add_covered_outlets(sums, flow, &evaluator, cell);
    if (cell->outlet) // It also takes the mass source that its cell was to have.
      add_flow(sums, flow, cell->outlet,
               inlets->mass_source.values[n] *
                   grid_control_volume(&flow->config->grid, cell->at, NO_AXIS));
  }
  for (int64_t n = 0; n < inlets->faces.count; n++)
    add_flow(sums, flow, inlets->faces.items[n].inlet, inlets->faces.items[n].flow);
}

static void add_flow_to_parts(Reduction *sums, const Flow *flow, BCEvaluator *evaluator,
                              const MovingCell *cell, const Surface *surface) {
  const PartPieces pieces = part_pieces_in(&flow->domain.cut_cells, cell->at, surface);
  for (const PartPiece *piece = pieces.first; piece < pieces.end; piece++)
    reduction_add(&sums[piece->part], LOAD_FLOW,
                  piece->share * flow_through(cell, surface, evaluator));
}

void wall_motion_loads_add_parts(Reduction *sums, const Flow *flow) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  const Case *config = flow->config;
  Error ignored;
  BCEvaluator evaluator = {.config = config, .time = flow->forcing.formula_time, .error = &ignored};
  for (int64_t n = 0; n < flow->bc.inlets.cells.count; n++) {
    const MovingCell *cell = &flow->bc.inlets.cells.items[n];
    int cursor = -1;
    for (const Surface *surface; (surface = next_surface(cell, &cursor));)
      add_flow_to_parts(sums, flow, &evaluator, cell, surface);
  }
  add_gaps_to_parts(sums, flow, &evaluator);
  if (!config->solids_move || flow->models.viscosity.variable) return;
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    if (face->part != NO_PART && face->surface->moves)
      add_face(add_force, &sums[face->part], flow, &evaluator, face);
  }
  for (int64_t n = 0; n < cut_cells->pieces.count; n++) {
    const PartPiece *piece = &cut_cells->pieces.items[n];
    CutCell cell = cut_cells->cells.items[piece->cell];
    memcpy(cell.normal, piece->normal, sizeof cell.normal);
    if (piece->surface->moves) add_strain(add_force, &sums[piece->part], flow, &evaluator, &cell);
  }
}
