"""Run by a fresh environment's Python, beside the files that scripts/check-packages has made."""

import sys

import trilace

assert trilace.__file__.startswith(sys.prefix), trilace.__file__

knot = trilace.load("knot.obj")
before, after = trilace.analyze(knot), trilace.analyze(trilace.strip(knot, effort="fast"))
assert after.triangles == before.triangles
assert after.acmr < 0.7 < before.acmr, (before.acmr, after.acmr)

packed = trilace.pack(trilace.load("one.obj"))
assert trilace.open(bytes(packed)).first_hit([0.25, 0.25, 2], [0, 0, -1]).t == 2
print(f"ACMR {before.acmr:.3f} before, {after.acmr:.3f} after")
