#pragma once

#include <embree4/rtcore.h>

#include <cstring>
#include <limits>

#include "samples.h"

namespace trilace::bench {

struct FloatRay {
  std::array<float, 3> origin;
  std::array<float, 3> direction;
};

/// Built with Embree's defaults, on one thread.
class EmbreeScene {
 public:
  explicit EmbreeScene(const Sample& sample) : device_(rtcNewDevice("threads=1")) {
    rtcSetDeviceMemoryMonitorFunction(
        device_,
        [](void* total, ssize_t change, bool) {
          *static_cast<ssize_t*>(total) += change;
          return true;
        },
        &bytes_);
    scene_ = rtcNewScene(device_);
    RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
    const auto fill = [&](RTCBufferType type, RTCFormat format, const void* rows,
                          std::size_t count) {
      std::memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, count), rows, 12 * count);
    };
    fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, sample.positions.data(),
         sample.positions.size());
    fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, sample.indices.data(), sample.indices.size() / 3);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene_);
  }
  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;
  ~EmbreeScene() {
    rtcReleaseScene(scene_);
    rtcReleaseDevice(device_);
  }

  double bytes() const { return static_cast<double>(bytes_); }

  /// Infinite for a miss.
  float first_hit(const FloatRay& ray) const {
    RTCRayHit query;
    query.ray = ray_of(ray);
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene_, &query);
    return query.ray.tfar;
  }

  bool any_hit(const FloatRay& ray) const {
    RTCRay query = ray_of(ray);
    rtcOccluded1(scene_, &query);
    return query.tfar < 0;
  }

 private:
  static RTCRay ray_of(const FloatRay& ray) {
    const auto& [o, d] = ray;
    return {o[0], o[1], o[2], 0, d[0], d[1], d[2], 0, std::numeric_limits<float>::infinity(),
            ~0U,  0,    0};
  }

  ssize_t bytes_ = 0;
  RTCDevice device_;
  RTCScene scene_;
};

}  // namespace trilace::bench
