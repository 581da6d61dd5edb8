#include "formats/common/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/try.h"
#include "formats/common/link_finder.h"
#include "formats/ps1/companions.h"
#include "os/paths.h"

namespace trilace::io {

Result<Source> Source::open(const std::filesystem::path& path, const ReadOptions& options) {
  return of(options.files.get().load(path), path, options);
}

Result<Source> Source::map(const std::filesystem::path& path, const ReadOptions& options) {
  return of(options.files.get().map(path), path, options);
}

Result<Source> Source::open_as(const FileFormat& format, const std::filesystem::path& path,
                               const ReadOptions& options) {
  // These are checked in one pass and decoded in another, so their bytes must not change. They are
  // small for what they hold.
  const bool is_copied = format.is_ps1 || format.extension == ".ctm" || format.extension == ".drc";
  return is_copied ? open(path, options) : map(path, options);
}

Result<Source> Source::of(Result<FileContents> file, const std::filesystem::path& path,
                          const ReadOptions& options) {
  Source source;
  source.options_ = options;
  TRILACE_TRY(source.file_, std::move(file));
  source.files_ = {source.file_};
  source.path_ = path;
  source.name_ = path.string();
  return source;
}

std::filesystem::path Source::folder() const { return folder_of(files(), path_); }

const std::shared_ptr<LinkFinder>& Source::links() const {
  if (options_.companions != nullptr) return options_.companions->links;
  if (!own_links_) own_links_ = std::make_shared<LinkFinder>();
  return own_links_;
}

std::string Source::locate(std::string_view name) const {
  return links()->locate(files(), folder(), name);
}

bool Source::may_bring_in(const std::filesystem::path& file) const {
  return options_.outside_files || links()->is_within_reach(files(), file, folder());
}

void Source::link(TextureMap& texture) const {
  const std::filesystem::path own = folder();
  links()->link(files(), own, own, texture);
}

Result<std::string_view> Source::text() {
  std::optional<FileContents> decoded = decode_text(file_);
  if (!decoded) return error_at(bytes().data(), "the text is marked as UTF-16 but is not");
  decoded_ = *std::move(decoded);
  text_ = decoded_.bytes;
  counted_ = {nullptr, 0};
  return text_;
}

Error Source::error_at(SourcePointer place, std::string_view cause, ErrorKind kind) const {
  if (text_.data() == nullptr) {
    return {kind, fmt::format("{}: byte {}: {}", name_, place - bytes().data(), cause)};
  }
  // The end of the file counts as its last line.
  const SourcePointer last = text_.data() + std::max<std::size_t>(text_.size(), 1) - 1;
  auto& [at, line] = counted_;
  if (at == nullptr || at > place) counted_ = {text_.data(), 1};
  for (; at < std::min(place, last); ++at) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) ++line;
  }
  return {kind, fmt::format("{}: line {}: {}", name_, line, cause)};
}

void Source::warn(std::string_view what) {
  warnings_.push_back(fmt::format("{}: {}", name_, what));
}

void Source::warn_of_loss(std::string_view what) {
  warn(what);
  losses_.emplace_back(what);
}

std::string Source::Tally::text() const { return fmt::format("passed over {}: {}", kind, count); }

void Source::count_passed(std::string_view kind, std::size_t count, bool is_loss) {
  if (count == 0) return;
  // Some kinds quote the file, which must not be able to make the list long.
  constexpr std::size_t most_kinds = 16;
  auto tally = std::ranges::find(passed_over_, kind, &Tally::kind);
  if (tally == passed_over_.end()) {
    if (passed_over_.size() == most_kinds) kind = "other data";
    if (passed_over_.size() <= most_kinds) passed_over_.push_back({std::string(kind)});
    tally = passed_over_.end() - 1;
  }
  tally->count += count;
  tally->is_loss = tally->is_loss || is_loss;
}

void Source::pass_over(std::string_view kind, std::size_t count) {
  count_passed(kind, count, true);
}

void Source::pass_over_harmlessly(std::string_view kind, std::size_t count) {
  count_passed(kind, count, false);
}

void Source::pass_over_tail(std::size_t size) {
  const std::string_view all = text_.data() != nullptr ? text_ : bytes();
  const std::string_view tail = all.substr(all.size() - std::min(size, all.size()));
  constexpr std::string_view padding{"\0\x1A\t\n\r ", 6};
  count_passed("bytes after the declared data", size, tail.find_first_not_of(padding) != tail.npos);
}

std::vector<std::string> Source::losses() const {
  std::vector<std::string> all = losses_;
  for (const Tally& tally : passed_over_) {
    if (tally.is_loss) all.push_back(tally.text());
  }
  return all;
}

std::vector<std::string> Source::warnings() const {
  std::vector<std::string> all = warnings_;
  for (const Tally& tally : passed_over_) {
    all.push_back(fmt::format("{}: {}", name_, tally.text()));
  }
  return all;
}

void copy_mapped_images(std::span<Material> materials) {
  // Textures that share an image still do.
  std::map<std::pair<const char*, std::size_t>, std::shared_ptr<const std::string>> copies;
  for (Material& material : materials) {
    for (TextureMap& texture : material.textures) {
      const std::string_view bytes = texture.image.bytes;
      if (!is_mapped({bytes, texture.image.owner})) continue;
      auto& copy = copies[{bytes.data(), bytes.size()}];
      if (!copy) copy = std::make_shared<const std::string>(bytes);
      texture.image = {*copy, copy};
    }
  }
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (const char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      shown += c;
    } else {
      shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
    }
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace trilace::io
