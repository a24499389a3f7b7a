// statistics.h5, statistics.xmf and profiles.csv.
#pragma once

#include "measure/statistics.h"

// `means` comes from statistics_means, and `scratch` is one more field. Collective.
Status averages_write(const char *output, const Statistics *statistics, const Field *means,
                      Field scratch, Error *error);
