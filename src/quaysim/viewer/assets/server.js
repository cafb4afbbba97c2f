// Talking to the server. In a recording, recorded.js takes this file's place.

/** The answer, which has `refusal` if the server objects and `isBusy` if the model has not answered. */
export async function ask(name, body, query = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`api/${name}?${new URLSearchParams(query)}`, body && post);
    if (response.ok) return await response.json();
    return { refusal: "Another viewer has taken this port. Open the address that it has printed.", isGone: true };
  } catch {
    return { refusal: "The viewer has been closed. This page goes on once one is started on the same port.", isGone: true };
  }
}
