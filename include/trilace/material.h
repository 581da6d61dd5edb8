#pragma once

#include <string>

namespace trilace {

struct Material {
  std::string name;
};

}  // namespace trilace
