// The work as one would write it by hand, sharing no code with cotenant. Prints the passes over the
// vectors per second, and the median time of a step in microseconds.
//
//     bare-loop MODE ELEMENTS PIECES SECONDS
//
//     pipeline     pinned memory, a stream for each piece, depth first
//     mapped       one kernel on mapped memory, and a wait for it
//     copy         one device-to-device copy of a vector
//     link-copies  a query's bytes by copies that wait for nothing, four pieces under way
//     link-mapped  the same by kernels on mapped memory

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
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
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < quads;
       i += size_t{gridDim.x} * blockDim.x) {
    const float4 x = a[i];
    const float4 y = b[i];
    c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
  }
}

class bare_loop {
 public:
  bare_loop(size_t elements, size_t pieces) : elements_(elements), pieces_(pieces) {
    if (pieces == 0 || elements % (4 * pieces) != 0) {
      throw std::runtime_error("each piece must be a multiple of 4 elements");
    }
    for (int i = 0; i < 3; ++i) {
      check(cudaHostAlloc(&host_[i], elements * sizeof(float), cudaHostAllocMapped));
      check(cudaMalloc(&device_[i], elements * sizeof(float)));
    }
    for (size_t i = 0; i < elements; ++i) {
      host_[0][i] = static_cast<float>(i * 2654435761U % 4000037);
      host_[1][i] = static_cast<float>(i * 40503U % 8191);
    }
    streams_.resize(std::max(pieces, under_way));
    for (auto& stream : streams_) {
      check(cudaStreamCreate(&stream));
    }
    for (auto& event : events_) {
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }
    // So that the modes which compute nothing move real data, and end with the right answer too.
    pipeline();
  }

  // Each mode makes one step, and returns how much of a pass that is.

  double pipeline() {
    for (size_t piece = 0; piece < pieces_; ++piece) {
      upload(piece, streams_[piece]);
      launch(device_, piece, streams_[piece]);
      download(piece, streams_[piece]);
    }
    for (size_t piece = 0; piece < pieces_; ++piece) {
      check(cudaStreamSynchronize(streams_[piece]));
    }
    return 1;
  }

  double mapped() {
    launch(host_, step_++ % pieces_, streams_[0]);
    check(cudaStreamSynchronize(streams_[0]));
    return 1.0 / pieces_;
  }

  double copy() {
    check(cudaMemcpyAsync(device_[1], device_[0], elements_ * sizeof(float),
                          cudaMemcpyDeviceToDevice, streams_[0]));
    check(cudaStreamSynchronize(streams_[0]));
    return 1;
  }

  double link_copies() {
    cudaEvent_t* const ends = &events_[2 * (step_ % under_way)];
    check(cudaEventSynchronize(ends[0]));
    check(cudaEventSynchronize(ends[1]));
    upload(step_ % pieces_, streams_[0]);
    check(cudaEventRecord(ends[0], streams_[0]));
    download(step_++ % pieces_, streams_[1]);
    check(cudaEventRecord(ends[1], streams_[1]));
    return 1.0 / pieces_;
  }

  double link_mapped() {
    constexpr size_t blocks_that_fill_the_link = 16;
    const cudaStream_t stream = streams_[step_ % under_way];
    check(cudaStreamSynchronize(stream));
    launch(host_, step_++ % pieces_, stream, blocks_that_fill_the_link);
    return 1.0 / pieces_;
  }

  void verify() const {
    for (size_t i = 0; i < elements_; ++i) {
      if (host_[2][i] != host_[0][i] + host_[1][i]) {
        throw std::runtime_error("wrong result");
      }
    }
  }

 private:
  static constexpr size_t under_way = 4;

  size_t length() const { return elements_ / pieces_; }

  void upload(size_t piece, cudaStream_t stream) {
    for (const int i : {0, 1}) {
      check(cudaMemcpyAsync(device_[i] + piece * length(), host_[i] + piece * length(),
                            length() * sizeof(float), cudaMemcpyHostToDevice, stream));
    }
  }

  void download(size_t piece, cudaStream_t stream) {
    check(cudaMemcpyAsync(host_[2] + piece * length(), device_[2] + piece * length(),
                          length() * sizeof(float), cudaMemcpyDeviceToHost, stream));
  }

  void launch(float* const* vectors, size_t piece, cudaStream_t stream, size_t blocks = 0) {
    const auto quads = [&](int i) {
      return reinterpret_cast<float4*>(vectors[i] + piece * length());
    };
    add<<<blocks != 0 ? blocks : (length() / 4 + 255) / 256, 256, 0, stream>>>(
        quads(0), quads(1), quads(2), length() / 4);
  }

  size_t elements_;
  size_t pieces_;
  size_t step_ = 0;
  float* host_[3];
  float* device_[3];
  std::vector<cudaStream_t> streams_;
  cudaEvent_t events_[2 * under_way];
};

void measure(const std::function<double()>& step, double seconds) {
  using clock = std::chrono::steady_clock;
  std::vector<double> step_seconds;
  double rate = 0;
  for (const double span : {0.2, seconds}) {  // the first is the warm-up
    step_seconds.clear();
    const auto start = clock::now();
    double passes = 0;
    for (double elapsed = 0; elapsed < span;) {
      passes += step();
      const double before = elapsed;
      elapsed = std::chrono::duration<double>(clock::now() - start).count();
      step_seconds.push_back(elapsed - before);
    }
    // What is still under way has been counted, so it is waited for.
    check(cudaDeviceSynchronize());
    rate = passes / std::chrono::duration<double>(clock::now() - start).count();
  }
  std::ranges::sort(step_seconds);
  std::printf("%.9g %.9g\n", rate, step_seconds[step_seconds.size() / 2] * 1e6);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, double (bare_loop::*)()> modes{
      {"pipeline", &bare_loop::pipeline},
      {"mapped", &bare_loop::mapped},
      {"copy", &bare_loop::copy},
      {"link-copies", &bare_loop::link_copies},
      {"link-mapped", &bare_loop::link_mapped}};
  try {
    if (argc != 5 || !modes.contains(argv[1])) {
      throw std::runtime_error(
          "usage: bare-loop pipeline|mapped|copy|link-copies|link-mapped ELEMENTS PIECES SECONDS");
    }
    bare_loop loop{std::stoul(argv[2]), std::stoul(argv[3])};
    measure(std::bind_front(modes.at(argv[1]), &loop), std::stod(argv[4]));
    loop.verify();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bare-loop: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
