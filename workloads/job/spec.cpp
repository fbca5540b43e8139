
#include "workloads/command/command_spec.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/placeholders.hpp"

namespace cotenant::workloads::job {

namespace {

class job_spec final : public command::command_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "job"; }
  [[nodiscard]] std::string_view summary() const override {
    return "a command that runs and exits";
  }

  [[nodiscard]] workload_traits traits(const tenant_settings& settings) const override {
    workload_traits own = command_spec::traits(settings);
    own.holds_window_open = !settings.paced();
    own.reuse = reuse_mode::none;
    own.least_timeout = std::chrono::hours{1};
    own.warmup = nanoseconds{};
    return own;
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated(
        {command::launch_settings(), {command::ready_setting()}, command::score_settings()});
  }

  /// At a rate, a run's latency includes its wait, and the runs are those that arrive.
  [[nodiscard]] std::vector<trial_figure> own_figures() const override {
    return {{{.key = "run_s",
              .heading = "seconds a run",
              .unit = figure_unit::seconds,
              .better = better::lower,
              .interval = "run_s",
              .is_speed = true,
              .noun = "time of a run"},
             [](const tenant_trial& part) {
               const auto ms = part.latency().mean_ms();
               return ms && !part.settings.paced() ? std::optional{*ms / 1e3} : std::nullopt;
             }},
            {{.key = "runs_per_hour",
              .heading = "runs an hour",
              .interval = "runs_per_hour",
              .is_speed = true,
              .noun = "runs an hour"},
             [](const tenant_trial& part) {
               return part.settings.paced() ? std::nullopt : std::optional{3600 * part.qps()};
             }}};
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    command_spec::check(scenario, tenant);
    const tenant_settings& settings = scenario.tenants[tenant].settings;
    const auto& own = settings.own<command::program_settings>();
    require(!own.score || query(scenario.settings_of(tenant)).better_score,
            "score: it has no group; put brackets round the number, as in 'ns/day: ([0-9.]+)'");
    require(!settings.idle(),
            "rate: between its runs a job holds nothing on the device, so it cannot be idle; "
            "allowed: above 0");
    const bool in_turn = settings.start == start_order::in_turn;
    require(!in_turn || !settings.paced(),
            "start: at a rate, a job's runs start as they arrive; allowed: together");
    require(in_turn == own.ready.has_value(),
            "ready: a job takes it together with start in-turn, where it says when the next copy "
            "may start; give both or neither");
  }

  [[nodiscard]] query_profile query(const model::settings& settings) const override {
    query_profile own = command_spec::query(settings);
    own.meaning = "a run of the program";
    return own;
  }

  [[nodiscard]] std::vector<caution> cautions(const model::settings& settings,
                                              const worker_result& worker) const override {
    std::vector<caution> all;
    if (worker.left_processes) {
      all.push_back({caution_kind::left_processes});
    }
    if (const std::string outputs = command::outputs_by_run(settings); !outputs.empty()) {
      const auto any_counted = [](const std::string& name) -> std::optional<std::string> {
        return name == "run" ? "counted-*" : "*";
      };
      all.push_back(
          {caution_kind::counted_outputs, {}, {command::filled_in(outputs, any_counted)}});
    }
    return all;
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<job_spec>(); }

}  // namespace cotenant::workloads::job
