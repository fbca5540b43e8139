// Four streams each upload a tile, blur it and download it. A last kernel waits for all four.

#include <cotenant.h>

constexpr int tiles = 4;
constexpr int pixels = 1 << 21;
constexpr int threads = 256;

__global__ void blur(const float* from, float* to, int reach) {
  const int own = (blockIdx.x * blockDim.x) + threadIdx.x;
  float sum = 0;
  for (int step = 0; step < reach; ++step) {
    sum += from[(own + step) % pixels] * __expf(-1e-3F * step);
  }
  to[own] = sum;
}

int main() {
  cotenant_session* const session = cotenant_join();
  if (session == nullptr) {
    return 1;
  }
  cudaStream_t streams[tiles];
  cudaEvent_t blurred[tiles];
  float* host[tiles];
  float* from[tiles];
  float* to[tiles];
  for (int tile = 0; tile < tiles; ++tile) {
    cudaStreamCreateWithFlags(&streams[tile], cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&blurred[tile], cudaEventDisableTiming);
    cudaMallocHost(&host[tile], pixels * sizeof(float));
    cudaMalloc(&from[tile], pixels * sizeof(float));
    cudaMalloc(&to[tile], pixels * sizeof(float));
  }
  while (cotenant_next(session) != 0) {
    for (int tile = 0; tile < tiles; ++tile) {
      const cudaStream_t own = streams[tile];
      cudaMemcpyAsync(from[tile], host[tile], pixels * sizeof(float), cudaMemcpyDefault, own);
      blur<<<pixels / threads, threads, 0, own>>>(from[tile], to[tile], 256);
      cudaEventRecord(blurred[tile], own);
      cudaMemcpyAsync(host[tile], to[tile], pixels * sizeof(float), cudaMemcpyDefault, own);
    }
    for (const cudaEvent_t each : blurred) {
      cudaStreamWaitEvent(streams[0], each);
    }
    blur<<<pixels / threads, threads, 0, streams[0]>>>(to[1], from[0], 64);
    if (cudaDeviceSynchronize() != cudaSuccess) {
      return 1;
    }
  }
  cotenant_leave(session);
}
