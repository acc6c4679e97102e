from .anchors import lowpass_anchor as lowpass_anchor
from .findings import Findings as Findings
from .findings import results as results
from .scripting import make_test as make_test
from .scripting import make_test_from_evaluation as make_test_from_evaluation
