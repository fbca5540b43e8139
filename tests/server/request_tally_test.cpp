// The counting of a server's requests, on made-up times.

#include "workloads/server/driver/request_tally.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

using workloads::server::exchange_result;
using workloads::server::http_outcome;
using workloads::server::request_tally;

ipc::instant at_ms(int ms) { return ipc::instant{std::chrono::milliseconds{ms}}; }

exchange_result request(int sent_ms, int ended_ms) {
  return {.times = {.started = at_ms(sent_ms),
                    .submitted = at_ms(sent_ms),
                    .completed = at_ms(ended_ms)}};
}

exchange_result arrival(int arrived_ms, int ended_ms) {
  exchange_result made = request(arrived_ms, ended_ms);
  made.times.scheduled = at_ms(arrived_ms);
  return made;
}

exchange_result failing(exchange_result result, const std::string& cause,
                        http_outcome::ending how = http_outcome::ending::answered) {
  result.failure = cause;
  result.outcome.how = how;
  return result;
}

exchange_result streaming(exchange_result result, const std::vector<int>& chunks_ms,
                          std::optional<std::uint64_t> tokens) {
  auto& stream = result.answer.emplace();
  std::ranges::transform(chunks_ms, std::back_inserter(stream.choices.emplace_back()), at_ms);
  stream.answer_tokens = tokens;
  stream.prompt_tokens = 5;
  return result;
}

/// An arrival every 10 ms, from 0 to the window's close.
std::vector<exchange_result> steady_arrivals(const std::function<int(int)>& latency_ms_at) {
  std::vector<exchange_result> all;
  for (int ms = 0; ms < 4000; ms += 10) {
    all.push_back(arrival(ms, ms + latency_ms_at(ms)));
  }
  return all;
}

/// A window from 1 s to 4 s.
struct counted_window {
  ipc::window window{.opens = at_ms(1000), .closes = at_ms(4000), .warm_up_begins = at_ms(0)};
  ipc::tally counters;
  ipc::contract contract{.arrival = arrival_kind::uniform};

  /// Tells a tally of each request's start and end, in the order of time.
  worker_result count(const std::vector<exchange_result>& requests) {
    if (requests.front().times.scheduled) {
      contract.rate = static_cast<double>(requests.size()) / 4;
    }
    request_tally tally{counters, contract, requests.front().answer.has_value()};
    std::multimap<ipc::instant, std::function<void()>> events;
    for (const exchange_result& each : requests) {
      events.emplace(each.times.started, [&] { tally.note_sent(each.times); });
      events.emplace(each.times.completed, [&] { tally.count(each, window); });
    }
    for (const auto& [time, happen] : events) {
      happen();
    }
    return tally.finish(window);
  }

  [[nodiscard]] latency_histogram latencies() const {
    return latency_histogram{counters.recorders.front()};
  }
  [[nodiscard]] bool kept_up() const { return counters.last_caught_up == window.closes; }
};

TEST_CASE_METHOD(counted_window,
                 "in a closed loop, a request counts by its part inside the window") {
  const worker_result result =
      count({request(100, 200), request(700, 1100), request(2000, 2010), request(3900, 4100)});
  CHECK(counters.queries == Approx(0.25 + 1 + 0.5));
  CHECK(latencies().count() == 2);
  CHECK(counters.latencies().max_ns == 200'000'000);
  CHECK_FALSE(result.tokens);
}

TEST_CASE_METHOD(counted_window,
                 "a failure of the window is counted by its cause, and is no query") {
  const auto make = GENERATE(&request, &arrival);
  const error_record errors =
      count({failing(make(100, 200), "HTTP 503"), failing(make(1100, 1101), "HTTP 500"),
             failing(make(1200, 1201), "HTTP 500"), make(2000, 2010),
             failing(make(3000, 5000), "no answer", http_outcome::ending::timed_out)})
          .errors.value_or(error_record{});
  CHECK(errors.failed == 2);
  CHECK(errors.timed_out == 1);
  CHECK(errors.causes == std::map<std::string, std::uint64_t>{{"HTTP 500", 2}, {"no answer", 1}});
  CHECK(counters.queries == 1);
  CHECK(latencies().count() == 1);
}

TEST_CASE_METHOD(counted_window,
                 "a server that keeps up gets all arrivals, however long each takes") {
  count(steady_arrivals([](int) { return 2500; }));  // only 150 answers come inside the window
  CHECK(kept_up());
  CHECK(counters.queries == 300);
}

