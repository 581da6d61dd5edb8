#include <fmt/core.h>

#include "core/try.h"
#include "formats/json/json.h"
#include "render/miss_colors.h"
#include "render/page/page_template.h"
#include "trilace/view.h"

namespace trilace {
namespace render {
namespace {

io::Json palette_of(const MissColors& colors) {
  io::Json palette;
  for (const Pixel& color : colors) palette.push(io::Json::array_of(std::span(color).first(3)));
  return palette;
}

std::string colors_json() {
  return io::Json::object({{"classic", palette_of(classic_miss_colors)},
                           {"colorBlind", palette_of(color_blind_miss_colors)},
                           {"listOpacity", list_face_opacity}})
      .dump(false);
}

}  // namespace

std::string without_tags(std::string_view json) {
  std::string text;
  for (const char& c : json) text += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return text;
}

Result<std::string> fill_page(std::string_view members, bool is_shared) {
  TRILACE_CHECK(check_view_page());
  std::string_view left = page_template();
  std::string page;
  page.reserve(left.size() + members.size() + 1024);
  const auto copy_up_to = [&](std::string_view mark) {
    const std::size_t at = left.find(mark);
    page += left.substr(0, at);
    left.remove_prefix(at + mark.size());
  };
  for (int directive = 0; directive < 2; ++directive) {
    copy_up_to("@sources@");
    page += is_shared ? " 'self' file:" : "";
  }
  copy_up_to("@data@");
  page += fmt::format(R"({{"colors":{},"isShared":{},)", colors_json(), is_shared);
  page.append(members).append("}").append(left);
  return page;
}

}  // namespace render

Result<void> check_view_page() {
  if (!render::page_template().empty()) return {};
  return Error{ErrorKind::file_system,
               "this trilace was built without its page; scripts/build-page makes it"};
}

Result<std::string> view_page(const ViewPayload& payload) {
  return render::fill_page(R"("payload":)" + payload.json, false);
}

Result<std::string> app_page() { return render::fill_page(R"("payload":null)", false); }

Result<std::string> shared_view_page() { return render::fill_page(R"("payload":null)", true); }

std::string view_script(const ViewPayload& payload) {
  return fmt::format("globalThis.trilacePayload = {};\n", payload.json);
}

}  // namespace trilace
