import pytest
from experiment import after_run, experiment, project_of


@pytest.fixture(scope="package")
def ran():
    """The experiment after a run, and each row's true class."""
    table, truth = experiment()
    return after_run(project_of(table, Treatment="ignored", Sample="ignored")), truth
