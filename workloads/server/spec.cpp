
#include <fmt/format.h>

#include "workloads/command/command_spec.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/server/header_placeholders.hpp"
#include "workloads/server/request_bodies.hpp"
#include "workloads/server/server_settings.hpp"
#include "workloads/server/trace_columns.hpp"

namespace cotenant::workloads::server {

namespace {

/// Refuses the settings that cannot be applied to a server that is already running.
void check_external(const tenant_settings& settings) {
  const auto refuse_if = [](bool given, std::string_view name) {
    require(!given, fmt::format("{}: cotenant cannot apply it to a server that is already running; "
                                "give the server's command",
                                name));
  };
  refuse_if(settings.cus.rule != unit_rule::all, "cus");
  refuse_if(!settings.cu_masks.empty(), "cu-mask");
  refuse_if(settings.hw_queues.has_value(), "hw-queues");
  refuse_if(settings.mps_percent != 100, "mps-percent");
  refuse_if(settings.mps_priority != mps_level::normal, "mps-priority");
  refuse_if(!settings.env.empty(), "env");
  const auto& ready = settings.own<command::program_settings>().ready;
  require(!ready || command::is_url(*ready),
          "ready: the output of a server that is already running cannot be read; allowed: a URL");
}

class server_tuning final : public tuning_rules {
 public:
  [[nodiscard]] bool worth_trying(const model::settings& candidate,
                                  const search_limits& limits) const override {
    return tuning_rules::worth_trying(candidate, limits) &&
           !candidate.own<command::program_settings>().command.empty();
  }
};

class server_spec final : public command::command_spec {
 public:
  [[nodiscard]] std::string_view name() const override { return "server"; }
  [[nodiscard]] std::string_view summary() const override {
    return "an HTTP server, which cotenant starts and loads";
  }

  [[nodiscard]] workload_traits traits(const tenant_settings& settings) const override {
    workload_traits own = command_spec::traits(settings);
    own.is_external = settings.own<command::program_settings>().command.empty();
    own.overlaps_queries = true;
    return own;
  }

  [[nodiscard]] std::vector<setting_spec> own_settings() const override {
    return concatenated({command::launch_settings(),
                         {command::reuse_setting(), command::ready_setting()},
                         request_settings()});
  }

  void check(const model::scenario& scenario, std::size_t tenant) const override {
    const tenant_settings& settings = scenario.tenants[tenant].settings;
    const std::string url = settings.own<server_settings>().url.value_or("");
    require(!url.empty(), "url: a server needs one, as in --url 'http://127.0.0.1:{port}/'");
    command_spec::check(scenario, tenant);
    const bool has_port =
        command::has_placeholder(url, "port") &&
        !variables_of(settings.own<command::program_settings>().params).contains("port");
    require(
        !has_port || command_spec::fills(settings, "port"),
        traits(settings).is_external
            ? "url: {port} is for a server that cotenant starts; give its command after --, or the "
              "real port"
            : "url: the server would not learn its {port}; put {port} in its command or env too");
    require(settings.rate.rule != rate_rule::most || !settings.slo_tokens_per_s,
            "slo-tokens-per-s: a lower rate never helps to meet it, so rate max cannot go by it");
    if (traits(settings).is_external) {
      check_external(settings);
      require(!scenario.common.under_mps() || scenario.tenants.size() > 1,
              "sharing: cotenant cannot put a server that is already running under MPS; give the "
              "server's command");
      return;
    }
    require(settings.procs == 1 || has_port || command::has_placeholder(url, "rank"),
            "url: replicas cannot share one address; put {port} in it, and in the command");
  }

  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override {
    const bool one_at_a_time = !settings.paced() && settings.own<server_settings>().inflight == 1;
    if (one_at_a_time && (limit == bottleneck::unknown || limit == bottleneck::dependency_chain)) {
      return {.advice = {{advice_kind::more_requests}}};
    }
    return command_spec::relieve(limit, settings);
  }

  [[nodiscard]] std::vector<caution> cautions(const model::settings& settings,
                                              const worker_result& /*worker*/) const override {
    if (!traits(settings).is_external) {
      return {};
    }
    return {{caution_kind::external_server}};
  }

  [[nodiscard]] std::unique_ptr<tuning_rules> tuning() const override {
    return std::make_unique<server_tuning>();
  }

  [[nodiscard]] input_facts check_files(const tenant_settings& settings) const override {
    input_facts facts = command_spec::check_files(settings);
    const request_bodies requests = read_request_bodies(settings.own<server_settings>());
    if (!requests.checksum.empty()) {
      facts.checksums["request"] = requests.checksum;
    }
    if (!requests.unused.empty()) {
      facts.unused["request"].assign(requests.unused.begin(), requests.unused.end());
    }
    return facts;
  }

  [[nodiscard]] trace_use use_of_trace(const tenant_settings& settings,
                                       const std::vector<std::string>& columns) const override {
    return use_in_requests(settings, columns);
  }

  [[nodiscard]] secrets take_secrets(tenant_settings& settings) const override {
    return take_headers(settings);
  }

 protected:
  [[nodiscard]] bool fills(const tenant_settings& settings,
                           std::string_view placeholder) const override {
    const auto& own = settings.own<server_settings>();
    const auto has_it = [&](const std::string& text) {
      return command::has_placeholder(text, placeholder);
    };
    return command_spec::fills(settings, placeholder) || has_it(own.url.value_or("")) ||
           has_it(settings.own<command::program_settings>().ready.value_or("")) ||
           std::ranges::any_of(read_request_bodies(own).bodies, [&](const request_body& body) {
             return !body.is_data && has_it(body.text);
           });
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated catalog declares it
std::unique_ptr<workload_spec> make_spec() { return std::make_unique<server_spec>(); }

}  // namespace cotenant::workloads::server
