// An all-reduce between processes as one would write it by hand, sharing no code with cotenant.
// Prints how many it does in a second.
//
//     bare-all-reduce RANKS ELEMENTS ring|direct host|stream|kernel SECONDS

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include <cuda.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr int most_ranks = 8;
using clock_type = std::chrono::steady_clock;

template <class Status>
void check(Status code) {
  if (code != 0) {
    throw std::runtime_error("a CUDA call failed with code " + std::to_string(code));
  }
}

struct vectors {
  float4* each[most_ranks];
  int count;
};

__global__ void sum(vectors from, vectors to, size_t first, size_t quads) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= quads) {
    return;
  }
  float4 total = make_float4(0, 0, 0, 0);
  for (int k = 0; k < from.count; ++k) {
    const float4 x = from.each[k][first + i];
    total = make_float4(total.x + x.x, total.y + x.y, total.z + x.z, total.w + x.w);
  }
  for (int k = 0; k < to.count; ++k) {
    to.each[k][first + i] = total;
  }
}

__global__ void spin(const volatile unsigned* counter, unsigned least) {
  constexpr long long most_cycles = 10'000'000'000;
  for (const long long began = clock64(); *counter < least && clock64() - began < most_cycles;) {
  }
}

__global__ void set(volatile unsigned* counter, unsigned value) {
  __threadfence();
  *counter = value;
}

/// In memory that all ranks share.
struct meeting {
  cudaIpcMemHandle_t handles[most_ranks];
  struct alignas(128) {
    std::atomic<unsigned> value;
  } steps[most_ranks];
  std::atomic<unsigned> arrivals;
  std::atomic<bool> stop;
};

struct request {
  int ranks;
  size_t quads;
  bool ring;
  std::string wait;
  double seconds;
};

void await(const std::atomic<unsigned>& counter, unsigned least) {
  for (const auto limit = clock_type::now() + std::chrono::seconds{30}; counter < least;) {
    if (clock_type::now() > limit) {
      throw std::runtime_error("another rank did not come");
    }
  }
}

/// Each rank's memory holds its input, its output and its count of steps.
class rank {
 public:
  rank(const request& asked, meeting& shared, int number)
      : asked_(asked), shared_(shared), own_(number) {
    const size_t bytes = (2 * asked.quads + 1) * sizeof(float4);
    check(cudaMalloc(&memory_[own_], bytes));
    check(cudaMemset(memory_[own_], 0, bytes));
    const std::vector<float> input(4 * asked.quads, own_ + 1.0F);
    check(cudaMemcpy(memory_[own_], input.data(), asked.quads * sizeof(float4),
                     cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    check(cudaIpcGetMemHandle(&shared.handles[own_], memory_[own_]));
    barrier();
    for (int peer = 0; peer < asked.ranks; ++peer) {
      if (peer != own_) {
        check(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&memory_[peer]), shared.handles[peer],
                                   cudaIpcMemLazyEnablePeerAccess));
      }
    }
    check(cudaStreamCreate(&stream_));
  }

  /// All-reduces a second.
  double measure(double seconds) {
    constexpr int batch = 16;
    const auto began = clock_type::now();
    for (int done = batch;; done += batch) {
      for (int i = 0; i < batch; ++i) {
        end_step();
        asked_.ring ? ring() : direct();
        check(cudaStreamSynchronize(stream_));
      }
      const double elapsed = std::chrono::duration<double>(clock_type::now() - began).count();
      if (own_ == 0) {
        shared_.stop = elapsed >= seconds;
      }
      barrier();
      const bool stops = shared_.stop;
      barrier();
      if (stops) {
        return done / elapsed;
      }
    }
  }

  void verify_and_leave() {
    std::vector<float> found(4 * asked_.quads);
    check(cudaMemcpy(found.data(), output(own_), found.size() * sizeof(float),
                     cudaMemcpyDeviceToHost));
    for (int peer = 0; peer < asked_.ranks; ++peer) {
      if (peer != own_) {
        check(cudaIpcCloseMemHandle(memory_[peer]));
      }
    }
    barrier();
    if (found != std::vector<float>(found.size(), asked_.ranks * (asked_.ranks + 1) / 2)) {
      throw std::runtime_error("wrong result");
    }
  }

