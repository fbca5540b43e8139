#pragma once

namespace cotenant::analysis::simulation {

/// The constants of one GPU.
struct card {
  int sms = 1;
  double slice_ns = 0;
  double switch_ns = 0;
  /// The speed of a copy while another goes the opposite way, as a share of its speed alone.
  double duplex_speed = 1;
};

}  // namespace cotenant::analysis::simulation
