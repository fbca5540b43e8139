#pragma once

namespace cotenant::device {

/// `count` products c = a x b, of row-major matrices that follow each other in device memory. Sums
/// are formed in fp32.
struct matrix_product {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  int rows = 0;
  int columns = 0;
  int depth = 0;     ///< The columns of a, and the rows of b.
  int a_stride = 0;  ///< Elements from one row of a to the next.
  int count = 1;
  bool half_inputs = false;
  bool half_result = false;
};

}  // namespace cotenant::device
