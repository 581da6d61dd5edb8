# Prints a round tube along a trefoil as OBJ, ring after ring, coarse enough for its faces to show.
function along(t) {
  px = sin(t) + 2 * sin(2 * t)
  py = cos(t) - 2 * cos(2 * t)
  pz = -sin(3 * t)
  dx = cos(t) + 4 * cos(2 * t)
  dy = 4 * sin(2 * t) - sin(t)
  dz = -3 * cos(3 * t)
}
BEGIN {
  rings = 260
  sides = 30
  turn = 8 * atan2(1, 1)
  for (ring = 0; ring < rings; ring++) {
    along(turn * ring / rings)
    level = sqrt(dx * dx + dy * dy)
    speed = sqrt(level * level + dz * dz)
    for (side = 0; side < sides; side++) {
      out = 0.62 * cos(turn * side / sides) / level
      up = 0.62 * sin(turn * side / sides) / (level * speed)
      printf "v %.5f %.5f %.5f\n", px + out * dy - up * dx * dz, py - out * dx - up * dy * dz,
        pz + up * level * level
    }
  }
  for (corner = 0; corner < rings * sides; corner++) {
    beside = corner - corner % sides + (corner + 1) % sides
    print "f", corner + 1, (corner + sides) % (rings * sides) + 1,
      (beside + sides) % (rings * sides) + 1, beside + 1
  }
}
