
"use strict";

const filter = document.getElementById("filter");
const onlyFailures = document.getElementById("only-failures");

/** A section that lays out only the first items that match, however many it holds. */
class List {
  constructor(section) {
    this.section = section;
    this.page = Number(section.dataset.page);
    this.limit = this.page;
    this.items = [...section.querySelectorAll(".item")];
    this.groups = [...section.querySelectorAll(".scrolls tbody")];
    this.texts = this.items.map(searchedText);
    this.more = section.querySelector(".more");
    this.more.addEventListener("click", () => this.showMore());
    this.update();
  }

  update() {
    const words = filter.value.toLowerCase().split(/\s+/);
    this.matching = this.items.filter(
      (item, index) =>
        !(onlyFailures.checked && item.classList.contains("well")) &&
        words.every((word) => this.texts[index].includes(word)),
    );
    const shown = new Set(this.matching.slice(0, this.limit));
    for (const item of this.items) item.toggleAttribute("hidden", !shown.has(item));
    const groups = new Set([...shown].map((item) => item.parentElement));
    for (const group of this.groups) group.toggleAttribute("hidden", !groups.has(group));
    this.more.hidden = shown.size === this.matching.length;
    const all = this.items.length;
    const matches = this.matching.length === all ? `${all}` : `${this.matching.length} of ${all}`;
    this.section.querySelector(".shown").textContent =
      this.more.hidden ? matches : `${matches}, the first ${shown.size} shown`;
  }

  showMore() {
    this.limit *= 4;
    this.update();
  }
}

/** An item's own words and, for a row of a grid, the heading above it. */
function searchedText(item) {
  const first = item.parentElement.firstElementChild;
  const heading = first.matches(".group") ? first.textContent : "";
  // A case is also found by its failures' words. A test is not, as those name other tests too.
  const links = item.closest("#grid") ? [...item.querySelectorAll("td a")] : [];
  const cards = links.map((link) => cardAt(link.hash));
  const keys = [item, ...new Set(cards)].flatMap((part) => [...part.querySelectorAll(".key")]);
  return (heading + keys.map((key) => key.textContent).join(" ")).toLowerCase();
}

function cardAt(hash) {
  return hash.startsWith("#failure-") ? document.getElementById(hash.slice(1)) : null;
}

function reveal(card) {
  if (!card) return;
  card.hidden = false;
  card.open = true;
  card.querySelector("summary").focus();
}

/** Moves the focus `by` failures down the list. */
function step(by) {
  const list = lists.find((list) => list.section.id === "failures");
  if (!list) return;
  const next = list.matching[list.matching.indexOf(document.activeElement.closest(".card")) + by];
  if (next?.hidden) list.showMore();
  next?.querySelector("summary").focus();
}

function refilter() {
  for (const list of lists) {
    list.limit = list.page;
    list.update();
  }
}

async function copy(button) {
  const command = button.previousElementSibling;
  // Where the page may not use the clipboard, the command is at least selected.
  getSelection().selectAllChildren(command);
  await navigator.clipboard.writeText(command.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function switchTheme() {
  const style = document.documentElement.style;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
}

const lists = [...document.querySelectorAll("[data-page]")].map((section) => new List(section));
reveal(cardAt(location.hash));

filter.addEventListener("input", refilter);
onlyFailures.addEventListener("change", refilter);
document.getElementById("theme").addEventListener("click", switchTheme);
addEventListener("hashchange", () => reveal(cardAt(location.hash)));

document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
  if (target.matches("td a")) reveal(cardAt(target.hash));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const actions =
    event.target === filter
      ? { Enter: () => step(1), Escape: () => { filter.value = ""; filter.blur(); refilter(); } }
      : { "/": () => filter.focus(), j: () => step(1), k: () => step(-1) };
  if (Object.hasOwn(actions, event.key)) {
    event.preventDefault();
    actions[event.key]();
  }
});
