// Groups, matrix products and the CPU's share, each against a rival, on the card at hand.
// Usage: bench-cooperation [TURNS [GROUP...]], where the groups are ring, all-reduce, time-sliced,
// gloo, stages, products and host-share. With CUDA_MPS_PIPE_DIRECTORY set it joins that MPS daemon,
// which takes half as long as starting one for each measurement.

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/contest.hpp"
#include "bench/support.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/json.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::bench {
namespace {

/// A program that prints its own rate. The launcher starts it, which provides an MPS daemon.
measurement program(const std::string& sharing, const std::string& command) {
  return [=] {
    const json report = parse_json(output_of(
        built("launcher"), fmt::format("--backend cuda --no-save --no-probe --format json "
                                       "--repeats 1 --observe off --sharing {} "
                                       "--workload job --score ([0-9.e+]+).a.second -- {}",
                                       sharing, command)));
    return reading{.per_second = report["points"][0]["score_total"].get<double>()};
  };
}

class duels {
 public:
  explicit duels(int turns) : turns_(turns) {}

  void ring() {
    add_all_reduce("16Ki", "ring", mps_);
    add_all_reduce("64Ki", "ring", mps_);
  }

  void time_sliced() { add_all_reduce("16Ki", "ring", "processes"); }

  void all_reduce() {
    add_all_reduce("16Ki", "direct", mps_);
    add_all_reduce("16Mi", "ring", mps_);
    add_all_reduce("16Mi", "direct", mps_);
    // A copy of four vectors reads and writes the least that four ranks can.
    add(large_all_reduce_, "a copy of as many bytes", bare("copy", parse_count("64Mi"), 1));
  }

  void gloo() {
    add(large_all_reduce_, "Gloo",
        program(mps_, fmt::format("python3 {} 4 {}", COTENANT_GLOO_PROGRAM, parse_count("16Mi"))));
  }

  void stages() {
    const std::string chain = "--workload stages --procs 4 --matrix 1024 --sharing " + mps_ +
                              " --cus split --peer-wait stream --inflight ";
    add(chain + '8', "one in flight", launcher(chain + '1'));
  }

  void products() {
    for (const auto& [side, precision, library] : {std::tuple{1024, "fp32", "own"},
                                                   {1024, "fp32", "blas"},
                                                   {1024, "fp16", "blas"},
                                                   {4096, "fp16", "blas"}}) {
      add(fmt::format("--workload matmul --memory resident --streams 1 --matrix {} --size {} "
                      "--precision {} --library {}",
                      side, side * side, precision, library),
          "bare cuBLAS",
          program("processes", fmt::format("{} {} {} {}", built("bench/bare-blas").string(), side,
                                           precision, window_s)));
    }
  }

  void host_share() {
    for (const std::string work : {"--size 4Mi", "--size 64Mi", "--size 1Mi --intensity 2000"}) {
      const json sweep = launcher_json(work +
                                       " --host-share 0,2,5,8,11,14,17,20,25,30,40 --duration "
                                       "400ms --repeats 1 --no-probe --observe off")["points"];
      const json& best =
          *std::ranges::max_element(sweep.get_ref<const json::array_t&>(), {},
                                    [](const json& each) { return each["qps"].get<double>(); });
      const auto share = best["settings"]["host-share"].get<std::string>();
      add(work + " --host-share auto", "the best of a sweep, " + share,
          launcher(fmt::format("{} --host-share {}", work, share)));
    }
  }

  [[nodiscard]] const analysis::table& result() const { return result_; }

 private:
  void add_all_reduce(const char* size, const char* algorithm, const std::string& sharing) {
    for (const char* const wait : {"host", "stream", "kernel"}) {
      add(fmt::format("--workload all-reduce --procs 4 --size {} --algorithm {} --sharing {} "
                      "--peer-wait {}",
                      size, algorithm, sharing, wait),
          "bare all-reduce",
          program(sharing, fmt::format("{} 4 {} {} {} {}", built("bench/bare-all-reduce").string(),
                                       parse_count(size), algorithm, wait, window_s)));
    }
  }

  void add(const std::string& flags, const std::string& rival_name, const measurement& rival) {
    const auto records = measure_in_turns({{"own", launcher(flags)}, {"rival", rival}}, turns_);
    const analysis::estimate& own = records.at("own").per_second;
    const analysis::estimate& other = records.at("rival").per_second;
    result_.rows.push_back(
        {flags, analysis::rounded_text(1e6 / own.mean), rival_name,
         analysis::rounded_text(1e6 / other.mean),
         analysis::ratio_text(own.mean / other.mean, analysis::ratio_interval(other, own, 1))});
  }

  int turns_;
  std::string mps_ = secure_getenv(mps_pipe_variable) != nullptr ? "mps-existing" : "mps";
  std::string large_all_reduce_ =
      "--workload all-reduce --procs 4 --size 16Mi --algorithm direct --sharing " + mps_;
  analysis::table result_{
      .columns = {
          {"launcher", false}, {"µs"}, {"rival", false}, {"µs"}, {"speed over the rival's [95%]"}}};
};

analysis::table measure_duels(const std::vector<std::string>& arguments) {
  const std::vector<std::pair<std::string, void (duels::*)()>> groups{
      {"ring", &duels::ring},
      {"all-reduce", &duels::all_reduce},
      {"time-sliced", &duels::time_sliced},
      {"gloo", &duels::gloo},
      {"stages", &duels::stages},
      {"products", &duels::products},
      {"host-share", &duels::host_share}};
  duels all{arguments.empty() ? 4 : static_cast<int>(parse_count(arguments.front()))};
  for (const auto& [name, measure] : groups) {
    if (arguments.size() < 2 || std::ranges::count(arguments, name) != 0) {
      (all.*measure)();
    }
  }
  if (all.result().rows.empty()) {
    throw std::runtime_error(
        "usage: bench-cooperation [TURNS "
        "[ring|all-reduce|time-sliced|gloo|stages|products|host-share]...]");
  }
  return all.result();
}

}  // namespace

}  // namespace cotenant::bench

int main(int argc, char** argv) {
  return cotenant::bench::print_benchmark(
      [&] { return cotenant::bench::measure_duels({argv + 1, argv + argc}); });
}
