// Scores, as programs print them.

#include "tests/support/unmodified.hpp"
#include "workloads/command/score_reader.hpp"

namespace cotenant::testing {
namespace {

using workloads::command::score_reader;

/// The score of the last line.
std::optional<double> score_of(const std::string& expression, const std::string& lines,
                               score_direction better = score_direction::higher) {
  score_reader reader{expression, better};
  std::optional<double> score;
  for (const std::string& line : split(lines, '\n')) {
    score = reader.score_in(line);
  }
  return score;
}

TEST_CASE("a score is the whole number, in the unit that came first") {
  const auto [expression, lines, score] =
      GENERATE(Catch::Generators::table<std::string, std::string, double>(
          {{"=([0-9.]+)", "=1.5e+03", 1500},
           {"=([0-9.]+)", "=1,234.5", 1234.5},
           {"=([0-9.]+)", "=12,345,678", 12'345'678},
           {"=([0-9.]+)", "=7, and so on", 7},
           {"=([0-9.]+)", "=7.", 7},
           {"=([0-9.]+)", "=1_500_000", 1.5e6},
           {"=([0-9.]+)", "=1'500.5", 1500.5},
           {"=([0-9.]+)", "=1\u202f500", 1500},
           {"=([0-9]+)", "=7.5", 7.5},
           {"=([0-9.,]+)", "=12,5", 12.5},
           {"=([0-9.,]+)", "=1.234,5", 1234.5},
           {R"(=(\d+(?:,\d{3})*))", "=1,500", 1500},
           {R"(=(\d+,\d+))", "=1,500", 1.5},
           {",([0-9.]+),", "1,2.5,3", 2.5},
           {"([0-9.]+) ns/day", "1,234.5 ns/day", 1234.5},
           {"speed.*([0-9.]+)", "speed: 1234.5", 1234.5},
           {"speed: ([0-9.]+)", "speed: 1.5k steps/s", 1500},
           {"speed: ([0-9.]+)", "speed: 2.5 M tok/s", 2.5e6},
           {"speed: ([0-9.]+)", "speed: 1 500 steps/s", 1500},
           {"speed: ([0-9.]+)", "speed: 30 it/s\nspeed: 90 it/min", 1.5},
           {"speed: ([0-9.]+)", "speed: 3 images per second\nspeed: 2 s per image", 0.5},
           {"speed: ([0-9.]+)", "speed: 900 GFLOPS\nspeed: 1.2 TFLOPS", 1200},
           {"speed: ([0-9.]+)", "speed: 900 MiB/s\nspeed: 2 GiB/s", 2048},
           {"speed: ([0-9.]+)", "speed: 250ms/step", 4},
           {R"(speed: (\S+))", "speed: 2.0it/s", 2},
           {"([0-9.]+) ?(?:it/s|s/it)", "4/9 [00:02<00:03, 2.0it/s]\n5/9 [00:03<00:05, 1.25s/it]",
            0.8},
           {"([0-9.]+) .H/s", "1200 kH/s\n1.1 MH/s", 1100},
           {".H/s: ([0-9.]+)", "kH/s: 1200\nMH/s: 1.1", 1100},
           {R"(GPU\): ([0-9.]+))", "throughput per GPU (TFLOP/s/GPU): 150.3 |", 150.3},
           {"([0-9.]+) k?tok", "950 tok/s/gpu\n1.2 ktok/s/gpu", 1200},
           {"([0-9.]+) .atom", "950 katom-step/s\n4.5 Matom-step/s", 4500},
           {"([0-9.]+) days/ns", "0.125 days/ns", 8},
           {"([0-9.]+)it/s", "2.00it/s\n4.00s/it", 0.25},
           {"([0-9.]+)it/s", "950it/s\n1.23kit/s", 1230},
           {"([0-9.]+) ?(?:batches/s|s/ batches)", "1.25s/ batches", 0.8},
           {"second: ([0-9.]+)", "steps_per_second: 7", 7},
           {"rate: ([0-9.]+)", "rate: 1.2 million steps/s", 1.2e6},
           {"resnet,32,([0-9.]+)", "resnet,32,512.5,0.06", 512.5},
           {"([0-9.]+) img/s", "10:00:01 batch 32 512 img/s", 512},
           {"rate ([0-9.]+)", "rate 120 ms/step 8.3", 120},
           {"rate: ([0-9.]+)", "rate: 12 min: 3", 12},
           {"([0-9.]+) it/s", "3 it/s, then 4.5 it/s, 6 ms", 4.5},
           {"^(\\d)", "1 2", 1},
           {"d.*=(\\d+)",
            "d\xe9"
            "bit=12",
            12},
           {R"([(]\((?:a|b)=(?P<speed>\d+)\))", "((b=8)", 8}}));
  CAPTURE(expression, lines);
  CHECK(score_of(expression, lines).value_or(0) == Approx(score));
}

TEST_CASE("where lower is better, a score is a time") {
  const auto lower = [](const std::string& lines) {
    return score_of("took ([0-9.]+)", lines, score_direction::lower).value_or(0);
  };
  CHECK(lower("took 900 ms\ntook 1.2 s") == Approx(1200));
  CHECK(lower("took 4.5 µs") == 4.5);
  CHECK(lower("took 2 s/it\ntook 4 it/s") == 0.25);
  CHECK(lower("took 2m 5s") == 125);
  CHECK(lower("took 1min 23s") == 83);
  CHECK(lower("took 1:02:03") == 3723);
  CHECK(lower("took 00:12.5") == 12.5);
  CHECK(lower("took 1.95 hours/ns") == 1.95);
}

TEST_CASE("a score that is ambiguous, or is no speed, is refused") {
  const auto [expression, lines, cause] =
      GENERATE(Catch::Generators::table<std::string, std::string, const char*>(
          {{"=([0-9.,]+)", "=1,500", "its comma"},
           {"=([0-9.]+)", "=1,500 it/s", "its comma"},
           {"=([0-9.]+)", "=12,5", "its comma"},
           {"=([0-9.]+)", "=12 345", "go on after the space"},
           {"([0-9.]+) it/s", "speed: 1 500 it/s", "begin before the space"},
           {"=([0-9.]+)", "=1.2.3", "no number"},
           {"=([0-9.]+)", "=1:23", "hours and minutes, or"},
           {"=([0-9.]+)", "=1m30s", "--score-better lower"},
           {": ([0-9.]+)", "time per iteration (ms): 12", "--score-better lower"},
           {"=([0-9.]+)", "=12 ms", "--score-better lower"},
           {"=([0-9.]+)", "=0.00s/it", "it is 0"},
           {"=([0-9.]+)", "=nan it/s", "no number above 0"},
           {"=([0-9.]+)", "=-3 it/s", "no number above 0"},

           {"([0-9.]+) it/s", "at -3 it/s", "below 0"},
           {"=(\\S+)", "=-3", "below 0"},
           {"=(\\d)?", "=x", "no number"},
           {"=([0-9.]+)", "=3 img/s\n=3 tok/s", "its unit is not \"img/s\""}}));
  CAPTURE(expression, lines);
  CHECK_THROWS_WITH(score_of(expression, lines), contains(cause));
  CHECK_FALSE(score_of(expression, "another line, with a nan"));
}

TEST_CASE_METHOD(unmodified, "scores are converted to the unit of the first trial") {
  const json point =
      run_json(running("--workload job --procs 2 --score ([0-9.]+).?.H/s",
                       "echo ?kH/s; [ $1 = 0 ] && echo 1200 kH/s || echo 1.1 MH/s"))["points"][0];
  CHECK(point["score_total"].get<double>() == Approx(2300));
  CHECK_THAT(run("report r.jsonl").output, contains("kH/s"));
}

}  // namespace
}  // namespace cotenant::testing
