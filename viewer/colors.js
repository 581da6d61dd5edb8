import { rgba } from "./model.js";

/** @type {(hue: number, lightness: number, saturation: number) => number} Each from 0 to 1. */
export function fromHsl(hue, lightness, saturation) {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  const channel = (/** @type {number} */ start) => {
    const sector = (start + 12 * hue) % 12;
    return Math.round(
      255 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1))),
    );
  };
  return rgba([0, 8, 4].map(channel));
}

// Steps of the golden ratio keep the hues of near numbers far apart.
const distinctColors = Array.from({ length: 987 }, (_, i) =>
  fromHsl((0.58 + i * 0.618034) % 1, [0.6, 0.72, 0.5][i % 3], 0.7),
);

/** @param {number} number */
export const distinctColor = (number) => distinctColors[number % distinctColors.length];

/** @param {number[]} color */
export const cssColor = (color) => `rgb(${color.join(" ")})`;
