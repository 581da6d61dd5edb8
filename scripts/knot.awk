# Prints a trefoil knot as OBJ: a tube of quads, ring after ring, as a modeller would export it.
BEGIN {
  rings = 600
  sides = 48
  turn = 8 * atan2(1, 1)
  for (ring = 0; ring < rings; ring++) {
    t = turn * ring / rings
    for (side = 0; side < sides; side++) {
      around = turn * side / sides
      radius = 2 + cos(3 * t) + 0.4 * cos(around)
      printf "v %.5f %.5f %.5f\n", radius * cos(2 * t), radius * sin(2 * t),
        sin(3 * t) + 0.4 * sin(around)
    }
  }
  for (ring = 0; ring < rings; ring++) {
    here = ring * sides + 1
    ahead = (ring + 1) % rings * sides + 1
    for (side = 0; side < sides; side++) {
      beside = (side + 1) % sides
      print "f", here + side, ahead + side, ahead + beside, here + beside
    }
  }
}
