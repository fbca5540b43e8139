// The pipeline as one would write it by hand, sharing no code with cotenant. Prints queries a
// second.
//
//     bare-loop pipeline|copy ELEMENTS STREAMS SECONDS
//
// `copy` makes one device-to-device copy of a vector instead.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(cudaError_t code) {
  if (code != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(code));
  }
}

__global__ void add(const float4* a, const float4* b, float4* c, size_t quads) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < quads) {
    const float4 x = a[i];
    const float4 y = b[i];
    c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  }
}

template <class Query>
double queries_per_second(double seconds, Query query) {
  using clock = std::chrono::steady_clock;
  double rate = 0;
  for (const double span : {0.2, seconds}) {  // the first is the warm-up
    const auto start = clock::now();
    double elapsed = 0;
    for (long count = 1; elapsed < span; ++count) {
      query();
      elapsed = std::chrono::duration<double>(clock::now() - start).count();
      rate = count / elapsed;
    }
  }
  return rate;
}

double measure(bool copy_only, size_t elements, size_t stream_count, double seconds) {
  if (stream_count == 0 || elements % (4 * stream_count) != 0) {
    throw std::runtime_error("each slice must be a multiple of 4 elements");
  }
  float* host[3];
  float* device[3];
  for (int i = 0; i < 3; ++i) {
    check(cudaMallocHost(&host[i], elements * sizeof(float)));
    check(cudaMalloc(&device[i], elements * sizeof(float)));
  }
  for (size_t i = 0; i < elements; ++i) {
    host[0][i] = static_cast<float>(i * 2654435761U % 4000037);
    host[1][i] = static_cast<float>(i * 40503U % 8191);
  }
  std::vector<cudaStream_t> streams(stream_count);
  for (auto& stream : streams) {
    check(cudaStreamCreate(&stream));
  }

  if (copy_only) {
    check(cudaMemcpy(device[0], host[0], elements * sizeof(float), cudaMemcpyHostToDevice));
    return queries_per_second(seconds, [&] {
      check(cudaMemcpyAsync(device[2], device[0], elements * sizeof(float),
                            cudaMemcpyDeviceToDevice, streams[0]));
      check(cudaStreamSynchronize(streams[0]));
    });
  }

  const size_t slice = elements / stream_count;
  const size_t bytes = slice * sizeof(float);
  const double rate = queries_per_second(seconds, [&] {
    for (size_t s = 0; s < stream_count; ++s) {
      const size_t at = s * slice;
      check(
          cudaMemcpyAsync(device[0] + at, host[0] + at, bytes, cudaMemcpyHostToDevice, streams[s]));
      check(
          cudaMemcpyAsync(device[1] + at, host[1] + at, bytes, cudaMemcpyHostToDevice, streams[s]));
      add<<<(slice / 4 + 255) / 256, 256, 0, streams[s]>>>(
          reinterpret_cast<float4*>(device[0] + at), reinterpret_cast<float4*>(device[1] + at),
          reinterpret_cast<float4*>(device[2] + at), slice / 4);
      check(
          cudaMemcpyAsync(host[2] + at, device[2] + at, bytes, cudaMemcpyDeviceToHost, streams[s]));
    }
    for (auto& stream : streams) {
      check(cudaStreamSynchronize(stream));
    }
  });
  for (size_t i = 0; i < elements; ++i) {
    if (host[2][i] != host[0][i] + host[1][i]) {
      throw std::runtime_error("wrong result");
    }
  }
  return rate;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) {
      throw std::runtime_error("usage: bare-loop pipeline|copy ELEMENTS STREAMS SECONDS");
    }
    std::printf("%.9g\n", measure(std::string{argv[1]} == "copy", std::stoul(argv[2]),
                                  std::stoul(argv[3]), std::stod(argv[4])));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bare-loop: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
