import { byId, control, fillTable, grouped } from "./dom.js";
import { drawTriangles, makeTable, Program } from "./gpu.js";
import { texturedShaders } from "./shaders.js";
import { loadTextures, placeOf } from "./textures.js";

/**
 * @typedef {import("./payload.js").Material} Material
 * @typedef {{material: Material, first: number, end: number}} Run
 */

/**
 * Neighbouring parts of one material are one run. Those that blend come last.
 * @type {(parts: Uint32Array, materials: Material[], plain: Material) => Run[]}
 */
function runsOf(parts, materials, plain) {
  /** @type {Run[]} */
  const runs = [];
  for (let i = 0, end = 0; i < parts.length; i += 2) {
    const material = materials[parts[i]] ?? plain;
    if (runs.at(-1)?.material !== material) runs.push({ material, first: end, end });
    runs[runs.length - 1].end = end += parts[i + 1];
  }
  const blends = (/** @type {Run} */ run) => Number(run.material.alpha === "blend");
  return runs.sort((a, b) => blends(a) - blends(b));
}

/**
 * The mesh with its materials, textures and vertex colours.
 * @param {import("./stage.js").Stage} stage
 * @param {import("./worker.js").Geometry} geometry
 * @param {import("./payload.js").About} about
 * @param {Blob[]} images
 * @returns {Promise<import("./stage.js").View>}
 */
export async function texturedView(stage, geometry, about, images) {
  const { gl, model } = stage;
  const { normals, uvs, colors } = geometry;
  const program = new Program(gl, texturedShaders);
  const textureOf = await loadTextures(gl, about.materials, images);
  const tables = {
    ...model.tables,
    normals: makeTable(gl, "RGB32F", normals),
    uvs: makeTable(gl, "RG32F", uvs),
    colors: makeTable(gl, "RGBA32F", colors),
  };
  const grey = colors.length > 0 ? 1 : 0.82;
  const runs = runsOf(geometry.runs, about.materials, {
    name: "",
    color: [grey, grey, grey],
    opacity: 1,
    alpha: "opaque",
    isDoubleSided: false,
    isUnlit: false,
  });

  /** @param {Material} material */
  function materialUniforms(material) {
    const { baseMap, emissiveMap, opacityMap, alpha } = material;
    const isTextured = control("textures").checked && uvs.length > 0;
    // The base colour's image brings its own alpha.
    const maps = {
      baseMap,
      emissiveMap,
      opacityMap: opacityMap?.image === baseMap?.image ? undefined : opacityMap,
    };
    const emissive = material.emissive ?? (emissiveMap ? [1, 1, 1] : [0, 0, 0]);
    return {
      ...Object.fromEntries(
        Object.entries(maps).flatMap(([name, map]) => [
          [name, textureOf(isTextured ? map : undefined)],
          [`${name}Place`, placeOf(map?.options ?? "")],
        ]),
      ),
      baseColor: [...material.color, material.opacity],
      emissive: emissiveMap && !isTextured ? [0, 0, 0] : emissive,
      cutoff: { opaque: -1, mask: 0.5, blend: 0.002 }[alpha],
      blends: alpha === "blend",
      isUnlit: material.isUnlit,
    };
  }

  /** @param {Run} run */
  function drawRun({ material, first, end }) {
    const backs = material.isDoubleSided ? "plain" : control("back-faces").value;
    const blends = material.alpha === "blend";
    program.use(materialUniforms(material));
    if (backs !== "hidden") {
      // Pushed away a little, so that a front in the same place wins.
      gl.enable(gl.POLYGON_OFFSET_FILL);
      gl.cullFace(gl.FRONT);
      program.use({ isMarked: backs === "marked" && !blends });
      drawTriangles(gl, first, end, blends);
      gl.disable(gl.POLYGON_OFFSET_FILL);
    }
    gl.cullFace(gl.BACK);
    program.use({ isMarked: false });
    drawTriangles(gl, first, end, blends);
  }

  gl.polygonOffset(1, 4);
  control("textures").disabled = images.length === 0 || uvs.length === 0;
  control("vertex-colors").disabled = colors.length === 0;
  for (const id of ["textures", "vertex-colors"]) control(id).checked = !control(id).disabled;
  byId("surface").oninput = () => stage.redraw();
  const yesOrNo = (/** @type {Float32Array} */ values) => (values.length > 0 ? "yes" : "no");
  fillTable("contents", [
    ["Materials", grouped(about.materials.length)],
    ["Images", grouped(images.length)],
    ["Normals", yesOrNo(normals)],
    ["UVs", yesOrNo(uvs)],
    ["Vertex colours", yesOrNo(colors)],
    ["Size", stage.space.halfSides.map((half) => Number((2 * half).toPrecision(4))).join(" × ")],
  ]);

  return {
    panes: 1,
    program,
    show() {},
    draw() {
      program.use({
        ...tables,
        hasNormals: normals.length > 0,
        hasUvs: uvs.length > 0,
        hasColors: control("vertex-colors").checked,
        hasLinearColors: about.hasLinearColors,
      });
      gl.enable(gl.CULL_FACE);
      runs.forEach(drawRun);
      gl.disable(gl.CULL_FACE);
    },
  };
}
