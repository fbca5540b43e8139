// CUDA and HIP as devices, written once over the vendor layer.

#include <cstdint>
#include <stdexcept>

#include <fmt/format.h>

#include "device/device.hpp"
#include "device/gpu/runtime.hpp"
#include "model/settings/codecs.hpp"

namespace cotenant::device {
namespace {

bool is_ready(vendor::status code) {
  if (code != vendor::not_ready) {
    check(code, "asking whether work has finished");
    return true;
  }
  static_cast<void>(vendor::take_last_error());  // some HIP versions keep it as an error
  return false;
}

class gpu_event final : public event {
 public:
  gpu_event(event_use use, wait_mode wait) {
    const unsigned flags = (use == event_use::timing ? 0 : vendor::event_without_timing) |
                           (wait == wait_mode::block ? vendor::event_that_blocks : 0);
    check(vendor::create_event(&handle_, flags), "creating an event");
  }
  ~gpu_event() override { static_cast<void>(vendor::destroy_event(handle_)); }

  void synchronize() override { check(vendor::synchronize_event(handle_), "waiting for an event"); }

  [[nodiscard]] bool reached() const override { return is_ready(vendor::query_event(handle_)); }

  [[nodiscard]] nanoseconds since(const event& earlier) const override {
    float milliseconds = 0;
    check(vendor::elapsed_time(&milliseconds, handle_of(earlier), handle_), "timing two events");
    return from_seconds(double{milliseconds} / 1e3);
  }

  static vendor::event_handle handle_of(const event& marker) {
    return dynamic_cast<const gpu_event&>(marker).handle_;
  }

 private:
  vendor::event_handle handle_{};
};

class gpu_graph final : public graph {
 public:
  gpu_graph(vendor::stream_handle origin, const std::function<void()>& issue) : origin_(origin) {
    check(vendor::begin_capture(origin, vendor::capture_this_thread), "starting a graph's capture");
    vendor::graph_handle captured{};
    try {
      issue();
    } catch (const std::runtime_error&) {
      static_cast<void>(vendor::end_capture(origin, &captured));
      throw;
    }
    check(vendor::end_capture(origin, &captured), "capturing a graph");
    const auto instantiated = vendor::instantiate_graph(&executable_, captured, 0);
    static_cast<void>(vendor::destroy_graph(captured));
    check(instantiated, "instantiating a graph");
  }
  ~gpu_graph() override { static_cast<void>(vendor::destroy_executable(executable_)); }

  void launch() override { check(vendor::launch_graph(executable_, origin_), "a graph launch"); }

 private:
  vendor::stream_handle origin_;
  vendor::executable_handle executable_{};
};

class gpu_stream final : public stream {
 public:
  gpu_stream(vendor::stream_handle handle, bool owned) : handle_(handle), owned_(owned) {}
  ~gpu_stream() override {
    if (owned_) {
      static_cast<void>(vendor::destroy_stream(handle_));
    }
  }

  void copy(const transfer& what) override {
    static constexpr std::array kinds{vendor::host_to_device, vendor::device_to_host,
                                      vendor::device_to_device};
    const auto kind = kinds.at(static_cast<std::size_t>(what.direction));
    check(what.second_at == 0
              ? vendor::copy_async(what.to, what.from, what.bytes, kind, handle_)
              : vendor::copy_rows_async(what.to, what.second_at, what.from, what.second_at,
                                        what.bytes, 2, kind, handle_),
          "a copy");
  }

  void launch(const kernel_call& kernel) override {
    kernel(handle_);
    check(vendor::take_last_error(), "a kernel launch");
  }

  void record(event& marker) override {
    check(vendor::record_event(gpu_event::handle_of(marker), handle_), "recording an event");
  }
  void wait_for(const event& marker) override {
    check(vendor::wait_for_event(handle_, gpu_event::handle_of(marker), 0), "chaining two streams");
  }
  void write_value(std::uint64_t* address, std::uint64_t value) override {
    vendor::write_value(handle_, address, value);
  }
  void wait_for_value(std::uint64_t* address, std::uint64_t least) override {
    vendor::wait_for_value(handle_, address, least);
  }
  void synchronize() override {
    check(vendor::synchronize_stream(handle_), "waiting for a stream");
  }

  [[nodiscard]] bool idle() const override { return is_ready(vendor::query_stream(handle_)); }

