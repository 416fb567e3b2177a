"""The service's side of `api.Curator`."""

from curator_tui.service.facade.assisting import Assisting
from curator_tui.service.facade.keeping import Keeping
from curator_tui.service.facade.remembering import Remembering
from curator_tui.service.facade.reviewing import Reviewing


class Facade(Reviewing, Remembering, Assisting, Keeping):
    pass
