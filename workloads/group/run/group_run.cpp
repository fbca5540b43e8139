#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "device/memory_sharing.hpp"
#include "workloads/group/run/group_work.hpp"
#include "workloads/group/run/step_runner.hpp"

namespace cotenant::workloads {
namespace {

constexpr std::chrono::seconds usual_kernel_limit{30};

/// A prime that does not divide the lanes, so that a lane's variant changes with every query.
std::size_t variants_for(int lanes) {
  if (lanes % 7 != 0) {
    return 7;
  }
  return lanes % 5 != 0 ? 5 : most_variants;
}

class group_lane final : public query_lane {
 public:
  group_lane(const ipc::group& group, step_runner& runner, const group_work& work,
             device::buffer witness, std::size_t index, int lanes)
      : group_(&group),
        runner_(&runner),
        work_(&work),
        witness_(std::move(witness)),
        variants_(variants_for(lanes)),
        stride_(static_cast<std::size_t>(lanes)),
        query_{
            .lane = index, .variant = index % variants_, .witness = witness_.on_device<float>()} {}

  void prepare() override {
    query_.variant = (query_.variant + stride_) % variants_;
    *witness_.on_host<float>() = std::numeric_limits<float>::quiet_NaN();
  }

  void submit() override {
    if (group_->leads()) {
      group_->begin_query();
    }
    number_ = runner_->submit(query_);
  }

  [[nodiscard]] bool finished() override {
    return runner_->poll(number_) && (!group_->leads() || group_->others_have_finished());
  }

  void await() override {
    while (!finished()) {
      runner_->pause();
    }
    group_->finish_query();
  }

  void check() override {
    if (const auto answer = work_->witness(query_)) {
      check_element(answer->index, *witness_.on_host<float>(), answer->value);
    }
  }

  [[nodiscard]] const group_query& last_query() const { return query_; }

 private:
  const ipc::group* group_;
  step_runner* runner_;
  const group_work* work_;
  device::buffer witness_;
  std::size_t variants_;
  std::size_t stride_;
  group_query query_;
  std::uint64_t number_ = 0;
};

class group_run final : public workload_run {
 public:
  group_run(const run_site& site, std::unique_ptr<group_work> work)
      : group_(site.group),
        queue_(site.context.create_stream(stream_kind::custom, 0)),
        work_(std::move(work)),
        own_(device::allocate_shared(
            work_->shared_bytes(),
            site.settings.sharing != sharing_mode::threads && group_->size() > 1)) {}

  /// No memory is freed while a peer may still use it.
  ~group_run() override {
    if (std::uncaught_exceptions() > 0) {
      group_->abandon();
    }
    runner_.reset();
    opened_.clear();
    group_->leave();
  }

  /// Apart from the constructor, so that the destructor also follows a failure here.
  void connect(const run_site& site, int lanes) {
    work_->load(*queue_, own_.memory.on_device<void>());
    std::vector<void*> memories;
    for (const device::memory_handle& handle : group_->join(own_.handle)) {
      memories.push_back(opened_.emplace_back(open(handle)).on_device<void>());
    }
    runner_ = std::make_unique<step_runner>(
        site.context, *queue_, *group_, work_->steps(memories),
        step_runner::options{.wait = site.settings.own<group_settings>().peer_wait,
                             .host_wait = site.settings.wait,
                             .lanes = static_cast<std::size_t>(lanes),
                             .kernel_limit = site.settings.timeout.value_or(usual_kernel_limit)});
    while (std::ssize(lanes_) < lanes) {
      lanes_.push_back(std::make_unique<group_lane>(
          *group_, *runner_, *work_,
          site.context.allocate(sizeof(float), device::memory_place::mapped), lanes_.size(),
          lanes));
    }
  }

  [[nodiscard]] std::vector<query_lane*> lanes() override {
    std::vector<query_lane*> all(lanes_.size());
    std::ranges::transform(lanes_, all.begin(), &std::unique_ptr<group_lane>::get);
    return all;
  }

  [[nodiscard]] device::stream& first_stream() override { return *queue_; }

  void verify() override {
    for (const auto& each : lanes_) {
      each->prepare();
      each->submit();
      each->await();
      each->check();
    }
    check_everything();
  }

  void rest() override { group_->end_round(); }

  void check_everything() override {
    for (const auto& each : lanes_) {
      work_->check_output(*queue_, each->last_query());
      group_->beat();
    }
  }

  void describe(worker_result& result) override {
    result.streams = {.asked = 1, .granted = 1, .blocking = queue_->blocking()};
    result.device_memory_bytes = static_cast<std::int64_t>(own_.handle.bytes);
    result.group = runner_->take_times();
  }

 private:
  [[nodiscard]] device::buffer open(const device::memory_handle& handle) const {
    try {
      return device::open_shared(handle);
    } catch (const std::runtime_error&) {
      group_->give_way_to_a_death();
      throw;
    }
  }

  const ipc::group* group_;
  std::unique_ptr<device::stream> queue_;
  std::unique_ptr<group_work> work_;
  device::shared_memory own_;
  std::vector<device::buffer> opened_;
  std::unique_ptr<step_runner> runner_;
  std::vector<std::unique_ptr<group_lane>> lanes_;
};

}  // namespace

std::unique_ptr<workload_run> make_group_run(const run_site& site, std::unique_ptr<group_work> work,
                                             int lanes) {
  auto run = std::make_unique<group_run>(site, std::move(work));
  run->connect(site, lanes);
  return run;
}

}  // namespace cotenant::workloads
