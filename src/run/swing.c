#include "run/swing.h"

#include "base/hash.h"

enum { EARLIER, PRESENT };

// Two batches that disagree are merged, so the batches double until they have the longest length.
enum { SHORTEST_BATCH = 25, LONGEST_BATCH = 100 };

typedef enum { BATCH_GOES_ON, BATCHES_MERGE, BATCHES_SHIFT } BatchChange;

// Relative to a quantity's scale, two batch means agree if they differ by at most SETTLED. They may
// differ by the standard deviation, which a steady drift exceeds, but by no more than MOST_DRIFT.
static const double SETTLED = 1e-3, MOST_DRIFT = 0.01;

// The means of an irregular swing never agree that well. The longest batches may differ by this
// fraction of the standard deviation, which leaves their common mean uncertain by half as much.
static const double SAMPLING_DRIFT = 0.5;

// Cycles are not time steps, so the mean of a wider swing says too little about the flow.
static const double WIDEST_SWING = 0.25;

// A force counts as at least this fraction of the largest one, and a flow likewise. A solid's force
// is compared with those of other solids alone.
static const double LEAST_FORCE = 0.1, LEAST_FLOW = 1e-3;

static Status allocate_series(SwingSeries *series, int64_t count, Arena *arena, Error *error) {
  series->count = count;
  TRY_ALLOC(arena, series->batches, count, error);
  TRY_ALLOC(arena, series->means, count, error);
  TRY_ALLOC(arena, series->deviations, count, error);
  return STATUS_OK;
}

static void register_batches(State *state, const char *name, Moments (*batches)[2], int64_t count) {
  if (count > 0)
    state_add_reals(state, name, STATE_OPTIONAL, (double *)batches,
                    (int)(count * 2 * (int64_t)(sizeof(Moments) / sizeof(double))));
}

static Status create_series(SwingSeries *series, const char *name, int64_t count, Storage *storage,
                            Error *error) {
  TRY(allocate_series(series, count, &storage->arena, error));
  register_batches(&storage->state, name, series->batches, count);
  return STATUS_OK;
}

// Probes may change when a run is continued, so each has an entry of its own, which is named after
// its name and position.
static Status create_probe_series(SwingSeries *series, const Case *config, Storage *storage,
                                  Error *error) {
  const int64_t variables = variable_count(config);
  TRY(allocate_series(series, config->probes.count * variables, &storage->arena, error));
  for (int n = 0; n < config->probes.count; n++) {
    const char *name = config->probes.items[n].name;
    const uint64_t hash = hash_bytes(hash_bytes(0, name, (int64_t)strlen(name)),
                                     config->probes.items[n].at, sizeof config->probes.items[n].at);
    register_batches(&storage->state, path_of("swing_probe_%016llx", (unsigned long long)hash).text,
                     series->batches + n * variables, variables);
  }
  return STATUS_OK;
}

static Status create_result_series(SwingSeries *series, const ResultSet *results, Storage *storage,
                                   Error *error) {
  TRY(allocate_series(series, results->config->results.count, &storage->arena, error));
  for (int n = 0; n < series->count; n++)
    register_batches(&storage->state, result_entry(results, n, "swing").text, series->batches + n,
                     1);
  return STATUS_OK;
}

Status swing_create(Swing *swing, const Loads *loads, Sampler *probes, ResultSet *results,
                    Storage *storage, Error *error) {
  const Case *config = loads->flow->config;
  const int64_t surfaces = config->surfaces.count;
  *swing = (Swing){loads, probes, results, case_is_steady(config) && case_is_rans(config)};
  if (!swing->is_possible) return STATUS_OK;
  state_add_integers(&storage->state, "is_stationary", STATE_OPTIONAL, &swing->is_stationary, 1);
  TRY(create_series(&swing->surfaces, "swing_loads", surfaces * LOAD_NUMBERS, storage, error));
  TRY(create_series(&swing->scalar_flows, "swing_scalar_flows", surfaces * config->equations.count,
                    storage, error));
  TRY(create_series(&swing->acceleration, "swing_acceleration", AXES, storage, error));
  TRY(create_series(&swing->scalar_means, "swing_scalar_means", config->equations.count, storage,
                    error));
  TRY(create_series(&swing->excess_flows, "swing_excess_flows", swing->scalar_flows.count, storage,
                    error));
  const int64_t parts = case_part_count(config);
  TRY(create_series(&swing->parts, "swing_part_loads", parts * PART_LOAD_NUMBERS, storage, error));
  TRY(create_series(&swing->part_flows, "swing_part_flows", parts * config->equations.count,
                    storage, error));
  TRY(create_result_series(&swing->results, results, storage, error));
  return create_probe_series(&swing->probes, config, storage, error);
}

// Chan, Golub & LeVeque (1979)
static Moments merged(Moments a, Moments b) {
  const double count = a.count + b.count, difference = b.mean - a.mean;
  if (count == 0) return a;
  return (Moments){count, a.mean + difference * b.count / count,
                   a.squares + b.squares + difference * difference * a.count * b.count / count};
}

