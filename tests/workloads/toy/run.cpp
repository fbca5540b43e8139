#include <memory>
#include <stdexcept>
#include <vector>

#include "tests/workloads/toy/kernels.hpp"
#include "tests/workloads/toy/toy_settings.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::workloads::toy {
namespace {

class toy_lane final : public query_lane {
 public:
  toy_lane(device::context& context, std::size_t count)
      : count_(count),
        words_(context.allocate(count * sizeof(std::uint32_t), device::memory_place::mapped)),
        stream_(context.create_stream(stream_kind::custom, 0)) {}

  void prepare() override { ++value_; }
  void submit() override {
    stream_->launch(fill_call(words_.on_device<std::uint32_t>(), count_, value_));
  }
  [[nodiscard]] bool finished() override { return stream_->idle(); }
  void await() override { stream_->synchronize(); }
  void check() override {
    if (words_.on_host<std::uint32_t>()[count_ - 1] != value_) {
      throw std::runtime_error("wrong result");
    }
  }

  [[nodiscard]] device::stream& stream() const { return *stream_; }

 private:
  std::size_t count_;
  device::buffer words_;
  std::unique_ptr<device::stream> stream_;
  std::uint32_t value_ = 0;
};

class toy_run final : public workload_run {
 public:
  explicit toy_run(const run_site& site)
      : lane_(site.context, static_cast<std::size_t>(site.settings.own<toy_settings>().words)) {}

  [[nodiscard]] std::vector<query_lane*> lanes() override { return {&lane_}; }
  [[nodiscard]] device::stream& first_stream() override { return lane_.stream(); }

  void verify() override {
    lane_.prepare();
    lane_.submit();
    lane_.await();
    lane_.check();
  }

 private:
  toy_lane lane_;
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_run> make_run(const run_site& site) {
  return std::make_unique<toy_run>(site);
}

}  // namespace cotenant::workloads::toy
