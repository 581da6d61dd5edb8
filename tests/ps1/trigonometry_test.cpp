#include "ps1/read/trigonometry.h"

#include <gtest/gtest.h>

#include <cmath>

namespace trilace::ps1::decoding {
namespace {

TEST(Ps1Trigonometry, AgreesWithTheCLibrary) {
  for (int i = -4096; i <= 4096; ++i) {
    const double x = i / 4096.0;
    EXPECT_NEAR(sine(20 * x), std::sin(20 * x), 2e-15);
    EXPECT_NEAR(cosine(20 * x), std::cos(20 * x), 2e-15);
    EXPECT_NEAR(arc_cosine(x), std::acos(x), 2e-15);
  }
}

}  // namespace
}  // namespace trilace::ps1::decoding
