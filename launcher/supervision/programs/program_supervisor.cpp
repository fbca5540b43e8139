// The process that stands between the launcher and a user's program. It runs the workload's driver,
// and takes down all that the program started, even if the launcher is killed.

#include <cstdlib>

#include <fmt/format.h>

#include "ipc/contract.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/programs/program_processes.hpp"
#include "launcher/system/environment.hpp"
#include "model/support/json.hpp"
#include "model/support/secrets.hpp"
#include "workloads/catalog.hpp"
#include "workloads/program_driver.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

void drive_and_clean_up(const workloads::driver_site& site, program_processes& program) {
  std::optional<std::string> complaint;
  try {
    workloads::drive(site);
  } catch (const std::exception& error) {
    complaint = error.what();
  }
  program.flush_log();  // first, because the launcher quotes it on a failure
  const ipc::slot slot = site.slot();
  const auto fail = [&](const std::string& cause) {
    if (!slot.failure()) {
      slot.fail(site.secrets.blanked(cause));
    }
  };
  if (site.abandoned() || complaint) {
    fail(site.abandoned() ? "it was told to stop" : complaint.value_or(""));
  }
  if (workloads::traits_of(site.settings).unmodified) {
    program.stop();
    program.flush_log();
  } else if (program.terminate_mps_clients()) {
    fail("the program left an MPS client running");  // failing gets the next trial a fresh server
  }
}

void supervise() {
  environment variables = inherited_environment();
  require(variables.contains(ipc::segment_variable),
          "This is one of cotenant's helpers. Run `launcher`, which starts it.");
  const ipc::segment segment = ipc::segment::attach(variables.at(ipc::segment_variable));
  const auto worker = static_cast<std::size_t>(parse_count(variables.at(ipc::slots_variable)));
  const auto secrets = parse_json(variables[secrets_variable]).get<model::secrets>();
  variables.erase(secrets_variable);
  const json text = parse_json(segment.job_text());
  const model::job job = workloads::read_job(text);
  model::settings settings = job.settings_of(worker);
  workloads::change_program_texts(settings,
                                  [&](const setting_spec& /*spec*/, setting_text& pieces) {
                                    for (std::string& piece : pieces) {
                                      piece = secrets.revealed(piece);
                                    }
                                  });
  const bool has_daemon =
      settings.under_mps() && find_program("nvidia-cuda-mps-control", variables);
  program_processes program{segment, worker, secrets,
                            has_daemon ? std::optional{mps_control{variables}} : std::nullopt};
  drive_and_clean_up({.program = program,
                      .segment = segment,
                      .job = job,
                      .worker = worker,
                      .settings = settings,
                      .contract = ipc::contract_of(text, worker),
                      .variables = variables,
                      .secrets = secrets},
                     program);
}

}  // namespace
}  // namespace cotenant::launcher

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher reports a supervisor that aborts
int main() {
  try {
    cotenant::launcher::supervise();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}
