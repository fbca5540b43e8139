// Traces, as their sources publish them and as people save them.

#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "ipc/arrivals.hpp"
#include "launcher/planning/traces/played_parts.hpp"
#include "model/support/checksum.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

launcher::loaded_trace trace_in(const std::string& text, const model::settings& settings) {
  std::istringstream bytes{text};
  return launcher::read_trace(bytes, settings);
}

/// A trace as a program sees it, which may ask for any column.
struct played_trace {
  model::scenario scenario;
  launcher::loaded_trace whole;
  ipc::trace_part part;
  ipc::trace_view view{part};

  played_trace(const std::string& text, const std::string& settings,
               std::optional<nanoseconds> duration = {})
      : scenario(single_tenant(settings_from("workload=program replay=t " + settings))),
        whole(trace_in(text, scenario.settings_of(0))),
        part(chosen_part(duration)) {}

  ipc::trace_part chosen_part(std::optional<nanoseconds> duration) {
    launcher::choose_played_parts(scenario, std::array{&std::as_const(whole)}, duration);
    return launcher::part_for_workers(whole, facts());
  }

  [[nodiscard]] trace_facts facts() const {
    return scenario.tenants[0].settings.inputs.trace.value_or(trace_facts{});
  }

  [[nodiscard]] std::vector<long> times_ms() const {
    std::vector<long> times;
    times.reserve(view.size());
    for (std::uint64_t row = 0; row < view.size(); ++row) {
      times.push_back(std::lround(view.place_of(row) / facts().mean_rate() * 1e3));
    }
    return times;
  }

  [[nodiscard]] std::string cell(std::uint64_t row, const char* column) const {
    return view.cell(row, view.column(column).value_or(SIZE_MAX));
  }
};

TEST_CASE("public layouts give their arrivals") {
  const auto [file, settings, times] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::vector<long>>(
          {{"dates.csv", "", {0, 50, 500, 2000}},
           {"gaps-in-microseconds.txt", "replay-times=gaps-us", {0, 50, 500, 2000}},
           {"milliseconds.jsonl", "replay-times=ms", {0, 0, 500, 2000}},
           {"with-durations.csv", "", {0, 1500, 3000}},
           {"date-and-time.csv", "", {0, 1000, 2000}}}));
  CHECK(played_trace{launcher::read_small_file(source_file("tests/traces/" + file)).value_or(""),
                     settings}
            .times_ms() == times);
}

TEST_CASE("a trace as people save it gives the same arrivals") {
  const std::string text = GENERATE(
      as<std::string>{}, "time_s,name\n10,a\n10.5,b\n10.5,c\n12,d",
      "\xef\xbb\xbfTime (s);Name\r\n10;a\r\n10,5;b\r\n10,5;c\r\n12;d\r\n;\r\n",
      "sep=;\nMonday, at night;\n\nTIME_S;NAME\n10;a\n\n10.5;b\n10.5;c\n12;d\n",
      "name\ttime [ms]\nd\t2000\nb\t500\nc\t500\na\t0\n",
      "\"time_s\", \"name\"\r\"10\", a\r10.5, \"b\"\r10.5,c,\r12,d\r",
      "time_s,name,note\n10,a,\"two\nlines; and, "
      "more\"\n10.5,b\ntime_s,name,note\n10.5,c,\n12,d,\n",
      "Exported,2024-03-06\ntimestamp,name\n2024-03-05T23:59:59Z,a\n2024-03-06 "
      "00:59:59.5+01:00,b\n2024/03/05 23:59:59.500 UTC,c\n2024-03-05T19:00:01-0500,d\n",
      "Time, s;Name\n10,0;a\n10,5;b\n10,5;c\n12,0;d\n",
      "Date,Monday\nStart,10:00\ntime_s,name,95\n10,a\n10.5,b\n10.5,c\n12,d\n",
      "[{\"t_s\": 10, \"name\": \"a\"}, {\"name\": \"b\",\n \"t_s\": 10.5},\n"
      " {\"t_s\": 10.5, \"name\": \"c\"}, {\"t_s\": 12, \"name\": \"d\"}]\n",
      "clock,name\n23:59:59,a\n23:59:59.5,b\n23:59:59.5,c\n00:00:01,d\n",
      "time_ns,name\n1709683199000000001,a\n1709683199500000001,b\n1709683199500000001,c\n"
      "1709683201000000001,d\n",
      "name,logged,latency_ms\na,\"2024-03-05 10:00:00,000\",9\nb,\"2024-03-05 10:00:00,500\",3\n"
      "c,\"2024-03-05 10:00:00,500\",7\nd,\"2024-03-05 10:00:02,000\",1\n",
      "gap_ms,name\n7,a\n500,b\n0,c\n1500,d\n",
      "timestamp_us,name\n1709683199000000,a\n1709683199500000,b\n1709683199500000,"
      "c\n1709683201000000,d\n",
      "{\"name\": \"a\", \"t_s\": 10}\r\n\r\n{\"T_S\": \"10.5\", \"name\": "
      "\"b\"}\n{\"t_s\": 1.05e1, \"name\": \"c\"}\n{\"t_s\": 12, \"name\": \"d\"}");
  CAPTURE(text);
  const played_trace trace{text, ""};
  CHECK(trace.times_ms() == std::vector<long>{0, 500, 500, 2000});
  CHECK(trace.cell(0, "name") + trace.cell(1, "name") + trace.cell(2, "name") +
            trace.cell(3, "NAME") ==
        "abcd");
}

