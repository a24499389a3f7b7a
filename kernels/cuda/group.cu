// Expands the table that KERNEL_TABLE names into CUDA kernels, in one precision. TUNED_LOOPS names
// the header with that table's tuning, if it has any.
#include "kernels/cuda/sweeps.cuh"
#include "kernels/forms.h"

#ifdef TUNED_LOOPS
#include TUNED_LOOPS
#endif

namespace {

template <typename Kernel, int FORM>
bool launch_form(Device *device, const Sweep *sweep, const void *arguments) {
  constexpr int VARIANT = VARIANT_OF(FORM) & ~Tuning<Kernel>::RUN_TIME_BITS;
  if constexpr (IS_COMPILED(FORM) && Kernel::SUMS > 0) {
    gpu_queue_sums(device, reinterpret_cast<const void *>(reduce_cells<Kernel, VARIANT>), sweep,
                   arguments);
  } else if constexpr (IS_COMPILED(FORM)) {
    constexpr LaunchShape SHAPE = Tuning<Kernel>::shape(VARIANT);
    gpu_queue_sweep(device, reinterpret_cast<const void *>(sweep_cells<Kernel, VARIANT>), SHAPE,
                    sweep, arguments);
  }
  return IS_COMPILED(FORM);
}

} // namespace

#define FORM_CASE(number, form, name)                                                              \
  case VARIANT_OF(form):                                                                           \
    return launch_form<name##_kernel, (form)>(device, sweep, arguments);

#define DEFINE_KERNEL(name, Type, sums, maxima, call, ...)                                         \
  namespace {                                                                                      \
  struct name##_kernel {                                                                           \
    using Arguments = Type;                                                                        \
    static constexpr int SUMS = sums, MAXIMA = maxima;                                             \
    static constexpr int VARYING_BITS = BITS_OF_FORMS(__VA_ARGS__);                                \
    template <int VARIANT>                                                                         \
    static __device__ __forceinline__ void run(const Arguments *args, Cell cell,                   \
                                               [[maybe_unused]] Terms *terms) {                    \
      const int variant = full_variant<name##_kernel, VARIANT>(cell);                              \
      name##_cell call;                                                                            \
    }                                                                                              \
  };                                                                                               \
  }                                                                                                \
  extern "C" bool RUNNER(gpu, name)(Device * device, const Sweep *sweep, const void *arguments,    \
                                    Reduction *) {                                                 \
    switch (sweep->variant) { EACH_FORM(FORM_CASE, (name), __VA_ARGS__) }                          \
    return false;                                                                                  \
  }                                                                                                \
  struct name##_row

#define SWEEP(name, Arguments, loop, ...)                                                          \
  DEFINE_KERNEL(name, Arguments, 0, 0, (args, cell, variant), __VA_ARGS__)
#define REDUCTION(name, Arguments, loop, sums, maxima, ...)                                        \
  DEFINE_KERNEL(name, Arguments, sums, maxima, (args, cell, variant, terms), __VA_ARGS__)

#include KERNEL_TABLE
