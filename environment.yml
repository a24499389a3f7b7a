# Everything that flowsolve needs to build, run and be tested on CPUs, without root:
#
#   conda env create -f environment.yml && conda activate flowsolve
#   make CONFIG=conda install PREFIX="$CONDA_PREFIX"
name: flowsolve
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The solver
  - c-compiler
  - make
  - pkg-config
  - openmpi
  - hdf5=*=mpi_openmpi_*
  - jansson
  - zlib
  - libtiff
  - libiconv
  # flowpost
  - python>=3.11
  - pip
  - h5py
  - matplotlib-base
  - tqdm
  - numpy
  - pandas
  - xarray
  # The tests
  - cmake
  - cmocka
  - mpi4py
  - pytest
  - scipy