TEST_CASE("a trace that is ambiguous or damaged is refused, with the cause") {
  const auto [text, settings, cause] =
      GENERATE(Catch::Generators::table<std::string, std::string, const char*>(
          {{"timestamp\n1709683199\n1709683200\n", "", "without a unit"},
           {"1\n2\n", "", "without a unit"},
           {"start,timestamp\n1,2\n3,4\n", "replay-times=s", "give --replay-column"},
           {"when,size\n1,2\n3,4\n", "replay-times=s", "one of: when, size"},
           {"time_s,size\n1,2\n3,4\n", "replay-column=at", "no column named \"at\""},
           {"0,5\n1,5\n", "replay-times=s", "decimal commas"},
           {"time_s\n0,5\n1,5\n", "", "line 2: it has 2 cells"},
           {"time,size\n03/04/2024 10:00:00,1\n", "", "year first"},
           {"time,size\n2024-02-30 10:00:00,1\n", "", "line 2"},
           {"time_ms,size\n1.70968E+12,1\n1.70969E+12,1\n", "", "rounded"},
           {"time_s,size\n1,2\n\nTotal,2\n", "", "line 4: the time \"Total\""},
           {"time_s,size\n1,2\n,2\n", "", "line 3: it has no time"},
           {"time_s,size\n1,2\nnan,2\n", "", "out of range"},
           {"time_s,text\n1,\"open\n2,b\n", "", "line 2: a quote is never closed"},
           {"time_s,text\n1,\"a\nb\"\n2,\"say \"no\"\"\n", "", "line 4: a quote"},
           {"\"time_s\n1\n2\n", "", "line 1: a quote"},
           {"time,size\n2024-03-05 24:00:00,1\n", "", "line 2"},
           {"day\nMonday\n", "", "no cell holds just a number"},
           {"time_s\nn/a\n1\n2\n", "", "line 2: the time \"n/a\""},
           {"{\"t_s\": 1}\n\n{\"t_s\": 2\n", "", "line 3: it is no JSON object"},
           {"gap_s\n1\n-1\n", "", "negative"},
           {"time_s,size\n,1\n1,1\n2,2\n", "", "line 2: it has no time"},
           {"time_ms;size\n500;1\n1.000;1\n1.500;1\n", "", "thousands separator"},
           {"time_ms;size\n517;1\n1,234;1\n", "", "thousands separator"},
           {"time_s\n1\n1\n", "", "the same time"},
           {"time_s\n1\n", "", "only one row"},
           {"\n\n", "", "empty"},
           {"Time (ms),Status\n812,200\n95,200\n430,200\n", "", "look like durations"},
           {"latency_ms\n1\n2\n3\n", "", "look like durations"},
           {"Date,Time\n03/04/2024,10:00:00\n03/04/2024,10:00:01\n", "", "year first"},
           {"time_s,n\n1,2\n2,2.5\n", "replay-count=n",
            "line 3: its n \"2.5\" is not a plain whole"},
           {"time_s,n\n1,2\n2,2\n", "replay-count=m", "no column named \"m\""},
           {"time_s\n1\n2\n", "replay-from=1h",
            "no arrival falls in the window; the last is at --replay-from 1s"},
           {"time_s\n1\n2\n", "replay-from=soon", "allowed: a time after the first arrival"},
           {std::string{"\x1f\x8b\x08\0", 4}, "", "not text"}}));
  CAPTURE(text);
  CHECK_THROWS_WITH((played_trace{text, settings}), contains(cause));
}

