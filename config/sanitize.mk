# The address and undefined-behaviour sanitizers, which cannot work together with CUDA.
OPTIMISE := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NVCC :=

# Leaks are looked for only in the tests that do not start MPI, which has many of its own.
TEST_ENVIRONMENT := ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0

# With sanitizers the tables of kernels are slow to build, so the checked build's guards can stand in.
ifdef CHECKED_KERNELS
DEFINES := -DFLOWSOLVE_CHECKED=1
%/cpu-double.o %/cpu-single.o: private ALL_CFLAGS += -fno-sanitize=all
endif
