// A key follows a link at once, but only moves to a button: nobody is decided on by a slip.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) return;
  const rows = [...document.querySelectorAll("[data-row]")];
  const step = new Map([["j", 1], ["k", -1]]).get(event.key);
  const target = step
    ? rows[Math.min(rows.length - 1, Math.max(0, rows.indexOf(document.activeElement) + step))]
    : [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("a[data-key]")) target.click();
  else target.focus();
});