TEST_CASE("a cell keeps its quotes, separators and line breaks") {
  const played_trace trace{
      "time_s,text\r\n0,\"say \"\"no\"\", twice\"\r\n1,\"two\r\nlines\"\r\n2,5\" caf\xc3\xa9 "
      "C:\\new\r\n3,\"\"\r\n",
      ""};
  CHECK(trace.cell(0, "text") == "say \"no\", twice");
  CHECK(trace.cell(1, "text") == "two\nlines");
  CHECK(trace.cell(2, "text") == "5\" café C:\\new");
  CHECK(trace.cell(3, "text").empty());
}

TEST_CASE("dates count leap days, time zones and fractions of a second") {
  CHECK(played_trace{"date\n2024-2-28 23:59:59.75\n2024-03-01T05:30:00+05:30\n2024-02-29 "
                     "20:30:01-03:30\n2024-03-01 02:00:02 +02\n",
                     ""}
            .times_ms() == std::vector<long>{0, 86'400'250, 86'401'250, 86'402'250});
}

TEST_CASE("empty cells at the ends of rows make no column") {
  CHECK(played_trace{"gap_ms,\n50,\n450,\n", ""}.times_ms() == std::vector<long>{0, 50, 500});
  CHECK(played_trace{"time_s;note\n0,5;\n1;\n2,5;\n", ""}.times_ms() ==
        std::vector<long>{0, 500, 2000});
}

std::string trace_file(const std::string& name) {
  return launcher::read_small_file(source_file("tests/traces/" + name)).value_or("");
}

TEST_CASE("times in whole seconds are spread within their second, the same way each time") {
  const auto [file, settings, seconds] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::vector<long>>(
          {{"seconds.csv", "replay-times=s", {0, 0, 1, 2}}, {"access.log", "", {0, 0, 2}}}));
  const played_trace trace{trace_file(file), settings};
  std::vector<long> times = trace.times_ms();
  CHECK(times == played_trace{trace_file(file), settings}.times_ms());
  CHECK(times[0] < times[1]);
  CHECK(trace.facts().length_s == 3);
  std::ranges::for_each(times, [](long& ms) { ms /= 1000; });
  CHECK(times == seconds);
}

TEST_CASE("a column of counts is named, and gives its arrivals once it is asked for") {
  std::istringstream bytes{trace_file("counts.csv")};
  const launcher::loaded_trace rows = launcher::read_trace(bytes, settings_from(""));
  CHECK(rows.unused_columns == std::vector<std::string>{"value"});
  CHECK(rows.likely_counts == "value");

  const played_trace counted{trace_file("counts.csv"), "replay-count=Value"};
  const std::vector<long> times = counted.times_ms();
  CHECK(times.size() == 150);
  CHECK(std::ranges::count_if(times, [](long ms) { return ms >= 2000 && ms < 4000; }) == 90);
  CHECK(counted.facts().length_s == 6);
  CHECK(played_trace{"minute,n\n2026-02-03 10:00,0\n2026-02-03 10:01,6\n2026-02-03 10:02,0\n",
                     "replay-count=n"}
            .facts()
            .length_s == 180);
}

TEST_CASE("a column of rates gives the arrivals of its intervals") {
  const auto [column, arrivals] =
      GENERATE(std::pair{"req/s", 450}, std::pair{"QPS", 450}, std::pair{"per_minute", 8});
  const std::string text =
      fmt::format("time_s,status,{}\n0,200,12.5\n15,200,7.5\n# restarted\n30,200,10\n", column);
  CHECK(trace_in(text, settings_from("")).likely_counts == column);
  model::settings settings = settings_from("");
  settings.replay_count = column;
  CHECK(std::ssize(trace_in(text, settings).stored.rows()) == arrivals);
}

