// Keeps a half-typed fault in this browser until the server has it, or someone logs out.
const PREFIX = "fault-draft:";
const FIELDS = ["machine_id", "error_code", "description", "system_category", "severity", "idempotency_key"];
const form = document.querySelector("form[data-draft-owner]");

function namesUnder(prefix) {
  return Object.keys(localStorage).filter((name) => name.startsWith(prefix));
}

// The key travels with the draft, so a fault whose answer was lost is not filed a second time.
function draftName(key = form.elements.idempotency_key.value) {
  return `${PREFIX}${form.dataset.draftOwner}:${key}`;
}

function save() {
  const fields = Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value]));
  if (fields.error_code || fields.description) {
    localStorage.setItem(draftName(), JSON.stringify({ savedAt: Date.now(), fields }));
  } else {
    localStorage.removeItem(draftName());
  }
}

// A machine's label brings back only a draft about that machine.
function restore() {
  const machine = form.elements.machine_id.value;
  const [draft] = namesUnder(draftName(""))
    .map((name) => JSON.parse(localStorage.getItem(name)))
    .filter(({ fields }) => !machine || fields.machine_id === machine)
    .sort((a, b) => b.savedAt - a.savedAt);
  if (!draft) return;
  for (const name of FIELDS) form.elements[name].value = draft.fields[name];
  document.getElementById("restored").hidden = false;
}

function discard() {
  localStorage.removeItem(draftName());
  location.reload();
}

function afterSending({ target, detail: { xhr } }) {
  if (target !== form) return;
  if (xhr.getResponseHeader("HX-Redirect")) {
    localStorage.removeItem(draftName());
  } else if (!xhr.status || xhr.status >= 500) {
    const notice = document.getElementById("unsent");
    notice.hidden = false;
    notice.focus();
  } else if (!xhr.getResponseHeader("HX-Refresh")) {
    form.submit(); // It was refused, and the whole page says why.
  }
}

if (form) {
  form.addEventListener("input", save);
  form.addEventListener("htmx:afterRequest", afterSending);
  document.getElementById("discard").addEventListener("click", discard);
  if (!("bound" in form.dataset)) restore();
} else { // The page that follows a logout.
  for (const name of namesUnder(PREFIX)) localStorage.removeItem(name);
}
