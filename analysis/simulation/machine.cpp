#include "analysis/simulation/machine.hpp"

namespace cotenant::analysis::simulation {

machine::machine(const card& constants, double cpus, const std::vector<worker_setup>& workers)
    : cpus_(events_, cpus) {
  std::vector<context*> contexts(workers.size());
  for (std::size_t number = 0; number < workers.size(); ++number) {
    const worker_setup& own = workers[number];
    gpu& device = gpus_.try_emplace(own.device, events_, constants).first->second;
    if (contexts[number] == nullptr) {
      std::map<std::size_t, sm_user> members{{number, own.sms}};
      for (std::size_t other = number; own.shares_context && other < workers.size(); ++other) {
        if (workers[other].shares_context && workers[other].device == own.device) {
          members.emplace(other, workers[other].sms);
        }
      }
      contexts_.emplace_back(events_, device.slicer, device.power, constants, members);
      for (const auto& member : members) {
        contexts[member.first] = &contexts_.back();
      }
    }
    lanes_.emplace_back();
    for (int count = 0; count < own.lanes; ++count) {
      lanes_.back().emplace_back(number,
                                 equipment{&events_, &cpus_, contexts[number], &device.copies});
    }
  }
}

void machine::record_in(recording* record) {
  for (auto& worker : lanes_) {
    for (simulation::lane& each : worker) {
      each.record_in(record);
    }
  }
}

}  // namespace cotenant::analysis::simulation
