// Clips and morph weights, which move both sides alike.

import type { AnimationClip, Mesh, Object3D } from "three";

import { byId, control, element, fillSelect } from "../dom.ts";
import { drawnIn } from "../scene/materials.ts";
import { pointsOf } from "../scene/points.ts";
import type { ShownScene } from "../scene/shown_scene.ts";
import type { Stage } from "../stage/stage.ts";
import { nameOfPart } from "./parts.ts";
import { Player } from "./player.ts";

const mostMorphs = 300;
const player = new Player("play-clip");
const [clipChoice, slider] = [control("clip"), control("time")];

type Weight = { mesh: Mesh; target: number };

/** By name, since the primitives of a mesh and both sides have the same targets. */
function weightsOf(scenes: ShownScene[]) {
  const weights = new Map<string, Weight[]>();
  for (const mesh of scenes.flatMap(({ model }) => drawnIn(model))) {
    const owner = nameOfPart((mesh.userData.node === undefined ? mesh.parent : mesh) as Object3D);
    for (const [name, target] of Object.entries(mesh.morphTargetDictionary ?? {})) {
      const key = name === String(target) ? `${owner} ${target}` : name;
      weights.set(key, [...(weights.get(key) ?? []), { mesh, target }]);
    }
  }
  return [...weights].slice(0, mostMorphs);
}

/** Gives a function that brings the sliders up to date. */
function offerMorphs(scenes: ShownScene[], stage: Stage) {
  const rows = weightsOf(scenes).map(([name, weights]) => {
    const input = element("input", { type: "range", min: "0", max: "1", step: "0.01" });
    const setAll = (value: number) =>
      weights.forEach(({ mesh, target }) => (mesh.morphTargetInfluences![target] = value));
    const read = () => weights[0].mesh.morphTargetInfluences![weights[0].target];
    input.oninput = () => {
      setAll(input.valueAsNumber);
      stage.redraw();
    };
    setAll(read());
    return {
      label: element("label", { title: name }, element("span", "", name), input),
      update: () => (input.valueAsNumber = read()),
    };
  });
  byId("morphs").replaceChildren(...rows.map(({ label }) => label));
  byId("morph-section").hidden = rows.length === 0;
  return () => rows.forEach(({ update }) => update());
}

/** Absent at rest. */
const clipOf = ({ clips }: ShownScene): AnimationClip | undefined =>
  clips[Number.parseInt(clipChoice.value)];

/** `share` is of the clip's duration. */
function pose(scene: ShownScene, share: number) {
  const clip = clipOf(scene);
  if (clip)
    Object.assign(scene.mixer.clipAction(clip).play(), {
      time: share * clip.duration,
      paused: true,
    });
  scene.mixer.update(0);
}

/** Some of the vertices at several times, for the camera to keep in view. */
function reachOf(scene: ShownScene) {
  const times = 12;
  const points = Array.from({ length: times }, (_, i) => {
    pose(scene, i / (times - 1));
    return pointsOf(scene.model, 3000);
  }).flat();
  return points.length > 0 ? points : undefined;
}

/** What is on the stage now. A clip that is playing goes on, with a result that has just come. */
let shown: { scenes: ShownScene[]; stage: Stage; updateMorphs(): void } | undefined;

const duration = () => clipOf(shown!.scenes[0])?.duration ?? 0;

function showTime() {
  const { scenes, stage, updateMorphs } = shown!;
  for (const scene of scenes) pose(scene, slider.valueAsNumber);
  const seconds = `${(slider.valueAsNumber * duration()).toFixed(2)} of ${duration().toFixed(2)} s`;
  byId("seconds").textContent = clipChoice.value ? seconds : "";
  updateMorphs();
  stage.redraw();
}

function startClip() {
  const { scenes, stage } = shown!;
  for (const { mixer } of scenes) mixer.stopAllAction();
  stage.setReach(clipChoice.value ? reachOf(scenes[0]) : undefined);
  if (!clipChoice.value) player.pause();
  showTime();
}

function leaveRest() {
  if (clipChoice.value) return;
  clipChoice.value = "0";
  startClip();
}

clipChoice.oninput = () => {
  slider.value = "0";
  startClip();
};
slider.oninput = () => {
  player.pause();
  leaveRest();
  showTime();
};
player.follow(leaveRest, (seconds) => {
  slider.valueAsNumber = duration() > 0 ? (slider.valueAsNumber + seconds / duration()) % 1 : 0;
  showTime();
  return duration() > 0;
});

export function offerMotion(scenes: ShownScene[], stage: Stage) {
  const { clips } = scenes[0];
  if (shown?.scenes[0] !== scenes[0]) {
    fillSelect("clip", [
      ["", "At rest"],
      ...clips.map(({ name }, i): [string, string] => [String(i), name]),
    ]);
    slider.value = "0";
  }
  byId("clip-section").hidden = clips.length === 0;
  shown = { scenes, stage, updateMorphs: offerMorphs(scenes, stage) };
  if (clipChoice.value) startClip();
  else showTime();
}

/** The other views show the mesh at rest. */
export function leaveMotion() {
  player.pause();
  shown?.stage.setReach();
}
