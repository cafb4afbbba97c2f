// Work that is done again and again.

/** Calls `work` again and again, waiting for the milliseconds that it returns. The result cuts that wait short. */
export function repeat(work) {
  let wake = () => {};
  let isWanted = false;
  (async () => {
    for (;;) {
      isWanted = false;
      const wait = document.hidden ? 500 : await work();
      if (!isWanted) await new Promise((resolve) => setTimeout((wake = resolve), wait));
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