 private:
  float4* output(int peer) const { return memory_[peer] + asked_.quads; }
  unsigned* counter(int peer) const {
    return reinterpret_cast<unsigned*>(output(peer) + asked_.quads);
  }

  void barrier() {
    ++shared_.arrivals;
    await(shared_.arrivals, ++barriers_ * asked_.ranks);
  }

  void end_step() {
    ++steps_;
    if (asked_.wait == "host") {
      check(cudaStreamSynchronize(stream_));
      shared_.steps[own_].value = steps_;
    } else if (asked_.wait == "stream") {
      check(cuStreamWriteValue32(stream_, reinterpret_cast<CUdeviceptr>(counter(own_)), steps_, 0));
    } else {
      set<<<1, 1, 0, stream_>>>(counter(own_), steps_);
    }
  }

  /// Until the peer is as far as this rank.
  void wait_for(int peer) {
    if (peer == own_) {
      return;
    }
    if (asked_.wait == "host") {
      await(shared_.steps[peer].value, steps_);
    } else if (asked_.wait == "stream") {
      check(cuStreamWaitValue32(stream_, reinterpret_cast<CUdeviceptr>(counter(peer)), steps_,
                                CU_STREAM_WAIT_VALUE_GEQ));
    } else {
      spin<<<1, 1, 0, stream_>>>(counter(peer), steps_);
    }
  }

  void sum_chunk(int chunk, const vectors& from, const vectors& to) {
    const size_t quads = asked_.quads / asked_.ranks;
    sum<<<(quads + 255) / 256, 256, 0, stream_>>>(
        from, to, (chunk + asked_.ranks) % asked_.ranks * quads, quads);
    end_step();
  }

  void ring() {
    const int previous = (own_ + asked_.ranks - 1) % asked_.ranks;
    wait_for((own_ + 1) % asked_.ranks);
    for (int hop = 1; hop < asked_.ranks; ++hop) {
      wait_for(previous);
      sum_chunk(own_ - hop, {{memory_[own_], hop == 1 ? memory_[previous] : output(previous)}, 2},
                {{output(own_)}, 1});
    }
    for (int hop = 1; hop < asked_.ranks; ++hop) {
      wait_for(previous);
      sum_chunk(own_ + 1 - hop, {{output(previous)}, 1}, {{output(own_)}, 1});
    }
  }

  void direct() {
    vectors inputs{{}, asked_.ranks};
    vectors outputs = inputs;
    for (int peer = 0; peer < asked_.ranks; ++peer) {
      inputs.each[peer] = memory_[peer];
      outputs.each[peer] = output(peer);
      wait_for(peer);
    }
    sum_chunk(own_, inputs, outputs);
    for (int peer = 0; peer < asked_.ranks; ++peer) {
      wait_for(peer);
    }
  }

  const request& asked_;
  meeting& shared_;
  int own_;
  float4* memory_[most_ranks] = {};
  cudaStream_t stream_ = nullptr;
  unsigned steps_ = 0;
  unsigned barriers_ = 0;
};

request request_from(int argc, char** argv) {
  if (argc != 6) {
    throw std::runtime_error(
        "usage: bare-all-reduce RANKS ELEMENTS ring|direct host|stream|kernel SECONDS");
  }
  const request asked{std::stoi(argv[1]), std::stoul(argv[2]) / 4, std::string{argv[3]} == "ring",
                      argv[4], std::stod(argv[5])};
  if (asked.ranks < 2 || asked.ranks > most_ranks || std::stoul(argv[2]) % (4 * asked.ranks) != 0) {
    throw std::runtime_error("it takes 2 to 8 ranks, and a multiple of 4 elements for each");
  }
  return asked;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const request asked = request_from(argc, argv);
    auto* const shared = new (mmap(nullptr, sizeof(meeting), PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS, -1, 0)) meeting{};
    int number = asked.ranks - 1;
    while (number > 0 && fork() != 0) {
      --number;
    }
    alarm(120);  // a wait in a stream has no limit of its own
    rank own{asked, *shared, number};
    own.measure(0.2);
    const double rate = own.measure(asked.seconds);
    own.verify_and_leave();
    for (int status = 0; wait(&status) > 0;) {
      check(status);
    }
    if (number == 0) {
      std::printf("%.9g a second\n", rate);
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bare-all-reduce: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
