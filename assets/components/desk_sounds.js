// Hands its sounds to the mixing desk that is on the page.

const { unpack } = await import(new URL("ui/transport.js", location.href));

export default function ({ data }) {
  let waiting;
  const deliver = () => {
    const desk = document.querySelector(".ubss-desk")?.player;
    if (desk) desk.load(unpack(data));
    else waiting = setTimeout(deliver, 50);
  };
  deliver();
  return () => clearTimeout(waiting);
}
