// Draws the graph's picture at the chosen zoom, and picks out the edges of the node that is pointed at.

import { Room, boxAround, boxesBeside } from "./labels.js";
import { followGestures } from "./panning.js";

const DOT = { width: 10, height: 10 };
const AROUND_A_DOT = { width: 20, height: 20 }; // Other labels keep out of this, so it is clear whose dot it is.
const MARGIN = 48;
const LARGEST_ZOOM = 60;
const MOST_STRETCH = 2;
const ROOM_FOR_AN_EDGE = 2200; // Square pixels. With less, edges are drawn fainter and without heads.
const ALONG_THE_EDGE = [0.5, 0.62, 0.38, 0.74, 0.26];
const BEND = 30;

const sizeOf = (element) => ({ width: element.offsetWidth, height: element.offsetHeight });
const moveTo = (element, x, y) => (element.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`);

function readGraph(stage) {
  const nodes = [...stage.querySelectorAll(".node")].map((element) => ({
    element,
    label: element.firstElementChild,
    size: sizeOf(element.firstElementChild),
    place: { x: Number(element.dataset.x), y: Number(element.dataset.y) },
    targets: new Set(),
    neighbours: new Set(),
  }));
  const edges = [...stage.querySelectorAll(".edge")].map((element) => {
    const { from, to, types } = element.dataset;
    nodes[from].targets.add(nodes[to]);
    nodes[from].neighbours.add(nodes[to]);
    nodes[to].neighbours.add(nodes[from]);
    const label = Object.assign(document.createElement("span"), { className: "edge-label", textContent: types });
    return { element, label, from: nodes[from], to: nodes[to] };
  });
  stage.append(...edges.map((edge) => edge.label));
  for (const edge of edges) edge.size = sizeOf(edge.label);
  for (const edge of edges) edge.label.remove(); // Only those that are shown are in the page.
  return { nodes, edges };
}

// Give each node its `fitted` place, measured from the middle of the frame.
function fitInto(frame, nodes) {
  const axes = [["x", frame.width], ["y", frame.height]].map(([axis, length]) => {
    const values = nodes.map((node) => node.place[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    // A few nodes are not pulled apart to fill a large frame.
    const room = Math.min(length - 2 * Math.min(MARGIN, length / 12), 190 * Math.sqrt(nodes.length));
    return { middle: (least + most) / 2, scale: room / (most - least || 1) };
  });
  const largest = MOST_STRETCH * Math.min(...axes.map(({ scale }) => scale));
  for (const node of nodes) {
    const [x, y] = [node.place.x, node.place.y].map((value, n) => (value - axes[n].middle) * Math.min(axes[n].scale, largest));
    node.fitted = { x, y };
  }
}

// An edge's start, control point and end. Two edges between the same nodes bend apart.
function curveOf({ from, to }) {
  if (from === to) return [{ x: from.x - 6, y: from.y - 4 }, { x: from.x, y: from.y - 70 }, { x: from.x + 6, y: from.y - 6 }];
  const [across, down] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(across, down) || 1;
  const bend = to.targets.has(from) ? Math.min(BEND / length, 0.2) : 0;
  const control = { x: from.x + across / 2 - down * bend, y: from.y + down / 2 + across * bend };
  const short = Math.min(1, DOT.width / 1.4 / (Math.hypot(control.x - to.x, control.y - to.y) || 1));
  return [from, control, { x: to.x + (control.x - to.x) * short, y: to.y + (control.y - to.y) * short }];
}

function pointOn([start, control, end], share) {
  const mix = (axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * control[axis] + share ** 2 * end[axis];
  return { x: mix("x"), y: mix("y") };
}

// The boxes in which an edge's label may stand: on the edge, or else just above or below it.
function boxesOn(curve, size) {
  const points = ALONG_THE_EDGE.map((share) => pointOn(curve, share));
  return [0, -7, 7].flatMap((shift) => points.map(({ x, y }) => boxAround({ x, y: y + shift }, size)));
}

// The places where a node's edges leave it.
function edgeStarts(node) {
  return [...node.neighbours].map(({ x, y }) => {
    const share = 22 / (Math.hypot(x - node.x, y - node.y) || 1);
    return boxAround({ x: node.x + (x - node.x) * share, y: node.y + (y - node.y) * share }, DOT);
  });
}

// The nodes come in the order of their importance, so the first ones get the room.
function labelNodes(room, nodes) {
  const dots = nodes.map((node) => boxAround(node, DOT));
  nodes.forEach((node, n) => {
    // A label must stay under the pointer when its node is picked.
    const kept = node.isPicked && node.offset && { ...node.size, left: node.x + node.offset.x, top: node.y + node.offset.y };
    const beside = () => room.take(boxesBeside(node, node.size, room.frame), [...dots, ...edgeStarts(node)]);
    const box = (kept && room.take([kept])) || ((!n || room.isFree(dots[n])) && beside());
    node.offset = box && { x: box.left - node.x, y: box.top - node.y };
    if (box) room.taken.push(boxAround(node, AROUND_A_DOT));
  });
  room.taken.push(...dots);
}

function enliven(figure) {
  const stage = figure.querySelector(".stage");
  const { nodes, edges } = readGraph(stage);
  const view = { x: 0, y: 0, zoom: 1 };
  let frame, traced, picked, pointerType, isWaiting;

  const isInFrame = ({ x, y }) => x >= 0 && y >= 0 && x <= frame.width && y <= frame.height;

  function draw() {
    isWaiting = false;
    for (const node of nodes) {
      node.x = frame.width / 2 + view.x + node.fitted.x * view.zoom;
      node.y = frame.height / 2 + view.y + node.fitted.y * view.zoom;
      node.isPicked = node === picked;
    }
    const chosen = new Set(picked ? edges.filter(({ from, to }) => from.isPicked || to.isPicked) : edges);
    const ends = new Set(picked ? [picked, ...[...chosen].flatMap(({ from, to }) => [from, to])] : nodes);
    const wanted = new Set([...ends].filter(isInFrame));
    const room = new Room(frame);
    labelNodes(room, [...wanted]);
    for (const node of nodes) drawNode(node, { isWanted: wanted.has(node), isFaded: !ends.has(node) });
    const inFrame = [...chosen].filter(({ from, to }) => wanted.has(from) || wanted.has(to));
    stage.classList.toggle("crowded", inFrame.length * ROOM_FOR_AN_EDGE > frame.width * frame.height);
    traceEdges();
    for (const edge of edges) drawEdge(edge, room, chosen.has(edge));
    stage.classList.toggle("picking", Boolean(picked));
    figure.classList.toggle("all-named", [...wanted].every((node) => node.offset));
    figure.classList.add("drawn");
  }

  function drawNode(node, { isWanted, isFaded }) {
    if (!isWanted) node.offset = null;
    moveTo(node.element, node.x, node.y);
    if (node.offset) moveTo(node.label, node.offset.x, node.offset.y);
    node.element.classList.toggle("named", Boolean(node.offset));
    node.element.classList.toggle("faded", isFaded);
    node.element.classList.toggle("picked", node.isPicked);
  }

  // Tracing is slow, so edges that have only moved are shifted as a whole.
  function traceEdges() {
    if (traced?.zoom !== view.zoom || traced.frame !== frame) {
      traced = { ...view, frame };
      for (const edge of edges) {
        const [start, control, end] = curveOf(edge).map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`);
        edge.element.setAttribute("d", `M${start}Q${control} ${end}`);
      }
    }
    moveTo(stage.querySelector("svg"), view.x - traced.x, view.y - traced.y);
  }

  function drawEdge(edge, room, isChosen) {
    edge.element.classList.toggle("faded", !isChosen);
    // Among many edges, a label could belong to any of them. Dashes say "links to" already.
    const isClear = picked || !(stage.matches(".crowded") || edge.element.matches(".link"));
    const isWanted = isChosen && isClear && edge.from.offset && edge.to.offset;
    const box = isWanted && room.take(boxesOn(curveOf(edge), edge.size));
    if (!box) return edge.label.remove();
    moveTo(edge.label, box.left, box.top);
    if (!edge.label.isConnected) stage.append(edge.label);
  }

  function redraw() {
    if (!isWaiting) requestAnimationFrame(draw);
    isWaiting = true;
  }

  // The middle of the frame stays near the graph, so that it cannot be lost.
  function pan(right, down) {
    const within = (value, length) => Math.max(-length, Math.min(value, length));
    view.x = within(view.x + right, (frame.width * view.zoom) / 2);
    view.y = within(view.y + down, (frame.height * view.zoom) / 2);
    redraw();
  }

  function zoom(factor, around) {
    const growth = Math.max(0.5, Math.min(view.zoom * factor, LARGEST_ZOOM)) / view.zoom - 1;
    view.zoom *= 1 + growth;
    pan((view.x + frame.width / 2 - around.x) * growth, (view.y + frame.height / 2 - around.y) * growth);
  }

  function fit() {
    Object.assign(view, { x: 0, y: 0, zoom: 1 });
    pick(undefined);
    redraw();
  }

  function pick(node) {
    if (node !== picked) redraw();
    picked = node;
  }

  const nodeOf = ({ target }) => nodes.find(({ element }) => element.contains(target));
  const press = followGestures(stage, { pan, zoom, fit });
  figure.querySelector(".zoom").addEventListener("click", ({ target }) => press(target.dataset.zoom));
  stage.addEventListener("pointermove", (event) => event.pointerType === "mouse" && !event.buttons && pick(nodeOf(event)));
  stage.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pick(undefined));
  stage.addEventListener("pointerdown", (event) => (pointerType = event.pointerType));
  // A finger cannot point without pressing, so its first tap only picks a node.
  stage.addEventListener("click", (event) => {
    if (!event.detail || event.defaultPrevented || pointerType === "mouse" || nodeOf(event) === picked) return;
    event.preventDefault();
    pick(nodeOf(event));
  });
  new ResizeObserver(() => {
    frame = { width: stage.clientWidth, height: stage.clientHeight };
    fitInto(frame, nodes);
    redraw();
  }).observe(stage);
}

document.querySelectorAll(".picture").forEach(enliven);
