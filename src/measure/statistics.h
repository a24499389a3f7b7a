// Means over time, by the trapezoidal rule. The velocity is averaged on its faces and the walls,
// and its products at the cell centres.
#pragma once

#include "measure/loads.h"

typedef struct {
  Flow *flow;
  const Loads *loads;
  // State: the integrals over time, which lack the flow as it stands.
  Field integrals[FLOW_VARIABLES], product_integrals[PRODUCTS];
  double drive_integral[AXES];
  Load *load_integrals; // unless the mean flow gives the mean loads
  double weight;        // that the integrals hold
  double pending;       // that the flow as it stands has earned
} Statistics;

// Takes the memory if the case asks for statistics, and adds its entries to the flow's state.
Status statistics_create(Statistics *statistics, Flow *flow, const Loads *loads, Error *error);

// Call before and after each step; it ends at time `until`. The first is collective.
void statistics_before_step(Statistics *statistics, double until);
void statistics_after_step(Statistics *statistics);

// The length of time that has been averaged over.
double statistics_duration(const Statistics *statistics);

// The rest need a duration. This one fills the halos too, and is collective.
void statistics_means(const Statistics *statistics, const Field means[FLOW_VARIABLES]);

// The mean of a product; with `means`, less the product of its factors' means.
void statistics_product(const Statistics *statistics, int product, const Field *means, Field to);

void statistics_mean_drive(const Statistics *statistics, double mean[AXES]);

// For each surface, from the result of statistics_means. Collective.
void statistics_mean_loads(const Statistics *statistics, const Field means[FLOW_VARIABLES],
                           Load *loads);

// "uu" and so on.
const char *statistics_product_name(int product);
