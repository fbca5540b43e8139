#include "workloads/command/driver/driven_round.hpp"

#include "ipc/rounds.hpp"
#include "model/support/json.hpp"

namespace cotenant::workloads::command {

driven_round::driven_round(const driver_site& site, ipc::contract contract,
                           std::function<void()> check)
    : site_(&site), contract_(std::move(contract)), check_(std::move(check)) {}

void driven_round::attend(nanoseconds limit) const {
  site_->program.attend(limit);
  if (site_->abandoned()) {
    throw ipc::trial_abandoned{};
  }
  check_();
}

void driven_round::await(ipc::instant time) const {
  while (ipc::now() < time) {
    attend(std::min<nanoseconds>(time - ipc::now(), std::chrono::milliseconds{20}));
    site_->slot().beat();
  }
}

void driven_round::await_start() const {
  site_->slot().note("");
  site_->slot().enter(ipc::phase::ready);
  while (site_->segment.controls().current() == ipc::directive::prepare) {
    attend();
  }
  site_->slot().enter(ipc::phase::first_query);
}

void driven_round::await_window() {
  // Reading the program's CPU time takes milliseconds, which must not fall into the window.
  cpu_used_ = site_->program.cpu_time();
  site_->slot().enter(ipc::phase::running);
  cpu_sampled_ = ipc::now();
  while (!site_->segment.controls().published_window()) {
    await(ipc::now() + std::chrono::milliseconds{1});
  }
}

ipc::window driven_round::window() const {
  return site_->segment.controls()
      .published_window()
      .value_or(ipc::window{})
      .delayed_by(contract_.start_delay());
}

void driven_round::finish_counting() const {
  counters().cpu_time = site_->program.cpu_time() - cpu_used_;
  counters().cpu_span = site_->program.has_processes() || site_->program.ending()
                            ? ipc::now() - cpu_sampled_
                            : nanoseconds{};
  site_->slot().enter(ipc::phase::measured);
}

bool driven_round::others_are_counting() const {
  for (std::size_t worker = 0; worker < site_->segment.worker_count(); ++worker) {
    if (site_->segment.slot_of(worker).reached() < ipc::phase::measured) {
      return true;
    }
  }
  return false;
}

void driven_round::report(const worker_result& result) const {
  json object = result;
  object["pid"] = getpid();
  site_->slot().finish(dump_json({{"worker", object}}));
}

std::optional<ipc::contract> driven_round::await_next() const {
  return ipc::await_next_round(site_->segment, site_->worker, [&] { attend(); });
}

std::optional<program_ending> unexpected_end_of(const supervised_program& program) {
  const auto& ending = program.ending();
  return ending && (!ending->succeeded || !program.has_processes()) ? ending : std::nullopt;
}

}  // namespace cotenant::workloads::command
