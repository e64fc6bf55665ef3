"""`fewlabel add`: add a batch to a project, run, and save."""

import argparse
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..base.problems import counted
from ..project.project import Project
from ..reporting.verdict import verdict
from ..sources.registry import open_new_batch
from .common import add_files, say, say_notices, say_rows
from .import_options import add_import_options, import_options
from .progress import reading_meter, say_progress
from .samples import add_samples_option, with_samples


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "add", help="add a batch to a project", description="Add a batch to a project, run, and save the project."
    )
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_files(parser, "SOURCE", "A file, several of one kind, or a folder.")
    parser.add_argument("--name", help="The batch's name. Default: its file's or folder's.")
    parser.add_argument("--date", type=date.fromisoformat, metavar="YYYY-MM-DD", help="Default: its file's.")
    add_samples_option(parser)
    add_import_options(parser)
    parser.set_defaults(run=add)


def add(options: argparse.Namespace) -> None:
    from ..base.files import check_writable
    from ..labeling.batches import batches_of
    from ..project.batches import add_batch, changed_by_batch, check_new
    from ..project.fingerprint import fingerprint
    from ..project.storage import load_project, save_project

    as_read, project = fingerprint(options.project), load_project(options.project)
    check_writable(options.project)
    batch = open_new_batch(project.dataset, options.files, import_options(options), reading_meter())
    check_new(project, batch)
    say_notices(batch.notices)
    project = add_batch(project, batch, reading_meter(), options.name, str(options.date or ""))
    project = with_new_run(with_samples(project, options.samples))
    save_project(project, options.project, expected=as_read)

    labeling = project.labeling()
    name = batches_of(project.dataset, labeling)[-1].name
    say(f"Added {batch.nouns.counted(batch.n_rows)} as the batch “{name}”, and saved {options.project}.")
    if (changed := changed_by_batch(project, labeling)) is not None:
        say(f"Learning from it changed {counted(len(changed), 'earlier label')} of Fewlabel's.")
        status = project.status()
        say_rows(project.dataset, changed, lambda row: f"now {status.classes[status.label[row]]}")


def with_new_run(project: Project) -> Project:
    """An ordinary run on all the labels, as the window would make it."""
    from ..prepare.prepared import prepare
    from ..prepare.summary import preparation_notices
    from ..runs.run import run

    project = replace(project, trial=None)
    labeling, prepared = project.labeling(), prepare(project.dataset.measurements, project.settings)
    say_notices(preparation_notices(prepared, project.dataset))
    project = project.with_run(run(prepared, project.request(labeling), project.truth(labeling), report=say_progress))
    assert project.result is not None
    say(verdict(project.result, project.status(), project.dataset.nouns))
    return project
