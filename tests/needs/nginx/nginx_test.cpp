#include "tests/support/unmodified.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(unmodified, "replicas of nginx are started, loaded and stopped") {
  // Its port can be given only in a file, and by default it puts itself in the background.
  write("script", R"sh(cat > nginx.conf <<END
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server { listen 127.0.0.1:$1; return 200 ok; }
}
END
exec nginx -p "$PWD" -c nginx.conf -e stderr)sh");
  const json point =
      run_json(std::string{"--workload server --procs 2 --url http://127.0.0.1:{port}/ --folder "
                           "n{rank} --rate 200 --arrival uniform --duration 500ms"} +
               for_programs + "-- sh ../script {port}")["points"][0];
  CHECK(point["errors"] == 0);
  CHECK(point["latency_ms"]["samples"] == 100);
  for (const std::string folder : {"n0", "n1"}) {
    CHECK(lines_in(folder + "/access.log") > 50);
    CHECK_FALSE(exists(path(folder + "/nginx.pid")));  // which it removes as it shuts down in order
  }
}

}  // namespace
}  // namespace cotenant::testing
