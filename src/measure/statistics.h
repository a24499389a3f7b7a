// Means over time, by the trapezoidal rule. The velocity is averaged on its faces and the walls,
// and its products at the cell centres.
//
// The products are the PRODUCTS of the velocity, and then the SCALAR_PRODUCTS of each scalar.
#pragma once

#include "measure/loads.h"

// A scalar has one with each velocity component, and then with itself.
enum { SCALAR_PRODUCTS = AXES + 1 };

typedef struct {
  Flow *flow;
  const Loads *loads;
  // State: the integrals over time, which lack the flow as it stands. They are double, and of the
  // variables less their datums.
  Field *integrals, *product_integrals;
  double drive_integral[AXES];
  Load *load_integrals;   // unless the mean flow gives the mean loads
  double *flow_integrals; // as scalars_find_flows has them
  double weight;          // that the integrals hold
  double pending;         // that the flow as it stands has earned
} Statistics;

// Takes the memory if the case asks for statistics, and adds its entries to the flow's state.
Status statistics_create(Statistics *statistics, Flow *flow, const Loads *loads, Storage *storage,
                         Error *error);

// Call before and after each step; it ends at time `until`. The first is collective.
void statistics_before_step(Statistics *statistics, double until);
void statistics_after_step(Statistics *statistics, const double *mean_flows);

// Call before and after the flow passes a switch, since it has two values there. `impulse` is NULL,
// or as transient_pass_switch fills it. Both are collective.
void statistics_before_switch(Statistics *statistics);
void statistics_after_switch(Statistics *statistics, const Field *impulse);

// The length of time that has been averaged over.
double statistics_duration(const Statistics *statistics);

// The rest need a duration. This one fills the halos too, and is collective.
void statistics_means(const Statistics *statistics, const Field *means);

// The mean of a product; with `means`, less the product of its factors' means.
void statistics_product(const Statistics *statistics, int product, const Field *means, Field to);

void statistics_mean_drive(const Statistics *statistics, double mean[AXES]);
void statistics_mean_flows(const Statistics *statistics, double *flows);

// For each surface, from the result of statistics_means. Collective.
void statistics_mean_loads(const Statistics *statistics, const Field *means, Load *loads);

INLINE int statistics_product_count(const Case *config) {
  return PRODUCTS + SCALAR_PRODUCTS * config->equations.count;
}

// The variable that is its first or its second factor.
int statistics_factor(int product, int which);

// "uu" and so on.
Path statistics_product_name(const Case *config, int product);
