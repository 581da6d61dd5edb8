// A colour for each triangle, which no material of three.js has. The light is that of `view`'s PNG.

import { DoubleSide, type IUniform, ShaderMaterial } from "three";

export const rowLength = 4096;

const vertexShader = `
uniform sampler2D paint;
uniform int drawn;
varying vec3 seen, weights;
varying vec4 color;

void main() {
  int triangle = gl_VertexID / 3;
  weights = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
  color = texelFetch(paint, ivec2(triangle % ${rowLength}, triangle / ${rowLength}), 0);
  if (triangle >= drawn) color = vec4(0.6, 0.66, 0.78, 0.06);
  vec4 placed = vec4(position, 1.0);
  #ifdef USE_INSTANCING
    placed = instanceMatrix * placed;
  #endif
  seen = (modelViewMatrix * placed).xyz;
  gl_Position = projectionMatrix * vec4(seen, 1.0);
  if ((color.a < 1.0) != IS_SHEER) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}`;

const fragmentShader = `
uniform bool hasWireframe;
uniform float pixelRatio;
varying vec3 seen, weights;
varying vec4 color;

vec3 direction(vec3 v) { return v / max(length(v), 1e-18); }

// 1 on an edge. Edges fade on triangles so small that nothing else would show.
float edge() {
  vec3 perPixel = fwidth(weights) * pixelRatio + 1e-9;
  vec3 pixels = weights / perPixel;
  float size = 3.0 / (perPixel.x + perPixel.y + perPixel.z);
  float nearness = 1.0 - smoothstep(0.25, 0.95, min(pixels.x, min(pixels.y, pixels.z)));
  return nearness * mix(0.3, 1.0, smoothstep(1.0, 6.0, size));
}

void main() {
  float onEdge = edge();
  vec3 normal = direction(cross(direction(dFdx(seen)), direction(dFdy(seen))));
  // A face that looks at the viewer shows its own colour.
  vec3 lit = color.rgb * (0.42 + 0.58 * abs(normal.z));
  float wire = hasWireframe ? onEdge : 0.0;
  vec3 ink = dot(lit, vec3(1.0)) < 0.45 ? vec3(0.7) : lit * 0.2;
  if (color.a < 0.1) gl_FragColor = vec4(lit, color.a + 0.1 * wire);
  else if (IS_SHEER) gl_FragColor = mix(vec4(lit, color.a), vec4(color.rgb, 1.0), onEdge);
  else gl_FragColor = vec4(mix(lit, ink, 0.85 * wire), 1.0);
}`;

/** One draws the solid faces. The other draws the sheer ones, and ghosts of those after `drawn`. */
export const paintedMaterials = (uniforms: Record<string, IUniform>) =>
  [false, true].map(
    (isSheer) =>
      new ShaderMaterial({
        uniforms,
        vertexShader,
        fragmentShader,
        defines: { IS_SHEER: String(isSheer) },
        side: DoubleSide,
        transparent: isSheer,
        depthWrite: !isSheer,
      }),
  );