static void add_sample(SwingSeries *series, const double *values, BatchChange change) {
  for (int64_t n = 0; n < series->count; n++) {
    Moments *batches = series->batches[n], *present = &batches[PRESENT];
    if (change != BATCH_GOES_ON) {
      batches[EARLIER] = change == BATCHES_MERGE ? merged(batches[EARLIER], *present) : *present;
      *present = (Moments){0};
    }
    const double deviation = values[n] - present->mean;
    present->count++;
    present->mean += deviation / present->count;
    present->squares += deviation * (values[n] - present->mean);
  }
}

static void combine_batches(const SwingSeries *series) {
  for (int64_t n = 0; n < series->count; n++) {
    const Moments both = merged(series->batches[n][EARLIER], series->batches[n][PRESENT]);
    series->means[n] = both.count > 0 ? both.mean : NAN;
    series->deviations[n] = sqrt(both.squares / both.count);
  }
}

static bool has_settled(const SwingSeries *series, int64_t n, double scale) {
  const double drift = fabs(series->batches[n][PRESENT].mean - series->batches[n][EARLIER].mean);
  const double deviation = series->deviations[n];
  const bool is_long = series->batches[n][PRESENT].count == LONGEST_BATCH;
  const double most_drift = fmax(MOST_DRIFT * scale, is_long ? SAMPLING_DRIFT * deviation : 0);
  return deviation <= WIDEST_SWING * scale &&
         drift <= fmax(SETTLED * scale, fmin(deviation, most_drift));
}

static bool has_vector_settled(const SwingSeries *series, int64_t first, double scale) {
  return has_settled(series, first, scale) && has_settled(series, first + 1, scale) &&
         has_settled(series, first + 2, scale);
}

// The magnitude of a surface's mean force, without that of the outlets' ambient pressure.
static double mean_force(const Swing *swing, int surface) {
  const Case *config = swing->loads->flow->config;
  const double ambient = config->fluid.density * config->pressure_offset;
  double force[AXES];
  for (int axis = 0; axis < AXES; axis++)
    force[axis] = swing->surfaces.means[surface * LOAD_NUMBERS + axis] -
                  ambient * swing->loads->pressure_responses[surface].force[axis];
  return sqrt(dot(force, force));
}

static bool have_forces_settled(const Swing *swing) {
  const Case *config = swing->loads->flow->config;
  double largest = 0, on_solids = 0;
  for (int n = 0; n < config->surfaces.count; n++) {
    largest = fmax(largest, mean_force(swing, n));
    if (config->surfaces.items[n].solid) on_solids = fmax(on_solids, mean_force(swing, n));
  }
  for (int n = 0; n < config->surfaces.count; n++) {
    const double least = LEAST_FORCE * (config->surfaces.items[n].solid ? on_solids : largest);
    if (!has_vector_settled(&swing->surfaces, (int64_t)n * LOAD_NUMBERS,
                            fmax(mean_force(swing, n), least)))
      return false;
  }
  return true;
}

// Checks every `stride`-th quantity from `first` on, which are one kind of flow through each
// surface.
static bool have_flows_settled(const SwingSeries *series, int64_t first, int64_t stride) {
  double largest = 0;
  for (int64_t n = first; n < series->count; n += stride)
    largest = fmax(largest, fabs(series->means[n]));
  for (int64_t n = first; n < series->count; n += stride)
    if (!has_settled(series, n, fmax(fabs(series->means[n]), LEAST_FLOW * largest))) return false;
  return true;
}

static bool has_all_settled(const Swing *swing) {
  const Case *config = swing->loads->flow->config;
  combine_batches(&swing->surfaces);
  combine_batches(&swing->scalar_means);
  combine_batches(&swing->excess_flows);
  combine_batches(&swing->acceleration);
  const double *acceleration = swing->acceleration.means;
  bool is_settled =
      have_forces_settled(swing) &&
      has_vector_settled(&swing->acceleration, 0, sqrt(dot(acceleration, acceleration)));
  if (case_has_boundary(config, boundary_is_outlet))
    is_settled &= have_flows_settled(&swing->surfaces, offsetof(Load, flow_rate) / sizeof(double),
                                     LOAD_NUMBERS);
  const Scalars *scalars = &swing->loads->flow->scalars;
  scalars_measure(scalars);
  for (int n = 0; n < scalars->count; n++) {
    const Scalar *scalar = &scalars->items[n];
    if (scalar_is_uniform(scalar)) continue;
    is_settled &= have_flows_settled(&swing->excess_flows, n, scalars->count) &&
                  has_settled(&swing->scalar_means, n, interval_width(scalar->range));
  }
  return is_settled;
}

static void forget(const Swing *swing) {
  const SwingSeries all[] = {swing->surfaces,   swing->scalar_flows, swing->acceleration,
                             swing->probes,     swing->results,      swing->parts,
                             swing->part_flows, swing->scalar_means, swing->excess_flows};
  for (const SwingSeries *series = all; series < all + COUNT_OF(all); series++)
    memset(series->batches, 0, (size_t)series->count * sizeof *series->batches);
}

