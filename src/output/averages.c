#include "output/averages.h"

#include "kernels/scalar/table.h"
#include "output/csv.h"
#include "output/folder.h"
#include "output/h5fields.h"
#include "output/xdmf.h"

// A mean or a covariance. Those of the flow come first, and then each scalar's.
typedef struct {
  const char *name;
  int variable; // or the first of a vector; -1 for a product
  int product;
  ReducedField reduced; // if any axis is averaged along
} Quantity;

typedef struct {
  const Statistics *statistics;
  const Field *means;
  Field scratch;
  bool along[AXES], is_collapsed;
  Quantity *quantities;
  int count;
  Arena arena;
} Averages;

static int components_of(const Quantity *quantity) { return quantity->variable == 0 ? AXES : 1; }

static Status add_quantity(Averages *averages, const char *name, int variable, int product,
                           Error *error) {
  Quantity *quantity = &averages->quantities[averages->count++];
  *quantity =
      (Quantity){arena_string(&averages->arena, name, strlen(name), error), variable, product};
  return quantity->name ? STATUS_OK : STATUS_SYSTEM;
}

static Status list_quantities(Averages *averages, Error *error) {
  const Case *config = averages->statistics->flow->config;
  TRY_ALLOC(&averages->arena, averages->quantities,
            variable_count(config) + statistics_product_count(config), error);
  TRY(add_quantity(averages, "velocity", 0, -1, error));
  TRY(add_quantity(averages, "pressure", PRESSURE, -1, error));
  for (int product = 0; product < statistics_product_count(config); product++) {
    const int scalar = statistics_factor(product, 1);
    if (product >= PRODUCTS && statistics_factor(product, 0) == 0)
      TRY(add_quantity(averages, variable_name(config, scalar), scalar, -1, error));
    TRY(add_quantity(averages, statistics_product_name(config, product).text, -1, product, error));
  }
  return STATUS_OK;
}

// Unless it is final, a product is no covariance yet, and a scalar lacks its datum.
static CentredView view_of(const Averages *averages, const Quantity *quantity, bool is_final) {
  const Statistics *statistics = averages->statistics;
  if (quantity->variable == 0) return (CentredView){CENTRED_VELOCITY, averages->means, 1};
  if (quantity->variable > 0) {
    CentredView view = flow_view(statistics->flow, averages->means, quantity->variable);
    if (quantity->variable > PRESSURE && !is_final) view.offset.value = 0;
    return view;
  }
  statistics_product(statistics, quantity->product, is_final ? averages->means : NULL,
                     averages->scratch);
  return (CentredView){CENTRED_SCALAR, &averages->scratch, 1};
}

static double collapsed_mean(const Averages *averages, int variable, int64_t cell) {
  const Quantity *quantity = averages->quantities;
  if (variable < AXES) return quantity->reduced.values[cell * AXES + variable];
  while (quantity->variable != variable) quantity++;
  return quantity->reduced.values[cell];
}

// A scalar and its square are averaged over the fluid alone. `fluid` has the mean share of that.
static Status collapse_in_fluid(Averages *averages, Quantity *quantity, const ReducedField *fluid,
                                Error *error) {
  const Flow *flow = averages->statistics->flow;
  const CentredView view = view_of(averages, quantity, false);
  launch_times_fluid(flow->domain.level.device,
                     level_sweep(&flow->domain.level, view.fields->precision),
                     &(ByFluid){.from = *view.fields,
                                .solid_fraction = flow->scalars.solid_fraction,
                                .to = averages->scratch});
  TRY(plane_reduce_mean(&quantity->reduced, &flow->domain.level,
                        (CentredView){CENTRED_SCALAR, &averages->scratch, 1}, averages->along,
                        &averages->arena, error));
  for (int64_t cell = 0; cell < box_cells(fluid->held); cell++)
    quantity->reduced.values[cell] =
        fluid->values[cell] > 0 ? quantity->reduced.values[cell] / fluid->values[cell] : 0;
  return STATUS_OK;
}

