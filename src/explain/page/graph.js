// Draws a stage's control-flow graph in layers, after Sugiyama.
//
// With its back edges turned round the graph has no cycle, and a block's layer is its longest distance from the entry.
// An edge that skips layers gets a point in each, which takes up room as a block does. Each layer is then ordered and
// placed by where its neighbours are.

const blockHeight = 20, layerPitch = 42, graphMargin = 12;
const mostPoints = 20000;  // Beyond that, long edges are drawn straight.

// Gives the edges, and the vertices in an order in which only back edges lead to an earlier one.
function searchGraph(vertices) {
  const byName = new Map(vertices.map(vertex => [vertex.name, vertex]));
  const edges = [], finished = [];
  for (const root of vertices) {
    const path = root.state ? [] : [root];
    while (path.length) {
      const from = path.at(-1);
      from.state = "open";
      if (!from.unvisited.length) {
        from.state = "finished";
        finished.push(path.pop());
        continue;
      }
      const to = byName.get(from.unvisited.shift());
      if (!to) continue;  // The input need not label a block.
      const isBack = to.state === "open";
      edges.push({from, to, isBack});
      if (from !== to) (isBack ? from : to).above.push(isBack ? to : from);
      if (!to.state) path.push(to);
    }
  }
  return {edges, order: finished.reverse()};
}

// Gives each edge its `chain` of vertices from top to bottom.
function makeLayers(vertices, edges, order) {
  const layers = [];
  const add = vertex => (layers[vertex.layer] ??= []).push(Object.assign(vertex, {up: [], down: []}));
  for (const vertex of order) vertex.layer = vertex.above.reduce((most, other) => Math.max(most, other.layer + 1), 0);
  vertices.forEach(add);
  const hasRoom = edges.reduce((sum, edge) => sum + Math.abs(edge.to.layer - edge.from.layer), 0) < mostPoints;
  for (const edge of edges.filter(edge => edge.from !== edge.to)) {
    const [top, bottom] = edge.isBack ? [edge.to, edge.from] : [edge.from, edge.to];
    edge.chain = [top];
    for (let layer = top.layer + 1; hasRoom && layer < bottom.layer; ++layer) {
      edge.chain.push({layer, width: 0});
      add(edge.chain.at(-1));
    }
    edge.chain.push(bottom);
    edge.chain.slice(1).forEach((lower, i) => {
      lower.up.push(edge.chain[i]);
      edge.chain[i].down.push(lower);
    });
  }
  return layers;
}

function placeLayer(layer, side) {
  const gap = 16;
  for (const vertex of layer) {
    const others = vertex[side];
    vertex.wish = others.length ? others.reduce((sum, other) => sum + other.x, 0) / others.length : vertex.x ?? 0;
  }
  layer.sort((a, b) => a.wish - b.wish);
  let free = -Infinity, drift = 0;
  for (const vertex of layer) {
    vertex.x = Math.max(vertex.wish, free + vertex.width / 2);
    free = vertex.x + vertex.width / 2 + gap;
    drift += vertex.x - vertex.wish;
  }
  for (const vertex of layer) vertex.x -= drift / layer.length;
}

// Edges that share a side of a block are spread along it, in the order of where they lead.
function spreadPorts(vertices, edges) {
  const sides = new Map(vertices.map(vertex => [vertex, {top: [], bottom: []}]));
  for (const edge of edges.filter(edge => edge.chain)) {
    sides.get(edge.chain[0]).bottom.push({edge, end: "startX", towards: edge.chain[1].x});
    sides.get(edge.chain.at(-1)).top.push({edge, end: "endX", towards: edge.chain.at(-2).x});
  }
  for (const [vertex, {top, bottom}] of sides) {
    for (const ports of [top, bottom]) {
      ports.sort((a, b) => a.towards - b.towards || a.edge.isBack - b.edge.isBack);
      ports.forEach((port, i) => port.edge[port.end] = vertex.x + vertex.width * ((i + 1) / (ports.length + 1) - 0.5));
    }
  }
}

function edgePath(edge) {
  const top = vertex => vertex.layer * layerPitch, bottom = vertex => top(vertex) + blockHeight;
  if (!edge.chain) {
    const x = edge.from.x + edge.from.width / 2, y = top(edge.from);
    return `M${x},${y + 16} C${x + 16},${y + 20} ${x + 16},${y} ${x},${y + 4}`;
  }
  const points = [
    [edge.startX, bottom(edge.chain[0])],
    ...edge.chain.slice(1, -1).flatMap(point => [[point.x, top(point)], [point.x, bottom(point)]]),
    [edge.endX, top(edge.chain.at(-1))],
  ];
  if (edge.isBack) points.reverse();
  return `M${points[0]}` + points.slice(1).map(([x, y], i) => {
    const [lastX, lastY] = points[i];
    return `C${lastX},${lastY + (y - lastY) * 0.4} ${x},${lastY + (y - lastY) * 0.4} ${x},${y}`;
  }).join("");
}

function drawGraph(blocks) {
  const vertices = blocks.map(([name, , successors], index) => (
    {name, index, unvisited: [...new Set(successors)], above: [], width: Math.max(40, name.length * 6.7 + 14)}));
  const {edges, order} = searchGraph(vertices);
  const layers = makeLayers(vertices, edges, order);
  for (const side of ["up", "down", "up", "down", "up"]) {
    for (const layer of side === "up" ? layers : [...layers].reverse()) placeLayer(layer, side);
  }
  spreadPorts(vertices, edges);

  const all = layers.flat();
  const left = all.reduce((least, vertex) => Math.min(least, vertex.x - vertex.width / 2), Infinity) - graphMargin;
  const width = all.reduce((most, vertex) => Math.max(most, vertex.x + vertex.width / 2), -Infinity) + 16 - left;
  const height = (layers.length - 1) * layerPitch + blockHeight + 2 * graphMargin;
  const arrow = svg("marker", {id: "arrow", markerWidth: 6, markerHeight: 6, refX: 5, refY: 2.5, orient: "auto"},
                    [svg("path", {d: "M0,0 L5,2.5 L0,5 z"})]);
  return svg("svg", {width, height, viewBox: `${left} ${-graphMargin} ${width} ${height}`}, [
    arrow,
    ...edges.map(edge => svg("path", {class: edge.isBack ? "edge back" : "edge", d: edgePath(edge)})),
    ...vertices.map(({name, index, x, layer, width}) => svg(
      "g", {class: "block", "data-block": index, transform: `translate(${x},${layer * layerPitch})`}, [
        svg("rect", {x: -width / 2, width, height: blockHeight, rx: 4}),
        svg("text", {y: blockHeight / 2}, [name]),
      ])),
  ]);
}
