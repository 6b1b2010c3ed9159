// Plays what page.py packed, on a 2D canvas, so that it needs no WebGL.
const element = (id) => document.getElementById(id);
const replay = JSON.parse(element("replay").textContent);
const { look } = replay;
const [start, end, frames] = replay.times;
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const css = (color, light = 1, opacity = color[3] ?? 1) =>
  `rgba(${[0, 1, 2].map((n) => Math.round(255 * color[n] * light))},${opacity})`;
const groups = (values, size) =>
  Array.from({ length: values.length / size }, (_, n) => values.slice(n * size, (n + 1) * size));
const cast = ([x, y, z]) => [x - (y * look.light[0]) / look.light[1], 0, z - (y * look.light[2]) / look.light[1]];

// Gives a function from a frame's number, whole or not, to its row.
async function unpack({ quantum, columns, data }) {
  const packed = new Blob([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = bytes.length / 4;
  const values = new Int32Array(count);
  for (let n = 0; n < count; n++) {
    const word = bytes[n] | (bytes[count + n] << 8) | (bytes[2 * count + n] << 16) | (bytes[3 * count + n] << 24);
    values[n] = ((word >>> 1) ^ -(word & 1)) + (n % frames ? values[n - 1] : 0);
  }
  return (frame) => {
    const before = Math.floor(frame), after = Math.min(before + 1, frames - 1), share = frame - before;
    return columns.map((c) => quantum * (values[c * frames + before] * (1 - share) + values[c * frames + after] * share));
  };
}

const series = {};
for (const [name, packed] of Object.entries(replay.series)) series[name] = await unpack(packed);
const trails = Array.from({ length: frames }, (_, frame) => groups(series.lanes(frame), 5));

const [firstRight, , firstAhead] = replay.camera.axes;
const state = {
  time: start, playing: true, speed: replay.speed, zoom: 1, gridStep: 1,
  yaw: Math.atan2(-firstRight[2], firstRight[0]), pitch: Math.asin(clamp(-firstAhead[1], -1, 1)),
};

function lensAt(frame) {
  const [x, y, z, fitted] = series.view(frame);
  const { width, height } = canvas;
  const size = (fitted * Math.max(1, (1.5 * height) / width)) / state.zoom;
  const [sinY, cosY, sinP, cosP] = [state.yaw, state.pitch].flatMap((a) => [Math.sin(a), Math.cos(a)]);
  const axes = [[cosY, 0, -sinY], [-sinY * sinP, cosP, -cosY * sinP], [-sinY * cosP, -sinP, -cosY * cosP]];
  const distance = size * replay.camera.setback, focal = (height / 2) * replay.camera.setback;
  const eye = minus([x, y, z], axes[2].map((part) => part * distance));
  if (!(size / state.gridStep > 1.6 && size / state.gridStep < 7)) {
    const decade = 10 ** Math.floor(Math.log10(size / 2.2));
    state.gridStep = decade * [5, 2, 1].find((m) => m * decade <= size / 2.19);
  }
  const project = (point) => {
    const [right, up, depth] = axes.map((axis) => dot(axis, minus(point, eye)));
    const scale = focal / depth;
    return { x: width / 2 + right * scale, y: height / 2 - up * scale, depth, scale, seen: depth > distance / 20 };
  };
  return { x, z, size, eye, project, sinP, hair: height / 720 };
}

function path(spots) {
  pen.beginPath();
  for (const spot of spots) if (spot.seen) pen.lineTo(spot.x, spot.y);
}

function line(spots, width, style) {
  path(spots);
  Object.assign(pen, { lineWidth: width, strokeStyle: style });
  pen.stroke();
}

function label(words, spot, style, lens, align) {
  Object.assign(pen, { fillStyle: style, textAlign: align, font: `${Math.max(14 * lens.hair, 12)}px system-ui` });
  const room = align === "left" ? canvas.width - pen.measureText(words).width - 6 : Infinity;
  if (spot.seen) pen.fillText(words, Math.min(spot.x, room), spot.y);
}

function drawGround(lens) {
  const reach = look.fade * lens.size, step = state.gridStep;
  pen.fillStyle = css(look.floor);
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const shares = Array.from({ length: 21 }, (_, n) => (n / 10 - 1) * reach);
  for (const [middle, point] of [[lens.x, (a, b) => [a, 0, lens.z + b]], [lens.z, (a, b) => [lens.x + b, 0, a]]]) {
    for (let n = Math.ceil((middle - reach) / step); n * step < middle + reach; n++) {
      line(shares.map((b) => lens.project(point(n * step, b))), lens.hair, css(look.grid, 1, n % 5 ? 0.22 : 0.55));
    }
  }
  for (const edge of replay.laneEdges) {
    line(shares.map((b) => lens.project([Math.max(lens.x + b, 0), 0, edge])), 1.5 * lens.hair, "#f2f5fa80");
  }
  // The pool of light is an ellipse on the screen, and its far half is the shorter.
  const middle = lens.project([lens.x, 0, lens.z]);
  const far = lens.project([lens.x - Math.sin(state.yaw) * reach, 0, lens.z - Math.cos(state.yaw) * reach]);
  const across = reach * middle.scale, up = Math.max(middle.y - far.y, 1);
  for (const [radius, top] of [[up, -1e3], [Math.max(across * lens.sinP, 3 * up), 0]]) {
    const fade = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
    for (let n = 0; n <= 10; n++) fade.addColorStop(n / 10, css(look.backdrop, 1, 1 - (1 - (n / 10) ** 2) ** 2));
    pen.setTransform(across, 0, 0, radius, middle.x, Math.round(middle.y));
    pen.fillStyle = fade;
    pen.fillRect(-10, top, 20, 1e3);
  }
  pen.resetTransform();
  const side = replay.laneEdges.at(-1) ?? lens.z + 0.72 * lens.size;
  for (let n = Math.max(Math.ceil((lens.x - 0.6 * reach) / step / 5), 0); replay.ruler && 5 * n * step < lens.x + 0.6 * reach; n++) {
    const spot = lens.project([5 * n * step, 0, side]);
    if (spot.y < 0.9 * canvas.height) label(`${+(5 * n * step).toPrecision(6)} m`, spot, "#a8b5cc", lens, "center");
  }
}

function drawRod([first, second], radius, color) {
  const size = Math.max((radius * (first.scale + second.scale)) / 2, 0.6);
  if (Math.hypot(first.x - second.x, first.y - second.y) < 0.01) {
    const shade = pen.createRadialGradient(first.x - size / 3, first.y - size / 2.2, 0, first.x, first.y, size);
    for (const [place, light] of [[0, 1.5], [0.35, 0.98], [1, 0.5]]) shade.addColorStop(place, css(color, light));
    pen.beginPath();
    pen.arc(first.x, first.y, size, 0, 2 * Math.PI);
    pen.fillStyle = shade;
    pen.fill();
  } else {
    line([first, second], 2 * size, css(color, 0.55));
    line([first, second].map((spot) => ({ ...spot, y: spot.y - size / 4 })), 1.2 * size, css(color, 0.98));
  }
}

// A triangle repeats its third corner. Its last edge has no outline, only enough colour to close the seam.
function drawFace(spots, color, light) {
  path(spots);
  pen.fillStyle = css(color, light);
  pen.fill();
  const triangle = spots[2].x === spots[3].x && spots[2].y === spots[3].y;
  if (triangle) line([spots[2], spots[0]], 1, pen.fillStyle);
  line(triangle ? spots : [...spots, spots[0]], 1, css(color, 0.6 * light));
}

// As one shape, so that overlaps are no darker and neighbours leave no seams.
function drawShadows(outlines) {
  pen.beginPath();
  for (const spots of outlines.filter((spots) => spots.every((spot) => spot.seen))) {
    spots.forEach(({ x, y }, n) => (n ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  }
  pen.fillStyle = css(look.shadow);
  pen.fill();
}

function draw() {
  const ratio = Math.min(devicePixelRatio, 2);
  Object.assign(canvas, { width: Math.round(innerWidth * ratio), height: Math.round(innerHeight * ratio) });
  Object.assign(pen, { lineCap: "round", lineJoin: "round" });
  const frame = state.time >= end ? frames - 1 : Math.min((state.time - start) / replay.interval, frames - 1);
  const lens = lensAt(frame), lanes = groups(series.lanes(frame), 5);
  drawGround(lens);

  const standing = [], shadows = [];
  const quadColors = groups(series.quadColors(frame), 3), rodColors = groups(series.rodColors(frame), 3);
  groups(series.quads(frame), 12).forEach((quad, n) => {
    const corners = groups(quad, 3), spots = corners.map(lens.project);
    if (n < replay.tiles) {
      path(spots);
      pen.fillStyle = css(quadColors[n]);
      return pen.fill();
    }
    const normal = cross(minus(corners[1], corners[0]), minus(corners[3], corners[0]));
    if (dot(normal, look.light) > 0) shadows.push(corners.map(cast).map(lens.project));
    if (dot(normal, minus(lens.eye, corners[0])) > 0) {
      const light = 0.62 + (0.1 * normal[1] + 0.36 * dot(normal, look.light)) / Math.hypot(...normal); // as in scene.py
      standing.push([(spots[0].depth + spots[2].depth) / 2, () => drawFace(spots, quadColors[n], light)]);
    }
  });
  drawShadows(shadows);
  replay.lanes.forEach(({ color }, n) => {
    const trail = [...trails.slice(0, frame + 1).map((centers) => centers[n]), lanes[n]];
    line(trail.map(([x, , z]) => lens.project([x, 0, z])), 2.5 * lens.hair, css(color));
  });
  groups(series.rods(frame), 7).forEach((rod, n) => {
    const ends = groups(rod.slice(0, 6), 3), spots = ends.map(lens.project), radius = rod[6];
    if (!radius || !spots.every((spot) => spot.seen)) return;
    const shadow = ends.map(cast).map(lens.project);
    shadow[1].x += 0.01; // a line of no length is not drawn
    line(shadow, radius * shadow[0].scale * (1 + lens.sinP), css(look.shadow, 1, 0.5));
    // Links end inside spheres, so a sphere counts as nearer than they are.
    const depth = spots[0].depth === spots[1].depth ? spots[0].depth - radius : Math.max(spots[0].depth, spots[1].depth);
    standing.push([depth, () => drawRod(spots, radius, rodColors[n])]);
  });
  for (const [, paint] of standing.sort((a, b) => b[0] - a[0])) paint();
  if (lanes.length > 1) {
    replay.lanes.forEach(({ name, color }, n) => {
      const [, , z, distance, front] = lanes[n];
      label(`${name}  ${distance.toFixed(1)} m`, lens.project([front + 0.05 * lens.size, 0, z]), css(color), lens, "left");
    });
  }

  const ended = state.time >= end;
  element("distance").textContent = `${Math.max(...lanes.map((lane) => lane[3])).toFixed(1)} m`;
  element("scale").textContent = `grid ${+state.gridStep.toPrecision(1)} m`;
  element("clock").textContent = `${state.time.toFixed(1)} s`;
  element("timeline").value = state.time;
  element("play").textContent = state.playing && !ended ? "Pause" : "Play";
  element("verdict").textContent = [replay.trouble, ...(ended ? replay.verdicts : [])].filter(Boolean).join("\n");
}

// Frames are asked for only while something changes.
let asked = false, drawnAt = null;
function refresh() {
  if (asked) return;
  asked = true;
  requestAnimationFrame((now) => {
    const elapsed = drawnAt === null ? 0 : Math.min((now - drawnAt) / 1000, 0.2);
    if (state.playing) state.time = Math.min(state.time + elapsed * state.speed, end);
    draw();
    asked = false;
    drawnAt = state.playing && state.time < end ? now : null;
    if (drawnAt !== null) refresh();
  });
}

function on(target, event, change, options) {
  target.addEventListener(event, (happening) => { change(happening); refresh(); }, options);
}

function playOrPause() {
  state.playing = state.time >= end || !state.playing;
  if (state.time >= end) state.time = start;
}

const zoomBy = (factor) => { state.zoom = clamp(state.zoom * factor, 0.05, 20); };
const fingers = new Map();
on(canvas, "pointerdown", (event) => { canvas.setPointerCapture(event.pointerId); fingers.set(event.pointerId, event); });
for (const ending of ["pointerup", "pointercancel"]) on(canvas, ending, (event) => fingers.delete(event.pointerId));
on(canvas, "pointermove", (event) => {
  const before = fingers.get(event.pointerId);
  if (!before) return;
  const other = [...fingers.values()].find((finger) => finger !== before);
  const gap = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) + 1;
  if (other) zoomBy(gap(event) / gap(before));
  else {
    state.yaw -= (4 * (event.clientX - before.clientX)) / innerHeight;
    state.pitch = clamp(state.pitch + (3 * (event.clientY - before.clientY)) / innerHeight, 0.05, Math.PI / 2);
  }
  fingers.set(event.pointerId, event);
});
on(canvas, "wheel", (event) => { event.preventDefault(); zoomBy(1.12 ** -Math.sign(event.deltaY)); }, { passive: false });
on(element("play"), "click", playOrPause);
on(element("timeline"), "input", (event) => {
  Object.assign(state, { time: +event.target.value > end - 1e-6 ? end : +event.target.value, playing: false });
});
on(element("speed"), "change", (event) => { state.speed = +event.target.value; });
on(window, "keydown", (event) => { if (event.key === " " && event.target === document.body) playOrPause(); });
on(window, "resize", () => {});

for (const speed of [...new Set([0.25, 0.5, 1, 2, 4, 8, replay.speed])].sort((a, b) => a - b)) {
  element("speed").add(new Option(`${speed}×`, speed, false, speed === replay.speed));
}
Object.assign(element("timeline"), { min: start, max: end });
element("name").textContent = replay.name;
element("details").textContent = replay.details;
refresh();
