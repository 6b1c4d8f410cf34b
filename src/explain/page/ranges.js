// Charts the allocation: a row for each register and spill slot, with the listing's lines running from left to right.

const rowPitch = 15, chartTop = 18, placesWidth = 72;

// A value that stays in its place from one block to the next is one bar.
function joinedRanges(ranges) {
  const joined = [];
  for (const [place, first, last, value] of [...ranges].sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2])) {
    const previous = joined.at(-1);
    if (previous?.place === place && previous.value === value && previous.last === first) previous.last = last;
    else joined.push({place, first, last, value});
  }
  return joined;
}

function drawRanges(stage, room) {
  const {places, registerCount, ranges, transfers} = stage.live;
  const start = stage.blocks[0][1], lineCount = stage.lines.length - start;
  const step = Math.max(7, (room - placesWidth - 20) / lineCount);
  const x = line => (line - start) * step, y = place => chartTop + place * rowPitch;
  const height = y(places.length) + 4;

  const bands = stage.blocks.flatMap(([name, first], index) => {
    const width = x(stage.blocks[index + 1]?.[1] ?? stage.lines.length) - x(first);
    return [
      ...index % 2 ? [] : [svg("rect", {class: "band", x: x(first), width, height})],
      svg("text", {class: "band-name", x: x(first) + 3, y: chartTop / 2}, [name]),
    ];
  });
  const bars = joinedRanges(ranges).map(({place, first, last, value}) => {
    const width = Math.max(x(last) - x(first), 4), fitsName = width > value.length * 6.2 + 8;
    const kind = place < registerCount ? "range" : "range slot";
    return svg("g", {class: kind, "data-node": stage.names.get(value), "data-line": first}, [
      svg("title", {}, [`${value} in ${places[place]}, from\n${stage.lines[first][0].trim()}`]),
      svg("rect", {x: x(first), y: y(place), width, height: rowPitch - 1, rx: 3}),
      ...fitsName ? [svg("text", {x: x(first) + 6, y: y(place) + rowPitch / 2}, [value])] : [],
    ]);
  });
  const marks = transfers.map(([kind, place, line]) => {
    const [base, tip] = kind === "spill" ? [y(place) + 3, 8] : [y(place) + 11, -8];
    const [text, node] = stage.lines[line];
    return svg("path", {class: `transfer ${kind}`, "data-node": node, "data-line": line,
                        d: `M${x(line) - 4},${base} h8 l-4,${tip} z`}, [svg("title", {}, [text.trim()])]);
  });
  const names = places.map((name, place) => svg(
    "text", {class: place < registerCount ? null : "slot", x: placesWidth - 8, y: y(place) + rowPitch / 2}, [name]));
  return html("div", {class: "chart"}, [
    svg("svg", {class: "places", width: placesWidth, height}, names),
    svg("svg", {width: lineCount * step, height}, [...bands, ...bars, ...marks]),
  ]);
}

function describeRanges({registerCount, transfers}) {
  const count = kind => counted(transfers.filter(transfer => transfer[0] === kind).length, kind);
  return `${counted(registerCount, "register")}, \u25bc ${count("spill")}, \u25b2 ${count("reload")}`;
}
