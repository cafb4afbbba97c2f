// Talking to the server.

/** The answer, which has `refusal` if the server objects and `isBusy` if the model has not answered. */
export async function ask(name, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    return await (await fetch(`/api/${name}`, body && post)).json();
  } catch {
    return { refusal: "The viewer has been closed. Start quaysim view again to go on.", isGone: true };
  }
}

/** Calls `work` again and again, waiting for the milliseconds that it returns. The result cuts that wait short. */
export function repeat(work) {
  let wake = () => {};
  let isWanted = false;
  (async () => {
    for (;;) {
      isWanted = false;
      const wait = document.hidden ? 500 : await work();
      if (wait === Infinity) return;
      if (!isWanted) await new Promise((resolve) => setTimeout((wake = resolve), wait));
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
