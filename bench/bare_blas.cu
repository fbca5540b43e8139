// A loop of cuBLAS products that waits for each, sharing no code with cotenant. Prints how many it
// does in a second.
//
//     bare-blas SIDE fp32|fp16 SECONDS

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <cublas_v2.h>
#include <cuda_fp16.h>

namespace {

template <class Status>
void check(Status code) {
  if (code != 0) {
    throw std::runtime_error("a call failed with code " + std::to_string(code));
  }
}

/// Small whole numbers, as cotenant has: a GPU's clock depends on the data.
template <class T>
T* random_matrix(int side) {
  std::mt19937 random;
  std::vector<T> values(size_t{1} * side * side);
  for (T& value : values) {
    value = static_cast<T>((1 + random() % 2) * (random() % 2 == 0 ? 1.0F : -1.0F));
  }
  T* matrix = nullptr;
  check(cudaMalloc(&matrix, values.size() * sizeof(T)));
  check(cudaMemcpy(matrix, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return matrix;
}

template <class T>
double products_per_second(int side, cudaDataType type, double seconds) {
  using clock = std::chrono::steady_clock;
  T* const matrices[] = {random_matrix<T>(side), random_matrix<T>(side), random_matrix<T>(side)};
  cudaStream_t stream = nullptr;
  cublasHandle_t handle = nullptr;
  check(cudaStreamCreate(&stream));
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, stream));
  const float one = 1;
  const float zero = 0;
  double rate = 0;
  for (const double span :
       {0.0, 0.2, seconds}) {  // the first loads the kernel, the second warms up
    const auto start = clock::now();
    double elapsed = -1;
    for (int done = 1; elapsed < span; ++done) {
      check(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrices[0],
                         type, side, matrices[1], type, side, &zero, matrices[2], type, side,
                         CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
      check(cudaStreamSynchronize(stream));
      elapsed = std::chrono::duration<double>(clock::now() - start).count();
      rate = done / elapsed;
    }
  }
  return rate;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) {
      throw std::runtime_error("usage: bare-blas SIDE fp32|fp16 SECONDS");
    }
    const int side = std::stoi(argv[1]);
    const double seconds = std::stod(argv[3]);
    std::printf("%.9g a second\n", std::string{argv[2]} == "fp16"
                                       ? products_per_second<__half>(side, CUDA_R_16F, seconds)
                                       : products_per_second<float>(side, CUDA_R_32F, seconds));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bare-blas: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
