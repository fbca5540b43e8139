// Starts one replica, waits until it answers, and loads it in each window.

#include <sys/resource.h>

#include <fmt/format.h>

#include "workloads/catalog.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/driver/driven_round.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/output_pattern.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/server/driver/exchange.hpp"
#include "workloads/server/driver/load_generator.hpp"

namespace cotenant::workloads {

namespace {

using namespace std::chrono_literals;

// A server that fails now and then is worth measuring, and one that always does is not.
constexpr int first_attempts = 10;

/// Each request that is out takes a descriptor.
void allow_most_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

class server_driver {
 public:
  explicit server_driver(const driver_site& site)
      : site_(&site),
        own_(site.settings.own<server::server_settings>()),
        program_(site.settings.own<command::program_settings>()),
        timeout_(own_.request_timeout.value_or(site.settings.timeout.value_or(60s))),
        client_(site.secrets.headers, timeout_),
        maker_(site) {}

  void run() {
    command::driven_round round{*site_, site_->contract, [this] { check_alive(); }};
    start();
    client_.watch(site_->program.descriptors(), [&] { round.attend({}); });
    await_ready(round);
    for (bool is_first = true;; is_first = false) {
      round.await_start();
      if (!is_first) {
        await_rest(round);
      }
      round.await_window();
      maker_.begin_window(round.contract());
      const worker_result result = server::generate_load(
          *site_, round,
          {.client = client_, .maker = maker_, .settings = own_, .timeout = timeout_});
      client_.cancel_all();
      if (!is_ours() && result.errors && result.errors->timed_out > 0) {
        await_rest(round);  // it cannot be restarted for the next trial
      }
      round.report(result);
      auto next = round.await_next();
      if (!next) {
        return;
      }
      round = {*site_, std::move(*next), [this] { check_alive(); }};
    }
  }

 private:
  [[nodiscard]] bool is_ours() const { return !program_.command.empty(); }

  void start() {
    if (is_ours()) {
      if (const std::string url = maker_.make(0).url; server::http_client::is_listening(url)) {
        throw std::runtime_error(
            fmt::format("another program already listens at {}; use {{port}} in the URL and the "
                        "command, or give no command to load that one",
                        printable(url)));
      }
      program_launch launch = command::launch_of(*site_);
      launch.needs_prompt_lines &= !command::is_url(program_.ready.value_or(""));
      site_->program.start(launch);
    }
    allow_most_descriptors();  // only now, because the server would inherit it
  }

  void check_alive() const {
    if (const auto ending = command::unexpected_end_of(site_->program)) {
      throw std::runtime_error(
          fmt::format("the server {}{}", ending->description,
                      ending->succeeded && site_->slot().reached() == ipc::phase::starting
                          ? " before it answered. If it runs and exits, it is --workload job"
                          : ""));
    }
  }

  /// The wait does not count as a hang once a connection is made, since the request has a limit of
  /// its own.
  server::exchange_result send_one(const command::driven_round& round,
                                   const server::http_request& request, server::api_kind api) {
    std::optional<server::exchange_result> ended;
    client_.send(request,
                 std::make_unique<server::exchange>(
                     ipc::query_times{.started = ipc::now()}, server::asked_lengths{}, api,
                     timeout_, [&](const server::exchange_result& result) { ended = result; }));
    for (const ipc::instant began = ipc::now(); !ended;) {
      client_.wait_until(ipc::now() + 20ms);
      round.attend({});
      if (ipc::now() > began + 100ms) {
        site_->slot().note("the server has not answered a request yet");
        site_->slot().beat();
      }
    }
    return std::move(*ended);
  }

  [[nodiscard]] std::string account_of(const server::http_request& request,
                                       const server::exchange_result& result) const {
    const auto port = result.outcome.how == server::http_outcome::ending::not_connected
                          ? site_->program.listening_port()
                          : std::nullopt;
    const std::string said =
        printable(trimmed(site_->secrets.blanked(result.excerpt))).substr(0, 200);
    return fmt::format("{} gives {}{}{}", printable(request.url), result.failure.value_or(""),
                       port ? fmt::format(", and the server listens on port {}", *port) : "",
                       said.empty() || result.timed_out() ? "" : ": " + printable(said));
  }

  /// Repeats the request until it succeeds. `may_pass` says which failures do not count as
  /// attempts.
  void await_answer(const command::driven_round& round,
                    const std::function<server::http_request()>& make_request, server::api_kind api,
                    const std::function<bool(const server::exchange_result&)>& may_pass) {
    const ipc::instant deadline =
        ipc::now() + site_->settings.timeout.value_or(traits_of(site_->settings).least_timeout);
    for (int attempts = 0;;) {
      const server::http_request request = make_request();
      const server::exchange_result result = send_one(round, request, api);
      if (!result.failure) {
        return;
      }
      const std::string account = account_of(request, result);
      const bool waits = may_pass(result);
      if (waits ? ipc::now() > deadline : result.timed_out() || ++attempts == first_attempts) {
        throw std::runtime_error(fmt::format(
            "the server {}: {}{}", waits ? "did not get ready" : "does not serve the first request",
            account, result.timed_out() ? ". If it is just slow, raise --request-timeout" : ""));
      }
      site_->slot().note("the server is not ready: " + account);
      round.await(ipc::now() + 50ms);
    }
  }

  /// Waits until the server has worked off whatever a window left it.
  void await_rest(const command::driven_round& round) {
    const ipc::instant deadline =
        ipc::now() + site_->settings.timeout.value_or(traits_of(site_->settings).least_timeout);
    while (send_one(round, maker_.make(0), own_.api).timed_out()) {
      if (ipc::now() > deadline) {
        throw std::runtime_error("the server has not worked off the requests of a window");
      }
    }
  }

  void await_line(const command::driven_round& round, const std::string& expression) {
    site_->program.on_line =
        [this, pattern = command::output_pattern{expression}](const std::string& line) {
          has_matched_ = has_matched_ || pattern.matches(line);
        };
    for (site_->slot().note("no line of the server's output has matched ready"); !has_matched_;) {
      round.attend();
    }
    site_->program.on_line = nullptr;
  }

  void await_ready(const command::driven_round& round) {
    using ending = server::http_outcome::ending;
    if (const auto& ready = program_.ready; ready && command::is_url(*ready)) {
      await_answer(
          round, [&] { return server::http_request{.url = maker_.filled(*ready)}; },
          server::api_kind::plain,
          [&](const server::exchange_result& result) {
            return is_ours() || result.outcome.how != ending::not_connected;
          });
    } else if (ready) {
      await_line(round, *ready);
    }
    // Engines that open their port before they have loaded answer 503 meanwhile.
    await_answer(
        round, [&] { return maker_.make(0); }, own_.api,
        [&](const server::exchange_result& result) {
          if (result.outcome.how == ending::not_connected || result.outcome.status == 503) {
            return is_ours();
          }
          // The server may have refused token ids, so words get a try.
          return result.outcome.status >= 400 && maker_.llm().has_sent_ids() &&
                 maker_.llm().use_words();
        });
    if (!maker_.llm().has_sent_ids()) {
      maker_.llm().use_words();
    }
  }

  const driver_site* site_;
  server::server_settings own_;
  command::program_settings program_;
  nanoseconds timeout_;
  server::http_client client_;
  server::request_maker maker_;
  bool has_matched_ = false;
};

}  // namespace

void drive(const driver_site& site) { server_driver{site}.run(); }

}  // namespace cotenant::workloads
