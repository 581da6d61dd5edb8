import { Color } from "three";

/** The four bytes of a colour in one number. The channels run to 255. */
export const rgba = ([red, green, blue]: number[], opacity = 1) =>
  red | (green << 8) | (blue << 16) | (Math.round(255 * opacity) << 24);

/** Each from 0 to 1. */
export function fromHsl(hue: number, saturation: number, lightness: number) {
  const channels = new Color().setHSL(hue, saturation, lightness).toArray();
  return rgba(channels.map((channel) => Math.round(255 * channel)));
}

// Steps of the golden ratio keep the hues of near numbers far apart.
const distinctColors = Array.from({ length: 987 }, (_, i) =>
  fromHsl(0.58 + i * 0.618034, 0.7, [0.6, 0.72, 0.5][i % 3]),
);

export const distinctColor = (number: number) => distinctColors[number % distinctColors.length];

export const dimmed = (color: number) => (((color >>> 3) & 0x1f1f1f) + 0x302824) | 0xff000000;

export const plainColor = rgba([170, 176, 188]);
