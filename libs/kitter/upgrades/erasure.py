"""Take an operator's builds out of the habits models that were swapped into a cell."""

from pathlib import Path
from tempfile import TemporaryDirectory

from kitter.settings import Settings
from kitter.upgrades.folders import model_folder
from kitter.upgrades.shelf import Shelf


def erase_from_shelf(settings: Settings, operator: str) -> None:
    shelf = Shelf.of(settings, "habits")
    choice = shelf.choice()
    if choice.serving or choice.before:
        shelf.choose(serving=_without(operator, choice.serving, shelf), before=_without(operator, choice.before, shelf))
        shelf.keep_only_chosen()


def _without(operator: str, model_id: str, shelf: Shelf) -> str:
    """The id of the model less their builds, and less its judges of mistakes, which learned from them."""
    from kitter.builds.files import Recorded, plain
    from kitter.builds.model import HabitsModel, save_model

    if not model_id:
        return model_id
    model = HabitsModel(shelf.path / model_id)
    others = [build for build in model.builds if build.operator != plain(operator)]
    if len(others) == len(model.builds):
        return model_id
    with TemporaryDirectory() as folder:
        save_model(Path(folder), Recorded(others, model.kits, model.spellings), model.card.weights, {}, {})
        shelf.add(cleaned := model_folder(Path(folder)))
    return cleaned.id
