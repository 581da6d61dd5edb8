// Windows lets no one cut a mapped file short, so a mapping is always intact.
//
// A view starts at a multiple of 64 KiB, and zero pages are put just before it. The padding after
// the file is the rest of its last page, or else zero pages at the next such multiple.

#include "os/mapping.h"

#include "os/win32/win32.h"

namespace trilace::io {
namespace win32 {
namespace {

constexpr std::size_t view_alignment = std::size_t{64} << 10;
constexpr std::size_t page_size = 4096;

/// The deleter of a mapping's owner.
struct View {
  void* before = nullptr;
  void* after = nullptr;

  void operator()(void* contents) const {
    if (contents != nullptr) UnmapViewOfFile(contents);
    for (void* const zeros : {before, after}) {
      if (zeros != nullptr) VirtualFree(zeros, 0, MEM_RELEASE);
    }
  }
};

void* zeros_at(char* address) {
  return VirtualAlloc(address, view_alignment, MEM_RESERVE | MEM_COMMIT, PAGE_READONLY);
}

}  // namespace

std::optional<FileContents> map_handle(HANDLE file, std::size_t size) {
  const std::size_t pages = (size + page_size - 1) / page_size * page_size;
  const bool needs_page_after = pages - size < file_padding;
  if (needs_page_after && pages % view_alignment != 0) return std::nullopt;
  const Handle section(CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr));
  // Another thread may take the free range before all of it is ours.
  for (int tries = 0; section && tries < 8; ++tries) {
    auto* const start = static_cast<char*>(
        VirtualAlloc(nullptr, pages + (2 * view_alignment), MEM_RESERVE, PAGE_NOACCESS));
    if (start == nullptr) break;
    VirtualFree(start, 0, MEM_RELEASE);
    char* const contents = start + view_alignment;
    const View view{zeros_at(start), needs_page_after ? zeros_at(contents + pages) : nullptr};
    const std::shared_ptr<void> owner(
        MapViewOfFileEx(section.get(), FILE_MAP_READ, 0, 0, size, contents), view);
    if (owner && view.before != nullptr && (view.after != nullptr || !needs_page_after)) {
      return FileContents{{contents, size}, owner};
    }
  }
  return std::nullopt;
}

}  // namespace win32

bool is_mapped(const FileContents& part) {
  return std::get_deleter<win32::View>(part.owner) != nullptr;
}

Result<void> check_intact(const FileContents& /*part*/) { return {}; }

void drop_pages(const FileContents& part) {
  // Unlocking pages that are not locked takes them out of the working set.
  if (is_mapped(part)) VirtualUnlock(const_cast<char*>(part.bytes.data()), part.bytes.size());
}

}  // namespace trilace::io
