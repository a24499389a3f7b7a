#include "kernels/cpu/loops.h"

RowsFunction *cpu_rows_double(KernelId kernel, int variant) { return find_rows(kernel, variant); }
