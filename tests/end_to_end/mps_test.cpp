// The hard endings of an MPS run, against a stand-in for the control program.

#include <csignal>
#include <string>

#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

std::string uuid_of(int device) { return "GPU-" + std::string(31, '0') + std::to_string(device); }

constexpr const char* under_mps =
    " --backend cuda --size 4Ki --warmup 0 --wait block --no-probe --no-save --procs 2 ";

struct mps_stand_in : workspace {
  mps_stand_in() {
    use_faulty_worker("cuda");
    variables["PATH"] = source_file("tests/faulty").string() + ':' + variables["PATH"];
    variables["MPS_JOURNAL"] = path("journal");
    variables["CUDA_VISIBLE_DEVICES"] = "3,5";
  }

  /// The first word of each line that the stand-in noted.
  [[nodiscard]] std::string requests() const {
    std::string words;
    for (const auto& line : split(trimmed(read("journal")), '\n')) {
      words += split(line, ' ').front() + ' ';
    }
    return words;
  }

  [[nodiscard]] bool nothing_is_left() const {
    return std::ranges::none_of(split(read("journal"), '\n'), [](const std::string& line) {
      const auto words = words_of(line);
      return line.starts_with("start") &&
             (launcher::is_running(std::stoi(words[1])) ||
              launcher::is_running(std::stoi(words[2])) ||
              std::filesystem::exists(std::filesystem::path{words[5]}.parent_path()));
    });
  }

  void await_clients() const {
    REQUIRE(eventually([&] {
      const auto words = words_of(read("journal"));
      return words.size() >= 6 && launcher::entries_of(words[5]).size() == 3;
    }));
  }
};

TEST_CASE_METHOD(mps_stand_in,
                 "a private daemon gets the UUIDs, and its clients no visibility variable") {
  const json only =
      run_json(std::string{"--sharing mps --duration 20ms --devices 0,1"} + under_mps)["points"][0];
  CHECK(only["trials"][0]["workers"][1]["mps_client"] == true);
  CHECK(only["trials"][0]["workers"][1]["device_id"] == uuid_of(1));
  CHECK_THAT(read("journal"), contains(" 700 " + uuid_of(0) + ',' + uuid_of(1) + ' '));
  CHECK(requests() == "start quit ");
  CHECK(nothing_is_left());
}

TEST_CASE_METHOD(mps_stand_in, "a silent fallback, either way, fails the trial") {
  CHECK_THAT(run(std::string{"--sharing mps --env FAULT=no-daemon"} + under_mps).errors,
             contains("it is not an MPS client"));
  CHECK_THAT(run(std::string{"--env FAULT=stray-daemon"} + under_mps).errors,
             contains("--sharing mps-existing"));
}

TEST_CASE_METHOD(mps_stand_in, "a site's daemon gets only the workers that are meant for it") {
  variables["CUDA_MPS_PIPE_DIRECTORY"] = path();
  const json points = run_json(std::string{"--sharing processes,mps-existing --duration 20ms"} +
                               under_mps)["points"];
  CHECK(points[0]["trials"][0]["workers"][0]["mps_client"] == false);
  CHECK(points[1]["trials"][0]["workers"][0]["mps_client"] == true);
  const outcome probed = run(
      "--sharing mps --backend cuda --size 4Ki --duration 20ms --repeats 1 --wait block --no-save");
  CHECK(probed.status == 0);
  CHECK_THAT(probed.errors, !contains("a probe failed"));
}

TEST_CASE_METHOD(mps_stand_in,
                 "a private daemon has only the devices in use, and speaks version 2") {
  variables["CUDA_MPS_PROTOCOL_VERSION"] = "3";
  const json only =
      run_json(std::string{"--sharing mps --duration 20ms --devices 1"} + under_mps)["points"][0];
  CHECK(only["trials"][0]["workers"][0]["device_id"] == uuid_of(1));
  CHECK_THAT(read("journal"), contains(" 700 " + uuid_of(1) + ' '));
}

