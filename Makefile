CONFIG ?= default
BUILD ?= build
NVCC ?= $(shell command -v nvcc)
PACKAGES := hdf5-openmpi muparser
CPPFLAGS += -I. -Isrc -D_GNU_SOURCE $(shell pkg-config --cflags $(PACKAGES)) -MMD -MP
CFLAGS += -std=c11 -O3 -g1 -march=native -mprefer-vector-width=512 -fopenmp -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow $(EXTRA)
LDLIBS += $(shell pkg-config --libs $(PACKAGES)) -lm
SOURCES := $(wildcard src/*/*.c kernels/*.c kernels/cpu/*.c) kernels/cuda/absent.c
OBJECTS := $(SOURCES:%=$(BUILD)/%.o)
$(BUILD)/flowsolve: $(BUILD)/src/main.c.o $(OBJECTS)
	mpicc $(CFLAGS) $^ $(LDLIBS) -o $@
$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	mpicc $(CPPFLAGS) $(CFLAGS) -c $< -o $@
-include $(OBJECTS:.o=.d)
