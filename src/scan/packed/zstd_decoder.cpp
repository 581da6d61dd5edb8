#include <zstd.h>

#include <new>

#include "scan/packed/unpacker.h"

namespace trilace::scan {

void ZstdDecoder::start() {
  if (!context_) context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_reset(static_cast<ZSTD_DCtx*>(context_.get()), ZSTD_reset_session_only);
}

Unpacking ZstdDecoder::decode(std::span<const std::byte>& from, std::span<std::byte>& to) {
  ZSTD_inBuffer input{from.data(), from.size(), 0};
  ZSTD_outBuffer output{to.data(), to.size(), 0};
  const std::size_t left =
      ZSTD_decompressStream(static_cast<ZSTD_DCtx*>(context_.get()), &output, &input);
  from = from.subspan(input.pos);
  to = to.subspan(output.pos);
  if (ZSTD_isError(left) != 0) return Unpacking::damaged;
  if (left == 0) return Unpacking::whole;
  return to.empty() ? Unpacking::needs_room : Unpacking::needs_input;
}

}  // namespace trilace::scan
