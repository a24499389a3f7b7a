# Every access of a kernel is checked, on CPU and GPU, and fresh memory is NaN.
OPTIMISE := -Og -g1
DEFINES := -DFLOWSOLVE_CHECKED=1
