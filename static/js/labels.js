// Finds room for the graph's labels. As on a map, they keep their size, and one without room is left out.

const GAP = 2;
const FROM_DOT = 7;
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [0.8, 0.8], [-0.8, 0.8], [0.8, -0.8], [-0.8, -0.8]];

export const boxAround = ({ x, y }, { width, height }) => ({ left: x - width / 2, top: y - height / 2, width, height });

const overlap = (one, other) =>
  one.left < other.left + other.width + GAP && other.left < one.left + one.width + GAP &&
  one.top < other.top + other.height + GAP && other.top < one.top + one.height + GAP;

// The boxes beside a dot in which its label may stand. Above and below, it slides to stay in the frame.
export function boxesBeside(dot, size, frame) {
  return SIDES.map(([right, down]) => {
    const x = dot.x + right * (size.width / 2 + FROM_DOT);
    const y = dot.y + Math.sign(down) * (size.height / 2 + FROM_DOT);
    const box = boxAround({ x, y }, size);
    if (!right) box.left = Math.max(GAP, Math.min(box.left, frame.width - size.width - GAP));
    return box;
  });
}

export class Room {
  constructor(frame) {
    this.frame = frame;
    this.taken = [];
  }

  isFree(box) {
    const { width, height } = this.frame;
    const inFrame = box.left >= 0 && box.top >= 0 && box.left + box.width <= width && box.top + box.height <= height;
    return inFrame && !this.taken.some((other) => overlap(box, other));
  }

  // Take the first free box among those that cover the fewest of `spared`, and return it.
  take(boxes, spared = []) {
    const free = boxes.filter((box) => this.isFree(box));
    const covered = free.map((box) => spared.filter((other) => overlap(box, other)).length);
    const best = free[covered.indexOf(Math.min(...covered))];
    if (best) this.taken.push(best);
    return best;
  }
}
