"""The player's output, rendered offline and compared sample by sample."""

import numpy as np
import pytest

RENDER = """async ({ rate, steps }) => {
    const { Switcher } = await import("/taker/components/switcher.js");
    const context = new OfflineAudioContext(2, 3 * rate, rate);
    const buffers = [0, 1, 2].map((sound) => {
        const buffer = new AudioBuffer({ length: 2 * rate, sampleRate: rate });
        buffer.getChannelData(0).forEach((_, i, x) => (x[i] = ((i * 7919 + sound * 1361) % 4096) / 4096));
        return buffer;
    });
    const switcher = new Switcher(context, buffers);
    for (const [method, ...values] of steps) switcher[method](...values);
    const output = await context.startRendering();
    const [left, right] = [0, 1].map((channel) => output.getChannelData(channel));
    return left.every((x, i) => x === right[i]) && left.join();
}"""


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
def test_switching_is_sample_exact_outside_the_fades(server, phone, rate):
    phone.goto(f"{server}/t/none")
    sounds = (np.arange(2 * rate) * 7919 + np.arange(3)[:, None] * 1361) % 4096 / 4096
    fade = int(0.005 * rate + 0.5)
    rise = 0.5 - 0.5 * np.cos(np.pi * np.arange(fade) / fade)

    def check(steps, pieces):
        """Each piece is (sound, first output sample, one past its last, the position it starts from)."""
        rendered = phone.evaluate(RENDER, {"rate": rate, "steps": steps})
        assert rendered, "The ears differ."
        output, wanted, gain = np.array(rendered.split(","), float), np.zeros(3 * rate), np.ones(3 * rate)
        for sound, first, last, position in pieces:
            wanted[first:last] = sounds[sound, position : position + last - first]
            gain[first : first + fade] = rise
            if position + last - first < 2 * rate:
                gain[last - fade : last] = 1 - rise
        exact = gain == 1
        assert np.count_nonzero(~exact) <= 2 * fade * len(pieces)
        np.testing.assert_array_equal(output[exact], wanted[exact])
        np.testing.assert_allclose(output, wanted * gain, atol=0.01)

    # A switch, a second one asked for in the middle of a fade, and silence after the end.
    a, b = 4001, rate + 77
    check(
        [["play", 0, 0], ["play", 1, a / rate], ["play", 2, b / rate], ["play", 0, (b + 3) / rate]],
        [
            (0, 0, a + fade, 0),
            (1, a + fade, b + fade, a + fade),
            (2, b + fade, b + 3 * fade, b + fade),
            (0, b + 3 * fade, 2 * rate, b + 3 * fade),
        ],
    )
    # A pause keeps the position, and a seek moves it.
    check(
        [["play", 0, 0], ["pause", a / rate], ["play", 1, 0.5], ["seek", 1.5, b / rate]],
        [
            (0, 0, a + fade, 0),
            (1, rate // 2, b + fade, a + fade),
            (1, b + fade, b + fade + rate // 2, rate * 3 // 2),
        ],
    )
    # A loop of 0.1 s is widened to 0.5 s, has the same fades, and is kept through a switch.
    half, start = rate // 2, rate // 4
    turns = [(1, turn * half, (turn + 1) * half, start) for turn in range(1, 6)]
    check(
        [["setLoop", 0.25, 0.35], ["play", 0, 0], ["play", 1, a / rate]],
        [(0, 0, a + fade, start), (1, a + fade, half, start + a + fade), *turns],
    )
