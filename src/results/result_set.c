#include "results/result_set.h"

#include <inttypes.h>

#include "base/hash.h"
#include "ini/quantity_names.h"

static uint64_t hash_string(uint64_t hash, const char *string) {
  return hash_bytes(hash, string, (int64_t)strlen(string));
}

static uint64_t identify(const ResultSet *set, int result) {
  const Case *config = set->config;
  const ResultSettings *settings = &config->results.items[result];
  uint64_t hash = hash_string(hash_string(0, settings->name), formula_text(settings->value));
  for (int64_t n = set->firsts[result]; n < set->firsts[result + 1]; n++) {
    const ResultQuantity *quantity = &config->quantities.items[n];
    if (quantity->kind == OF_RESULT) hash = hash_join(hash, set->identities[quantity->owner]);
    if (quantity->kind == OF_PROBE)
      hash = hash_bytes(hash, config->probes.items[quantity->owner].at, AXES * sizeof(double));
    if (quantity->kind != OF_SLICE) continue;
    const Slice *slice = &config->slices.items[quantity->owner];
    hash = hash_join(hash_join(hash, (uint64_t)slice->normal), (uint64_t)bits_of(slice->at));
  }
  return hash;
}

Path result_entry(const ResultSet *set, int result, const char *kind) {
  return path_of("%s_result_%016" PRIx64, kind, set->identities[result]);
}

static Status create_means(ResultSet *set, Storage *storage, Error *error) {
  const Case *config = set->config;
  TRY_ALLOC(&storage->arena, set->means, config->results.count, error);
  TRY_ALLOC(&storage->arena, set->estimates, config->results.count, error);
  TRY_ALLOC(&storage->arena, set->variables, variable_count(config), error);
  TRY_ALLOC(&storage->arena, set->shifts, config->quantities.count, error);
  for (int n = 0; n < config->results.count; n++)
    state_add_reals(&storage->state, result_entry(set, n, "integral").text, STATE_OPTIONAL,
                    (double *)&set->means[n], sizeof(TimeMean) / sizeof(double));
  return STATUS_OK;
}

Status result_set_create(ResultSet *set, Flow *flow, const Loads *loads, Sampler *probes,
                         Storage *storage, Error *error) {
  const Case *config = flow->config;
  const int count = config->results.count;
  *set = (ResultSet){config};
  if (count == 0) return STATUS_OK;
  TRY_ALLOC(&storage->arena, set->firsts, count + 1, error);
  TRY_ALLOC(&storage->arena, set->identities, count, error);
  TRY_ALLOC(&storage->arena, set->operands, config->quantities.count, error);
  TRY_ALLOC(&storage->arena, set->values, count, error);
  for (int n = 0; n < count; n++) {
    set->firsts[n + 1] = set->firsts[n] + formula_operand_count(config->results.items[n].value);
    set->identities[n] = identify(set, n);
  }
  if (isfinite(config->statistics.start)) TRY(create_means(set, storage, error));
  return gauges_create(&set->gauges, flow, loads, probes, &storage->arena, error);
}

void result_set_release(ResultSet *set) {
  gauges_release(&set->gauges);
  *set = (ResultSet){0};
}

Status result_set_start(ResultSet *set, Error *error) {
  return set->config->results.count > 0 ? gauges_start(&set->gauges, error) : STATUS_OK;
}

// A comparison or a minimum could hide an operand that is not finite, so that is passed on.
static double evaluate(const ResultSet *set, int result) {
  const Case *config = set->config;
  for (int64_t n = set->firsts[result]; n < set->firsts[result + 1]; n++) {
    const ResultQuantity *quantity = &config->quantities.items[n];
    if (quantity->kind == OF_RESULT) set->operands[n] = set->values[quantity->owner];
    if (!isfinite(set->operands[n])) return is_absent(set->operands[n]) ? ABSENT : NAN;
  }
  return 0 + formula_of_operands(config->results.items[result].value,
                                 set->operands + set->firsts[result],
                                 set->gauges.flow->solution.time);
}

const double *result_set_measure(ResultSet *set) {
  if (set->are_current || set->config->results.count == 0) return set->values;
  gauges_measure(&set->gauges, set->gauges.flow->solution.variables, set->operands);
  for (int n = 0; n < set->config->results.count; n++) set->values[n] = evaluate(set, n);
  set->are_current = true;
  return set->values;
}

void result_set_integrate(ResultSet *set, double weight) {
  if (!set->means || weight == 0) return;
  result_set_measure(set);
  for (int n = 0; n < set->config->results.count; n++)
    time_mean_add(&set->means[n], set->values[n], weight);
}

// The quantities are linear in the pressure, but a formula need not be. So the impulse acts as a
// pressure that lasts for one step, which is exact for a linear formula.
void result_set_add_impulse(ResultSet *set, const Field impulse[2]) {
  if (!set->means) return;
  const Case *config = set->config;
  const Solution *solution = &set->gauges.flow->solution;
  memcpy(set->variables, solution->variables, (size_t)variable_count(config) * sizeof(Field));
  for (int n = 0; n < 2; n++) {
    set->variables[PRESSURE] = impulse[n];
    gauges_measure(&set->gauges, set->variables, n == 0 ? set->shifts : set->operands);
  }
  for (int64_t n = 0; n < config->quantities.count; n++) set->shifts[n] -= set->operands[n];
  result_set_expire(set);
  result_set_measure(set);
  for (int64_t n = 0; n < config->quantities.count; n++)
    set->operands[n] += set->shifts[n] / solution->dt;
  for (int n = 0; n < config->results.count; n++) {
    const double without = set->values[n];
    set->values[n] = evaluate(set, n);
    time_mean_add_impulse(&set->means[n], (set->values[n] - without) * solution->dt);
  }
  result_set_expire(set);
}

const MeanEstimate *result_set_estimate(ResultSet *set, double pending) {
  result_set_measure(set);
  for (int n = 0; n < set->config->results.count; n++) {
    TimeMean whole = set->means[n];
    time_mean_add(&whole, set->values[n], pending);
    set->estimates[n] = time_mean_estimate(&whole);
  }
  return set->estimates;
}

static void explain_operand(const Case *config, const ResultQuantity *quantity, double value,
                            Text *cause) {
  const char *owner = quantity_owner_name(config, *quantity);
  if (quantity->kind == OF_RESULT)
    text_append(cause, "it uses the result %s, which is not finite", owner);
  else if (!is_absent(value))
    text_append(cause, "%s is not finite", quantity->name);
  else if (quantity->kind == OF_PROBE)
    text_append(cause, "%s does not exist, since the probe lies in a solid", quantity->name);
  else
    text_append(cause, "%s does not exist, since no fluid touches %s", quantity->name, owner);
}

void result_explain(const ResultSet *set, int result, Text *cause) {
  enum { MOST_SHOWN = 8 };
  const Case *config = set->config;
  const int64_t first = set->firsts[result], end = set->firsts[result + 1];
  for (int64_t n = first; n < end; n++) {
    if (isfinite(set->operands[n])) continue;
    explain_operand(config, &config->quantities.items[n], set->operands[n], cause);
    return;
  }
  text_append(cause, "its formula %s",
              isnan(set->values[result])
                  ? "divides zero by zero, or takes the root or logarithm of a negative number"
                  : "divides by zero, or overflows");
  for (int64_t n = first; n < end && n < first + MOST_SHOWN; n++)
    text_append(cause, "%s%s = %g", n == first ? ", with " : ", ", config->quantities.items[n].name,
                set->operands[n] + 0);
}