TEST_CASE_METHOD(counted_window,
                 "a server that falls behind gets only the answers inside the window") {
  count(steady_arrivals([](int ms) { return 20 + ms; }));  // an answer every 20 ms
  CHECK_FALSE(kept_up());
  CHECK(counters.queries == 150);
  CHECK(latencies().count() == 300);
  CHECK(counters.service.count == 150);
  CHECK(counters.service.sum_s == Approx(3));
}

TEST_CASE_METHOD(counted_window, "the holdups of a full server give its capacity") {
  count(steady_arrivals([](int ms) { return 20 + ms; }));  // an answer every 20 ms
  CHECK(counters.holdup.mean_s() == Approx(0.02).epsilon(0.03));
}

TEST_CASE_METHOD(counted_window, "a window that opens anew forgets all but the flow") {
  contract.rate = 1;
  request_tally tally{counters, contract, false};
  for (const exchange_result& each :
       {failing(arrival(1100, 1200), "HTTP 500"), arrival(1500, 1600), arrival(2500, 2600)}) {
    window.opens = at_ms(each.times.completed < at_ms(2000) ? 1000 : 2000);
    tally.note_sent(each.times);
    tally.count(each, window);
  }
  CHECK(tally.finish(window).errors.value_or(error_record{.failed = 1}).total() == 0);
  CHECK(counters.queries == 1);
  CHECK(counters.flow.answered == 2);
}

TEST_CASE_METHOD(counted_window, "an answer is good only if it is within every limit") {
  contract.limits_ns = {500'000'000, 50'000'000, 30'000'000};
  const token_record tokens = count({streaming(request(1100, 1200), {1140, 1160}, 2),
                                     streaming(request(1300, 1400), {1360, 1380}, 2),
                                     streaming(request(1500, 1600), {1510, 1590}, 2),
                                     streaming(request(2000, 2600), {2010, 2020}, 2)})
                                  .tokens.value_or(token_record{});
  CHECK(tokens.good_answers == 1U);
}

TEST_CASE_METHOD(counted_window,
                 "latencies that grow are no overload if the server is idle between") {
  count({arrival(1500, 1600), arrival(2500, 2800), arrival(3500, 4200)});
  CHECK(kept_up());
  CHECK(counters.queries == 3);
}

TEST_CASE_METHOD(counted_window, "a late start counts in the latency, and is noted if it matters") {
  std::vector requests{arrival(2000, 2010), arrival(3000, 3500)};
  for (exchange_result& each : requests) {
    each.times.started += std::chrono::milliseconds{5};
    each.times.started_late = true;
  }
  count(requests);
  CHECK(counters.latencies().min_ns == 10'000'000);
  CHECK(counters.late_starts == 1);
}

TEST_CASE_METHOD(counted_window, "an arrival that was given up is not counted again") {
  std::vector requests{arrival(2000, 2010), arrival(3000, 6000)};
  requests.back().times.given_up = true;
  counters.unfinished = 1;
  count(requests);
  CHECK_FALSE(kept_up());
  CHECK(latencies().count() == 1);
}

TEST_CASE_METHOD(counted_window, "tokens count when they come, and answers when they began") {
  const token_record tokens =
      count({streaming(request(900, 1100), {950, 1050}, 10),
             streaming(request(2000, 2050), {2030, 2040, 2050}, std::nullopt),
             streaming(request(3950, 4050), {3980, 4020}, 4)})
          .tokens.value_or(token_record{});
  CHECK(tokens.in_window == Approx(5 + 3 + 2));
  CHECK(tokens.answers == 2);
  CHECK(tokens.uncounted_answers == 1);
  CHECK(tokens.answer_tokens == 3 + 4);
  CHECK(tokens.prompt_tokens == 10);
  CHECK(tokens.first_token.quantile_ms(1).value_or(0) == Approx(30).epsilon(0.02));
  CHECK(tokens.gaps.count() == 3);
}

TEST_CASE_METHOD(counted_window, "only requests from before the close are waited for") {
  contract.rate = 1;
  request_tally tally{counters, contract, false};
  const exchange_result inside = arrival(3999, 4500);
  tally.note_sent(inside.times);
  tally.note_sent(arrival(4000, 4600).times);
  CHECK(tally.awaits_answers(window));
  tally.count(inside, window);
  CHECK_FALSE(tally.awaits_answers(window));
}

}  // namespace
}  // namespace cotenant::testing
