// A job that knows nothing of cotenant: heat spreads over a small plate, and it prints its speed.
//
//     nvcc -O2 -o simulate simulate.cu
//     launcher --workload job --score 'steps/s: ([0-9.]+)' -- ./simulate 20000

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

constexpr int side = 64;

__global__ void diffuse(const float* before, float* after) {
  const int x = static_cast<int>(threadIdx.x);
  const int y = static_cast<int>(blockIdx.x);
  const auto at = [&](int column, int row) {
    return before[(row + side) % side * side + (column + side) % side];
  };
  float heat = (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 4;
  for (int reaction = 0; reaction < 1000; ++reaction) {
    heat += 1e-6F * cosf(heat);
  }
  after[y * side + x] = heat;
}

int main(int argc, char** argv) {
  const int steps = argc > 1 ? std::atoi(argv[1]) : 20'000;
  float* before = nullptr;
  float* after = nullptr;
  cudaMalloc(&before, side * side * sizeof(float));
  cudaMalloc(&after, side * side * sizeof(float));
  cudaMemset(before, 0, side * side * sizeof(float));
  cudaDeviceSynchronize();

  const auto began = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    diffuse<<<side, side>>>(before, after);
    std::swap(before, after);
  }
  if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return EXIT_FAILURE;
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::printf("steps/s: %.1f\n", steps / took.count());
}
