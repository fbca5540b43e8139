// Traces, as their sources publish them and as people save them.

#include <cmath>

#include "ipc/arrivals.hpp"
#include "launcher/planning/traces/trace_reader.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

/// A trace as a worker sees it.
struct played_trace {
  ipc::trace_builder rows;
  launcher::scratch_file image{rows.image()};
  ipc::trace_view view{image.path()};

  played_trace(const std::string& text, const std::string& settings)
      : rows(launcher::read_trace(text, settings_from(settings))) {}

  [[nodiscard]] std::vector<long> times_ms() const {
    std::vector<long> times;
    times.reserve(view.size());
    for (std::uint64_t row = 0; row < view.size(); ++row) {
      times.push_back(std::lround(view.place_of(row) / rows.facts().mean_rate() * 1e3));
    }
    return times;
  }

  [[nodiscard]] std::string cell(std::uint64_t row, const char* column) const {
    return view.cell(row, view.column(column).value_or(SIZE_MAX));
  }
};

TEST_CASE("the four public layouts give their arrivals") {
  const auto [file, settings, times] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::vector<long>>(
          {{"dates.csv", "", {0, 50, 500, 2000}},
           {"gaps-in-microseconds.txt", "replay-times=gaps-us", {0, 50, 500, 2000}},
           {"milliseconds.jsonl", "replay-times=ms", {0, 0, 500, 2000}},
           {"seconds.csv", "replay-times=s", {0, 0, 1000, 2000}}}));
  CHECK(played_trace{launcher::read_small_file(source_file("tests/traces/" + file)).value_or(""),
                     settings}
            .times_ms() == times);
}

TEST_CASE("a trace as people save it gives the same arrivals") {
  const std::string text =
      GENERATE(as<std::string>{}, "time_s,name\n10,a\n10.5,b\n10.5,c\n12,d",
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
           {"time_s\n1\n", "", "only one arrival"},
           {"\n\n", "", "empty"},
           {"[{\"t_s\": 1}, {\"t_s\": 2}]", "", "one whole object on each line"},
           {std::string{"\x1f\x8b\x08\0", 4}, "", "not text"}}));
  CAPTURE(text);
  CHECK_THROWS_WITH(launcher::read_trace(text, settings_from(settings)).facts(), contains(cause));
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

TEST_CASE("workers take a trace's rows in turn, from the opening of the window") {
  const played_trace trace{"{\"t_s\": 0}\n{\"t_s\": 0.5}\n{\"t_s\": 1}\n{\"t_s\": 6}\n", ""};
  const ipc::instant opens{std::chrono::seconds{100}};
  std::atomic<std::uint64_t> unused;
  ipc::arrivals second{{.procs = 2, .rate = 1, .trace = trace.image.path(), .rank = 1}, unused};
  second.start({.opens = opens, .warm_up_begins = opens});
  for (const double expected_s : {0.25, 3.0, 4.25}) {
    CHECK(second.take({}).scheduled == opens + from_seconds(expected_s));
  }
}

}  // namespace
}  // namespace cotenant::testing
