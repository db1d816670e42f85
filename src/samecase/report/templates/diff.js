// Two documents side by side. Each is an original with patches, counted in code points.
const CONTEXT_LINES = 2;

function patched(letters, patches, from = 0, to = letters.length) {
  let text = "";
  let at = from;
  for (const [start, end, replacement] of patches) {
    if (start < from || end > to) continue;
    text += letters.slice(at, start).join("") + replacement;
    at = end;
  }
  return text + letters.slice(at, to).join("");
}

// The stretches of the original that either side changes.
function stretches(patches) {
  const merged = [];
  for (const [start, end] of [...patches].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

// The changed words, and within them the very characters that differ.
function marked(tag, own, other) {
  const [a, b] = [Array.from(own), Array.from(other)];
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const changed = a.slice(head, a.length - tail).join("");
  const visible = changed.trim() ? changed : changed.replaceAll(" ", "·").replaceAll("\t", "→");
  const core = changed && element("b", {}, visible.replaceAll("\n", "↵\n"));
  return element(tag, {}, a.slice(0, head).join(""), core, a.slice(a.length - tail).join(""));
}

// Rows of a line from each side, with whether the two differ.
function alignedLines(original, left, right) {
  const letters = Array.from(original);
  const rows = [{ sides: [[], []] }];
  const shared = (text) =>
    text.split("\n").forEach((line, number) => {
      if (number) rows.push({ sides: [[], []] });
      for (const side of rows.at(-1).sides) side.push(line);
    });
  let at = 0;
  for (const [start, end] of stretches([...left, ...right])) {
    shared(letters.slice(at, start).join(""));
    const [a, b] = [left, right].map((patches) => patched(letters, patches, start, end));
    if (a === b) shared(a);
    else {
      rows.at(-1).differs = true;
      rows.at(-1).sides[0].push(marked("del", a, b));
      rows.at(-1).sides[1].push(marked("ins", b, a));
    }
    at = end;
  }
  shared(letters.slice(at).join(""));
  return rows;
}

// Unless `whole` is set, each run of lines far from any difference becomes one row of dots.
function diffTable(rows, whole) {
  const isNearDifference = (number) =>
    rows.slice(Math.max(0, number - CONTEXT_LINES), number + CONTEXT_LINES + 1).some((row) => row.differs);
  const line = (sides) => element("tr", {}, sides.map((side) => element("td", {}, side)));
  const lines = [];
  let skipping = false;
  rows.forEach((row, number) => {
    const shown = whole || isNearDifference(number);
    if (shown) lines.push(line(row.sides));
    else if (!skipping) lines.push(line(["…", "…"]));
    skipping = !shown;
  });
  return element("table", { className: "sides" }, lines);
}
