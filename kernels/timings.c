#include "kernels/timings.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kernels/backend.h"

// Kernels that took less than this part of the whole time get no row.
static const double LEAST_FRACTION = 0.002;

// A phase has a row for this many kernels. Any further ones count only in its total.
enum { MOST_KERNELS = 255 };

typedef struct {
  const Kernel *kernel;
  double seconds;
  int64_t launches;
} Account;

struct Timings {
  Account accounts[PHASES][MOST_KERNELS + 1]; // the first is for the work between kernels
  Account *begun[MOST_STAMPS];
  int stamps;
};

const char *phase_name(Phase phase) {
  static const char *const NAMES[PHASES] = {[PHASE_SETUP] = "set-up",
                                            [PHASE_OUTPUT] = "output",
                                            [PHASE_STEP] = "the rest of the steps",
                                            [PHASE_MOMENTUM] = "momentum",
                                            [PHASE_SCALARS] = "scalars",
                                            [PHASE_PROJECTION] = "projection",
                                            [PHASE_FINEST] = "multigrid, finest grid",
                                            [PHASE_COARSER] = "multigrid, coarser grids",

                                            [PHASE_HALOS] = "halos",
                                            [PHASE_COMBINING] = "sums over ranks"};
  return NAMES[phase];
}

void timings_start(Device *device, double earlier) {
  device->timings = calloc(1, sizeof *device->timings);
  if (!device->timings) {
    device_fail(device, "out of memory for the timings");
    return;
  }
  device->timings->accounts[PHASE_SETUP]->seconds = earlier;
  timings_stamp(device, NULL);
}

static void settle_accounts(Device *device) {
  struct Timings *timings = device->timings;
  device->backend->stamp(device, timings->stamps);
  device->backend->wait(device);
  for (int stamp = 0; stamp < timings->stamps; stamp++)
    timings->begun[stamp]->seconds += device->backend->seconds_after(device, stamp);
  timings->stamps = 0;
}

static Account *account_of(Account *accounts, const Kernel *kernel) {
  for (int n = 1; kernel && n <= MOST_KERNELS; n++) {
    if (!accounts[n].kernel) accounts[n].kernel = kernel;
    if (accounts[n].kernel == kernel) return &accounts[n];
  }
  return accounts;
}

void timings_stamp(Device *device, const Kernel *kernel) {
  struct Timings *timings = device->timings;
  if (!timings || !device_is_working(device)) return;
  if (timings->stamps == MOST_STAMPS - 1) settle_accounts(device);
  Account *account = account_of(timings->accounts[device->phase], kernel);
  account->launches++;
  timings->begun[timings->stamps] = account;
  device->backend->stamp(device, timings->stamps++);
}

static double seconds_of(const struct Timings *timings, Phase phase) {
  double seconds = 0;
  for (int n = 0; n <= MOST_KERNELS; n++) seconds += timings->accounts[phase][n].seconds;
  return seconds;
}

static void describe_kernels(const Account *accounts, double whole, Text *table) {
  for (int n = 1; n <= MOST_KERNELS && accounts[n].kernel; n++) {
    const Account *account = &accounts[n];
    if (account->seconds >= LEAST_FRACTION * whole)
      text_append(table, "  %-24s %10.4f %6.1f%% %10" PRId64 "\n", account->kernel->name,
                  account->seconds, 100 * account->seconds / whole, account->launches);
  }
}

void timings_describe(Device *device, Text *table) {
  const struct Timings *timings = device->timings;
  if (!timings || !device_is_working(device)) return;
  settle_accounts(device);
  double whole = 0;
  for (Phase phase = 0; phase < PHASES; phase++) whole += seconds_of(timings, phase);
  text_append(table, "%-26s %10s %7s %10s\n", "phase, and its kernels", "seconds", "share",
              "launches");
  for (Phase phase = 0; phase < PHASES; phase++) {
    const double seconds = seconds_of(timings, phase);
    if (seconds == 0) continue;
    text_append(table, "%-26s %10.4f %6.1f%%\n", phase_name(phase), seconds, 100 * seconds / whole);
    describe_kernels(timings->accounts[phase], whole, table);
  }
  text_append(table, "%-26s %10.4f\n", "all", whole);
}
