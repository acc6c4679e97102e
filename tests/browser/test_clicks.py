"""Clicks that follow each other faster than the server answers, sent as a browser would send them."""

from urllib.parse import parse_qs

from tools.benchmark.visitor import Visitor


def on_mix(server):
    visitor = Visitor(server, "seconds=0.5&method=pinv")
    visitor.open("mix")
    return visitor


def matrix(visitor):
    return parse_qs(visitor.query).get("matrix")


def test_no_click_is_lost_to_the_runs_that_follow_it(server):
    for _ in range(10):
        with on_mix(server) as visitor:
            visitor.send(visitor.click_on("Random"))
            visitor.send()
            visitor.run()
            assert matrix(visitor)


def test_a_cells_old_value_does_not_take_back_a_preset(server):
    with on_mix(server) as visitor:
        old = {"id": visitor.widget("matrix-0-0").id, "string_value": "0.123"}
        visitor.run(old)
        visitor.run(old, visitor.click_on("2006, Table 1"))
        preset = matrix(visitor)
        visitor.run(old, visitor.click_on("Pin"))  # from a browser that has yet to show the preset
        assert matrix(visitor) == preset and "view-pin" in visitor.query
