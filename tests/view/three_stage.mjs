// Runs in the browser: loads a model with three.js, and draws it.

import * as three from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MTLLoader } from "three/addons/loaders/MTLLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { PLYLoader } from "three/addons/loaders/PLYLoader.js";

const renderer = new three.WebGLRenderer({ powerPreference: "low-power" });
renderer.setClearColor(0x12151b);
renderer.setScissorTest(true);

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} is missing`);
  return response;
}

// Each loader is taught the little of its format that it passes over.

async function loadGltf(url) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  const { scene, animations } = await loader.loadAsync(url);
  scene.animations = animations;
  scene.traverse((object) => {
    if (object.userData.gltfExtensions?.KHR_node_visibility?.visible === false) {
      object.visible = false;
    }
    const older = object.material?.userData.gltfExtensions?.KHR_materials_pbrSpecularGlossiness;
    if (!older) return;
    const [red, green, blue, opacity] = older.diffuseFactor ?? [1, 1, 1, 1];
    const roughness = 1 - (older.glossinessFactor ?? 1);
    object.material.setValues({ opacity, roughness, metalness: 0 });
    object.material.color.setRGB(red, green, blue);
  });
  return scene;
}

async function loadObj(url) {
  const text = await (await fetched(url)).text();
  const library = text.match(/^mtllib (.+)$/m)?.[1];
  if (!library) return new OBJLoader().parse(text);
  const manager = new three.LoadingManager();
  const loaded = new Promise((resolve) => (manager.onLoad = resolve));
  manager.itemStart(url);
  const statements = await (await fetched(new URL(library, url))).text();
  const materials = new MTLLoader(manager).parse(statements, new URL(".", url).href);
  const clamps = new Set();
  for (const [name, stated] of Object.entries(materials.materialsInfo)) {
    if (stated.map_kd?.includes("-clamp on")) clamps.add(name);
    for (const key of Object.keys(stated).filter((each) => /^(map_|norm|bump)/.test(each))) {
      stated[key] = stated[key].replace(/-(clamp|imfchan) \w+ /g, "");
    }
  }
  const model = new OBJLoader().setMaterials(materials).parse(text);
  manager.itemEnd(url);
  await loaded;
  model.traverse((object) => {
    for (const material of [object.material ?? []].flat()) {
      // As GLTFLoader does, go on without an image that is missing.
      for (const [key, value] of Object.entries(material)) {
        if (value?.isTexture && !value.image) material[key] = null;
      }
      const { map, alphaMap, name } = material;
      material.vertexColors = object.geometry.hasAttribute("color");
      if (map && clamps.has(name)) map.wrapS = map.wrapT = three.ClampToEdgeWrapping;
      // Blender names the colour's image as `map_d` too, and means its alpha.
      if (alphaMap && alphaMap.image.src === map?.image.src) material.alphaMap = null;
    }
  });
  return model;
}

async function loadPly(url) {
  const bytes = await (await fetched(url)).arrayBuffer();
  const header = new TextDecoder().decode(bytes.slice(0, 1 << 16)).split("end_header")[0];
  const loader = new PLYLoader();
  const alphaType = header.match(/property (\w+) alpha/)?.[1];
  if (alphaType) loader.setCustomPropertyNameMapping({ alpha: ["alpha"] });
  const geometry = loader.parse(bytes);
  const { position, color, normal, alpha } = geometry.attributes;
  // WebGL has no doubles.
  geometry.setAttribute("position", new three.Float32BufferAttribute(position.array, 3));
  const material = new three.MeshLambertMaterial({ vertexColors: !!color, flatShading: !normal });
  if (alpha) {
    const top = alphaType === "uchar" ? 255 : 1;
    const rows = Array.from({ length: color.count }, (_, i) => [
      ...new three.Color().fromBufferAttribute(color, i),
      alpha.getX(i) / top,
    ]);
    geometry.setAttribute("color", new three.Float32BufferAttribute(rows.flat(), 4));
    material.transparent = rows.some((row) => row[3] < 1);
  }
  const image = header.match(/^comment TextureFile (.+)$/m)?.[1];
  const textures = new three.TextureLoader();
  if (image) material.map = await textures.loadAsync(new URL(image, url).href).catch(() => null);
  if (material.map) {
    material.map.colorSpace = three.SRGBColorSpace;
    material.map.wrapS = material.map.wrapT = three.RepeatWrapping;
  }
  return new three.Mesh(geometry, material);
}

const loaders = { glb: loadGltf, gltf: loadGltf, obj: loadObj, ply: loadPly };

const resampled = (values) => (look) => {
  for (const [key, value] of Object.entries(look)) {
    if (value?.isTexture) look[key] = Object.assign(value.clone(), values);
  }
};
const without = (values) => (look) => Object.assign(look, values);
const noEmission = without({ emissive: 0, emissiveMap: null });

/** How to take out of a material each thing that a report may name as not kept. */
const removals = {
  "base colours": without({ color: 0xffffff }),
  "base colour textures": without({ map: null }),
  emission: noEmission,
  "emissive textures": noEmission,
  "normal textures": without({ normalMap: null }),
  "occlusion textures": without({ aoMap: null }),
  "roughness textures": without({ roughnessMap: null }),
  "metallic textures": without({ metalnessMap: null, metalness: 0 }),
  "strengths of textures": without({ aoMapIntensity: 1 }),
  metalness: without({ metalness: 0 }),
  roughness: without({ roughness: 1 }),
  opacity: without({ opacity: 1, transparent: false, alphaMap: null }),
  "alpha cutoffs": (look) => {
    if (look.alphaTest > 0) Object.assign(look, { alphaTest: 0, transparent: true });
  },
  "double-sidedness": without({ side: three.FrontSide }),
  "unlit shading": (look) => {
    if (look.isUnlit) Object.assign(look, { isUnlit: false, metalness: 0, roughness: 1 });
  },
  "wrap modes": resampled({ wrapS: three.RepeatWrapping, wrapT: three.RepeatWrapping }),
  "nearest filtering": resampled({
    magFilter: three.LinearFilter,
    minFilter: three.LinearMipmapLinearFilter,
  }),
  alpha: (look) => {
    if (look.opacity === 1 && !look.map) look.transparent = false;
  },
  colours: without({ vertexColors: false }),
  normals: without({ flatShading: true }),
};

const unlitKeys = "color map opacity transparent alphaTest alphaMap vertexColors side".split(" ");
const matteKeys = [...unlitKeys, "emissive", "emissiveMap", "emissiveIntensity", "flatShading"];
const metalKeys = [
  ...matteKeys,
  ..."metalness roughness metalnessMap roughnessMap normalMap normalScale".split(" "),
  ..."aoMap aoMapIntensity".split(" "),
];

/** The material less what was lost. Only glTF's loader reads metal, so others are drawn matte. */
function materialFor(given, { lost, isMatte }) {
  const look = Object.fromEntries(metalKeys.map((key) => [key, given[key]]));
  look.isUnlit = given.isMeshBasicMaterial;
  for (const loss of lost) removals[loss]?.(look);
  let [Type, keys] = [three.MeshStandardMaterial, metalKeys];
  if (isMatte) [Type, keys] = [three.MeshLambertMaterial, matteKeys];
  if (look.isUnlit) [Type, keys] = [three.MeshBasicMaterial, unlitKeys];
  const keepsExtensions = !isMatte && !lost.includes("material extensions");
  const material = given.isMeshPhysicalMaterial && keepsExtensions ? given.clone() : new Type();
  for (const key of keys) if (look[key] !== undefined) material.setValues({ [key]: look[key] });
  material.depthWrite = !material.transparent;
  // A line that lies in a face shows, whichever is drawn first.
  material.setValues({ polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 });
  return material;
}

/** The same for lines and points. */
function lineMaterialFor(given, { lost }) {
  const color = lost.includes("base colours") ? 0xffffff : given.color;
  return given.isPointsMaterial
    ? new three.PointsMaterial({ color, size: 2, sizeAttenuation: false })
    : new three.LineBasicMaterial({ color });
}

/** The last two, so that a source is loaded once. */
const models = new Map();

async function modelAt(name) {
  const url = new URL(name, location.href).href;
  const model = models.get(url) ?? (await loaders[name.split(".").pop()](url));
  models.delete(url);
  models.set(url, model);
  if (models.size > 2) {
    const [[oldUrl, old]] = models;
    models.delete(oldUrl);
    old.traverse((object) => {
      object.geometry?.dispose();
      for (const material of [object.userData.given ?? []].flat()) {
        for (const value of Object.values(material)) if (value?.isTexture) value.dispose();
      }
    });
  }
  return model;
}

/** The box round what is drawn. */
export async function boundsOf(name) {
  const model = await modelAt(name);
  model.updateMatrixWorld(true);
  const box = new three.Box3();
  model.traverseVisible((object) => {
    if (object.geometry) box.expandByObject(object, !object.isInstancedMesh);
  });
  return [box.min.toArray(), box.max.toArray()];
}

function lightsFor(isEven) {
  if (isEven) return [new three.AmbientLight(0xffffff, Math.PI)];
  // One sun lights half of each side that the two cameras see.
  const sun = new three.DirectionalLight(0xffffff, 1.8);
  sun.position.set(-0.2, 0.8, 0.6);
  return [new three.AmbientLight(0xffffff, 1.2), sun];
}

/** Of rows from the bottom. */
function shrunk(upwards, width, height, samples) {
  const sums = new Uint32Array(4 * width * height);
  for (let y = 0, from = 0; y < height * samples; y++) {
    const row = (height - 1 - Math.floor(y / samples)) * width;
    for (let x = 0; x < width * samples; x++) {
      for (let k = 0; k < 4; k++) sums[4 * (row + Math.floor(x / samples)) + k] += upwards[from++];
    }
  }
  return { width, height, data: new Uint8Array(sums.map((sum) => sum / samples ** 2)) };
}

/**
 * RGBA rows from the top: a square of `side` pixels for each direction that it is seen from. Each
 * is the mean of `samples` squared. Under even light, matte shows just its colour and emission.
 * With `clipShare`, it is posed so far into its first clip.
 */
export async function draw(name, { bounds, directions, side, samples = 1, isEven, ...options }) {
  const model = await modelAt(name);
  model.traverse((object) => {
    if (!object.geometry) return;
    const kind = object.isMesh ? "faces" : object.isLine ? "lines" : "points";
    const given = (object.userData.given ??= object.material);
    const makeMaterial = object.isMesh ? materialFor : lineMaterialFor;
    const made = [given].flat().map((each) => makeMaterial(each, options));
    for (const material of made) material.visible = !options.lost.includes(kind);
    object.material = Array.isArray(given) ? made : made[0];
    object.frustumCulled = false;
  });
  const mixer = new three.AnimationMixer(model);
  if (options.clipShare !== undefined && model.animations.length > 0) {
    mixer.clipAction(model.animations[0]).play();
    mixer.setTime(options.clipShare * model.animations[0].duration);
  }
  const scene = new three.Scene().add(model, ...lightsFor(isEven));
  const box = new three.Box3(...bounds.map((corner) => new three.Vector3(...corner)));
  const { center, radius } = box.getBoundingSphere(new three.Sphere());
  const camera = new three.OrthographicCamera(-radius, radius, radius, -radius, radius, 5 * radius);
  const [width, height] = [samples * side * directions.length, samples * side];
  if (renderer.domElement.width !== width || renderer.domElement.height !== height) {
    renderer.setSize(width, height);
  }
  for (const [i, direction] of directions.entries()) {
    camera.position.set(...direction).setLength(3 * radius);
    camera.position.add(center);
    camera.lookAt(center);
    renderer.setViewport(i * height, 0, height, height);
    renderer.setScissor(i * height, 0, height, height);
    renderer.render(scene, camera);
  }
  mixer.stopAllAction();
  const gl = renderer.getContext();
  const upwards = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, upwards);
  return shrunk(upwards, width / samples, side, samples);
}

export async function readPng(name) {
  const image = await createImageBitmap(await (await fetched(name)).blob());
  const { width, height } = image;
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  pen.drawImage(image, 0, 0);
  return { width, height, data: new Uint8Array(pen.getImageData(0, 0, width, height).data) };
}

/** The bytes of a PNG that has the pictures one below the other. */
export async function stackedPng(pictures) {
  const { width, height } = pictures[0];
  const canvas = new OffscreenCanvas(width, height * pictures.length);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  for (const [i, { data }] of pictures.entries()) {
    pen.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, i * height);
  }
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
