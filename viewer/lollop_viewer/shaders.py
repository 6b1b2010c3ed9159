"""The OpenGL renderer's programs in GLSL 1.20, each a vertex shader and a fragment shader.

Round shapes are flat quads whose shaders work out the curve, so that their edges are smooth without
multisampling, which software rendering cannot afford. Each input has a declaration of its own,
since vispy finds only the first.
"""

# Depth is most precise at the camera's target, and has no far limit.
_DEPTH = """
uniform vec2 u_focus;  // the target's distance, and the view's size
float depth_of(float distance) {
    float beyond = (distance - u_focus.x) / (2.0 * u_focus.y);
    return 0.5 + 0.5 * beyond / (1.0 + abs(beyond));
}
"""

_PROJECT = """
uniform vec3 u_projection;  // the scale of x and of y, and the nearest depth
vec4 project(vec3 p) { return vec4(p.xy * u_projection.xy, p.z - 2.0 * u_projection.z, p.z); }
"""

_PIXEL = """
uniform vec2 u_pixels;
vec4 at_pixel(vec2 pixel) { return vec4((2.0 * pixel / u_pixels - 1.0) * vec2(1, -1), 0.0, 1.0); }
"""

GROUND = (
    """
attribute vec2 a_corner;
attribute vec3 a_ray;
varying vec3 v_ray;
void main() { v_ray = a_ray; gl_Position = vec4(a_corner, 0.0, 1.0); }
""",
    """
uniform vec3 u_eye;  // in grid steps
uniform vec3 u_pool;  // the pool of light: x, z and 1 / radius
uniform vec3 u_backdrop;
uniform vec3 u_floor;
uniform vec3 u_grid;
varying vec3 v_ray;
float coverage(vec2 place, vec2 pixel) {
    vec2 cover = 1.0 - min(abs(fract(place + 0.5) - 0.5) / pixel, 1.0);
    cover *= clamp(1.0 - 4.0 * pixel, 0.0, 1.0);  // lines too dense to tell apart fade out
    return max(cover.x, cover.y);
}
void main() {
    vec2 place = u_eye.xz + v_ray.xz * (u_eye.y / max(-v_ray.y, 1e-5));
    vec2 pixel = fwidth(place) * 1.1 + 1e-6;
    float line = max(0.22 * coverage(place, pixel), 0.55 * coverage(place / 5.0, pixel / 4.0));
    vec2 away = (place - u_pool.xy) * u_pool.z;
    float lit = max(1.0 - dot(away, away), 0.0);
    gl_FragColor = vec4(mix(u_backdrop, mix(u_floor, u_grid, line), lit * lit), 1.0);
}
""",
)

STROKES = (
    _PROJECT
    + """
attribute vec3 a_camera;
attribute vec3 a_shape;  // a half length, a radius and a blur
attribute vec2 a_local;  // along and across, from its middle
attribute vec4 a_color;
varying vec2 v_local;
varying vec3 v_shape;
varying vec4 v_color;
void main() {
    v_local = a_local; v_shape = a_shape; v_color = a_color; gl_Position = project(a_camera);
}
""",
    """
varying vec2 v_local;
varying vec3 v_shape;
varying vec4 v_color;
void main() {
    float away = length(vec2(max(abs(v_local.x) - v_shape.x, 0.0), v_local.y));
    float blur = v_shape.z + 0.6 * fwidth(v_local.y);
    float cover = 1.0 - smoothstep(v_shape.y - blur, v_shape.y + blur, away);
    gl_FragColor = vec4(v_color.rgb, v_color.a * cover * min(2.0 * v_shape.y / blur, 1.0));
}
""",
)