TEST_CASE("the logs of proxies and load balancers give their arrivals") {
  const std::string line = GENERATE(
      R"(https 2026-02-03T10:00:0{}Z app/lb 192.0.2.7:2817 0.086 200 "POST https://host/a HTTP/1.1" "curl")",
      R"(Feb  3 10:00:09 lb haproxy[14]: 192.0.2.7:3 [03/Feb/2026:10:00:0{}] in app/a 10/0/30 200 "POST /a HTTP/1.1")",
      R"([2026-02-03T10:00:0{}Z] "POST /a HTTP/2" 200 - 154 0 226)");
  const auto at = [&](const char* seconds) {
    return fmt::format(fmt::runtime(line), seconds) + '\n';
  };
  CHECK(played_trace{at("1.250") + at("2.000"), ""}.times_ms() == std::vector<long>{0, 750});
}

TEST_CASE("a part of a trace has the rate of that part") {
  using namespace std::chrono_literals;
  const std::string text = trace_file("quiet-then-busy.csv");
  CHECK(played_trace{text, "", 3s}.facts().mean_rate() == 2);
  CHECK(played_trace{text, "replay-from=4s", 1s}.facts().mean_rate() == 100);
  CHECK(played_trace{text, "replay-from=1200ms replay-speed=2", 500ms}.times_ms() ==
        std::vector<long>{300, 800});
  CHECK(played_trace{text, "rate=4", 1s}.times_ms() == std::vector<long>{0, 500, 1000, 1500});
  CHECK(played_trace{trace_file("late.csv"), "replay-from=2026-02-03T10:00:04.5"}.times_ms() ==
        std::vector<long>{100, 300});
}

TEST_CASE("traces keep their common clock, unless they lie days apart") {
  model::scenario pair = single_tenant(settings_from("replay=t"));
  pair.tenants.push_back(pair.tenants[0]);
  const auto early = trace_in(trace_file("early.csv"), pair.settings_of(0));
  const auto [text, first_s, length_s] =
      GENERATE(Catch::Generators::table<std::string, double, double>(
          {{trace_file("late.csv"), 3, 5}, {"time_s\n7.5\n8\n", 0, 2}}));
  const auto other = trace_in(text, pair.settings_of(0));
  launcher::choose_played_parts(pair, std::array{&early, &other}, std::nullopt);
  const trace_facts facts = pair.tenants[1].settings.inputs.trace.value_or(trace_facts{});
  CHECK(ipc::trace_view{launcher::part_for_workers(other, facts)}.place_of(0) / facts.mean_rate() ==
        Approx(first_s));
  CHECK(facts.length_s == Approx(length_s));
  CHECK(pair.tenants[0].settings.inputs.trace.value_or(trace_facts{}).length_s == Approx(length_s));
}

TEST_CASE("a trace that is longer than the reader's buffer keeps its rows and its line numbers") {
  std::string text = "time_ms,text\n";
  for (int row = 0; row < 3000; ++row) {
    text += fmt::format("{},{:x<9000}\n", row, row);
  }
  const played_trace trace{text, ""};
  CHECK(trace.view.size() == 3000);
  CHECK(trace.cell(2999, "text") == fmt::format("{:x<9000}", 2999));
  CHECK(trace.whole.checksum == checksum_of(text));
  CHECK_THROWS_WITH((played_trace{text + "later,x\n", ""}), contains("line 3002"));
}

TEST_CASE("workers take a trace's rows in turn, from the opening of the window") {
  const played_trace trace{"{\"t_s\": 0}\n{\"t_s\": 0.5}\n{\"t_s\": 1}\n{\"t_s\": 6}\n", ""};
  const ipc::instant opens{std::chrono::seconds{100}};
  std::atomic<std::uint64_t> unused;
  ipc::arrivals second{{.procs = 2, .rate = 1, .trace = trace.part, .rank = 1}, unused};
  second.start(
      {.opens = opens, .closes = opens + std::chrono::seconds{5}, .warm_up_begins = opens});
  for (const double expected_s : {0.25, 3.0, 4.25}) {
    CHECK(second.take({}).scheduled == opens + from_seconds(expected_s));
  }
  CHECK(second.next() > opens + std::chrono::hours{24});  // it is not played beyond the window
}

}  // namespace
}  // namespace cotenant::testing
