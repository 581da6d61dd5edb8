import { byId, element } from "../dom.ts";
import { materialsIn, texturesOf } from "../scene/materials.ts";
import type { ShownScene } from "../scene/shown_scene.ts";
import { capitalized } from "../words.ts";
import type { View } from "./view.ts";

/** A larger image is shrunk, so that a hundred of them fit in memory. */
const longestSide = 1024;

/** From a property such as "clearcoatNormalMap". */
function roleOf(key: string) {
  const words = key.replace(/Map$/, "").replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return { map: "base colour", ao: "occlusion" }[words] ?? words;
}

function imagesOf({ model }: ShownScene) {
  const images = new Map<
    ImageBitmap,
    { name: string; roles: Set<string>; materials: Set<string> }
  >();
  for (const material of materialsIn(model)) {
    for (const [key, { image, name }] of texturesOf(material)) {
      const bitmap = image as ImageBitmap;
      // A linked image is named by its address.
      if (!images.has(bitmap))
        images.set(bitmap, {
          name: name.replace(/^blob:.*/, ""),
          roles: new Set(),
          materials: new Set(),
        });
      images.get(bitmap)!.roles.add(roleOf(key));
      if (material.name) images.get(bitmap)!.materials.add(material.name);
    }
  }
  return images;
}

function showImages(scene: ShownScene) {
  const cards = Array.from(imagesOf(scene), ([image, { name, roles, materials }]) => {
    const scale = Math.min(1, longestSide / Math.max(image.width, image.height));
    const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
    const canvas = element("canvas", {
      width,
      height,
      className: Math.max(width, height) <= 256 ? "crisp" : "",
    });
    canvas.getContext("2d")!.drawImage(image, 0, 0, width, height);
    const picture = element("button", { className: "checkered", ariaLabel: "Enlarge" }, canvas);
    const card = element(
      "li",
      "",
      picture,
      element("b", "", `${capitalized([...roles].join(", "))}, ${image.width} × ${image.height}`),
      element("p", "", [name, ...materials].filter(Boolean).join(" · ")),
    );
    picture.onclick = () => {
      card.classList.toggle("enlarged");
      card.scrollIntoView({ block: "nearest" });
    };
    return card;
  });
  byId("images").replaceChildren(...cards);
  byId("no-images").hidden = cards.length > 0;
}

/** The images of the file's materials. */
export const texturesView: View = {
  async prepare({ sides }) {
    const scene = await sides[0].scene();
    return () => {
      scene.setLook({ hasTextures: true, hasVertexColors: true, isLit: true, backFaces: "culled" });
      showImages(scene);
      return { panes: [undefined], warnings: scene.warnings };
    };
  },
};
