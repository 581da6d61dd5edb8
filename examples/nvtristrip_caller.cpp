// A program written for NVIDIA's NvTriStrip library, in C++98. Only its link line has changed.

#include <NvTriStrip.h>

#include <cstdio>

int main() {
  const unsigned short ribbon[] = {0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5};
  SetCacheSize(CACHESIZE_GEFORCE3);

  PrimitiveGroup* groups;
  unsigned short group_count;
  const bool is_valid = GenerateStrips(ribbon, 12, &groups, &group_count, true);
  std::printf("%u group of %u indices\n", group_count, groups[0].numIndices);
  delete[] groups;
  return is_valid ? 0 : 1;
}
