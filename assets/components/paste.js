// Sends a block of cells that is pasted into a grid to the server. One number is left to its cell.

const BETWEEN_CELLS = /[\s;]|,.*,/;

export default function ({ parentElement, setTriggerValue }) {
  const grid = parentElement.closest('[class*="st-key-grid-"]');
  grid.onpaste = (event) => {
    const text = event.clipboardData.getData("text");
    const cell = [...grid.querySelectorAll("input")].indexOf(event.target);
    if (cell < 0 || !BETWEEN_CELLS.test(text.trim())) return;
    event.preventDefault();
    event.target.blur(); // a cell that is being typed into would keep its text
    setTriggerValue("block", { text, cell });
  };
}
