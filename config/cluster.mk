# An example for a cluster: copy it, load your modules, and run `make CONFIG=name`.
OPTIMISE := -O3 -g1

# The login node's processor may not be that of the compute nodes.
CPU_TARGET := -march=x86-64-v3
CUDA_TARGET := -arch=sm_80

MPIRUN := srun

# Without pkg-config files for them, name the libraries. HDF5 must be a parallel build.
LIBRARY_CFLAGS := -I$(HDF5_ROOT)/include -I$(MUPARSER_ROOT)/include
LIBRARY_LIBS := -L$(HDF5_ROOT)/lib -lhdf5 -L$(MUPARSER_ROOT)/lib -lmuparser
