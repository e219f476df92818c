// Building the page out of text that others wrote.

export const byId = (id) => document.getElementById(id);

// Each direction control becomes one visible character, so nothing is reversed and offsets still count.
export const inert = (text) => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, "⇄");

// Strings become text nodes, so a post is never read as markup. Null and false are left out.
export function fill(parent, ...children) {
  const shown = children.flat().filter((child) => child !== null && child !== false);
  parent.replaceChildren(...shown.map((child) => (typeof child === "string" ? inert(child) : child)));
  return parent;
}

export const element = (tag, properties, ...children) =>
  fill(Object.assign(document.createElement(tag), properties), ...children);

export const button = (text, onclick) => element("button", { type: "button", onclick }, text);

export const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);

// Marks what has to go if that post is erased.
export function ofPost(postId, part) {
  if (postId) part.dataset.post = postId;
  else delete part.dataset.post;
  return part;
}

// Shows the text, or hides the element if there is none. A screen reader is not told the same thing twice.
export function say(id, text, postId) {
  ofPost(postId, byId(id));
  if (byId(id).textContent !== inert(text)) fill(byId(id), text);
  byId(id).hidden = !text;
}

// Resolves to the value of the button that closed it, or "" after Escape.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// Adds those that the list lacks.
export function offer(list, values) {
  const offered = new Set([...list.options].map((option) => option.value));
  list.append(...values.filter((value) => !offered.has(value)).map((value) => new Option(inert(value), value)));
}

// A form's fields, without the empty ones.
export const filledIn = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value));
