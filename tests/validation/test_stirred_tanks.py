"""A stirred tank against its measured power."""

from harness import ROOT

SOURCE = "textbook value, after Rushton et al. 1950"


def test_rushton_turbine(recording):
    case = (ROOT / "inputs" / "rushton.ini").read_text()
    with recording as recorder:
        summary = recorder.run(case, {"constants.n": 60, "output.fields": "none"}).summary
        results = summary.get("mean", summary)["results"]
        recorder.compare("power number", results["Np"], 5.2, 0.15, SOURCE)
        recorder.compare("the same from the walls", results["Np_from_tank"], 5.2, 0.15, SOURCE)
