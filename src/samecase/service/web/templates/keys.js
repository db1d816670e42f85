// Keyboard shortcuts. An element names its key in data-key, and j and k move between data-row links.
const ROW_STEPS = new Map([["j", 1], ["k", -1]]);

function targetOf(key) {
  if (ROW_STEPS.has(key)) {
    const rows = [...document.querySelectorAll("[data-row]")];
    const next = rows.indexOf(document.activeElement) + ROW_STEPS.get(key);
    return rows[Math.min(rows.length - 1, Math.max(0, next))];
  }
  return [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return;
  const target = targetOf(event.key);
  if (!target) return;
  event.preventDefault();
  // A key follows a link at once, but only moves to a button: nobody is decided on by a slip.
  if (target.matches("a[data-key]")) target.click();
  else target.focus();
});