// The mean share of fluid or, with `counts_cells`, of the cells that have any.
static Status collapse_fluid(Averages *averages, bool counts_cells, ReducedField *fluid,
                             Error *error) {
  const Flow *flow = averages->statistics->flow;
  level_fill_box(&flow->domain.level, flow->domain.level.owned, &averages->scratch, 1, 1);
  (counts_cells ? launch_mask_solids : launch_times_fluid)(
      flow->domain.level.device, level_sweep(&flow->domain.level, averages->scratch.precision),
      &(ByFluid){.from = averages->scratch,
                 .solid_fraction = flow->domain.solid_fraction,
                 .to = averages->scratch});
  return plane_reduce_mean(fluid, &flow->domain.level,
                           (CentredView){CENTRED_SCALAR, &averages->scratch, 1}, averages->along,
                           &averages->arena, error);
}

// The pressure is zero in solid cells, so its mean over the others differs only by a factor.
static Status leave_solids_out_of_pressure(Averages *averages, Error *error) {
  ReducedField cells;
  TRY(collapse_fluid(averages, true, &cells, error));
  const Quantity *pressure = averages->quantities;
  while (pressure->variable != PRESSURE) pressure++;
  for (int64_t cell = 0; cell < box_cells(cells.held); cell++)
    if (cells.values[cell] > 0) pressure->reduced.values[cell] /= cells.values[cell];
  return STATUS_OK;
}

static void add_offsets(const Averages *averages, const ReducedField *fluid) {
  for (const Quantity *quantity = averages->quantities;
       quantity < averages->quantities + averages->count; quantity++) {
    if (quantity->variable <= PRESSURE) continue;
    const double offset = variable_offset(averages->statistics->flow->config, quantity->variable);
    for (int64_t cell = 0; cell < box_cells(quantity->reduced.held); cell++)
      if (!fluid->values || fluid->values[cell] > 0) quantity->reduced.values[cell] += offset;
  }
}

// A covariance is about the mean over time and the axes together.
static Status collapse_all(Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  ReducedField fluid = {0};
  if (flow->scalars.count > 0 && flow->config->solids.count > 0)
    TRY(collapse_fluid(averages, false, &fluid, error));
  for (Quantity *quantity = averages->quantities; quantity < averages->quantities + averages->count;
       quantity++) {
    const int first =
        quantity->variable < 0 ? statistics_factor(quantity->product, 0) : quantity->variable;
    TRY(fluid.values && first >= FLOW_VARIABLES
            ? collapse_in_fluid(averages, quantity, &fluid, error)
            : plane_reduce_mean(&quantity->reduced, &flow->domain.level,
                                view_of(averages, quantity, false), averages->along,
                                &averages->arena, error));
    for (int64_t cell = 0; quantity->variable < 0 && cell < box_cells(quantity->reduced.held);
         cell++)
      quantity->reduced.values[cell] -=
          collapsed_mean(averages, first, cell) *
          collapsed_mean(averages, statistics_factor(quantity->product, 1), cell);
  }
  add_offsets(averages, &fluid);
  if (flow->config->solids.count > 0) TRY(leave_solids_out_of_pressure(averages, error));
  return flow_agree(flow, STATUS_OK, error);
}

static Status write_fields(const char *output, const Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  H5File h5;
  h5_create(&h5, flow->domain.level.world, path_of("%s/" STATISTICS_DATA, output).text, error);
  h5_write_attribute(&h5, "/", "time", H5_TYPE_DOUBLE, &flow->solution.time, 1);
  h5_write_attribute(&h5, "/", "duration", H5_TYPE_DOUBLE,
                     &(double){statistics_duration(averages->statistics)}, 1);
  if (!averages->is_collapsed) h5_write_grid(&h5, &flow->config->grid);
  for (const Quantity *quantity = averages->quantities;
       quantity < averages->quantities + averages->count; quantity++) {
    if (averages->is_collapsed)
      h5_write_reduced(&h5, quantity->name, &quantity->reduced, components_of(quantity));
    else
      h5_write_centred(&h5, quantity->name, &flow->domain.level, view_of(averages, quantity, true),
                       PRECISION_DOUBLE);
  }
  return h5_close(&h5);
}

