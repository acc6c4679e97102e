"""The few lines of the library that reproduce Explore's sweep."""

from ubss_core.experiments.sweeps import Sweep
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.axes import ESTIMATOR
from ubss_core.scenes.settings import FIRST_METHODS, UPLOAD, Settings
from ubss_core.studio.snippets import READ_SOURCES


def sweep_snippet(plan: Sweep) -> str:
    settings, vary = plan.settings, dict(plan.vary)
    rows = [SEPARATORS[name] for name in (*plan.methods, settings.method)]
    rows += [MIXING_METHODS[name] for name in (*vary.get(ESTIMATOR, ()), settings.mixing_method)]
    lines = ["import ubss_core as ubss", ""]
    lines += sorted({f"ubss.load_plugin({row.file.name!r})" for row in rows if row.file})

    usual = Settings().model_dump() | FIRST_METHODS[settings.kind] | {"compared": settings.compared}
    changes = {name: value for name, value in settings.model_dump().items() if value != usual[name]}
    arguments = (
        f"vary, settings, methods={list(plan.methods)}, seeds={len(plan.seeds)}, shuffle={plan.shuffle}"
    )
    if any(key.startswith(UPLOAD) for key in settings.sources):
        # A demo clip stands in for each upload until the sweep replaces it.
        changes["sources"] = tuple(
            usual["sources"][0] if k.startswith(UPLOAD) else k for k in settings.sources
        )
        changes.pop("start", None)  # the download begins at the excerpt's start
        own = [f"sources[{i}]" if k.startswith(UPLOAD) else repr(k) for i, k in enumerate(settings.sources)]
        lines += [READ_SOURCES, f"own = [{', '.join(own)}]"]
        arguments += ", sources=own, sample_rate=rate"
    named = "".join(f"    {name}={value!r},\n" for name, value in changes.items())
    lines.append(f"settings = ubss.Settings().changed(\n{named})" if named else "settings = ubss.Settings()")
    lines += [f"vary = {vary}", f"table = ubss.sweep({arguments})"]
    return "\n".join([*lines, f'print(table.pivot_table("{plan.score}", list(vary), "method"))'])
