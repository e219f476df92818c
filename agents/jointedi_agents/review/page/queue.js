import { call } from "./api.js";
import { card, selectedSpan } from "./card.js";
import { ask, byId, element, showProblem } from "./dom.js";

const FILTERS = ["severity", "category", "language"];
const CHOICE_KEYS = "123456789abcdef";
const WORDS = { euphemistic: "Confirmed", literal: "Rejected", unclear: "Marked as unclear" };

// In the order shown. The keys act on the first, so an answer from the server reorders only the rest.
let hand = [];
const decisions = [];
// Counts changes made here. An answer to a question asked before the latest one is out of date.
let changes = 0;
let unsaved = 0;

export async function refreshQueue() {
  const asked = changes;
  const filters = Object.fromEntries(FILTERS.map((name) => [name, byId(name).value || null]));
  const answer = await call("queue", { ...filters, showing: hand[0]?.item });
  offerCategories(answer.categories);
  if (asked !== changes) return;
  hand = answer.items;
  byId("waiting").textContent = `${answer.waiting.toLocaleString()} waiting`;
  draw();
}

function draw() {
  const list = byId("items");
  const cards = hand.map((entry) => {
    const [drawn, fresh] = [byId(`item-${entry.item}`), card(entry)];
    // A card that stays keeps the text that is selected in it.
    return drawn?.isEqualNode(fresh) ? drawn : fresh;
  });
  for (const drawn of [...list.children]) if (!cards.includes(drawn)) drawn.remove();
  cards.forEach((each, index) => list.children[index] === each || list.insertBefore(each, list.children[index]));
  byId("empty").hidden = hand.length > 0;
}

// A team's own categories come after the built-in ones, as their flags arrive.
function offerCategories(categories) {
  const offered = [...byId("choices").children].map((button) => button.value);
  for (const name of categories.filter((each) => !offered.includes(each))) {
    byId("category").append(new Option(name));
    byId("missed-category").append(new Option(name));
    const key = CHOICE_KEYS[byId("choices").children.length]?.toUpperCase();
    byId("choices").append(element("button", { value: name }, key ? element("kbd", {}, key) : null, ` ${name}`));
  }
}

// The page moves on at once, and goes back if the server could not save.
async function save(body, said, takeBack) {
  changes += 1;
  unsaved += 1;
  draw();
  byId("last").textContent = said;
  try {
    await call("verdict", body);
    showProblem("");
  } catch (error) {
    takeBack();
    changes += 1;
    draw();
    byId("last").textContent = "";
    showProblem(`Not saved: ${error.message}`);
  }
  unsaved -= 1;
  // The timer tells of a server that is away.
  refreshQueue().catch(() => {});
}

const putFirst = (entry) => (hand = [entry, ...hand.filter((other) => other.item !== entry.item)]);
const takeOut = (entry) => (hand = hand.filter((other) => other.item !== entry.item));

function record(entry, body, said) {
  const decision = { entry, selection: body.selection };
  decisions.push(decision);
  if (!body.selection) takeOut(entry);
  save({ item: entry.item, ...body }, said, () => {
    if (decisions.includes(decision)) decisions.splice(decisions.indexOf(decision), 1);
    if (!body.selection) putFirst(entry);
  });
}

function decide(verdict, { category = null, intent = null } = {}, entry = hand[0]) {
  if (!entry) return;
  const corrected = category ?? intent;
  const said = `${WORDS[verdict]}: ${entry.flag.text}${corrected ? `, as ${corrected}` : ""}`;
  record(entry, { verdict, category, intent, action: byId("action").value || null }, said);
  byId("action").value = "";
}

async function correct(field, dialog) {
  const [entry] = hand;
  const value = entry && (await ask(byId(dialog)));
  if (value) decide("euphemistic", { [field]: value }, entry);
}

function undo() {
  const decision = decisions.pop();
  if (!decision) return;
  const { entry, selection } = decision;
  if (!selection) putFirst(entry);
  save({ item: entry.item, verdict: "withdrawn", selection }, "Undone", () => {
    decisions.push(decision);
    if (!selection) takeOut(entry);
  });
}

async function reportMiss() {
  const span = selectedSpan();
  const entry = hand.find((each) => each.item === span?.item);
  if (!entry) {
    byId("last").textContent = "First select the missed words in a sentence.";
    return;
  }
  byId("selected").textContent = span.text;
  byId("missed-category").value = entry.flag.category;
  byId("meaning").value = "";
  if (!(await ask(byId("report")))) return;
  const selection = { start: span.start, end: span.end, meaning: byId("meaning").value.trim() || null };
  record(entry, { verdict: "euphemistic", category: byId("missed-category").value, selection }, `Reported: ${span.text}`);
}

const ACTIONS = {
  y: () => decide("euphemistic"),
  n: () => decide("literal"),
  u: () => decide("unclear"),
  c: () => correct("category", "recategorise"),
  i: () => correct("intent", "reintend"),
  z: undo,
  m: reportMiss,
};

addEventListener("keydown", (event) => {
  // A held key would judge posts unread.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || byId("queue-view").hidden) return;
  const key = event.key.toLowerCase();
  const choices = document.querySelector("dialog[open] .choices");
  if (choices && key.length === 1) choices.children[CHOICE_KEYS.indexOf(key)]?.click();
  else if (Object.hasOwn(ACTIONS, key) && !document.querySelector("dialog[open]")) {
    event.preventDefault();
    ACTIONS[key]();
  }
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
for (const button of byId("keys").children) {
  // Or the click would clear the selection.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", ACTIONS[button.dataset.key]);
}
for (const name of FILTERS) {
  byId(name).addEventListener("change", () => {
    changes += 1;
    refreshQueue().catch(() => {});
  });
}
