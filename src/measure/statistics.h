// Time averages, by the trapezoidal rule. The velocity is averaged on its faces and on the walls,
// and the second moments, which are called products, at the cell centres. The PRODUCTS
// of the velocity components come first, and then the SCALAR_PRODUCTS of each scalar.
#pragma once

#include "measure/loads.h"

// A scalar has a product with each velocity component, and then one with itself.
enum { SCALAR_PRODUCTS = AXES + 1 };

typedef struct {
  const Flow *flow;
  const Loads *loads;
  // Checkpoints hold the rest. The time integrals do not yet include the present solution. They are
  // in double precision, and of the variables less their offsets.
  Field *integrals, *product_integrals;
  double acceleration_integral[AXES]; // of the driving acceleration
  Load *load_integrals;               // NULL if the mean flow gives the mean loads
  double *flow_integrals;             // in the order of scalars_find_flows
  PartLoad *part_integrals;
  double *part_flow_integrals; // in the order of scalars_find_part_flows
  double part_weight;          // it is below `weight` if the run began before parts were measured
  double weight;               // the sum of the trapezoidal weights in the integrals
  double pending;              // the weight of the present solution, not yet added
} Statistics;

// If the case asks for statistics, allocates the integrals and registers them for checkpoints.
Status statistics_create(Statistics *statistics, const Flow *flow, const Loads *loads,
                         Storage *storage, Error *error);

// Call these around each step, which ends at time `until`. statistics_before_step is collective,
// and returns the weight that it gives the present solution.
// `mean_flows` has a row for each surface and part.
double statistics_before_step(Statistics *statistics, double until);
void statistics_after_step(Statistics *statistics, const double *mean_flows);

// Call these around a discontinuity of a formula, at which the solution has two values. `impulse`
// is NULL, or as transient_pass_switch fills it. Both are collective.
void statistics_before_switch(Statistics *statistics);
void statistics_after_switch(Statistics *statistics, const Field *impulse);

// Gives the length of time that has been averaged over.
double statistics_duration(const Statistics *statistics);

// The remaining functions need a duration above 0.

// Computes the mean of each variable, and fills its halo. Collective.
void statistics_means(const Statistics *statistics, const Field *means);

// Computes the mean of a product or, unless `means` is NULL, the covariance of its factors.
void statistics_product(const Statistics *statistics, int product, const Field *means, Field to);

void statistics_mean_acceleration(const Statistics *statistics, double mean[AXES]);
void statistics_mean_flows(const Statistics *statistics, double *flows);

// Computes the mean load on each surface, from the result of statistics_means. Collective.
void statistics_mean_loads(const Statistics *statistics, const Field *means, Load *loads);

// Computes the mean loads and scalar flows of the named parts. Returns false if they have not been
// averaged all the time. Collective.
bool statistics_mean_parts(const Statistics *statistics, PartLoad *loads, double *flows);

INLINE int statistics_product_count(const Case *config) {
  return PRODUCTS + SCALAR_PRODUCTS * config->equations.count;
}

// Gives the variable that is a product's factor 0 or 1.
int statistics_factor(int product, int which);

// Gives a name such as "uv" or "uT".
Path statistics_product_name(const Case *config, int product);
