// What the PlayStation draws and glTF cannot say: its four blend modes, and sprites.

import type { Object3D, Points, PointsMaterial } from "three";
import {
  AddEquation,
  BufferAttribute,
  BufferGeometry,
  ConstantAlphaFactor,
  CustomBlending,
  DoubleSide,
  Mesh,
  MeshBasicMaterial,
  OneFactor,
  OneMinusConstantAlphaFactor,
  ReverseSubtractEquation,
} from "three";

import { drawnIn, patch, type Surface } from "./materials.ts";

/** How much of the polygon is put over how much of what lies behind it. */
const blendModes = {
  half: { blendAlpha: 0.5, blendDst: OneMinusConstantAlphaFactor, blendEquation: AddEquation },
  add: { blendAlpha: 1, blendDst: OneFactor, blendEquation: AddEquation },
  subtract: { blendAlpha: 1, blendDst: OneFactor, blendEquation: ReverseSubtractEquation },
  quarter: { blendAlpha: 0.25, blendDst: OneFactor, blendEquation: AddEquation },
  off: { blendAlpha: 1, blendDst: OneMinusConstantAlphaFactor, blendEquation: AddEquation },
} as const;

export type BlendMode = keyof typeof blendModes;

/** As src/ps1/display/materials.cpp names it. */
const storedModeOf = ({ name }: Surface) =>
  name.match(/_(half|add|subtract|quarter)(_unlit)?(_double)?(_bright)?$/)?.[1] as
    BlendMode | undefined;

/** Only the texels with the STP bit blend, so a polygon takes two passes. */
function passesOf(stored: Surface) {
  const solid = stored.clone();
  solid.onBeforeCompile = stored.onBeforeCompile;
  solid.customProgramCacheKey = stored.customProgramCacheKey;
  solid.setValues({
    transparent: false,
    depthWrite: true,
    alphaTest: 0.9,
    visible: Boolean(stored.map),
  });
  stored.setValues({ transparent: true, depthWrite: false, alphaTest: 0, opacity: 1 });
  stored.setValues({
    blending: CustomBlending,
    blendSrc: ConstantAlphaFactor,
    forceSinglePass: true,
  });
  patch(stored, "stp", (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <alphatest_fragment>",
      "#ifdef USE_MAP\n if (diffuseColor.a < 0.1 || diffuseColor.a > 0.9) discard;\n#endif",
    );
  });
  return [solid, stored];
}

/** Gives a function that puts one mode in place of those stored, or nothing if no polygon blends. */
export function useConsoleBlending(root: Object3D) {
  const passes = new Map<Surface, Surface[]>();
  for (const mesh of drawnIn(root)) {
    const material = mesh.material as Surface;
    if (!storedModeOf(material)) continue;
    if (!passes.has(material)) passes.set(material, passesOf(material));
    mesh.material = passes.get(material)!;
    mesh.geometry.groups = [0, 1].map((materialIndex) => ({
      start: 0,
      count: Infinity,
      materialIndex,
    }));
  }
  const choose = (mode?: BlendMode) => {
    for (const material of passes.keys())
      material.setValues(blendModes[mode ?? storedModeOf(material)!]);
  };
  choose();
  return passes.size > 0 ? choose : undefined;
}

/** Two triangles for each sprite. Their corners all lie at its point, with a `shift` in the view. */
function quadsOf({ attributes, index }: BufferGeometry) {
  const { position, color, uv, _sprite_rectangle: rectangle, _sprite_uv_size: uvSize } = attributes;
  const rows: Record<string, number[]> = { position: [], color: [], uv: [], shift: [] };
  for (let i = 0; i < (index ?? position).count; i++) {
    const vertex = index ? index.getX(i) : i;
    for (const [right, down] of [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 0],
      [0, 1],
      [1, 1],
    ]) {
      rows.position.push(position.getX(vertex), position.getY(vertex), position.getZ(vertex));
      rows.color.push(...[0, 1, 2].map((channel) => color?.getComponent(vertex, channel) ?? 1));
      rows.uv.push(
        ...[right, down].map(
          (far, axis) =>
            (uv?.getComponent(vertex, axis) ?? 0) + far * uvSize.getComponent(vertex, axis),
        ),
      );
      rows.shift.push(
        rectangle.getComponent(vertex, 2 * right),
        -rectangle.getComponent(vertex, 1 + 2 * down),
      );
    }
  }
  const quads = new BufferGeometry();
  for (const [name, values] of Object.entries(rows)) {
    quads.setAttribute(
      name,
      new BufferAttribute(new Float32Array(values), name === "uv" || name === "shift" ? 2 : 3),
    );
  }
  return quads;
}

/** `unit` is the length in the view of one of the model's units. */
export function showSprites(root: Object3D, unit: number) {
  for (const object of drawnIn(root)) {
    const points = object as Object3D as Points<BufferGeometry, PointsMaterial>;
    if (!points.isPoints || !points.geometry.attributes._sprite_uv_size) continue;
    const { name, userData, map, transparent, opacity, alphaTest } = points.material;
    const material = new MeshBasicMaterial({
      name,
      userData,
      map,
      transparent,
      opacity,
      alphaTest,
      vertexColors: true,
      side: DoubleSide,
    });
    patch(material, "sprite", (shader) => {
      shader.uniforms.unit = { value: unit };
      shader.vertexShader = `attribute vec2 shift; uniform float unit;\n${shader.vertexShader.replace(
        "#include <logdepthbuf_vertex>",
        "gl_Position = projectionMatrix * (mvPosition + vec4(shift * unit, 0.0, 0.0));",
      )}`;
    });
    points.layers.disableAll();
    points.add(
      Object.assign(new Mesh(quadsOf(points.geometry), material), { frustumCulled: false }),
    );
  }
}
