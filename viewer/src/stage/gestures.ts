// Mouse, touch and keyboard, as moves of the camera.

import type { Stage } from "./stage.ts";

/** A press that moves no further, in pixels, is a click. */
const clickReach = 4;

function followPointers(surface: HTMLElement, stage: Stage) {
  const { camera } = stage;
  const pressed = new Map<number, { x: number; y: number }>();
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
    if (from.spread > 0 && to.spread > 0) stage.zoom(to.spread / from.spread, from.x, from.y);
    const pans = pressed.size > 1 || event.buttons > 1 || event.shiftKey || event.ctrlKey;
    if (pans) camera.pan(stage.frameAt(to.x, to.y), across, down);
    else camera.orbit(across, down);
    stage.redraw();
  };
  surface.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travel <= clickReach)
      stage.pick(event.offsetX, event.offsetY);
  };
  surface.onpointercancel = (event) => pressed.delete(event.pointerId);
  surface.oncontextmenu = (event) => event.preventDefault();
  surface.onwheel = (event) => {
    event.preventDefault();
    const { offsetX: x, offsetY: y, deltaY, deltaMode } = event;
    // A pinch on a touchpad comes as short turns with Ctrl.
    const pixels = deltaY * (deltaMode === 0 ? 1 : 30) * (event.ctrlKey ? 5 : 1);
    stage.zoom(Math.exp(-pixels / 600), x, y);
  };
}

/** Only while the picture has the focus, so that every other control keeps its keys. */
function followKeys(surface: HTMLElement, stage: Stage) {
  const { camera } = stage;
  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const frame = stage.frameAt(0, 0);
    const [x, y] = [frame.width / 2, frame.height / 2];
    const move = (across: number, down: number) => () =>
      event.shiftKey ? camera.pan(frame, across, down) : camera.orbit(across, down);
    const actions: Record<string, (() => void) | undefined> = {
      arrowleft: move(-20, 0),
      arrowright: move(20, 0),
      arrowup: move(0, -20),
      arrowdown: move(0, 20),
      "+": () => stage.zoom(1.25, x, y),
      "=": () => stage.zoom(1.25, x, y),
      "-": () => stage.zoom(0.8, x, y),
      f: () => stage.fit(),
      enter: () => stage.pick(x, y),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
    stage.redraw();
  };
}

export function followGestures(surface: HTMLElement, stage: Stage) {
  followPointers(surface, stage);
  followKeys(surface, stage);
}
