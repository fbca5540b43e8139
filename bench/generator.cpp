// The load generator beside wrk: their QPS on a server of known service time, and their own
// ceilings against nginx, with one CPU for the generator and another for the server.

#include <fstream>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/statistics.hpp"
#include "bench/support.hpp"
#include "ipc/system/affinity.hpp"
#include "launcher/system/child_process.hpp"
#include "launcher/system/polling.hpp"
#include "launcher/system/ports.hpp"
#include "model/support/json.hpp"

namespace cotenant::bench {
namespace {

constexpr int turns = 5;

struct load {
  std::string name;
  std::vector<std::string> server;
  int connections;
};

double wrk_qps(const std::string& url, int connections) {
  const std::string printed =
      output_of(launcher::find_program("wrk", launcher::inherited_environment()).value_or("wrk"),
                fmt::format("-t1 -c{} -d3s {}", connections, url));
  const std::string label = "Requests/sec:";
  return std::stod(printed.substr(printed.find(label) + label.size()));
}

double own_qps(const std::string& url, int connections) {
  return parse_json(
      output_of(built("launcher"),
                fmt::format("--workload server --url {} --inflight {} --backend host --duration 3s "
                            "--warmup 200ms --repeats 1 --no-save --format json",
                            url, connections)))["points"][0]["qps"];
}

std::vector<std::string> row_for(const load& each, int port, const std::vector<int>& cpus) {
  ipc::confine_this_thread({cpus.back()});
  const launcher::child_process server{{each.server, launcher::inherited_environment()}, {}};
  if (!launcher::holds_within(std::chrono::seconds{10}, std::chrono::milliseconds{20}, [&] {
        return launcher::listening_port_of({server.pid()}).has_value();
      })) {
    throw std::runtime_error(each.name + " did not start");
  }
  ipc::confine_this_thread({cpus.front()});
  const std::string url = fmt::format("http://127.0.0.1:{}/", port);
  std::vector<double> theirs;
  std::vector<double> ours;
  while (ours.size() < turns) {
    theirs.push_back(wrk_qps(url, each.connections));
    ours.push_back(own_qps(url, each.connections));
  }
  const auto wrk = analysis::estimate_of(theirs).value_or(analysis::estimate{});
  const auto own = analysis::estimate_of(ours).value_or(analysis::estimate{});
  return {each.name, std::to_string(each.connections), analysis::estimate_text(wrk),
          analysis::estimate_text(own),
          analysis::ratio_text(own.mean / wrk.mean, analysis::ratio_interval(wrk, own, 1))};
}

analysis::table measure() {
  const int port = launcher::free_ports(1).front();
  const std::string settings = built("bench/nginx.conf");
  std::ofstream{settings} << fmt::format(
      "daemon off; master_process off; pid nginx.pid; events {{}}\n"
      "http {{ access_log off; keepalive_requests 1000000; client_body_temp_path .; "
      "proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;\n"
      "server {{ listen 127.0.0.1:{}; return 200 ok; }} }}\n",
      port);
  const std::vector<std::string> python{"/usr/bin/env",       "python3", COTENANT_TEST_SERVER,
                                        std::to_string(port), "--ms",    "20"};
  const std::vector<std::string> nginx{"/usr/bin/env", "nginx",        "-e", "stderr",
                                       "-p",           built("bench"), "-c", settings};
  const std::vector<int> cpus = ipc::allowed_cpus();
  analysis::table result{
      .columns = {
          {"server", false}, {"connections"}, {"wrk QPS"}, {"cotenant QPS"}, {"ratio [95%]"}}};
  for (const load& each : {load{"20 ms, 8 threads", python, 4},
                           load{"20 ms, 8 threads", python, 16}, load{"nginx", nginx, 32}}) {
    result.rows.push_back(row_for(each, port, cpus));
  }
  return result;
}

}  // namespace
}  // namespace cotenant::bench

int main() { return cotenant::bench::print_benchmark(cotenant::bench::measure); }
