// Takes the place of kernels/cuda in a build without nvcc.
#include "kernels/backend.h"

int gpu_count(Error *why_none) {
  error_describe(why_none, "this flowsolve was built without CUDA");
  return 0;
}

void gpu_list_visible(VisibleGpus *visible) { visible->count = 0; }

void gpu_make_current(int gpu_rank) { (void)gpu_rank; }

const Backend *gpu_backend(void) { return NULL; }
