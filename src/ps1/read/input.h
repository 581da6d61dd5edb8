#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/byte_reader.h"
#include "ps1/axes.h"
#include "trilace/ps1_reading.h"
#include "trilace/transform.h"

namespace trilace::ps1::decoding {

/// An offset or a size in bytes. No sum of a file's 32-bit fields overflows it.
using Offset = std::uint64_t;

/// 1.0 in normals, matrices and scales, and a full turn in angles.
inline constexpr double fixed_one = 4096;
inline constexpr Offset vector_size = 8;

/// Bounds-checked random access to untrusted bytes. Each check returns whether to go on. An error
/// is kept as an offset and a string literal, so that a probe rejects data without allocating.
class Input {
 public:
  enum class Rules : std::uint8_t {
    reading,  ///< Accepts anything that has one clear meaning.
    strict,   ///< For probing.
    lenient,  ///< As `strict`, but for one kind of flaw.
  };

  explicit Input(std::span<const std::byte> bytes, Rules rules = Rules::reading,
                 std::uint64_t effort = UINT64_MAX)
      : bytes_(bytes), effort_(effort), rules_(rules) {}

  /// Nothing is checked: `claim` the bytes first.
  template <class T>
  T get(Offset at) const {
    return load<T>(bytes_.data() + at);
  }
  std::uint8_t u8(Offset at) const { return get<std::uint8_t>(at); }
  std::uint16_t u16(Offset at) const { return get<std::uint16_t>(at); }
  std::uint32_t u32(Offset at) const { return get<std::uint32_t>(at); }
  /// Up to the first zero in a field of `size` bytes.
  std::string_view text(Offset at, std::size_t size) const {
    const std::string_view field(reinterpret_cast<const char*>(bytes_.data() + at), size);
    return field.substr(0, field.find('\0'));
  }
  /// A 32-bit count of words, in bytes.
  Offset words(Offset at) const { return Offset{4} * u32(at); }
  template <class T>
  Vector triple(Offset at) const {
    const auto part = [&](Offset i) { return static_cast<double>(get<T>(at + (i * sizeof(T)))); };
    return {part(0), part(1), part(2)};
  }

  bool need(bool holds, Offset at, const char* cause) {
    if (!holds) fault_ = {at, cause, ""};
    return holds;
  }
  /// A rule that only a probe enforces.
  bool expect(bool holds) const { return holds || !is_probe(); }
  /// As `expect`, for a rule that a lenient probe may waive.
  bool prefer(bool holds, Offset at, const char* flaw) {
    if (holds || rules_ != Rules::lenient) return expect(holds);
    if (!flaw_) flaw_ = {at, flaw, ""};
    return need(std::string_view(flaw_->subject) == flaw, at, flaw);
  }
  bool is_probe() const { return rules_ != Rules::reading; }
  /// Notes that the bytes so far would hardly pass by chance.
  void note_evidence() { has_evidence_ = true; }
  bool has_evidence() const { return has_evidence_; }

  /// Checks that `what` lies in the file, which is then known to be at least that long.
  bool claim(Offset at, Offset size, const char* what) {
    if (cover(at, size)) return true;
    fault_ = {at, what, " runs past the end of the file"};
    return false;
  }
  /// As `claim`, for bytes that nothing reads: the file may lack them.
  bool cover(Offset at, Offset size) {
    if (at + size > bytes_.size()) return false;
    length_ = std::max(length_, at + size);
    return true;
  }

  /// Counts a record. Records may share bytes, so only this keeps time and memory linear.
  /// One that takes much more memory than a polygon weighs more.
  bool visit(Offset at, std::uint64_t weight = 1) {
    if (effort_ == 0) return false;
    --effort_;
    weight_ += weight;
    return need(is_in_proportion_to(bytes_.size()), at,
                "the same bytes are used over and over, past the limit for a file of this size");
  }
  bool is_in_proportion_to(Offset size) const { return weight_ <= spare_weight + size; }

  Offset size() const { return bytes_.size(); }
  /// To the end of all that was claimed or covered.
  Offset length() const { return length_; }
  std::uint64_t effort() const { return effort_; }

  /// The flaw that was waived, and the error, if there were any.
  std::optional<Flaw> waived_flaw() const { return flaw_ ? flaw_->as_flaw() : std::nullopt; }
  std::optional<Flaw> fault() const { return fault_.as_flaw(); }

  Error error(std::string_view name) const {
    return {ErrorKind::bad_input, std::string(name) + ": byte " + std::to_string(fault_.at) + ": " +
                                      fault_.subject + fault_.predicate};
  }

  /// Files on a disc are often padded with zeros.
  bool is_padding_from(Offset at) const {
    while (at < size() && u8(at) == 0) ++at;
    return at >= size();
  }

 private:
  /// Lets a small file draw one shape many times.
  static constexpr std::uint64_t spare_weight = 1 << 19;

  struct Fault {
    Offset at = 0;
    const char* subject = "";
    const char* predicate = "";

    std::optional<Flaw> as_flaw() const {
      if (*subject == 0) return std::nullopt;
      return Flaw{at, std::string(subject) + predicate};
    }
  };

  std::span<const std::byte> bytes_;
  std::uint64_t effort_;
  Rules rules_;
  bool has_evidence_ = false;
  std::uint64_t weight_ = 0;
  Offset length_ = 0;
  Fault fault_;
  std::optional<Fault> flaw_;
};

}  // namespace trilace::ps1::decoding
