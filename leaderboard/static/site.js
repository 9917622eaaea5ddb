// Shows times in the reader's time zone. Without this script they stay in UTC, and say so.
function localiseTimes() {
  const format = new Intl.DateTimeFormat(undefined, {
    year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
  });
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
    delete time.dataset.local;
  }
}

document.addEventListener("DOMContentLoaded", localiseTimes);
document.addEventListener("htmx:afterSwap", localiseTimes);

// Tasks have options of the same name, and only the chosen task's apply.
function showChosenTask() {
  for (const part of document.querySelectorAll("details[data-task]")) {
    const chosen = part.closest("form").elements.scorer.value;
    part.open = chosen === part.dataset.task;
    part.hidden = Boolean(chosen) && !part.open;
  }
}

addEventListener("pageshow", showChosenTask);
document.addEventListener("change", (event) => event.target.name === "scorer" && showChosenTask());

// A request that finds its reader logged out is answered with the log-in page, which belongs in no part of another.
function leftToLogIn(request) {
  const page = document.body.dataset.logIn;
  if (new URL(request.responseURL).pathname !== page) return false;
  location.assign(`${page}?${new URLSearchParams({ next: location.pathname + location.search })}`);
  return true;
}

document.addEventListener("htmx:beforeSwap", (event) => leftToLogIn(event.detail.xhr) && event.preventDefault());

// The second half of a double click sends nothing.
let sent = {};
addEventListener("pageshow", () => (sent = {}));
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (sent.form === event.target && event.timeStamp - sent.at < 5000) event.preventDefault();
  else sent = { form: event.target, at: event.timeStamp };
});

// An edit form saves what differs from how it was drawn. After Back, a field may be set to just that, and be meant.
document.addEventListener("change", ({ target: { form, name } }) => {
  if (!form?.elements[`initial-${name}`]) return;
  if (!form.elements.touched) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "touched" }));
  form.elements.touched.value += ` ${name}`;
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-ticks-all]")) return;
  for (const box of target.form.querySelectorAll("[name=ticked]")) box.checked = target.checked;
});

// A table that is wider than the screen says so.
const overflows = new ResizeObserver((changes) => {
  for (const { target } of changes) target.classList.toggle("overflowing", target.scrollWidth > target.clientWidth + 1);
});
for (const region of document.querySelectorAll(".scroll")) overflows.observe(region);
