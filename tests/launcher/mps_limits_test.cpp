#include <string>

#include "launcher/planning/placement.hpp"
#include "launcher/supervision/mps/private_daemon.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {

namespace {

/// Why an H200 cannot run these settings under MPS. Empty if it can.
std::string mps_refusal(const std::string& flags, const environment& inherited = {}) {
  static const device_info card{.backend = backend_kind::cuda,
                                .architecture = "sm_90",
                                .driver = "580.178.04",
                                .memory_bytes = 1LL << 37,
                                .units = 132,
                                .max_hw_queues = 32};
  try {
    launcher::place_workers(
        single_tenant(settings_from("backend=cuda size=4Ki sharing=mps " + flags)),
        {.device = [](backend_kind, int) -> const device_info& { return card; },
         .variables = inherited});
  } catch (const input_error& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("plans stay within the queues, clients and least share of an MPS server") {
  CHECK(mps_refusal("procs=15 hw-queues=8").empty());
  CHECK(mps_refusal("procs=3 hw-queues=32").empty());
  CHECK(mps_refusal("procs=48").empty());
  CHECK_THAT(mps_refusal("procs=16 hw-queues=8"), contains("up to 7 each"));
  CHECK_THAT(mps_refusal("procs=4 env=CUDA_DEVICE_MAX_CONNECTIONS=32"),
             contains("128 hardware queues"));
  CHECK_THAT(mps_refusal("procs=4", {{"CUDA_DEVICE_MAX_CONNECTIONS", "32"}}),
             contains("128 hardware queues"));
  CHECK_THAT(mps_refusal("procs=49"), contains("at most 48 clients"));
  CHECK_THAT(mps_refusal("mps-percent=1"), contains("allowed: 2 to 100"));
}

TEST_CASE("a failure under MPS gets its likely cause, and the server's own complaint") {
  const std::string log =
      "started\nclient 1 connected\nFailed to create client context\nclient 1 exit\nclient 2 "
      "exit\nclient 3 exit\n";
  const auto explained = [&](const std::string& flags, const std::string& failure,
                             const environment& inherited = {}) {
    return launcher::explain_mps_failure(single_tenant(settings_from("sharing=mps " + flags)),
                                         inherited, failure, log);
  };
  CHECK_THAT(explained("procs=14 hw-queues=8", "CUDA error: out of memory"),
             contains("14 clients take 112") && contains("Failed to create client context"));
  CHECK_THAT(explained("procs=2", "out of memory", {{"CUDA_MPS_PINNED_DEVICE_MEM_LIMIT", "0=1G"}}),
             contains("0=1G"));
  CHECK_THAT(explained("procs=2", "out of memory"), !contains("queues"));
  CHECK(
      explained("procs=14 hw-queues=8", "the program exited with status 1 while running").empty());
}

}  // namespace

}  // namespace cotenant::testing
