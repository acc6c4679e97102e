// Everything on the page is built here, as text nodes, so no title or pseudonym can become markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null));
  return node;
}

export const text = (className, ...children) => element("p", { className }, ...children);

export function button(label, onclick, className = "") {
  // A click leaves no focus behind, or Space and Enter would press the button again instead of their own job.
  const onmousedown = (event) => {
    event.preventDefault();
    document.activeElement.blur();
  };
  return element("button", { type: "button", className, onclick, onmousedown }, label);
}

let screen = new AbortController();

/** Replaces what is on the page. The signal that it returns fires when this is replaced in turn. */
export function show(...children) {
  screen.abort();
  screen = new AbortController();
  document.querySelector("main").replaceChildren(...children.filter((child) => child !== null));
  scrollTo(0, 0);
  return screen.signal;
}

// The second half of a double click on Submit must not answer the trial that has taken its place.
let lastClicked = null;
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && !lastClicked?.isConnected) event.stopPropagation();
    else lastClicked = event.target;
  },
  { capture: true },
);
