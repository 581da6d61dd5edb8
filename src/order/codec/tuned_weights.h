// Made by bench/tune.cpp; docs/design.md says how.

#pragma once

#include "order/codec/codec_plan.h"

namespace trilace::tuned {

inline constexpr CodecWeights codec_bytes{
    .delta = 25,
    .bend = 37,
    .second_bend = 36,
    .least_edge = 17,
    .mean_edge = 32,
    .new_vertex = -38,
    .edge = {-42, -22, 27, 52, 58, 90},
    .recent = {134, 10},
    .adjacent = {47, 96},
    .near = {56, 108},
    .far = {127, 153},
    .apart = {73, 147},
    .repeat = {-3, -17, -6},
    .predicted = {-11, -18},
    .in_turn = -217,
    .open_sides = {-1, -26, 70, 18},
    .open = {{{84, 167, 134, 208, 242, 241},
              {151, 146, 114, 174, 244, 272},
              {130, 166, 147, 182, 229, 257},
              {130, 124, 114, 127, 183, 158},
              {94, 82, 83, 97, 129, 127},
              {93, 85, 72, 97, 113, 147}}},
    .batch_carry = 0,
    .batch_open = {0, 0, 0, 0, 0},
    .batch_fill = {0, 0, 0, 0, 0},
};

inline constexpr CodecWeights codec_bytes_and_misses{
    .delta = 8,
    .bend = 5,
    .second_bend = 0,
    .least_edge = 0,
    .mean_edge = 11,
    .new_vertex = -27,
    .edge = {-43, -44, -5, -6, 54, 75},
    .recent = {29, -19},
    .adjacent = {134, 69},
    .near = {130, 155},
    .far = {143, 77},
    .apart = {74, 4},
    .repeat = {5, 15, -5},
    .predicted = {-7, -5},
    .in_turn = -68,
    .open_sides = {9, 39, 15, 24},
    .open = {{{27, 69, 85, 117, 118, 130},
              {15, 99, 134, 158, 160, 145},
              {29, 111, 134, 168, 176, 194},
              {63, 124, 146, 189, 202, 191},
              {103, 146, 150, 185, 197, 209},
              {150, 163, 140, 182, 181, 195}}},
    .batch_carry = 71,
    .batch_open = {-2, 27, 31, 33, 48},
    .batch_fill = {51, 4, -15, -50, -31},
};

inline constexpr CodecWeights codec_repeated_parts{
    .delta = 6,
    .bend = 36,
    .second_bend = 10,
    .least_edge = 24,
    .mean_edge = 27,
    .new_vertex = -9,
    .edge = {-67, -60, 42, 35, 141, 161},
    .recent = {183, -32},
    .adjacent = {-13, 149},
    .near = {29, 123},
    .far = {77, 147},
    .apart = {41, 215},
    .repeat = {38, -22, -2},
    .predicted = {-6, -3},
    .in_turn = -928,
    .open_sides = {-10, -32, 110, 28},
    .open = {{{83, 161, 130, 167, 149, 215},
              {148, 208, 163, 159, 181, 253},
              {168, 204, 207, 177, 180, 280},
              {156, 137, 155, 98, 124, 134},
              {112, 118, 104, 82, 90, 123},
              {120, 129, 109, 85, 61, 104}}},
    .batch_carry = 0,
    .batch_open = {0, 0, 0, 0, 0},
    .batch_fill = {0, 0, 0, 0, 0},
};

}  // namespace trilace::tuned
