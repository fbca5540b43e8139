#pragma once

#include <chrono>
#include <span>

namespace cotenant::launcher {

/// The units of the host that the program is confined to, as ranges. Empty for all.
constexpr const char* supervised_cpus_variable = "COTENANT_SUPERVISED_CPUS";
/// Not empty if the program is to be an MPS client.
constexpr const char* supervised_mps_variable = "COTENANT_SUPERVISED_MPS";

/// How long a program whose trial is abandoned has to finish its query and leave.
constexpr std::chrono::seconds program_drain_limit{10};

/// The main function of the process that stands between the launcher and a user's program. It says
/// how the program ended, and takes down all that it started, even if the launcher is killed.
/// `program` is followed by a null pointer, as main's arguments are.
int program_supervisor_main(std::span<char*> program);

}  // namespace cotenant::launcher
