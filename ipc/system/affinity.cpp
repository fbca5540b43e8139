#include "ipc/system/affinity.hpp"

#include <array>

#include <sched.h>

#include "ipc/system/descriptor.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::ipc {
namespace {

using wide_cpu_set = std::array<cpu_set_t, max_units / CPU_SETSIZE>;

}  // namespace

std::vector<int> allowed_cpus() {
  wide_cpu_set set{};
  checked(sched_getaffinity(0, sizeof set, set.data()), "sched_getaffinity");
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < max_units; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof set, set.data())) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

bool try_to_confine_this_thread(const std::vector<int>& cpus) {
  wide_cpu_set set{};
  for (const int cpu : cpus) {
    CPU_SET_S(static_cast<std::size_t>(cpu), sizeof set, set.data());
  }
  return sched_setaffinity(0, sizeof set, set.data()) == 0;
}

void confine_this_thread(const std::vector<int>& cpus) {
  checked(try_to_confine_this_thread(cpus) ? 0 : -1, "sched_setaffinity");
}

std::vector<int> cpus_for(const unit_set& units, const std::vector<int>& allowed) {
  std::vector<int> cpus;
  for (const int unit : units) {
    cpus.push_back(allowed.at(static_cast<std::size_t>(unit)));
  }
  return cpus;
}

int current_cpu() { return checked(sched_getcpu(), "sched_getcpu"); }

}  // namespace cotenant::ipc
