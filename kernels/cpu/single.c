#define KERNELS_SINGLE
#include "kernels/cpu/loops.h"

RowsFunction *cpu_rows_single(KernelId kernel, int variant) { return find_rows(kernel, variant); }
