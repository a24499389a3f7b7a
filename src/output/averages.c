#include "output/averages.h"

#include "output/folder.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

enum { VELOCITY_MEAN, PRESSURE_MEAN, FIRST_PRODUCT, QUANTITIES = FIRST_PRODUCT + PRODUCTS };

typedef struct {
  const Statistics *statistics;
  const Field *means;
  Field scratch;
  bool along[AXES];
  Collapsed collapsed[QUANTITIES]; // if any axis is averaged along
  Arena arena;
} Averages;

static XdmfAttribute attribute_of(int quantity) {
  const char *name = quantity == VELOCITY_MEAN ? "velocity"
                     : quantity == PRESSURE_MEAN
                         ? "pressure"
                         : statistics_product_name(quantity - FIRST_PRODUCT);
  return (XdmfAttribute){name, name, quantity == VELOCITY_MEAN ? AXES : 1};
}

static CentredView view_of(const Averages *averages, int quantity, bool as_covariance) {
  const Statistics *statistics = averages->statistics;
  if (quantity == VELOCITY_MEAN) return (CentredView){CENTRED_VELOCITY, averages->means, 1};
  if (quantity == PRESSURE_MEAN)
    return (CentredView){CENTRED_SCALAR, &averages->means[PRESSURE],
                         statistics->flow->spec->fluid.density};
  statistics_product(statistics, quantity - FIRST_PRODUCT, as_covariance ? averages->means : NULL,
                     averages->scratch);
  return (CentredView){CENTRED_SCALAR, &averages->scratch, 1};
}

// A covariance is about the mean over time and the axes together.
static Status collapse_all(Averages *averages, Error *error) {
  const Level *level = &averages->statistics->flow->level;
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    TRY(collapse_by_mean(&averages->collapsed[quantity], level, view_of(averages, quantity, false),
                         averages->along, &averages->arena, error));
  const Collapsed *velocity = &averages->collapsed[VELOCITY_MEAN];
  for (int64_t cell = 0; cell < box_cells(grid_box(&velocity->grid)); cell++) {
    const double *mean = velocity->values + cell * AXES;
    for (int product = 0; product < PRODUCTS; product++)
      averages->collapsed[FIRST_PRODUCT + product].values[cell] -=
          mean[product_factor(product, 0)] * mean[product_factor(product, 1)];
  }
  return flow_agree(averages->statistics->flow, STATUS_OK, error);
}

static Status write_fields(const char *output, const Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  const bool is_collapsed = averages->collapsed->values;
  Store store;
  store_create(&store, flow->level.world, path_of("%s/" STATISTICS_DATA, output).text, error);
  store_write_attribute(&store, "/", "time", STORED_DOUBLE, &flow->time, 1);
  store_write_attribute(&store, "/", "duration", STORED_DOUBLE,
                        &(double){statistics_duration(averages->statistics)}, 1);
  if (!is_collapsed) store_write_grid(&store, &flow->spec->grid);
  for (int quantity = 0; quantity < QUANTITIES; quantity++) {
    const XdmfAttribute attribute = attribute_of(quantity);
    if (is_collapsed)
      store_write_collapsed(&store, attribute.name, &averages->collapsed[quantity],
                            attribute.components);
    else
      store_write_centred(&store, attribute.name, &flow->level, view_of(averages, quantity, true));
  }
  return store_close(&store);
}

static Status write_index(const char *output, const Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  XdmfAttribute attributes[QUANTITIES];
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    attributes[quantity] = attribute_of(quantity);
  const Grid *grid = averages->collapsed->values ? &averages->collapsed->grid : &flow->spec->grid;
  Text frame = {0};
  xdmf_add_frame(&frame, grid_box(grid), STATISTICS_DATA, flow->time, attributes, QUANTITIES);
  const Status status = xdmf_write(path_of("%s/" STATISTICS_FILE, output).text, &frame, error);
  text_release(&frame);
  return status;
}

static Status write_profiles(const char *output, const Averages *averages, int axis, Error *error) {
  const GridAxis *along = &averages->collapsed->grid.axis[axis];
  Text text = {0};
  text_append(&text, "%c" PROFILE_COLUMNS "\n", AXIS_NAMES[axis]);
  for (int64_t cell = 0; cell < along->cells; cell++) {
    text_append_number(&text, axis_centre(along, cell));
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
      const int components = attribute_of(quantity).components;
      for (int n = 0; n < components; n++) {
        text_append(&text, ",");
        text_append_number(&text, averages->collapsed[quantity].values[cell * components + n]);
      }
    }
    text_append(&text, "\n");
  }
  const Status status = file_replace(path_of("%s/" PROFILES_FILE, output).text, &text, error);
  text_release(&text);
  return status;
}

// Averaging along a flat axis changes nothing, so it counts as done if that leaves one axis.
static int profile_axis(const Case *spec) {
  for (int with_flat = 0; with_flat < 2; with_flat++) {
    int left = 0, last = NO_AXIS;
    for (int axis = 0; axis < AXES; axis++)
      if (!spec->statistics.average[axis] && !(with_flat && axis_is_flat(&spec->grid.axis[axis])))
        left++, last = axis;
    if (left == 1) return last;
  }
  return NO_AXIS;
}

static Status write_all(const char *output, Averages *averages, Error *error) {
  const Flow *flow = averages->statistics->flow;
  const World *world = flow->level.world;
  const int profiled = profile_axis(flow->spec);
  for (int axis = 0; axis < AXES; axis++)
    averages->along[axis] =
        profiled == NO_AXIS ? flow->spec->statistics.average[axis] : axis != profiled;
  if (averages->along[0] || averages->along[1] || averages->along[2])
    TRY(collapse_all(averages, error));
  TRY(write_fields(output, averages, error));
  TRY(ON_FIRST_RANK(world, write_index(output, averages, error), error));
  if (profiled == NO_AXIS) return STATUS_OK;
  return ON_FIRST_RANK(world, write_profiles(output, averages, profiled, error), error);
}

Status averages_write(const char *output, const Statistics *statistics,
                      const Field means[FLOW_VARIABLES], Field scratch, Error *error) {
  Averages averages = {statistics, means, scratch};
  const Status status = write_all(output, &averages, error);
  arena_release(&averages.arena);
  return status;
}
