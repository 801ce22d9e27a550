import inspect

import pytest

from herzberg import diatomic, orbital

PUBLIC = [
    (name, getattr(job, name))
    for job in (diatomic, orbital)
    for name in job.__all__
    if inspect.isfunction(getattr(job, name))
]


@pytest.mark.parametrize(("name", "function"), PUBLIC)
def test_a_wrong_keyword_names_the_function_that_was_called(name, function):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'typo'"):
        function(typo=1)


def test_the_keywords_of_the_command_line_work(examples):
    options = {"representation": "pc3-maoc", "basis": "sto-3g", "splits": 2}
    structures = orbital.read_structures(examples / "labelled.extxyz")[:30:3]
    assert orbital.evaluate(structures, target="homo", **options)["target"].tolist() == ["homo"]
    with pytest.raises(TypeError, match="'target'"):
        orbital.evaluate(structures, target="homo", targets="lumo")
    assert "charge" in inspect.signature(orbital.evaluate).parameters
