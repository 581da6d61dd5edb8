#include "render/page/page_template.h"

std::string_view trilace::render::page_template() { return {}; }
