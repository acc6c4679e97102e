import os
import subprocess
import sys
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from ubss_core.base.paths import APP_ROOT

USE = """
import sys, ubss_core as ubss
from ubss_core.base.paths import APP_ROOT
from streamlit.testing.v1 import AppTest
assert APP_ROOT.name == "bundled" and (APP_ROOT / ".streamlit" / "config.toml").is_file()
sources = ubss.load_sources(["sounds/bell", "sounds/car", "sounds/train"], 0.5)
assert ubss.separate(sources[:2] + sources[2], 16_000, 3).method == "wiener-net"
sys.path.insert(0, str(APP_ROOT))
(entry := APP_ROOT / "entry.py").write_text("import app, pages.ui.warm_up as w; w.start = dict; app.main()")
home = AppTest.from_file(str(entry), default_timeout=120).run()
assert home.title and not home.exception
"""


def test_the_wheel_adds_one_name_and_works_from_any_folder(tmp_path):
    [wheel] = WheelBuilder(str(APP_ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        assert {name.split("/")[0] for name in archive.namelist() if "dist-info" not in name} == {"ubss_core"}
        archive.extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, check=True)
