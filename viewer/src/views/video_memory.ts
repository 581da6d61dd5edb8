// The PlayStation's VRAM: 1024 by 512 halfwords, with texture pages and their palettes (CLUTs).

import { DataTexture, SRGBColorSpace, type Texture } from "three";

import { byId, control, fillSelect, startTask } from "../dom.ts";
import { call } from "../pipeline.ts";
import { materialsIn, type Surface } from "../scene/materials.ts";
import type { ShownScene } from "../scene/shown_scene.ts";
import type { Stage } from "../stage/stage.ts";
import type { Block } from "../worker/answers.ts";
import { setLook } from "./textured.ts";
import type { View } from "./view.ts";

const [vramWidth, vramHeight] = [1024, 512];
/** A page is so many texels each way, and starts at a multiple of `pageStep` halfwords. */
const [pageSide, pageStep] = [256, 64];
/** A CLUT's address counts in steps of so many halfwords. */
const clutStep = 16;

/** A texture page with a depth and a CLUT's address. */
interface Choice {
  page: number;
  bits: number;
  clut: number;
}

/** From the GPU's words, which a material's extras hold. */
function choiceOf({ userData: { tsb, cba } }: Surface): Choice {
  return { page: tsb & 31, bits: [4, 8, 16, 16][(tsb >> 7) & 3], clut: cba };
}

const pageRectangle = ({ page, bits }: Choice) =>
  [(page % 16) * pageStep, (page >> 4) * pageSide, (pageSide * bits) / 16, pageSide] as const;
const clutRectangle = ({ clut, bits }: Choice) =>
  [(clut & 63) * clutStep, (clut >> 6) & 511, bits < 16 ? 1 << bits : 0, 1] as const;
const clutAt = (x: number, y: number) =>
  (y % vramHeight) * 64 + Math.floor((x % vramWidth) / clutStep);

/** Visits each halfword of a rectangle, which wraps round at the edges. */
function forEachIn(
  [x, y, width, height]: readonly number[],
  visit: (inVram: number, inside: number) => void,
) {
  for (let i = 0; i < width * height; i++) {
    visit(
      ((y + Math.floor(i / width)) % vramHeight) * vramWidth + ((x + (i % width)) % vramWidth),
      i,
    );
  }
}

async function pictureOf(
  halfwords: Uint16Array,
  width: number,
  bits: number,
  clut = new Uint16Array(),
) {
  const numbers = { width: new Float64Array([width]), bits: new Float64Array([bits]) };
  const { answer } = await call("vram_picture", { halfwords, clut, ...numbers });
  return new ImageData(answer.pixels, answer.width);
}

function draw(id: string, { data, width }: ImageData) {
  // Whether a texel blends is no concern here.
  const solid = data.map((value, i) => (i % 4 === 3 && value > 0 ? 255 : value));
  const pen = byId<HTMLCanvasElement>(id).getContext("2d")!;
  pen.putImageData(new ImageData(solid, width), 0, 0);
  return pen;
}

class VideoMemory {
  readonly #halfwords = new Uint16Array(vramWidth * vramHeight);
  readonly #materials: Surface[];
  readonly #used: Choice[];
  readonly #cluts: Block[];
  /** The maps that a palette has replaced. */
  readonly #stored = new Map<Surface, Texture | null>();
  readonly whole: Promise<ImageData>;
  #choice: Choice;

