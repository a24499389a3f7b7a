// The CPU's form of a kernel: a function that runs it over some of a sweep's rows.
#pragma once

#include "kernels/table.h"

// The rule in kernels/table.h makes the cells of a half row independent.
#if FLOWSOLVE_CHECKED
#define INDEPENDENT
#elif defined(__clang__)
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

// Clang may keep a cell's Terms in one place in memory, and would then give all lanes the last
// one's.
#ifdef __clang__
#define INDEPENDENT_TERMS
#else
#define INDEPENDENT_TERMS INDEPENDENT
#endif

// Rows are numbered through the sweep's box, with y running fastest.
typedef void RowsFunction(const Sweep *sweep, const void *arguments, int64_t first_row,
                          int64_t end_row, Reduction *reduction);

// NULL if the kernel does not exist in that precision and variant.
RowsFunction *cpu_rows_double(KernelId kernel, int variant);
RowsFunction *cpu_rows_single(KernelId kernel, int variant);