// Each series' `means` serves as scratch here.
static void record_scalars(Swing *swing, const Load *loads, BatchChange change) {
  const Flow *flow = swing->loads->flow;
  const Scalars *scalars = &flow->scalars;
  double *means = swing->scalar_means.means, *flows = swing->scalar_flows.means;
  for (int n = 0; n < scalars->count; n++) means[n] = scalar_mean(scalars, &scalars->items[n]);
  add_sample(&swing->scalar_means, means, change);
  scalars_find_flows(scalars, flow->solution.variables, flows);
  add_sample(&swing->scalar_flows, flows, change);
  for (int64_t n = 0; n < swing->scalar_flows.count; n++)
    flows[n] -= case_capacity(flow->config, (int)(n % scalars->count)) * means[n % scalars->count] *
                loads[n / scalars->count].flow_rate;
  add_sample(&swing->excess_flows, flows, change);
}

static void record_parts(Swing *swing, BatchChange change) {
  const Flow *flow = swing->loads->flow;
  const PartLoad *loads = loads_measure_parts(swing->loads, flow->solution.variables);
  add_sample(&swing->parts, (const double *)loads, change);
  scalars_find_part_flows(&flow->scalars, flow->solution.variables, swing->part_flows.means);
  add_sample(&swing->part_flows, swing->part_flows.means, change);
}

// A run that was stored before parts were measured has too few samples of them.
static void summarise_parts(const Swing *swing, SummaryValues *values, SummaryValues *spread) {
  values->part_loads = NULL;
  for (int batch = EARLIER; batch <= PRESENT; batch++)
    if (swing->parts.count == 0 ||
        swing->parts.batches[0][batch].count != swing->surfaces.batches[0][batch].count)
      return;
  combine_batches(&swing->parts);
  combine_batches(&swing->part_flows);
  values->part_loads = (const PartLoad *)swing->parts.means;
  values->part_flows = swing->part_flows.means;
  spread->part_loads = (const PartLoad *)swing->parts.deviations;
  spread->part_flows = swing->part_flows.deviations;
}

static BatchChange next_change(const Moments batches[2]) {
  if (batches[PRESENT].count < fmax(batches[EARLIER].count, SHORTEST_BATCH)) return BATCH_GOES_ON;
  return batches[PRESENT].count < LONGEST_BATCH ? BATCHES_MERGE : BATCHES_SHIFT;
}

void swing_record(Swing *swing, const StepReport *report) {
  if (!swing->is_possible) return;
  const Flow *flow = swing->loads->flow;
  const Field *variables = flow->solution.variables;
  swing->is_stationary = false;
  if (!report->is_swinging) {
    forget(swing);
    return;
  }
  const Moments *counted = swing->acceleration.batches[0];
  const BatchChange change = next_change(counted);
  const Load *loads = loads_measure_all(swing->loads, variables);
  add_sample(&swing->surfaces, (const double *)loads, change);
  record_scalars(swing, loads, change);
  record_parts(swing, change);
  add_sample(&swing->probes, sampler_read(swing->sampler, variables), change);
  add_sample(&swing->results, result_set_measure(swing->result_set), change);
  add_sample(&swing->acceleration, flow->solution.driving_acceleration, change);
  if (counted[EARLIER].count == counted[PRESENT].count)
    swing->is_stationary = has_all_settled(swing);
}

bool swing_is_stationary(const Swing *swing) {
  for (int64_t n = 0; n < swing->results.count; n++) {
    const Moments *batches = swing->results.batches[n];
    if (batches[EARLIER].count + batches[PRESENT].count < 2 * SHORTEST_BATCH) return false;
  }
  return swing->is_stationary;
}

int64_t swing_cycles(const Swing *swing) {
  const Moments *counted = swing->acceleration.batches[0];
  return (int64_t)(counted[EARLIER].count + counted[PRESENT].count);
}

void swing_summarise_results(const Swing *swing, SummaryValues *values, SummaryValues *spread) {
  combine_batches(&swing->results);
  values->results = swing->results.means;
  spread->results = swing->results.deviations;
}

void swing_summarise(const Swing *swing, SummaryValues *values, SummaryValues *spread) {
  combine_batches(&swing->surfaces);
  combine_batches(&swing->scalar_flows);
  combine_batches(&swing->acceleration);
  combine_batches(&swing->probes);
  values->loads = (const Load *)swing->surfaces.means;
  values->scalar_flows = swing->scalar_flows.means;
  for (int64_t n = 0; n < swing->probes.count; n++)
    if (swing->probes.batches[n][PRESENT].count == 0)
      swing->probes.means[n] = values->probe_values[n];
  values->probe_values = swing->probes.means;
  *spread = (SummaryValues){.loads = (const Load *)swing->surfaces.deviations,
                            .scalar_flows = swing->scalar_flows.deviations,
                            .probe_values = swing->probes.deviations};
  memcpy(values->driving_acceleration, swing->acceleration.means,
         sizeof values->driving_acceleration);
  memcpy(spread->driving_acceleration, swing->acceleration.deviations,
         sizeof spread->driving_acceleration);
  summarise_parts(swing, values, spread);
}