  constructor(
    readonly scene: ShownScene,
    private readonly stage: Stage,
  ) {
    const { images = [], cluts = [] } = scene.preview;
    for (const { x, y, width, height, halfwords } of [...images, ...cluts]) {
      forEachIn(
        [x, y, width, height],
        (inVram, inside) => (this.#halfwords[inVram] = halfwords[inside]),
      );
    }
    this.#cluts = cluts;
    this.#materials = materialsIn(scene.model).filter(({ userData }) => "tsb" in userData);
    this.#used = this.#materials.map(choiceOf);
    this.#choice = this.#used[0] ?? { page: 0, bits: 16, clut: 0 };
    this.whole = pictureOf(this.#halfwords, vramWidth, 16);
  }

  #cut(rectangle: readonly number[]) {
    const part = new Uint16Array(rectangle[2] * rectangle[3]);
    forEachIn(rectangle, (inVram, inside) => (part[inside] = this.#halfwords[inVram]));
    return part;
  }

  /** A page that the model uses comes with its own depth and palette. */
  choosePage(page: number) {
    return this.choose(this.#used.find((each) => each.page === page) ?? { page });
  }

  #offerChoices() {
    const { page, bits, clut } = this.#choice;
    const mark = (isUsed: boolean) => (isUsed ? ", in use" : "");
    const pages = Array.from({ length: 32 }, (_, own): [string, string] => {
      const [x, y] = pageRectangle({ page: own, bits, clut });
      return [
        String(own),
        `${own} at ${x}, ${y}${mark(this.#used.some((each) => each.page === own))}`,
      ];
    });
    fillSelect("vram-page", pages, String(page));
    const cluts = new Set([
      clut,
      ...this.#used.filter((each) => each.bits === bits).map((each) => each.clut),
    ]);
    for (const { x, y, width, height } of this.#cluts) {
      for (let row = 0; row < height; row++) {
        for (let column = 0; column + (1 << bits) <= width; column += 1 << bits)
          cluts.add(clutAt(x + column, y + row));
      }
    }
    const palettes = [...cluts]
      .sort((a, b) => a - b)
      .map((own): [string, string] => {
        const [x, y] = clutRectangle({ page, bits, clut: own });
        return [
          String(own),
          `At ${x}, ${y}${mark(this.#used.some((each) => each.page === page && each.clut === own))}`,
        ];
      });
    fillSelect("vram-palette", palettes, String(clut));
    control("vram-palette").disabled = bits === 16;
    control("vram-depth").value = String(bits);
  }

  /** Gives the page's polygons this picture, or with none, all polygons their own. */
  #recolor(picture?: ImageData) {
    for (const [material, map] of this.#stored) {
      material.map?.dispose();
      material.map = map;
    }
    this.#stored.clear();
    if (picture) {
      const map = Object.assign(new DataTexture(picture.data, pageSide, pageSide), {
        colorSpace: SRGBColorSpace,
        needsUpdate: true,
      });
      for (const material of this.#materials) {
        const { page, bits } = choiceOf(material);
        // A texture window has an image of its own size.
        if (
          page !== this.#choice.page ||
          bits !== this.#choice.bits ||
          material.userData.window ||
          !material.map
        )
          continue;
        this.#stored.set(material, material.map);
        material.map = map;
      }
    }
    this.stage.redraw();
  }

  /** `recolors` if the user has chosen a palette. */
  async choose(change: Partial<Choice>, recolors = false) {
    const choice = (this.#choice = { ...this.#choice, ...change });
    this.#offerChoices();
    const [texels, clut] = [pageRectangle(choice), clutRectangle(choice)];
    const picture = await pictureOf(this.#cut(texels), texels[2], choice.bits, this.#cut(clut));
    const whole = await this.whole;
    if (choice !== this.#choice) return;
    draw("vram-picture", picture);
    const pen = Object.assign(draw("vram", whole), { lineWidth: 3 });
    const style = getComputedStyle(document.body);
    for (const [[x, y, width, height], color] of [
      [texels, "--accent"],
      [clut, "--loaded"],
    ] as const) {
      pen.strokeStyle = style.getPropertyValue(color);
      if (width > 0) pen.strokeRect(x - 2, y - 2, width + 4, height + 4);
    }
    this.#recolor(recolors ? picture : undefined);
  }

  restore() {
    this.#choice = { ...this.#choice };
    this.#recolor();
  }
}

let shown: VideoMemory | undefined;

function followControls(memory: VideoMemory) {
  const track = (work: Promise<void>) => void work.finally(startTask());
  const valueOf = (id: string) => Number(control(id).value);
  byId("vram-page").oninput = () => track(memory.choosePage(valueOf("vram-page")));
  byId("vram-depth").oninput = () => track(memory.choose({ bits: valueOf("vram-depth") }));
  byId("vram-palette").oninput = () =>
    track(memory.choose({ clut: valueOf("vram-palette") }, true));
  const canvas = byId("vram");
  canvas.onclick = ({ offsetX, offsetY }) => {
    const x = Math.floor((offsetX / canvas.clientWidth) * vramWidth);
    const y = Math.floor((offsetY / canvas.clientHeight) * vramHeight);
    if (control("vram-click").value === "palette")
      track(memory.choose({ clut: clutAt(x, y) }, true));
    else track(memory.choosePage(Math.floor(y / pageSide) * 16 + Math.floor(x / pageStep)));
  };
  track(memory.choose({}));
}

/** What the model's textures fill of VRAM, and one page through any palette. */
export const videoMemoryView: View = {
  async prepare({ sides, stage }) {
    const scene = await sides[0].scene();
    return () => {
      control("textures").checked = true;
      setLook(scene);
      if (shown?.scene !== scene) shown = new VideoMemory(scene, stage);
      byId("no-vram").hidden = Boolean(scene.preview.images);
      followControls(shown);
      return { panes: [scene] };
    };
  },
  leave: () => shown?.restore(),
};
