// The words for each kind of fact about a group of ranks.

#include <fmt/format.h>

#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string_view rank_word(bool is_stage) { return is_stage ? "stage" : "rank"; }

statement say(const facts::slow_rank& it) {
  return {
      fmt::format(
          "The others wait for {0} {1}: it works {2} of the time, and the least busy {0} {3}.",
          rank_word(it.is_stage), it.rank, percent_text(it.working),
          percent_text(it.least_working)),
      {{"waited_for_rank", it.rank}, {"its_working_share", it.working}, {"idle_share", it.idle}}};
}

statement say(const facts::waiting_ranks& it) {
  statement said{
      it.are_stages
          ? fmt::format(
                "With {} in flight, the {} stages wait {} of the time, each for the one before it.",
                counted(it.in_flight, "query"), it.ranks, percent_text(it.idle))
          : fmt::format("The ranks wait {} of the time for each other, at {} in each query.",
                        percent_text(it.idle), counted(it.meetings, "point"))};
  if (it.slowest) {
    said.text += fmt::format(" The slowest is {} {}.", rank_word(it.are_stages), *it.slowest);
    said.evidence.emplace_back("waited_for_rank", *it.slowest);
  }
  said.evidence.emplace_back("idle_share", it.idle);
  return said;
}

statement say(const facts::spinning_waits& it) {
  return {fmt::format(
              "A rank that waits in a spinning kernel keeps the device for its whole time slice of "
              "{} ms, while the rank that it waits for cannot run: {} that a query takes.",
              rounded_text(it.timeslice_us / 1e3),
              part_text(it.spinning_us / 1e3, it.measured_us / 1e3, "ms")),
          {{"timeslice_us", it.timeslice_us},
           {"waits_per_query", it.waits},
           {"measured_us", it.measured_us}}};
}

statement say(const facts::switching_steps& it) {
  return {
      fmt::format("{} ranks take turns on the device, so each step of each rank needs a switch of "
                  "{} µs: {} that a query takes.",
                  it.ranks, rounded_text(it.switch_us),
                  part_text(it.switches * it.switch_us, it.measured_us, "µs")),
      {{"processes", it.ranks}, {"switch_us", it.switch_us}, {"switches_per_query", it.switches}}};
}

statement say(const facts::step_costs& it) {
  return {
      fmt::format("Starting {}, whatever the size, takes {} per query.",
                  it.steps == 1 ? "a kernel and waiting for it"
                                : fmt::format("{} steps in a row and waiting for each", it.steps),
                  part_text(it.fixed_us, it.measured_us, "µs")),
      {{"steps", it.steps}, {"fixed_us", it.fixed_us}, {"measured_us", it.measured_us}}};
}

statement say(const facts::meeting_costs& it) {
  return {fmt::format("At the memory's full speed, its bytes need {} that a query takes. The rest "
                      "goes to each rank's {} and {} for its peers.",
                      part_text(it.bytes_us, it.measured_us, "µs"), counted(it.steps, "kernel"),
                      counted(it.meetings, "wait")),
          {{"steps", it.steps},
           {"waits_per_query", it.meetings},
           {"bytes_us", it.bytes_us},
           {"measured_us", it.measured_us}}};
}

}  // namespace

statement group_statement(const facts::of_group& known) {
  return std::visit([](const auto& it) { return say(it); }, known);
}

}  // namespace cotenant::analysis
