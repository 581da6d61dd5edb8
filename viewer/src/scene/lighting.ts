import type { PerspectiveCamera, Scene } from "three";
import {
  AmbientLight,
  DataTexture,
  DataUtils,
  DirectionalLight,
  EquirectangularReflectionMapping,
  HalfFloatType,
  LinearFilter,
  RGBAFormat,
  Vector3,
} from "three";

/** The shares of the light that come from all round, and from a lamp near the viewer. */
const [roomShare, lampShare] = [0.4, 0.6];
const toLamp = new Vector3(-0.3, 0.4, 1).normalize();

/** A grey room with a bright ceiling and three windows, for metal to mirror. */
function makeRoom() {
  const [width, height] = [128, 64];
  const texels = new Uint16Array(4 * width * height);
  for (let i = 0; i < width * height; i++) {
    const [around, up] = [(i % width) / width, Math.floor(i / width) / height];
    const isWindow = up > 0.55 && up < 0.72 && (3 * around + 0.35) % 1 < 0.3;
    texels.fill(DataUtils.toHalfFloat(isWindow ? 2.5 : 0.08 + 0.4 * up * up), 4 * i, 4 * i + 4);
  }
  const room = new DataTexture(
    texels,
    width,
    height,
    RGBAFormat,
    HalfFloatType,
    EquirectangularReflectionMapping,
  );
  return Object.assign(room, {
    magFilter: LinearFilter,
    minFilter: LinearFilter,
    needsUpdate: true,
  });
}

let room: DataTexture | undefined;

/** Lights that turn with the camera. */
export class Lighting {
  readonly #lamp = new DirectionalLight(0xffffff, Math.PI * lampShare);

  constructor(
    private readonly scene: Scene,
    mirrors: boolean,
  ) {
    scene.add(this.#lamp, ...(mirrors ? [] : [new AmbientLight(0xffffff, Math.PI * roomShare)]));
    if (mirrors) scene.environment = room ??= makeRoom();
  }

  follow(lens: PerspectiveCamera) {
    this.scene.environmentRotation.copy(lens.rotation);
    this.#lamp.position.copy(toLamp).applyQuaternion(lens.quaternion);
  }
}
