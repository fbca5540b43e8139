
#include <fmt/format.h>

#include "workloads/command/command_spec.hpp"
#include "workloads/command/declarations.hpp"

namespace cotenant::workloads::background {

namespace {

class background_spec final : public command::command_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "background"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a command that runs until it is told to stop, such as training";
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({command::launch_settings(),
                         {command::reuse_setting(), command::ready_setting()},
                         command::score_settings()});
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    command_spec::check(scenario, tenant);
    const tenant_settings& settings = scenario.tenants[tenant].settings;
    require(
        !settings.paced(),
        fmt::format("{}: a background program sets its own pace; give it to the other tenants only",
                    settings.replay ? "replay" : "rate"));
    require(settings.start == start_order::together || settings.start_delay.count() == 0,
            "start: with a start-delay, the copies of a background program start at that moment; "
            "allowed: together");
  }

  [[nodiscard]] workload_traits traits(const tenant_settings& settings) const override {
    workload_traits own = command_spec::traits(settings);
    own.has_latency = false;
    own.counts_launches =
        !settings.own<command::program_settings>().score && settings.backend == backend_kind::cuda;
    // It cannot sit out a window, because it never waits for cotenant.
    own.reuse = std::min(settings.own<command::program_settings>().reuse, reuse_mode::windows);
    return own;
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    query_profile own = command_spec::query(settings);
    if (settings.own<command::program_settings>().score) {
      own.meaning =
          "a line of output that matches score, and its latency is the time since the one before";
    } else if (traits(settings).counts_launches) {
      own.meaning = "a launch of a kernel, or of a CUDA graph";
    }
    return own;
  }

  [[nodiscard]] std::vector<caution> cautions(const model::settings& settings,
                                              const worker_result& worker) const override {
    if (worker.has_progress) {
      return {};
    }
    return {{settings.own<command::program_settings>().score ? caution_kind::no_score_line
                                                             : caution_kind::progress_unknown}};
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<background_spec>(); }

}  // namespace cotenant::workloads::background
