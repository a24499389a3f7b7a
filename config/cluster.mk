# An example for a cluster's own MPI and HDF5. Copy it to config/NAME.mk, load the modules, and run
#
#   make CONFIG=NAME install PREFIX="$HOME/.local"
OPTIMISE := -O3 -g1

# MPI's wrapper. A parallel HDF5 must have been built with the same MPI.
MPICC := mpicc

# The login node's processor may not be that of the compute nodes. This is any with AVX2; on a
# compute node, `gcc -march=native -Q --help=target | grep march` gives its own name.
CPU_TARGET := -march=x86-64-v3

# One -gencode for each kind of GPU, here A100 and H100. On a compute node,
# `nvidia-smi --query-gpu=compute_cap --format=csv` gives the number. `NVCC :=` builds without CUDA.
CUDA_TARGET := -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90

# If the modules have pkg-config files, remove the rest. Otherwise these two name the folders above
# include/ and lib/; `module show` tells what your site calls them. A serial HDF5 will do.
HDF5_ROOT ?= /opt/hdf5
JANSSON_ROOT ?= /opt/jansson
LIBRARY_CFLAGS := -I$(HDF5_ROOT)/include -I$(JANSSON_ROOT)/include

# With -rpath, the program finds these libraries in a job that has not loaded their modules.
LIBRARY_LIBS := -L$(HDF5_ROOT)/lib -Wl,-rpath,$(HDF5_ROOT)/lib -lhdf5 \
                -L$(JANSSON_ROOT)/lib -Wl,-rpath,$(JANSSON_ROOT)/lib -ljansson -lz -ltiff
