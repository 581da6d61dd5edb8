#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace trilace::bench {

enum class Topology : std::uint8_t { list, strips };

/// Draws through headless OpenGL, and asks the driver how often the vertex shader ran.
class InvocationCounter {
 public:
  /// Takes the first EGL device that has pipeline statistics, and hardware before software. Throws
  /// if there is none.
  InvocationCounter();
  InvocationCounter(const InvocationCounter&) = delete;
  InvocationCounter& operator=(const InvocationCounter&) = delete;
  ~InvocationCounter();

  /// The device and its driver.
  std::string renderer() const;

  /// For one draw. Indices go up as 16-bit where they fit, as engines send them. Strips may hold
  /// restart markers.
  std::uint64_t count(std::span<const std::uint32_t> indices, Topology topology,
                      std::size_t vertex_count) const;

 private:
  void* display_ = nullptr;
};

}  // namespace trilace::bench
