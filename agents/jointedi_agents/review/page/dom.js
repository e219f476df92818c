export const byId = (id) => document.getElementById(id);

// Strings become text nodes, so a post is never read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

// Resolves to the value of the button that closed it, or "" after Escape.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}