TEST_CASE_METHOD(mps_stand_in,
                 "workers keep to a job's MPS share and priority, and the results say so") {
  variables.merge(environment{{"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "50"},
                              {"CUDA_MPS_CLIENT_PRIORITY", "1"},
                              {"LIMITS_FILE", path("limits")}});
  const json report = run_json(std::string{"--sharing mps --duration 20ms"} + under_mps);
  CHECK(read("limits") == "50 1 2");
  CHECK(report["points"][0]["trials"][0]["workers"][0]["cus"]["site_limit"] ==
        report["machine"]["devices"][0]["units"].get<int>() / 2);
  CHECK_THAT(report["points"][0]["warnings"].dump(),
             contains("MPS thread percentage limits each worker"));
  CHECK_THAT(run(under_mps).errors, contains("only MPS clients keep to that"));
}

TEST_CASE_METHOD(mps_stand_in,
                 "a site's share is applied once, whether the job or its daemon has it") {
  const auto [of_job, of_daemon, sms] =
      GENERATE(Catch::Generators::table<std::string, std::string, int>({{"40", "100", 52},
                                                                        {"40", "40", 52},
                                                                        {"40", "50", 52},
                                                                        {"", "50", 66},
                                                                        {"75", "50", 66}}));
  variables.merge(environment{{"UNITS", "132"}, {"CUDA_MPS_PIPE_DIRECTORY", path()}});
  if (!of_job.empty()) {
    variables["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = of_job;
  }
  write("control", "");
  write("percent", of_daemon);
  const std::string joining =
      std::string{"--sharing mps-existing --duration 20ms --repeats 1 --observe off"} + under_mps;
  const json report = run_json(joining);
  const json& units = report["points"][0]["trials"][0]["workers"][0]["cus"];
  CHECK(report["machine"]["devices"][0]["units"] == 132);
  CHECK(units["asked"] == sms);
  CHECK(units["granted"] == sms);
  CHECK(units["site_limit"] == sms);
  CHECK(run_json(joining +
                 "--mps-percent 25")["points"][0]["trials"][0]["workers"][0]["cus"]["granted"] ==
        33);
  CHECK_THAT(run(joining + "--cus 1").errors, contains("which a mask would widen"));
}

TEST_CASE_METHOD(mps_stand_in, "a kill that the daemon cannot make safe is warned of") {
  const std::string fault = GENERATE("helpless", "none");
  variables["MPS_FAULT"] = fault;
  const outcome result =
      run(std::string{"--sharing mps --env FAULT=hang@1 --timeout 2s"} + under_mps);
  CHECK((result.errors.find("did not confirm that its work has ended") != std::string::npos) ==
        (fault == "helpless"));
}

TEST_CASE_METHOD(mps_stand_in, "clients drain before the daemon quits, however the launcher ends") {
  const auto launcher = start(std::string{"--sharing mps --duration 10min"} + under_mps);
  const auto workers = launcher->await_workers(2);
  await_clients();
  const int signal = GENERATE(SIGINT, SIGKILL);
  kill(-launcher->pid(), signal);
  CHECK(launcher->finish().status == 128 + signal);
  if (signal == SIGINT) {
    CHECK(nothing_is_left());
  }
  CHECK(eventually([&] { return nothing_is_left(); }));
  CHECK(requests() == "start quit ");
  CHECK(std::ranges::none_of(workers, launcher::is_running));
}

TEST_CASE_METHOD(
    mps_stand_in,
    "a hung client is terminated before it is killed, and the daemon is started afresh") {
  CHECK(run(std::string{"--sharing mps --env FAULT=hang@1 --timeout 3s --streams 1,2"} + under_mps)
            .status == 1);
  CHECK(requests() == "start terminate quit start terminate quit ");
  CHECK(nothing_is_left());
}

TEST_CASE_METHOD(mps_stand_in, "the supervisor does the same for a launcher that was killed") {
  const auto launcher = start(std::string{"--sharing mps --env FAULT=hang@1"} + under_mps);
  const auto workers = launcher->await_workers(2);
  await_clients();
  kill(launcher->pid(), SIGKILL);
  CHECK(eventually(
      [&] { return nothing_is_left() && std::ranges::none_of(workers, launcher::is_running); }));
  CHECK(requests() == "start terminate quit ");
}

TEST_CASE_METHOD(mps_stand_in, "a daemon that will not quit, or will not start, leaves nothing") {
  variables["MPS_FAULT"] = "deaf";
  CHECK(run(std::string{"--sharing mps --duration 20ms"} + under_mps).status == 0);
  CHECK(nothing_is_left());
  variables["MPS_FAULT"] = "dead";
  CHECK_THAT(run(std::string{"--sharing mps"} + under_mps).errors,
             contains("no room for a socket"));
}

TEST_CASE_METHOD(mps_stand_in,
                 "a refusal is quoted from what the daemon prints, which is its log") {
  CHECK_THAT(run(std::string{"--sharing mps --env FAULT=no-daemon"} + under_mps).errors,
             contains("log says: Server: a client failed to allocate"));
}

TEST_CASE_METHOD(
    mps_stand_in,
    "a background program that SIGINT would kill has its work ended through the daemon first") {
  const auto [trap, expected] =
      GENERATE(std::pair{"", "start terminate quit "}, std::pair{"trap exit INT;", "start quit "});
  // A shell catches SIGINT by itself, so the client that does not is sleep.
  write("script", std::string{trap} + "touch $CUDA_MPS_PIPE_DIRECTORY/client-$$; echo up; " +
                      (*trap != 0 ? "while sleep 0.05; do :; done" : "exec sleep 100"));
  CHECK(run("--workload background --ready up --sharing mps --backend cuda --duration 50ms "
            "--warmup 0 --repeats 1 --observe off --no-probe --no-save -- sh script")
            .status == 0);
  CHECK(requests() == expected);
  CHECK(processes().empty());
}

}  // namespace
}  // namespace cotenant::testing
