import { byId, control } from "../dom.ts";
import type { Look } from "../scene/materials.ts";
import type { BlendMode } from "../scene/playstation.ts";
import type { ShownScene } from "../scene/shown_scene.ts";
import { offerMotion, leaveMotion } from "./motion.ts";
import { offerParts } from "./parts.ts";
import type { View } from "./view.ts";

/** As the controls of the surface stand. */
export function setLook(scene: ShownScene) {
  scene.setLook({
    hasTextures: control("textures").checked,
    hasVertexColors: control("vertex-colors").checked,
    isLit: control("light").value !== "none",
    backFaces: control("back-faces").value as Look["backFaces"],
  });
  scene.setBlendMode?.((control("blend-mode").value || undefined) as BlendMode | undefined);
}

/** The scene with its materials and motion. */
export const texturedView: View = {
  async prepare({ sides, stage }) {
    const scenes = await Promise.all(sides.map((side) => side.scene()));
    return () => {
      scenes.forEach(setLook);
      byId("surface").oninput = () => {
        scenes.forEach(setLook);
        stage.redraw();
      };
      byId("blend-field").hidden = !scenes.some((scene) => scene.setBlendMode);
      offerMotion(scenes, stage);
      offerParts(scenes, stage);
      return { panes: scenes, warnings: scenes[0].warnings };
    };
  },
  leave: leaveMotion,
};
