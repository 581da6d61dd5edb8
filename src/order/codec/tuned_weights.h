// Found by bench/tune.cpp, which prints a table in this form.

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
    .delta = 1,
    .bend = 5,
    .second_bend = -1,
    .least_edge = 0,
    .mean_edge = 5,
    .new_vertex = -18,
    .edge = {-38, -41, -9, -4, 55, 69},
    .recent = {27, -28},
    .adjacent = {142, 62},
    .near = {135, 157},
    .far = {143, 89},
    .apart = {86, 3},
    .repeat = {18, 11, -4},
    .predicted = {-4, -4},
    .in_turn = -121,
    .open_sides = {9, 32, 31, 28},
    .open = {{{29, 59, 73, 100, 103, 121},
              {11, 90, 110, 140, 141, 130},
              {13, 93, 112, 156, 154, 177},
              {51, 118, 144, 181, 200, 192},
              {93, 142, 143, 180, 196, 208},
              {154, 167, 148, 186, 185, 200}}},
    .batch_carry = 78,
    .batch_open = {0, 26, 31, 34, 41},
    .batch_fill = {73, 18, -25, -60, -17},
};

inline constexpr CodecWeights codec_repeated_components{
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
