// Follows a run's event stream, and redraws each part of the page whose data-version has changed.
const page = document.querySelector("[data-stream]");
const RETRY_MS = 2000;
const edited = new WeakSet();
let lastSeen = page.dataset.lastSeen;
let source;
let ended = false;
let drawing = false;
let outdated = false;

function follow() {
  source?.close();
  // A browser allows six connections to a server, so a tab out of sight gives its own up.
  if (ended || document.hidden) return;
  source = new EventSource(`${page.dataset.stream}?after=${lastSeen}`);
  source.onmessage = (message) => {
    lastSeen = message.lastEventId;
    ended = JSON.parse(message.data).event_type === "run.finished";
    if (ended) source.close();
    redraw();
  };
  // The browser reconnects by itself after a broken connection, but not after an error page.
  source.onerror = ({ target }) => {
    if (target.readyState === EventSource.CLOSED) setTimeout(follow, RETRY_MS);
  };
}

async function redraw() {
  outdated = true;
  if (drawing) return;
  drawing = true;
  while (outdated) {
    outdated = false;
    const html = await fetchPage();
    if (html === null) {
      outdated = true;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      continue;
    }
    const fresh = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll("[data-version]")) {
      const next = fresh.getElementById(part.id);
      if (next && next.dataset.version !== part.dataset.version) replace(part, next);
    }
  }
  drawing = false;
}

async function fetchPage() {
  try {
    const response = await fetch(page.dataset.page);
    return response.status < 500 ? await response.text() : null;
  } catch {
    return null;
  }
}

function replace(part, next) {
  const focused = document.activeElement;
  const opened = [...part.querySelectorAll("details[open] > summary")].map((it) => it.textContent);
  for (const summary of next.querySelectorAll("summary")) {
    summary.parentElement.open ||= opened.includes(summary.textContent);
  }
  for (const form of part.querySelectorAll("form")) {
    if (!edited.has(form) && !form.contains(focused)) continue;
    const action = form.getAttribute("action");
    const twin = [...next.querySelectorAll("form")].find((it) => it.getAttribute("action") === action);
    if (twin) twin.replaceWith(form);
    else if (edited.has(form)) next.append(form);
  }
  part.dataset.version = next.dataset.version;
  part.replaceChildren(...next.childNodes); // The part itself stays, so that a status is read out.
  if (focused.isConnected) focused.focus({ preventScroll: true });
}

page.addEventListener("input", ({ target }) => target.form && edited.add(target.form));
document.addEventListener("visibilitychange", follow);
follow();
