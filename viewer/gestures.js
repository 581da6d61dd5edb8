// Mouse, touch and keyboard, as moves of the camera.

/** @typedef {import("./stage.js").Stage} Stage */

/** A press that moves no further, in pixels, is a click. */
const clickReach = 4;

/** @type {(surface: HTMLElement, stage: Stage) => void} */
function followPointers(surface, stage) {
  const { camera } = stage;
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let travel = 0;
  const grip = () => {
    const [a, b = a] = pressed.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    travel = pressed.size === 1 && event.button === 0 ? 0 : Infinity;
  };
  surface.onpointermove = (event) => {
    if (!pressed.has(event.pointerId)) return;
    const from = grip();
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    const to = grip();
    const [across, down] = [to.x - from.x, to.y - from.y];
    travel += Math.hypot(across, down);
    if (travel <= clickReach) return;
    const frame = stage.frameAt(to.x, to.y);
    if (from.spread > 0 && to.spread > 0) camera.zoom(frame, to.spread / from.spread, to.x, to.y);
    const pans = pressed.size > 1 || event.buttons > 1 || event.shiftKey || event.ctrlKey;
    if (pans) camera.pan(frame, across, down);
    else camera.orbit(across, down);
    stage.redraw();
  };
  surface.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travel <= clickReach) {
      stage.view.pick?.(event.offsetX, event.offsetY);
    }
  };
  surface.onpointercancel = (event) => pressed.delete(event.pointerId);
  surface.oncontextmenu = (event) => event.preventDefault();
  surface.onwheel = (event) => {
    event.preventDefault();
    const { offsetX: x, offsetY: y, deltaY, deltaMode } = event;
    // A pinch on a touchpad comes as short turns with Ctrl.
    const pixels = deltaY * (deltaMode === 0 ? 1 : 30) * (event.ctrlKey ? 5 : 1);
    camera.zoom(stage.frameAt(x, y), Math.exp(-pixels / 600), x, y);
    stage.redraw();
  };
}

/** @type {(surface: HTMLElement, stage: Stage) => void} */
function followKeys(surface, stage) {
  const { camera } = stage;
  addEventListener("keydown", (event) => {
    const { target } = event;
    const arrowUsers = event.key.startsWith("Arrow") ? ", [type=radio], [type=range]" : "";
    const isTaken =
      target instanceof Element && target.matches(`select, [type=number]${arrowUsers}`);
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    const frame = stage.frameAt(0, 0);
    const [x, y] = [frame.width / 2, frame.height / 2];
    /** @type {(across: number, down: number) => () => void} */
    const move = (across, down) => () =>
      event.shiftKey ? camera.pan(frame, across, down) : camera.orbit(across, down);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      arrowleft: move(-20, 0),
      arrowright: move(20, 0),
      arrowup: move(0, -20),
      arrowdown: move(0, 20),
      "+": () => camera.zoom(frame, 1.25, x, y),
      "=": () => camera.zoom(frame, 1.25, x, y),
      "-": () => camera.zoom(frame, 0.8, x, y),
      f: () => stage.fit(),
      enter: target === surface ? () => stage.view.pick?.(x, y) : undefined,
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
    stage.redraw();
  });
}

/** @type {(surface: HTMLElement, stage: Stage) => void} */
export function followGestures(surface, stage) {
  followPointers(surface, stage);
  followKeys(surface, stage);
}
