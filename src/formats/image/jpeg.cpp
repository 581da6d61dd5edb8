#include "formats/image/jpeg.h"

#include <fmt/core.h>

#include <csetjmp>
#include <cstdio>

// These two need <cstdio>, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/try.h"

namespace trilace::io {
namespace {

/// libjpeg reports errors by `longjmp`, so nothing with a destructor lives in the steps it skips.
class JpegDecoder {
 public:
  JpegDecoder() {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = give_up;
    // Of a file that is cut short, libjpeg would paint the rest grey.
    errors_.emit_message = [](j_common_ptr state, int /*level*/) {
      const int code = state->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) give_up(state);
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }

  bool read_header(std::string_view bytes) {
    if (setjmp(escape_) != 0) return false;
    jpeg_create_decompress(&state_);
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes.data()),
                 static_cast<unsigned long>(bytes.size()));
    jpeg_read_header(&state_, TRUE);
    return true;
  }

  std::uint32_t width() const { return state_.image_width; }
  std::uint32_t height() const { return state_.image_height; }

  bool read_pixels(PictureBuilder& picture) {
    row_.resize(width());
    if (setjmp(escape_) != 0) return false;
    state_.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&state_);
    while (state_.output_scanline < height()) {
      auto* row = reinterpret_cast<JSAMPROW>(row_.data());
      jpeg_read_scanlines(&state_, &row, 1);
      picture.add(row_, state_.output_scanline - 1);
    }
    return true;
  }

  const char* cause() const { return cause_.data(); }

 private:
  [[noreturn]] static void give_up(j_common_ptr state) {
    auto* const decoder = static_cast<JpegDecoder*>(state->client_data);
    state->err->format_message(state, decoder->cause_.data());
    std::longjmp(decoder->escape_, 1);
  }

  jpeg_decompress_struct state_ = {};
  jpeg_error_mgr errors_ = {};
  std::vector<Pixel> row_;
  std::jmp_buf escape_ = {};
  std::array<char, JMSG_LENGTH_MAX> cause_ = {};
};

}  // namespace

Result<Picture> decode_jpeg(std::string_view bytes, std::string_view name, Oversize oversize) {
  JpegDecoder decoder;
  if (decoder.read_header(bytes)) {
    TRILACE_TRY(PictureBuilder picture,
                PictureBuilder::start(decoder.width(), decoder.height(), oversize, name));
    if (decoder.read_pixels(picture)) return picture.finish();
  }
  return Error{ErrorKind::bad_input, fmt::format("{}: {}", name, decoder.cause())};
}

}  // namespace trilace::io
