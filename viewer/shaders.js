import { rowLength } from "./gpu.js";
import { stepsPerUnit } from "./space.js";

const shaderStart = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
`;

const vertexStart = `${shaderStart}
uniform highp usampler2D triangles;
uniform highp isampler2D positions;
uniform ivec3 pivot;
uniform vec3 eyeToPivot;
uniform mat3 rotation;
uniform vec4 lens;
out vec3 seen;
out vec3 weights;

ivec2 texel(int item) { return ivec2(item % ${rowLength}, item / ${rowLength}); }

// Places this corner, and returns where its vertex is in the tables.
ivec2 placeCorner() {
  weights = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
  uvec3 corners = texelFetch(triangles, texel(gl_VertexID / 3), 0).xyz * uvec3(weights);
  ivec2 vertex = texel(int(corners.x + corners.y + corners.z));
  vec3 fromPivot = vec3(texelFetch(positions, vertex, 0).xyz - pivot) / ${stepsPerUnit}.0;
  seen = rotation * (fromPivot + eyeToPivot);
  gl_Position = vec4(seen.xy * lens.xy, seen.z * lens.z + lens.w, -seen.z);
  return vertex;
}
`;

const fragmentStart = `${shaderStart}
uniform bool hasWireframe;
uniform float pixelRatio;
in vec3 seen;
in vec3 weights;
out vec4 result;

vec3 direction(vec3 v) { return v / max(length(v), 1e-18); }

vec3 faceNormal() { return cross(direction(dFdx(seen)), direction(dFdy(seen))); }

// A face that looks at the viewer shows its own colour.
float light(vec3 normal) { return 0.42 + 0.58 * abs(direction(normal).z); }

// 1 on an edge. Edges fade on triangles so small that nothing else would show.
float edge() {
  vec3 perPixel = fwidth(weights) * pixelRatio + 1e-9;
  vec3 pixels = weights / perPixel;
  float size = 3.0 / (perPixel.x + perPixel.y + perPixel.z);
  float nearness = 1.0 - smoothstep(0.25, 0.95, min(pixels.x, min(pixels.y, pixels.z)));
  return nearness * mix(0.3, 1.0, smoothstep(1.0, 6.0, size));
}

vec3 wired(vec3 color, float onEdge) {
  vec3 ink = dot(color, vec3(1.0)) < 0.45 ? vec3(0.7) : color * 0.2;
  return hasWireframe ? mix(color, ink, 0.85 * onEdge) : color;
}
`;

/** A colour for each triangle. Those with an alpha under 1 are drawn apart, with an outline. */
export const paintedShaders = {
  vertex: `${vertexStart}
uniform sampler2D paint;
uniform bool drawsSheer;
uniform bool isGhost;
out vec4 color;

void main() {
  placeCorner();
  color = texelFetch(paint, texel(gl_VertexID / 3), 0);
  if (isGhost) color = vec4(0.6, 0.66, 0.78, 0.06);
  if ((color.a < 1.0) != drawsSheer) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}`,
  fragment: `${fragmentStart}
uniform bool drawsSheer;
uniform bool isGhost;
in vec4 color;

void main() {
  float onEdge = edge();
  vec3 lit = color.rgb * light(faceNormal());
  if (isGhost) result = vec4(lit, color.a + (hasWireframe ? 0.1 * onEdge : 0.0));
  else if (drawsSheer) result = mix(vec4(lit, color.a), vec4(color.rgb, 1.0), onEdge);
  else result = vec4(wired(lit, onEdge), 1.0);
}`,
};

export const texturedShaders = {
  vertex: `${vertexStart}
uniform sampler2D normals, uvs, colors;
uniform bool hasNormals, hasUvs, hasColors;
out vec3 normal;
// Within the triangle even on its rim, so that an atlas does not bleed.
centroid out vec2 uv;
out vec4 vertexColor;

void main() {
  ivec2 vertex = placeCorner();
  normal = hasNormals ? rotation * texelFetch(normals, vertex, 0).xyz : vec3(0.0);
  uv = hasUvs ? texelFetch(uvs, vertex, 0).xy : vec2(0.0);
  vertexColor = hasColors ? texelFetch(colors, vertex, 0) : vec4(1.0);
}`,
  fragment: `${fragmentStart}
uniform sampler2D baseMap, emissiveMap, opacityMap;
uniform vec4 baseMapPlace, emissiveMapPlace, opacityMapPlace;
uniform vec4 baseColor;
uniform vec3 emissive;
uniform bool hasLinearColors, isUnlit, isMarked, blends;
uniform float cutoff;
in vec3 normal;
centroid in vec2 uv;
in vec4 vertexColor;

// An image's first row is its top.
vec4 look(sampler2D map, vec4 place) {
  vec2 at = uv * place.xy + place.zw;
  return texture(map, vec2(at.x, 1.0 - at.y));
}

vec3 shown(vec3 color) { return hasLinearColors ? pow(max(color, 0.0), vec3(1.0 / 2.2)) : color; }

void main() {
  float onEdge = edge();
  vec3 ownNormal = faceNormal();
  vec4 tint = baseColor * vertexColor;
  vec4 color = vec4(shown(tint.rgb), tint.a) * look(baseMap, baseMapPlace);
  vec4 opacity = look(opacityMap, opacityMapPlace);
  vec3 glow = shown(emissive) * look(emissiveMap, emissiveMapPlace).rgb;
  color.a *= opacity.r * opacity.a;
  if (color.a < cutoff) discard;
  if (!isUnlit) color.rgb *= pow(light(dot(normal, normal) > 1e-6 ? normal : ownNormal), 0.75);
  color.rgb += glow;
  if (isMarked) {
    float stripe = step(0.5, fract((gl_FragCoord.x + gl_FragCoord.y) / (12.0 * pixelRatio)));
    color.rgb = vec3(0.9, 0.1, 0.75) * light(ownNormal) * (1.0 - 0.25 * stripe);
  }
  result = vec4(wired(color.rgb, onEdge), blends ? color.a : 1.0);
}`,
};
