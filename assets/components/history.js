// Streamlit adds a history entry for each change of the address, so Back would need a press for every edit.
// Here only a change of page adds one. Undo takes edits back.

export default function () {
  history.pushState = (state, title, address) => {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    const change = samePage ? History.prototype.replaceState : History.prototype.pushState;
    change.call(history, state, title, address);
  };
}
