#include "device/blas.hpp"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "device/gpu/runtime.hpp"
#include "ipc/system/shared_library.hpp"
#include "model/support/text.hpp"

namespace cotenant::device {
namespace {

// NOLINTNEXTLINE(google-runtime-int): the libraries' own type
using blas_stride = long long;
using multiply_function = int(void* handle, int transpose_a, int transpose_b, int m, int n, int k,
                              const void* alpha, const void* a, int a_type, int lda, blas_stride,
                              const void* b, int b_type, int ldb, blas_stride, const void* beta,
                              void* c, int c_type, int ldc, blas_stride, int count, int sums,
                              int algorithm);

/// The numbers of cudaDataType and of hipDataType.
int data_type(bool is_half) { return is_half ? 2 : 0; }

void check_blas(int status, const char* call) {
  if (status != 0) {
    throw std::runtime_error(fmt::format("{} failed with status {}", call, status));
  }
}

class gpu_blas final : public blas {
 public:
  gpu_blas(const blas_interface& names, const ipc::shared_library& library, int units)
      : names_(names),
        units_(units),
        create_(library.find<int(void**)>(names.create)),
        destroy_(library.find<int(void*)>(names.destroy)),
        set_units_(names.set_units != nullptr ? library.find<int(void*, int)>(names.set_units)
                                              : nullptr),
        set_stream_(library.find<int(void*, void*)>(names.set_stream)),
        multiply_(library.find<multiply_function>(names.multiply)) {}

  ~gpu_blas() override {
    for (const auto& entry : handles_) {
      destroy_(entry.second.handle);
    }
  }

  [[nodiscard]] kernel_call call_for(const matrix_product& product) override {
    return kernel_call::of<run>(arguments{.owner = this, .product = product});
  }

 private:
  struct arguments {
    gpu_blas* owner;
    matrix_product product;
  };

  static void run(const arguments& call, void* stream) { call.owner->issue(call.product, stream); }

  struct bound_handle {
    void* handle = nullptr;
    void* stream = nullptr;
  };

  /// A handle is made on first use, which is while the worker verifies.
  void* handle_on(void* stream) {
    const void* const key = names_.needs_handle_per_stream ? stream : nullptr;
    if (!handles_.contains(key)) {
      void* created = nullptr;
      check_blas(create_(&created), names_.create);
      handles_[key].handle = created;
      // Under a mask it would otherwise choose its kernels for the whole device.
      if (set_units_ != nullptr) {
        check_blas(set_units_(created, units_), names_.set_units);
      }
    }
    bound_handle& bound = handles_[key];
    if (bound.stream != stream) {
      check_blas(set_stream_(bound.handle, stream), names_.set_stream);
      bound.stream = stream;
    }
    return bound.handle;
  }

  /// The library is column-major, so it is asked for the transpose: b x a.
  void issue(const matrix_product& what, void* stream) {
    const float one = 1;
    const float zero = 0;
    const int inputs = data_type(what.half_inputs);
    check_blas(
        multiply_(handle_on(stream), names_.not_transposed, names_.not_transposed, what.columns,
                  what.rows, what.depth, &one, what.b, inputs, what.columns,
                  blas_stride{what.depth} * what.columns, what.a, inputs, what.a_stride,
                  blas_stride{what.rows} * what.a_stride, &zero, what.c,
                  data_type(what.half_result), what.columns, blas_stride{what.rows} * what.columns,
                  what.count, names_.sums_in_fp32, names_.default_algorithm),
        names_.multiply);
  }

  blas_interface names_;
  int units_;
  int (*create_)(void**);
  int (*destroy_)(void*);
  int (*set_units_)(void*, int);
  int (*set_stream_)(void*, void*);
  multiply_function* multiply_;
  std::map<const void*, bound_handle> handles_;
};

}  // namespace

std::unique_ptr<blas> load_blas(const device_facts& facts) {
  std::vector<std::string> tried;
  for (const blas_interface& each : vendor::blas_interfaces()) {
    const ipc::shared_library library{each.library, std::string{each.usual_folder} + each.library};
    if (library.find<void()>(each.multiply) != nullptr) {
      return std::make_unique<gpu_blas>(each, library, facts.units);
    }
    tried.emplace_back(each.library);
  }
  throw std::runtime_error(
      fmt::format("library blas needs {}; install it and name its folder in LD_LIBRARY_PATH, or "
                  "use library own",
                  joined(tried, " or ")));
}

}  // namespace cotenant::device
