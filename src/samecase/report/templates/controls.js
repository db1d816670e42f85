// Clicks, keys and downloads.
document.addEventListener("click", async ({ target, clientY }) => {
  const cell = target.closest("[data-evidence]");
  const chart = target.closest("svg")?.closest("[data-rows]");
  const name = target.dataset?.download;
  if (cell && !getSelection().toString()) showEvidence(cell.dataset.evidence);
  else if (chart) {
    const labels = chart.querySelectorAll("[aria-label^='Y-axis'] .role-axis-label text");
    const row = [...labels].findIndex((label) => {
      const box = label.getBoundingClientRect();
      return Math.abs(box.y + box.height / 2 - clientY) < box.height * 0.8;
    });
    if (row >= 0) showEvidence(chart.dataset.rows.split(" ")[row]);
  } else if (name) save(name, await unpacked(name).blob());
  else if (target.matches("dialog")) target.close();
});

// A table is one stop for Tab, and the arrow keys move inside it.
const STEPS = new Map([["ArrowUp", [-1, 0]], ["ArrowDown", [1, 0]], ["ArrowLeft", [0, -1]], ["ArrowRight", [0, 1]]]);
document.addEventListener("keydown", (event) => {
  const step = STEPS.get(event.key);
  const table = step && event.target.closest(".scroll")?.querySelector("table");
  if (!table) return;
  const cell = event.target.closest("td, th");
  let next = cell ? null : step[0] > 0 && table.querySelector("button");
  if (cell) {
    let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
    let beside;
    while (!next && (beside = table.rows[(row += step[0])]?.cells[(column += step[1])])) next = beside.querySelector("button");
  }
  if (!next) return;
  event.preventDefault();
  next.focus();
});

document.querySelectorAll("figure svg").forEach((chart, index) => {
  const name = `chart-${index + 1}.svg`;
  const onclick = () => save(name, new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" }));
  const title = chart.closest("section").querySelector("h2").textContent;
  document.getElementById("charts").append(element("button", { onclick }, `Chart ${index + 1}: ${title} (SVG)`));
});
