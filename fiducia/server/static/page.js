// Completion in the search box, and highlights on the map. Every view works without this.
"use strict";

function completeDishes(input, list) {
  let chosen = -1, pending, timer;

  function show(rows) {
    chosen = -1;
    list.replaceChildren(...rows.map((row, at) => {
      const option = document.createElement("li"), count = document.createElement("small");
      option.id = `completion-${at}`;
      option.setAttribute("role", "option");
      option.dataset.dish = row.dish;
      count.textContent = `${row.verdicts.toLocaleString("en")} verdict${row.verdicts === 1 ? "" : "s"}`;
      option.append(row.dish, count);
      return option;
    }));
    list.hidden = !rows.length;
    input.setAttribute("aria-expanded", rows.length > 0);
    input.removeAttribute("aria-activedescendant");
  }

  function cancel() {
    clearTimeout(timer);
    pending?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  async function ask() {
    pending = new AbortController();
    const url = `${location.origin}/api/dishes?${new URLSearchParams({ q: input.value, n: 8 })}`;
    try {
      const reply = await fetch(url, { signal: pending.signal });
      show(reply.ok ? await reply.json() : []);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  function move(step) {
    const options = [...list.children];
    chosen = (Math.max(chosen + step, -1) + options.length) % options.length;
    options.forEach((option, at) => option.setAttribute("aria-selected", at === chosen));
    input.setAttribute("aria-activedescendant", options[chosen].id);
    input.value = options[chosen].dataset.dish;
  }

  input.addEventListener("input", () => {
    cancel();
    timer = setTimeout(ask, 60);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    cancel();
    if (list.hidden) ask();
    else move(step);
  });
  // Keeping the focus in the box keeps the list open until the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => {
    const option = event.target.closest("li");
    if (!option) return;
    input.value = option.dataset.dish;
    input.form.requestSubmit();
  });
}

function highlightLinks(map) {
  function point(target) {
    const dish = target?.closest("a")?.dataset.dish, near = new Set([dish]);
    for (const line of map.querySelectorAll("path")) {
      const ends = line.dataset.dishes.split(" ");
      if (line.classList.toggle("near", ends.includes(dish))) ends.forEach((end) => near.add(end));
    }
    for (const link of map.querySelectorAll("a")) link.classList.toggle("near", near.has(link.dataset.dish));
    map.classList.toggle("pointed", dish !== undefined);
  }

  // In Chromium an SVG element with a focus listener becomes a tab stop, so the frame listens.
  const frame = map.parentElement;
  for (const name of ["pointerover", "focusin"]) frame.addEventListener(name, (event) => point(event.target));
  for (const name of ["pointerleave", "focusout"]) frame.addEventListener(name, () => point(null));
  frame.scrollLeft = map.querySelector("circle").cx.baseVal.value - frame.clientWidth / 2;
}

const search = document.getElementById("dish"), map = document.getElementById("map");
if (search) completeDishes(search, document.getElementById("completions"));
if (map) highlightLinks(map);
