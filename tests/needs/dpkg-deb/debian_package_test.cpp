#include "tests/support/installed_package.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(installed_package, "the .deb runs the main job and a study from any folder") {
  unpack("DEB", "dpkg-deb -x *.deb root && mv root/usr 'my tools'");
  check_installation();
}

}  // namespace

}  // namespace cotenant::testing
