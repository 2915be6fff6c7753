// Lists the streams. Names come from strangers, so they are only ever set as text.

const rows = document.querySelector("tbody");
const status = document.querySelector("[role=status]");
const form = document.querySelector("form");

function row(stream) {
  const element = document.createElement("tr");
  for (const text of [
    stream.name,
    stream.state,
    stream.kind ?? stream.type,
    stream.sensors?.length,
    stream.rate || "irregular",
    stream.graph,
    stream.host,
    stream.reason ?? stream.notes?.join(" "),
  ]) {
    element.insertCell().textContent = text ?? "";
  }
  return element;
}

// The tab keeps the token. Unlike a cookie, it never goes to another port of this host.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", form.elements.token.value.trim());
  form.reset();
});

async function refresh() {
  const token = sessionStorage.getItem("token");
  try {
    const response = await fetch("/api/streams", {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(2000),
    });
    form.hidden = response.status !== 401;
    const streams = form.hidden ? await response.json() : [];
    rows.replaceChildren(...streams.map(row));
    if (form.hidden) {
      status.textContent = streams.length ? "" : "No LSL stream is in reach yet.";
    } else {
      status.textContent = token ? "That token is wrong." : "Enter the text of the file “token”.";
    }
  } catch {
    rows.replaceChildren();
    status.textContent = "The service does not answer.";
  }
  setTimeout(refresh, 1000);
}

refresh();
