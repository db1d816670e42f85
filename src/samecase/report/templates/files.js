// The files inside the page. Each is unpacked only when it is wanted, so that the page opens fast.
function unpacked(name) {
  const packed = document.getElementById(name).textContent;
  const bytes = Uint8Array.fromBase64?.(packed) ?? Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function save(name, content) {
  const link = element("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// Strings become text nodes, so nothing from a case or a model is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}
