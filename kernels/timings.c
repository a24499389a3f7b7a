#include "kernels/timings.h"

#include <inttypes.h>

#include "kernels/backend.h"

// Kernels that took less than this part of the whole time get no row.
static const double LEAST_FRACTION = 0.002;

typedef struct {
  double seconds;
  int64_t launches;
} Account;

struct Timings {
  Account accounts[PHASES][KERNEL_COUNT + 1]; // the first is for NO_KERNEL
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

static const char *kernel_name(int kernel) {
#define KERNEL_NAME(name, ...) #name,
  static const char *const NAMES[] = {ALL_KERNELS(KERNEL_NAME)};
#undef KERNEL_NAME
  return NAMES[kernel];
}

void timings_start(Device *device, double earlier) {
  device->timings = calloc(1, sizeof *device->timings);
  if (!device->timings) {
    device_fail(device, "out of memory for the timings");
    return;
  }
  device->timings->accounts[PHASE_SETUP]->seconds = earlier;
  timings_stamp(device, NO_KERNEL);
}

static void settle_accounts(Device *device) {
  struct Timings *timings = device->timings;
  device->backend->stamp(device, timings->stamps);
  device->backend->wait(device);
  for (int stamp = 0; stamp < timings->stamps; stamp++)
    timings->begun[stamp]->seconds += device->backend->seconds_after(device, stamp);
  timings->stamps = 0;
}

void timings_stamp(Device *device, int kernel) {
  struct Timings *timings = device->timings;
  if (!timings || !device_is_working(device)) return;
  if (timings->stamps == MOST_STAMPS - 1) settle_accounts(device);
  Account *account = &timings->accounts[device->phase][kernel - NO_KERNEL];
  account->launches++;
  timings->begun[timings->stamps] = account;
  device->backend->stamp(device, timings->stamps++);
}

static double seconds_of(const struct Timings *timings, Phase phase) {
  double seconds = 0;
  for (int n = 0; n <= KERNEL_COUNT; n++) seconds += timings->accounts[phase][n].seconds;
  return seconds;
}

static void describe_kernels(const Account *accounts, double whole, Text *table) {
  for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
    const Account *account = &accounts[kernel - NO_KERNEL];
    if (account->seconds >= LEAST_FRACTION * whole)
      text_append(table, "  %-24s %10.4f %6.1f%% %10" PRId64 "\n", kernel_name(kernel),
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
