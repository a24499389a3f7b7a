// A library for LD_PRELOAD. It says on stderr whether a rank has a GPU when it starts MPI, and
// whether it asks MPI about CUDA.
#include <dlfcn.h>
#include <stdio.h>

// NOLINTBEGIN(readability-identifier-naming): MPI sets the names.
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int MPIX_Query_cuda_support(void);

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *context = NULL;
  int (*get_context)(void **) = NULL;
  if (driver) *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
  if (get_context && get_context(&context) == 0 && context)
    fputs("MPI starts with a GPU\n", stderr);
  return PMPI_Init_thread(argc, argv, required, provided);
}

int MPIX_Query_cuda_support(void) {
  fputs("MPI is asked about CUDA\n", stderr);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
