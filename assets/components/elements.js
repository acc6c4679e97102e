// What the components build their elements with.

export function add(parent, tag, className = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, ...properties }));
}

export function signed(value, digits) {
  return (value > 0 ? "+" : "") + value.toFixed(digits).replace("-", "−");
}