  std::unique_ptr<graph> capture(std::function<void()> issue) override {
    return std::make_unique<gpu_graph>(handle_, issue);
  }

  [[nodiscard]] int priority() const override {
    int granted = 0;
    if (owned_) {
      check(vendor::stream_priority(handle_, &granted), "reading a stream's priority");
    }
    return granted;
  }

  [[nodiscard]] bool blocking() const override {
    unsigned flags = 0;
    if (owned_) {
      check(vendor::stream_flags(handle_, &flags), "reading a stream's flags");
    }
    return (flags & vendor::non_blocking_stream) == 0;
  }

 private:
  vendor::stream_handle handle_;
  bool owned_;
};

class gpu_context final : public context {
 public:
  explicit gpu_context(const device_request& request) : wait_(request.wait) {
    check(vendor::set_device(request.index), "opening the device");
    check(vendor::set_device_flags(
              vendor::map_host_memory |
              (wait_ == wait_mode::block ? vendor::wait_by_blocking : vendor::wait_by_spinning)),
          "choosing how to wait");
    check(vendor::free_device(nullptr), "creating a context");
    facts_ = vendor::facts_of(request.index);
    facts_.profiler = vendor::attached_profiler();
    check(vendor::priority_range(&facts_.lowest_priority, &facts_.highest_priority),
          "reading the priority range");
    if (!request.units.empty()) {
      mask_ = vendor::apply_mask(request.index, request.units);
      facts_.units = mask_->units();
    }
  }

  [[nodiscard]] const device_facts& facts() const override { return facts_; }

  buffer allocate(std::size_t bytes, memory_place place) override {
    if (place == memory_place::pageable) {
      return buffer::from_heap(bytes);
    }
    const auto allocating = [&](std::string_view what) {
      return fmt::format("allocating {} of {} memory", bytes_text(static_cast<double>(bytes)),
                         what);
    };
    void* memory = nullptr;
    if (place == memory_place::device) {
      check(vendor::allocate_device(&memory, bytes), allocating("device").c_str());
      return {memory, [](void* owned) { static_cast<void>(vendor::free_device(owned)); }, memory};
    }
    check(vendor::allocate_host(&memory, bytes, place == memory_place::mapped),
          allocating("pinned host").c_str());
    void* device_address = nullptr;
    const auto mapped = place == memory_place::mapped
                            ? vendor::device_address_of(&device_address, memory, 0)
                            : vendor::success;
    buffer allocated{memory, [](void* owned) { static_cast<void>(vendor::free_host(owned)); },
                     device_address};
    check(mapped, "mapping host memory");
    return allocated;
  }

  std::unique_ptr<stream> create_stream(stream_kind kind, int priority) override {
    if (kind == stream_kind::null_stream) {
      return std::make_unique<gpu_stream>(vendor::null_stream(), false);
    }
    if (kind == stream_kind::per_thread) {
      return std::make_unique<gpu_stream>(vendor::per_thread_stream(), false);
    }
    priority = kind == stream_kind::priority ? priority : 0;
    vendor::stream_handle handle{};
    if (mask_) {
      handle = mask_->create_stream(priority);
    } else {
      check(vendor::create_stream(
                &handle, kind == stream_kind::non_blocking ? vendor::non_blocking_stream : 0,
                priority),
            "creating a stream");
    }
    return std::make_unique<gpu_stream>(handle, true);
  }

  std::unique_ptr<event> create_event(event_use use) override {
    return std::make_unique<gpu_event>(use, wait_);
  }

 private:
  wait_mode wait_;
  device_facts facts_;
  std::unique_ptr<vendor::unit_mask> mask_;
};

class gpu_backend final : public backend {
 public:
  [[nodiscard]] backend_kind kind() const override { return vendor::kind; }

  std::vector<device_info> describe() override {
    int count = 0;
    if (const auto code = vendor::count_devices(&count); code != vendor::success) {
      throw std::runtime_error(vendor::explain(code));
    }
    std::vector<device_info> devices;
    devices.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) {
      devices.push_back(vendor::describe(index));
    }
    return devices;
  }

  std::unique_ptr<context> open(const device_request& request) override {
    return std::make_unique<gpu_context>(request);
  }
};

}  // namespace

std::unique_ptr<backend> make_backend() { return std::make_unique<gpu_backend>(); }

}  // namespace cotenant::device
