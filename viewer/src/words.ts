export const grouped = (count: number) => count.toLocaleString("en-US");

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/** To three digits. */
export const rounded = (value: number) => String(Number(value.toPrecision(3)));

export function byteSize(bytes: number) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(bytes, 1) * 1.0005) / 3), 3);
  return unit === 0 ? counted(bytes, "byte") : `${rounded(bytes / 1000 ** unit)} ${" kMG"[unit]}B`;
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const messageOf = (problem: unknown) =>
  problem instanceof Error ? problem.message : String(problem);
