#include "view/embedded.h"

namespace trilace::view {

const std::string_view page_template;
const std::string_view wasm_module;

}  // namespace trilace::view
