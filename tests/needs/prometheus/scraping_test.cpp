#include <re2/re2.h>

#include "launcher/system/ports.hpp"
#include "tests/support/watched_gpu.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "promtool accepts the alert rules, and they pass their tests") {
  const outcome result = shell(
      shell_line({"promtool", "check", "rules", source_file("examples/alerts.yml")}) + " && " +
      shell_line(
          {"promtool", "test", "rules", source_file("tests/needs/prometheus/alerts_test.yml")}));
  INFO(result.output << result.errors);
  CHECK(result.status == 0);
}

TEST_CASE_METHOD(watched_gpu, "Prometheus scrapes the watcher, and promtool accepts its metrics") {
  place_awkward_fleet();
  const program victim = deploy("vic\"tim\\\xff", {{"STAND_IN_KERNEL_US", "300"}}, "--key=secret");
  const program hog = deploy("", {{"STAND_IN_KERNEL_US", "20000"}}, "--key=secret");
  const program watcher = start("watch --sample 1s --listen 0 --expect r.jsonl --quiet");
  std::string address;
  REQUIRE(eventually([&] {
    return RE2::PartialMatch(watcher->errors(), R"(http://(127\.0\.0\.1:\d+)/metrics)", &address);
  }));
  CHECK_THAT(run("watch --listen " + address).errors, contains("cannot listen on " + address));

  write("prometheus.yml",
        fmt::format("global: {{scrape_interval: 1s}}\nscrape_configs:\n"
                    "  - {{job_name: gpus, static_configs: [{{targets: ['{}']}}]}}\n",
                    address));
  const std::string own = fmt::format("127.0.0.1:{}", launcher::free_ports(1).front());
  const running_program prometheus{
      {{"/usr/bin/env", "prometheus", "--config.file", path("prometheus.yml"),
        "--storage.tsdb.path", path("data"), "--web.listen-address", own},
       variables}};
  CHECK(eventually([&] {
    return shell(fmt::format("promtool query instant http://{} "
                             "'cotenant_process_blame_ratio{{neighbour=\"python3\"}} > 0.2'",
                             own))
               .output.find(R"(process="vic\"tim\\)") != std::string::npos;
  }));

  write("get.py", fmt::format("import http.client\nlink = http.client.HTTPConnection('{}')\n"
                              "link.request('GET', '/metrics')\n"
                              "print(link.getresponse().read().decode(), end='')",
                              address));
  const outcome checked = shell("python3 get.py >metrics && promtool check metrics <metrics");
  INFO(checked.output << checked.errors);
  CHECK(checked.status == 0);
  CHECK_THAT(read("metrics"),
             contains("\ncotenant_drifts 2\n") && !contains("secret") && !contains("deployed.py"));
  CHECK(stop(*watcher).status == 0);
  CHECK(stop(prometheus).status == 0);
}

}  // namespace
}  // namespace cotenant::testing