QUADS = (
    _PROJECT
    + """
attribute vec3 a_camera;
attribute vec2 a_local;  // from -1 to 1
attribute vec4 a_color;
varying vec3 v_local;
varying vec4 v_color;
void main() {
    v_local = vec3(a_local, a_camera.z); v_color = a_color; gl_Position = project(a_camera);
}
""",
    _DEPTH
    + """
uniform float u_rim;  // how much the edges darken
varying vec3 v_local;
varying vec4 v_color;
void main() {
    vec2 inward = (1.0 - abs(v_local.xy)) / fwidth(v_local.xy);
    float inside = smoothstep(0.0, 1.6, min(inward.x, inward.y));
    gl_FragColor = vec4(v_color.rgb * (1.0 - u_rim * (1.0 - inside)), v_color.a);
    gl_FragDepth = depth_of(v_local.z);
}
""",
)

RODS = (
    _PIXEL
    + """
attribute vec2 a_corner;
attribute vec4 a_ends;  // both ends, in pixels
attribute vec4 a_sizes;  // their radii in pixels, and their depths
attribute vec3 a_color;
varying vec4 v_local, v_sizes;  // along and across from the first end, and the direction
varying vec4 v_color;  // rgb, then the rod's length
void main() {
    vec2 span = a_ends.zw - a_ends.xy;
    float extent = max(length(span), 1e-3);
    vec2 along = extent > 1e-3 ? span / extent : vec2(1.0, 0.0);
    vec2 local = a_corner * (max(a_sizes.x, a_sizes.y) + 1.0);
    local.x += max(a_corner.x, 0.0) * extent;
    v_local = vec4(local, along);
    v_sizes = a_sizes;
    v_color = vec4(a_color, extent);
    gl_Position = at_pixel(a_ends.xy + local.x * along + local.y * vec2(-along.y, along.x));
}
""",
    _DEPTH
    + """
uniform float u_focal;
uniform vec3 u_light;  // directions, with x right, y down and z to the eye
uniform vec3 u_sky;
varying vec4 v_local, v_sizes, v_color;
void main() {
    float share = clamp(v_local.x / v_color.w, 0.0, 1.0);
    float radius = mix(v_sizes.x, v_sizes.y, share);
    vec2 off = vec2(v_local.x - share * v_color.w, v_local.y);
    float away = length(off);
    float cover = clamp(radius - away + 0.5, 0.0, 1.0);
    if (cover < 0.02) discard;
    off = (off.x * v_local.zw + off.y * vec2(-v_local.w, v_local.z)) / max(radius + 0.3, away);
    vec3 normal = vec3(off, sqrt(max(1.0 - dot(off, off), 0.0)));
    float diffuse = 0.5 + 0.5 * dot(normal, u_light);
    float gloss = pow(max(dot(normal, normalize(u_light + vec3(0, 0, 1))), 0.0), 36.0);
    vec3 color = v_color.rgb * (0.27 + 0.04 * dot(normal, u_sky) + 0.14 * normal.z
        + 0.68 * diffuse * diffuse);
    color += 0.38 * gloss + vec3(0.10, 0.14, 0.22) * pow(1.0 - normal.z, 2.0);
    float depth = 1.0 / mix(1.0 / v_sizes.z, 1.0 / v_sizes.w, share);
    // Distant parts are slightly darker, which makes a tangle easier to read.
    color *= 1.0 - 0.2 * clamp((depth - u_focus.x) / u_focus.y + 0.1, 0.0, 1.0);
    gl_FragColor = vec4(color, cover);
    gl_FragDepth = depth_of(depth * (1.0 - normal.z * radius / u_focal));
}
""",
)

SPRITES = (
    _PIXEL
    + """
attribute vec2 a_pixel;
attribute vec2 a_texel;
attribute vec4 a_color;
varying vec2 v_texel;
varying vec4 v_color;
void main() { v_texel = a_texel; v_color = a_color; gl_Position = at_pixel(a_pixel); }
""",
    """
uniform sampler2D u_masks;
varying vec2 v_texel;
varying vec4 v_color;
void main() { gl_FragColor = vec4(v_color.rgb, v_color.a * texture2D(u_masks, v_texel).r); }
""",
)
