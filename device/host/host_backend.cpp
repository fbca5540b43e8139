// The host CPU as a device. It really runs the work, and invents no timings.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <sys/utsname.h>
#include <unistd.h>

#include "device/host/queue_pool.hpp"
#include "ipc/system/affinity.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::device {
namespace {

constexpr int most_host_queues = 128;

class host_event final : public event {
 public:
  explicit host_event(wait_mode wait) : wait_(wait) {}
  ~host_event() override { recorded_.await(wait_); }

  void synchronize() override { recorded_.await(wait_); }
  [[nodiscard]] bool reached() const override { return recorded_.reached(); }

  [[nodiscard]] nanoseconds since(const event& earlier) const override {
    return reached_at_.load() - dynamic_cast<const host_event&>(earlier).reached_at_.load();
  }

 private:
  friend class host_stream;

  wait_mode wait_;
  ticket recorded_;
  std::atomic<ipc::instant> reached_at_;
};

/// The host has no driver whose calls a graph could save, so this makes the same calls again.
class host_graph final : public graph {
 public:
  explicit host_graph(std::function<void()> issue) : issue_(std::move(issue)) {}

  void launch() override { issue_(); }

 private:
  std::function<void()> issue_;
};

struct value_operation {
  std::uint64_t* address;
  std::uint64_t value;
};

void run_write(const value_operation& call, void* /*stream*/) {
  __atomic_store_n(call.address, call.value, __ATOMIC_RELEASE);
}

/// It soon sleeps between its polls, because a stream that waits should leave its CPU to others.
void run_wait(const value_operation& call, void* /*stream*/) {
  constexpr int polls_before_sleeping = 100;
  for (int polls = 0; __atomic_load_n(call.address, __ATOMIC_ACQUIRE) < call.value;) {
    if (polls < polls_before_sleeping) {
      ++polls;
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds{1});
    }
  }
}

class host_stream final : public stream {
 public:
  host_stream(queue_pool& pool, queue_pool::member& member, stream_kind kind, wait_mode wait)
      : pool_(&pool), member_(&member), kind_(kind), wait_(wait) {}

  void copy(const transfer& what) override { push(what); }
  void launch(const kernel_call& kernel) override { push(kernel); }

  void record(event& marker) override {
    auto& own = dynamic_cast<host_event&>(marker);
    own.recorded_ = push(&own.reached_at_);
  }

  void wait_for(const event& marker) override {
    if (const ticket earlier = dynamic_cast<const host_event&>(marker).recorded_;
        !earlier.reached()) {
      push(earlier);
    }
  }

  void write_value(std::uint64_t* address, std::uint64_t value) override {
    push(kernel_call::of<run_write>(value_operation{.address = address, .value = value}));
  }
  void wait_for_value(std::uint64_t* address, std::uint64_t least) override {
    push(kernel_call::of<run_wait>(value_operation{.address = address, .value = least}));
  }
  void synchronize() override { last_.await(wait_); }
  [[nodiscard]] bool idle() const override { return last_.reached(); }
  std::unique_ptr<graph> capture(std::function<void()> issue) override {
    return std::make_unique<host_graph>(std::move(issue));
  }
  [[nodiscard]] int priority() const override { return 0; }
  [[nodiscard]] bool blocking() const override { return kind_ != stream_kind::non_blocking; }

 private:
  ticket push(const host_queue::command& next) {
    if (kind_ == stream_kind::null_stream) {
      last_ = pool_->push_null(next);
    } else {
      last_ = blocking() ? pool_->push_blocking(*member_, next) : member_->queue.push(next);
    }
    return last_;
  }

  queue_pool* pool_;
  queue_pool::member* member_;
  stream_kind kind_;
  wait_mode wait_;
  ticket last_;
};

std::size_t queue_limit(std::size_t cpus) {
  const char* const asked = secure_getenv(host_queues_variable);
  try {
    const auto limit = asked != nullptr ? parse_count(asked) : static_cast<std::int64_t>(cpus);
    return static_cast<std::size_t>(std::clamp<std::int64_t>(limit, 1, most_host_queues));
  } catch (const input_error& error) {
    throw input_error(std::string{host_queues_variable} + ' ' + error.what());
  }
}

class host_context final : public context {
 public:
  host_context(const device_request& request, const std::vector<int>& cpus, queue_pool& shared_pool)
      : wait_(request.wait), cpus_before_(ipc::allowed_cpus()), pool_(&shared_pool) {
    facts_ = {.is_host = true,
              .units = static_cast<int>(request.units.empty() ? cpus.size() : request.units.size()),
              .clock_ticks_per_s = 1e9};
    if (request.units.empty()) {
      return;
    }
    // Queues of its own, since they inherit the affinity and other workers' must not.
    ipc::confine_this_thread(ipc::cpus_for(request.units, cpus));
    own_pool_ = std::make_unique<queue_pool>(queue_limit(cpus.size()));
    pool_ = own_pool_.get();
  }

  // This fails if those CPUs have been taken away since, and then nothing can be done.
  ~host_context() override { ipc::try_to_confine_this_thread(cpus_before_); }

  [[nodiscard]] const device_facts& facts() const override { return facts_; }
  buffer allocate(std::size_t bytes, memory_place /*place*/) override {
    return buffer::from_heap(bytes);
  }

  std::unique_ptr<stream> create_stream(stream_kind kind, int /*priority*/) override {
    return std::make_unique<host_stream>(*pool_, queue_for(kind), kind, wait_);
  }

  std::unique_ptr<event> create_event(event_use /*use*/) override {
    return std::make_unique<host_event>(wait_);
  }

 private:
  queue_pool::member& queue_for(stream_kind kind) {
    if (kind == stream_kind::null_stream) {
      return pool_->first();
    }
    if (kind != stream_kind::per_thread) {
      return pool_->deal();
    }
    if (per_thread_ == nullptr) {
      per_thread_ = &pool_->deal();
    }
    return *per_thread_;
  }

  wait_mode wait_;
  std::vector<int> cpus_before_;
  device_facts facts_;
  std::unique_ptr<queue_pool> own_pool_;
  queue_pool* pool_;
  queue_pool::member* per_thread_ = nullptr;
};

std::string cpu_name() {
  std::ifstream info{"/proc/cpuinfo"};
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) {
      return split(line, ':').back();
    }
  }
  return "CPU";
}

class host_backend final : public backend {
 public:
  [[nodiscard]] backend_kind kind() const override { return backend_kind::host; }

  std::vector<device_info> describe() override {
    utsname system{};
    uname(&system);
    const auto units = static_cast<int>(cpus_.size());
    return {{.backend = kind(),
             .name = cpu_name(),
             .architecture = &system.machine[0],
             .driver = std::string{"Linux "} + &system.release[0],
             .runtime = "host threads",
             .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
             .units = units,
             .mask_granularity = 1,
             .maskable_units = units,
             .masks_null_stream = true,
             .masks_per_thread_stream = true,
             .masks_with_stream_options = true,
             .max_hw_queues = most_host_queues}};
  }

  std::unique_ptr<context> open(const device_request& request) override {
    return std::make_unique<host_context>(request, cpus_, pool_);
  }

 private:
  std::vector<int> cpus_ = ipc::allowed_cpus();
  queue_pool pool_{queue_limit(cpus_.size())};
};

}  // namespace

std::unique_ptr<backend> make_backend() { return std::make_unique<host_backend>(); }

}  // namespace cotenant::device
