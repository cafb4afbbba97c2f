// Answers the page from a recording, as the server would from a run.

// What goes further than this between two frames has not gone in a straight line.
const LONGEST_GLIDE = 150_000;
const MOST_CHUNKS_KEPT = 3;

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function patched(old, changes) {
  if (Array.isArray(changes)) return changes[0];
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, change] of Object.entries(changes)) copy[key] = patched(old[key], change);
  return copy;
}

const [opening, ...packedChunks] = JSON.parse(document.getElementById("recording").textContent);
const recording = await unpacked(opening);
const { times, framesPerChunk } = recording;
const [first, last] = [times[0], times.at(-1)];
const chunks = new Map();
const player = { now: first, askedAt: 0, isPlaying: false, speed: recording.speed, row: -1, version: 0 };

async function frameAt(row) {
  const number = Math.floor(row / framesPerChunk);
  if (!chunks.has(number)) {
    let frame;
    chunks.set(number, unpacked(packedChunks[number]).then((all) => all.map((changes) => (frame = patched(frame, changes)))));
    if (chunks.size > MOST_CHUNKS_KEPT) chunks.delete(chunks.keys().next().value);
  }
  return (await chunks.get(number))[row % framesPerChunk];
}

const rowAt = (time) => times.findLastIndex((each) => each <= time);

function between(map, next, share) {
  const rows = new Map(next.version === map.version ? next.ids.map((id, row) => [id, row]) : []);
  return map.ids.flatMap((id, row) => {
    const [x, y] = map.points.slice(2 * row, 2 * row + 2);
    const [toX, toY] = rows.has(id) ? next.points.slice(2 * rows.get(id), 2 * rows.get(id) + 2) : [x, y];
    return Math.hypot(toX - x, toY - y) > LONGEST_GLIDE ? [x, y] : [x + (toX - x) * share, y + (toY - y) * share];
  });
}

function advance() {
  const seconds = Math.min(performance.now() - player.askedAt, 500) / 1000;
  player.askedAt = performance.now();
  // At full speed, the whole recording takes 20 seconds.
  const rate = player.speed ? player.speed / recording.secondsPerUnit : (last - first) / 20;
  if (player.isPlaying) player.now = Math.min(player.now + rate * seconds, last);
  player.isPlaying &&= player.now < last;
}

const ANSWERS = {
  settings: () => recording.settings,
  diagram: () => recording.diagram,
  map: () => recording.maps[player.version],

  async frame() {
    advance();
    const { now, isPlaying, speed } = player;
    const row = rowAt(now);
    const frame = { ...(await frameAt(row)), now, speed, run: 1, state: isPlaying ? "playing" : "paused" };
    frame.hasDiagram = Boolean(recording.diagram.svg);
    frame.progress = (now - first) / (last - first || 1);
    if (frame.map) {
      const next = (await frameAt(Math.min(row + 1, times.length - 1))).map ?? frame.map;
      const points = between(frame.map, next, (now - times[row]) / (times[row + 1] - times[row]) || 0);
      const signals = row === player.row ? [] : frame.map.signals;
      frame.map = { ...frame.map, points, signals, ahead: frame.map.ids.map(() => 0) };
      player.version = frame.map.version;
    }
    player.row = row;
    return frame;
  },

  figures({ path, withLanes }) {
    const [, headline] = recording.headlines.findLast(([time]) => time <= player.now);
    const found = (parts) => (Object.hasOwn(parts, path) ? parts[path] : null);
    const none = { label: path, about: "It reports no figures.", totals: [], estimates: [], charts: [] };
    const figures = path === undefined ? recording.overview : ((withLanes && found(recording.lanes)) || found(recording.details));
    return { ...(figures ?? none), headline, at: recording.figuresAt };
  },

  command({ action, value }) {
    advance();
    if (action === "speed") player.speed = value;
    else if (action === "seek") player.now = first + (last - first) * value;
    else player.isPlaying = action === "play";
    if (action === "step") player.now = times[rowAt(player.now) + 1] ?? last;
    if (action === "play" && player.now >= last) player.now = first;
    return {};
  },
};

export const ask = async (name, body) => ANSWERS[name](body);
