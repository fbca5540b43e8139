#pragma once

#include <array>

// What it takes to call cuBLAS and hipBLAS without their headers, so that neither is needed in
// order to build. Their functions have the same parameters.
namespace cotenant::device {

struct blas_interface {
  const char* library;
  const char* usual_folder;  ///< Tried if the loader does not find it.
  const char* create;
  const char* destroy;
  const char* set_stream;
  const char* multiply;   ///< GemmStridedBatchedEx, in the version that takes a compute type.
  const char* set_units;  ///< Tells it how many units it has. May be null.
  int not_transposed;
  int sums_in_fp32;
  int default_algorithm;
  bool needs_handle_per_stream;  ///< A handle's calls share one workspace, whatever their streams.
};

constexpr blas_interface cublas_in(const char* library) {
  return {.library = library,
          .usual_folder = "/usr/local/cuda/lib64/",
          .create = "cublasCreate_v2",
          .destroy = "cublasDestroy_v2",
          .set_stream = "cublasSetStream_v2",
          .multiply = "cublasGemmStridedBatchedEx",
          .set_units = "cublasSetSmCountTarget",
          .not_transposed = 0,
          .sums_in_fp32 = 68,
          .default_algorithm = -1,
          .needs_handle_per_stream = false};
}

constexpr blas_interface hipblas_in(const char* library, const char* multiply) {
  return {.library = library,
          .usual_folder = "/opt/rocm/lib/",
          .create = "hipblasCreate",
          .destroy = "hipblasDestroy",
          .set_stream = "hipblasSetStream",
          .multiply = multiply,
          .set_units = nullptr,
          .not_transposed = 111,
          .sums_in_fp32 = 2,
          .default_algorithm = 160,
          .needs_handle_per_stream = true};
}

/// These functions are the same in both versions. The toolkit's own comes first, because a later
/// one may need a later driver.
template <int RuntimeVersion>
inline constexpr std::array cublas_interfaces{
    cublas_in(RuntimeVersion >= 13'000 ? "libcublas.so.13" : "libcublas.so.12"),
    cublas_in(RuntimeVersion >= 13'000 ? "libcublas.so.12" : "libcublas.so.13")};

// ROCm 7 and 6.
inline constexpr std::array hipblas_interfaces{
    hipblas_in("libhipblas.so.3", "hipblasGemmStridedBatchedEx"),
    hipblas_in("libhipblas.so.2", "hipblasGemmStridedBatchedEx_v2")};

}  // namespace cotenant::device