static Status write_index(const char *output, const Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  const Grid *grid =
      averages->is_collapsed ? &averages->quantities->reduced.grid : &flow->config->grid;
  Text frame = {0};
  xdmf_begin_frame(&frame, grid_box(grid), STATISTICS_DATA, flow->solution.time);
  for (const Quantity *quantity = averages->quantities;
       quantity < averages->quantities + averages->count; quantity++)
    xdmf_add_attribute(&frame, grid_box(grid), STATISTICS_DATA, quantity->name, quantity->name,
                       components_of(quantity), PRECISION_DOUBLE);
  xdmf_end_frame(&frame);
  const Status status = xdmf_write(path_of("%s/" STATISTICS_FILE, output).text, &frame, error);
  text_release(&frame);
  return status;
}

static Status write_profiles(const char *output, const Averages *averages, int axis, Error *error) {
  const GridAxis *along = &averages->quantities->reduced.grid.axis[axis];
  Text text = {0};
  const Quantity *first = averages->quantities, *end = first + averages->count;
  text_append(&text, "%c,u,v,w,p", AXIS_NAMES[axis]);
  for (const Quantity *quantity = first + 2; quantity < end; quantity++)
    csv_append_names(&text, path_of(",%s", quantity->name).text);
  text_append(&text, "\n");
  for (int64_t cell = 0; cell < along->cells; cell++) {
    text_append_number(&text, axis_centre(along, cell));
    for (const Quantity *quantity = first; quantity < end; quantity++) {
      const int components = components_of(quantity);
      for (int n = 0; n < components; n++) {
        text_append(&text, ",");
        text_append_number(&text, quantity->reduced.values[cell * components + n]);
      }
    }
    text_append(&text, "\n");
  }
  const Status status = file_replace(path_of("%s/" PROFILES_FILE, output).text, &text, error);
  text_release(&text);
  return status;
}

// Averaging along a flat axis changes nothing, so it counts as done if that leaves one axis.
static int profile_axis(const Case *config) {
  for (int with_flat = 0; with_flat < 2; with_flat++) {
    int left = 0, last = NO_AXIS;
    for (int axis = 0; axis < AXES; axis++)
      if (!config->statistics.average[axis] &&
          !(with_flat && axis_is_flat(&config->grid.axis[axis])))
        left++, last = axis;
    if (left == 1) return last;
  }
  return NO_AXIS;
}

static Status write_all(const char *output, Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  const World *world = flow->domain.level.world;
  const int profiled = profile_axis(flow->config);
  for (int axis = 0; axis < AXES; axis++)
    averages->along[axis] =
        profiled == NO_AXIS ? flow->config->statistics.average[axis] : axis != profiled;
  averages->is_collapsed = averages->along[0] || averages->along[1] || averages->along[2];
  TRY(world_agree(world, list_quantities(averages, error), error));
  if (averages->is_collapsed) TRY(collapse_all(averages, error));
  TRY(write_fields(output, averages, error));
  TRY(ON_FIRST_RANK(world, write_index(output, averages, error), error));
  if (profiled == NO_AXIS) return STATUS_OK;
  return ON_FIRST_RANK(world, write_profiles(output, averages, profiled, error), error);
}

Status averages_write(const char *output, const Statistics *statistics, const Field *means,
                      Field scratch, Error *error) {
  Averages averages = {statistics, means, scratch};
  const Status status = write_all(output, &averages, error);
  arena_release(&averages.arena);
  return status;
}
