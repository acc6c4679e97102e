// Loads the other scripts. It comes inside the page, so it can speak up when they don't arrive.
// A browser never fetches a failed module again, so the retry is a reload.

(async () => {
  const PATIENCE_MS = 5000;
  const RETRY_MS = 1500;
  const say = (words) => (document.querySelector("#loading").textContent = words);
  const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  // Each reload waits longer, so that a network that is only slow gets through in the end.
  const attempt = history.state || 1;

  try {
    const taker = await Promise.race([import("/taker/listening/taker.js"), sleep(PATIENCE_MS * attempt)]);
    if (taker) {
      history.replaceState(null, "");
      taker.start();
      return;
    }
  } catch (error) {
    if (error instanceof SyntaxError) return say("This browser is too old for the test. Try a newer one.");
  }

  say("Part of this page didn't arrive. Keep it open: nothing is lost, and it tries again by itself.");
  history.replaceState(attempt + 1, "");
  // Reloading with no connection would swap this page for the browser's own error.
  for (;;) {
    await sleep(RETRY_MS * attempt);
    const reply = await Promise.race([fetch("", { cache: "no-store" }).catch(() => null), sleep(PATIENCE_MS)]);
    if (reply && reply.ok) return location.reload();
  }
})();
