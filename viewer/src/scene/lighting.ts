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
  const room = new DataTexture(texels, width, height, RGBAFormat, HalfFloatType, EquirectangularReflectionMapping);
  return Object.assign(room, { magFilter: LinearFilter, minFilter: LinearFilter, needsUpdate: true });
}

let room: DataTexture | undefined;

/** Lights that turn with the camera. Even light shows a matte surface in its own colour. */
export class Lighting {
  readonly #ambient = new AmbientLight();
  readonly #lamp = new DirectionalLight();
  isEven = false;

  constructor(
    private readonly scene: Scene,
    private readonly mirrors: boolean,
  ) {
    scene.add(this.#ambient, this.#lamp);
  }

  follow(lens: PerspectiveCamera) {
    const hasRoom = this.mirrors && !this.isEven;
    this.scene.environment = hasRoom ? (room ??= makeRoom()) : null;
    this.scene.environmentRotation.copy(lens.rotation);
    this.#ambient.intensity = Math.PI * (this.isEven ? 1 : hasRoom ? 0 : roomShare);
    this.#lamp.intensity = this.isEven ? 0 : Math.PI * lampShare;
    this.#lamp.position.copy(toLamp).applyQuaternion(lens.quaternion);
  }
}
