// Turns dragging, pinching, the wheel and keys on an element into calls of `pan`, `zoom` and `fit`.

const STEP = 1.5;
const KEY_STEP = 60; // Pixels.
const DRAG_AFTER = 6; // Pixels. A shorter move is a click.
const MOVES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// Returns a function that acts as a key does, for buttons.
export function followGestures(stage, { pan, zoom, fit }) {
  const pointers = new Map();
  let travelled = 0;

  function inStage({ clientX, clientY }) {
    const { left, top } = stage.getBoundingClientRect();
    return { x: clientX - left - stage.clientLeft, y: clientY - top - stage.clientTop };
  }

  function drag(event) {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const now = inStage(event);
    const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
    if (travelled + distance(now, last) < DRAG_AFTER) return;
    travelled += distance(now, last);
    pointers.set(event.pointerId, now);
    stage.classList.add("dragging");
    const other = [...pointers.values()].find((pointer) => pointer !== now);
    pan((now.x - last.x) / pointers.size, (now.y - last.y) / pointers.size);
    if (!other) return;
    const between = { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 };
    zoom((distance(now, other) || 1) / (distance(last, other) || 1), between);
  }

  function release(event) {
    pointers.delete(event.pointerId);
    if (!pointers.size) stage.classList.remove("dragging");
  }

  function press(key) {
    const middle = { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
    if (key in MOVES) pan(...MOVES[key].map((sign) => sign * KEY_STEP));
    else if (["+", "=", "-"].includes(key)) zoom(key === "-" ? 1 / STEP : STEP, middle);
    else if (key === "0") fit();
    else return false;
    return true;
  }

  stage.addEventListener("pointerdown", (event) => {
    if (!pointers.size) travelled = 0;
    if (event.button === 0) pointers.set(event.pointerId, inStage(event));
  });
  addEventListener("pointermove", drag);
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);
  stage.addEventListener("click", (event) => event.detail && travelled && event.preventDefault(), true);
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A trackpad's pinch comes as small turns of the wheel with Ctrl.
    const turns = event.deltaY / (event.ctrlKey ? 30 : 120);
    zoom(STEP ** -Math.max(-1, Math.min(1, turns)), inStage(event));
  });
  stage.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event.key)) event.preventDefault();
  });
  return press;
}
