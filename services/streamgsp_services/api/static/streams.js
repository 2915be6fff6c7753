// Lists the streams. Names come from strangers, so they are only ever set as text.

const rows = document.querySelector("tbody");
const status = document.querySelector("[role=status]");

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

async function refresh() {
  try {
    const response = await fetch("/api/streams", { signal: AbortSignal.timeout(2000) });
    const streams = await response.json();
    rows.replaceChildren(...streams.map(row));
    status.textContent = streams.length ? "" : "No LSL stream is in reach yet.";
  } catch {
    rows.replaceChildren();
    status.textContent = "The service does not answer.";
  }
  setTimeout(refresh, 1000);
}

refresh();
