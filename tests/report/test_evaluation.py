import numpy as np
import pandas as pd

from herzberg.cli.evaluation import run_evaluation
from herzberg.report import figures
from herzberg.report.evaluation import evaluation_page

NAME = "<img src=x onerror=alert(1)> $x^$"


def cross_validate(train_fraction):
    rng = np.random.default_rng(0)
    truth, std = rng.normal(size=60), 0.1 / train_fraction
    columns = {"model": "toy", "split": "random", "target": "re", "repeat": 0, "truth": truth}
    frame = pd.DataFrame({**columns, "mean": truth + std * rng.normal(size=60), "std": std})
    frame = frame.assign(name=[f"m{index}" for index in range(60)], group=["a", NAME] * 30)
    frame.loc[7, ["name", "mean"]] = NAME, 9.0
    return frame


def test_a_report_names_the_worst_case_as_text_and_saves_its_figures(tmp_path, visit):
    source, report = tmp_path / "input.csv", tmp_path / "report.html"
    source.write_text("abc")
    options = {"units": {"re": "Å"}, "format": "csv", "report": report, "force": False}
    run_evaluation(cross_validate, job="diatomic", inputs=[source], settings={}, **options)

    page = visit(report)
    assert page.locator("figure:has-text('worst cases') td").first.inner_text() == NAME
    assert "ba7816bf8f01cfea" in page.inner_text("main")  # the SHA-256 of "abc"
    for kind in ("PDF", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("link", name=kind).first.click()
        assert download.value.path().read_bytes()[1:4] == kind.encode()
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_corrected_levels_are_drawn_without_their_own_energy(monkeypatch):
    drawn, model = [], cross_validate(1.0)
    levels = model.assign(truth=model["truth"] + 1e4, mean=model["mean"] + 1e4)
    held_out = pd.concat([levels, levels.assign(model="none", mean=1e4, std=np.nan)])
    monkeypatch.setattr(figures, "parity", lambda _, rows, **labels: drawn.append(rows))
    evaluation_page("isotope", held_out, lambda train_fraction: held_out, units={})
    np.testing.assert_allclose(drawn[0][["truth", "mean"]], model[["truth", "mean"]], atol=1e-9)


def test_a_model_that_is_not_refitted_is_not_shown_as_if_it_were(monkeypatch):
    curves, held_out = [], cross_validate(1.0).assign(split="unseen")
    monkeypatch.setattr(figures, "learning_curve", lambda _, rows, **labels: curves.append(rows))
    evaluation_page("diatomic", held_out, lambda train_fraction: held_out, units={})
    assert curves[0]["fraction"].tolist() == [1.0]
    page = evaluation_page("orbital", held_out.assign(split="all"), cross_validate, units={})
    assert "fitted without it" not in page.html()
