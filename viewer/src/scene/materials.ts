// What the page adds to the materials that three.js loads.

import type {
  Material,
  Mesh,
  MeshStandardMaterial,
  Object3D,
  Texture,
  WebGLProgramParametersWithUniforms,
} from "three";
import { DoubleSide, FrontSide } from "three";

export type Surface = MeshStandardMaterial;

/** The meshes, lines and points in an object. */
export function drawnIn(root: Object3D) {
  const drawn: Mesh[] = [];
  root.traverse((object) => "geometry" in object && drawn.push(object as Mesh));
  return drawn;
}

export const materialsIn = (root: Object3D) =>
  [...new Set(drawnIn(root).flatMap(({ material }) => material))] as Surface[];

/** By the property that holds each, such as "normalMap". */
export const texturesOf = (material: Material) =>
  Object.entries(material).filter((entry): entry is [string, Texture] => entry[1]?.isTexture);

/** Changes a material's shaders, after any earlier changes. `name` tells the programs apart. */
export function patch(
  material: Material,
  name: string,
  change: (shader: WebGLProgramParametersWithUniforms) => void,
) {
  const [earlier, key] = [material.onBeforeCompile, material.customProgramCacheKey()];
  material.onBeforeCompile = (shader, renderer) => {
    earlier(shader, renderer);
    change(shader);
  };
  material.customProgramCacheKey = () => key + name;
}

export interface Look {
  hasTextures: boolean;
  hasVertexColors: boolean;
  /** Otherwise a surface shows its base colour and emission. */
  isLit: boolean;
  backFaces: "culled" | "marked" | "plain";
}

/** Gives a function that sets the look of all these materials. */
export function makeAdjustable(materials: Surface[]) {
  const [marksBacks, isLit] = [{ value: false }, { value: true }];
  const given = materials.map((material) => {
    const { side, vertexColors, emissiveIntensity } = material;
    // A line or a wire that lies in a face shows.
    material.setValues({ polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 });
    if (material.isMeshStandardMaterial) {
      patch(material, "light", (shader) => {
        shader.uniforms.isLit = isLit;
        shader.fragmentShader = `uniform bool isLit;\n${shader.fragmentShader.replace(
          "#include <opaque_fragment>",
          "if (!isLit) outgoingLight = diffuseColor.rgb + totalEmissiveRadiance;\n$&",
        )}`;
      });
    }
    if (side === FrontSide && !material.transparent) {
      patch(material, "backs", (shader) => {
        shader.uniforms.marksBacks = marksBacks;
        shader.fragmentShader = `uniform bool marksBacks;\n${shader.fragmentShader.replace(
          /\}\s*$/,
          `float stripe = step(0.5, fract((gl_FragCoord.x + gl_FragCoord.y) / 12.0));
           if (marksBacks && !gl_FrontFacing) gl_FragColor.rgb = vec3(0.9, 0.1, 0.75) * (1.0 - 0.25 * stripe); }`,
        )}`;
      });
    }
    return { material, side, vertexColors, emissiveIntensity, textures: texturesOf(material) };
  });
  let [hasTextures, last] = [true, ""];
  return (look: Look) => {
    if (last === JSON.stringify(look)) return;
    last = JSON.stringify(look);
    isLit.value = look.isLit;
    marksBacks.value = look.backFaces === "marked";
    for (const own of given) {
      const { material } = own;
      material.side = look.backFaces === "culled" ? own.side : DoubleSide;
      material.vertexColors = own.vertexColors && look.hasVertexColors;
      material.needsUpdate = true;
      if (look.hasTextures === hasTextures) continue;
      if (hasTextures) own.textures = texturesOf(material);
      for (const [key, texture] of own.textures) {
        Object.assign(material, { [key]: look.hasTextures ? texture : null });
        if (key === "emissiveMap")
          material.emissiveIntensity = look.hasTextures ? own.emissiveIntensity : 0;
      }
    }
    hasTextures = look.hasTextures;
  };
}
