// A mesh whose misses are known.

import { objLines, write } from "./files.mjs";

export const [green, yellow, blueGrey, red] = [
  [56, 184, 88],
  [244, 212, 60],
  [116, 136, 184],
  [228, 52, 48],
];

// Two squares side by side. In this order their triangles miss 3, 1, 2 and 0 times.
export const ribbon = (x = 0, y = 0, side = 1) => ({
  points: [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
    [2, 0],
    [2, 1],
  ].map(([u, v]) => [x + u * side, y + v * side, 0]),
  triangles: [
    [0, 1, 2],
    [2, 1, 3],
    [3, 4, 5],
    [1, 4, 3],
  ],
});
export const ribbonColors = ({ at }) => [
  at(0.15, 0.3),
  at(0.35, 0.7),
  at(0.85, 0.7),
  at(0.65, 0.3),
];
export const ribbonFile = write("ribbon.obj", objLines(ribbon()));
