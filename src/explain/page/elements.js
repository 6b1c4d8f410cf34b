// Builds the page's elements. A child that is a string becomes text, and nothing is ever parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children) element.append(child);
  return element;
}

function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fillPane(id, note, contents) {
  document.querySelector(`#${id} small`).textContent = note;
  document.querySelector(`#${id} .view`).replaceChildren(filled(document.createDocumentFragment(), {}, contents));
}

// Scrolls only `view`, and only if the element is out of sight.
function bringIntoView(view, element) {
  if (!element) return;
  const outer = view.getBoundingClientRect(), inner = element.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) view.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.right < outer.left || inner.left > outer.right) view.scrollLeft += inner.left - outer.left - outer.width / 3;
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
