// The two ways to answer. A panel changes `draft` and calls `changed`; `sounds` are the play buttons.

import { button, element } from "./elements.js";
import { slider } from "./slider.js";

const BANDS = ["Bad", "Poor", "Fair", "Good", "Excellent"];

export const MUSHRA = {
  labels: (count) => Array.from({ length: count }, (_, i) => (i ? `${i}` : "Reference")),
  shortcuts: "R reference · 1–9 or ↑ ↓ sounds · ← → score (Shift: by 10)",
  training: "Only the slider of the sound you played last moves.",

  build({ draft, sounds, switcher, play, changed }) {
    draft.scores ??= sounds.slice(1).map(() => null);
    const rate = (i, score) => {
      draft.scores[i] = score === null ? null : Math.round(Math.min(Math.max(score, 0), 100));
      changed();
    };
    const rows = sounds.slice(1).map((sound, i) => {
      const actions = { rate: (score) => rate(i, score), wake: () => play(i + 1) };
      const control = slider(`Score of sound ${i + 1}`, `Play ${i + 1} to rate it`, actions);
      const score = element("span", { className: "score" });
      return { control, score, node: element("div", { className: "row" }, sound, control.node, score) };
    });
    const bands = element("div", { className: "bands" }, ...BANDS.map((band) => element("span", {}, band)));
    const nudge = (step) => (event) => {
      const i = switcher.current - 1;
      if (i >= 0) rate(i, (draft.scores[i] ?? 50) + step * (event.shiftKey ? 10 : 1));
    };
    const next = (step) => () => play((switcher.current + step + sounds.length) % sounds.length);
    return {
      nodes: [sounds[0], element("div", { className: "row scale" }, bands), ...rows.map((row) => row.node)],
      keys: {
        ...Object.fromEntries(sounds.map((_, i) => [i, () => play(i)])),
        r: () => play(0),
        arrowup: next(-1),
        arrowdown: next(1),
        arrowleft: nudge(-1),
        arrowright: nudge(1),
      },
      /** Redraws, and returns what is still to do. */
      update() {
        rows.forEach(({ control, score, node }, i) => {
          control.update(draft.scores[i], switcher.current !== i + 1);
          score.textContent = draft.scores[i] ?? "–";
          node.classList.toggle("unrated", draft.scores[i] === null);
        });
        const unrated = draft.scores.flatMap((score, i) => (score === null ? [i + 1] : []));
        return unrated.length ? `Still to rate: ${unrated.join(", ")}` : "";
      },
    };
  },
};

export const ABX = {
  labels: () => ["A", "B", "X"],
  shortcuts: "A, B, X play · ← X is A · → X is B",
  training: "Play all three before you answer.",

  build({ draft, sounds, play, changed }) {
    const choose = (choice) => () => {
      draft.choice = choice;
      changed();
    };
    const choices = ["A", "B"].map((choice) => [choice, button(`X is ${choice}`, choose(choice))]);
    return {
      nodes: [
        element("div", { className: "large" }, ...sounds),
        element("div", { className: "large choices" }, ...choices.map(([, node]) => node)),
      ],
      keys: { a: () => play(0), b: () => play(1), x: () => play(2), arrowleft: choose("A"), arrowright: choose("B") },
      update() {
        for (const [choice, node] of choices) node.setAttribute("aria-pressed", draft.choice === choice);
        return draft.choice ? "" : "Say whether X is A or B";
      },
    };
  },
};
