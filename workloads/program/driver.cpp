// The program fills its own slot, through client/. This only sees how it starts and ends.

#include <fmt/format.h>

#include "workloads/command/launch.hpp"

namespace cotenant::workloads {

namespace {

using namespace std::chrono_literals;

constexpr const char* in_a_container =
    ". A program in a container can join only a launcher inside the same container";

std::string why_it_has_not_joined(const supervised_program& program) {
  const auto port = program.listening_port();
  return fmt::format(
             "it has not joined the run. Unless it is still loading and will loop over "
             "cotenant.queries(), {}",
             port ? fmt::format("it is probably --workload server, since it listens on port {}",
                                *port)
                  : "it is probably --workload background if it runs until it is stopped, or "
                    "--workload "
                    "job if it will exit") +
         in_a_container;
}

std::string why_it_left(const driver_site& site) {
  if (site.slot().reached() != ipc::phase::starting) {
    return "the program left its loop before the run was over";
  }
  return fmt::format(
             "the program exited without joining{}. As --workload program, it must loop over "
             "cotenant.queries() or cotenant_next(), and stay in the foreground",
             site.program.listening_port() ? ", and left a process that listens on a port, so it "
                                             "is probably --workload server"
                                           : ", so it is probably --workload job") +
         in_a_container;
}

/// Lets the program of an abandoned trial finish its query and leave.
void drain(const driver_site& site) {
  // One that is still loading, or has failed, has no query worth waiting for.
  const bool has_queries =
      site.slot().reached() >= ipc::phase::first_query && !site.slot().failure();
  const ipc::instant deadline =
      ipc::now() + (has_queries ? nanoseconds{program_drain_limit} : 1500ms);
  while (!site.program.ending() && ipc::now() < deadline) {
    site.program.attend(20ms);
  }
}

}  // namespace

void drive(const driver_site& site) {
  const ipc::slot slot = site.slot();
  // A client library of another version cannot use the slot, so only its output can say so.
  site.program.on_line = [slot](const std::string& line) {
    if (slot.state().claims == 0 &&
        line.find("are from different versions of cotenant") != std::string::npos) {
      slot.fail(ipc::other_version_message);
    }
  };
  site.program.start(command::launch_of(site));
  for (ipc::instant next_look; !site.program.ending() && !site.abandoned();
       site.program.attend(20ms)) {
    if (slot.state().claims == 0 && ipc::now() > next_look) {
      const std::string waiting = why_it_has_not_joined(site.program);
      if (slot.state().claims == 0 && !slot.failure()) {
        slot.note(waiting);
      }
      next_look = ipc::now() + 500ms;
    }
  }
  if (site.abandoned()) {
    drain(site);
    return;
  }
  if (const auto& ending = site.program.ending(); ending && !ending->succeeded) {
    throw std::runtime_error("the program " + ending->description);
  }
  if (slot.reached() != ipc::phase::done) {
    throw std::runtime_error(why_it_left(site));
  }
}

}  // namespace cotenant::workloads
