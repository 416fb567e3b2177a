"""Forgetting from start to end: files, database, indexes and git notes, then where the text remains."""

import os
from collections.abc import Sequence

import msgspec

from curator_tui.errors import CuratorError
from curator_tui.records import Evidence, Passage, Statement
from curator_tui.review import forgetting, journal
from curator_tui.review.desk import find
from curator_tui.review.forgetting import Erasure
from curator_tui.review.needles import Needles
from curator_tui.service.core import Core
from curator_tui.service.derived import Derived
from curator_tui.service.library import NOTE_ID, Library, passages_of
from curator_tui.service.provider import ProviderWork
from curator_tui.text import words
from curator_tui.views import Forgotten
from curator_tui.workspace import files, git, git_notes, layout
from curator_tui.workspace.document import Document


class Forgetting:
    def __init__(self, core: Core, library: Library, derived: Derived, provider: ProviderWork) -> None:
        self._core, self._library, self._derived, self._provider = core, library, derived, provider
        self._running: list[Needles] = []
        self._unfinished: list[Needles] = []

    @property
    def under_way(self) -> list[Needles]:
        """Recall leaves these out from the first moment."""
        return self._running + self._unfinished

    def forget(self, ids: Sequence[str], sources: bool, dry_run: bool, query: str = "") -> Forgotten:
        core = self._core
        if not (ids or words(query)):
            raise CuratorError("Name at least one id.")
        if journal.given(core.desk):
            return Forgotten({}, tuple(ids))
        targets = list({target.id: target for target in map(self._target, ids)}.values())
        erasure = forgetting.erasure_of(core.desk, targets, sources, query)
        needles, named = erasure.needles(), tuple(erasure.ids)
        forgetting.check(core.desk, erasure)
        if dry_run:
            found = self._find(erasure, needles)
            doomed = self._doomed(targets, erasure, needles, found if sources else {})
            return Forgotten(doomed, named, self._remains(erasure, needles, found))
        self._running.append(needles)
        try:
            with core.turn:
                self.finish()
                files.overwrite(forgetting.intent_file(core.desk), msgspec.json.encode(erasure))
                try:
                    return Forgotten({}, named, self._erase(erasure, needles))
                except CuratorError as error:
                    self._unfinished = [needles]
                    raise CuratorError(
                        f"{error} The text is hidden, and will be erased once it can be."
                    ) from error
        finally:
            self._running.remove(needles)

    def _doomed(
        self, targets: list[Statement], erasure: Erasure, needles: Needles, found: dict[str, list[Passage]]
    ) -> dict[str, str]:
        """All that goes, for the preview: records by id, and lines of notes by their place."""
        twins = filter(None, map(self._core.store.memories.get, erasure.ids))
        cards = forgetting.cards_that_go(self._core.desk, erasure, needles)
        lines = {f"{path}:{p.start}": p.text for path in filter(_is_ours_to_edit, found) for p in found[path]}
        named = (
            target
            for target in targets
            if not (target.id.startswith(NOTE_ID) and target.text in lines.values())
        )
        return {record.id: record.text for record in (*named, *twins, *cards)} | lines

    def finish(self) -> bool:
        """What a crash or a full disk cut short."""
        if intent := files.read(forgetting.intent_file(self._core.desk)):
            erasure = msgspec.json.decode(intent, type=Erasure)
            self._unfinished = [erasure.needles()]
            self._erase(erasure, self._unfinished[0])
        self._unfinished = []
        return False

    def _target(self, id: str) -> Statement:
        store = self._core.store
        if id.startswith(NOTE_ID) and (doc := self._core.index.doc(id)) and doc.path and doc.start:
            heading = doc.context.rpartition(" › ")[2]
            cited = Evidence(doc.path, doc.start, doc.end or doc.start, doc.text, heading, doc.date)
            return Statement(id=id, text=doc.text, evidence=(cited,))
        exact = store.memories.get(id) or store.cards.get(id)
        return exact or find({**store.cards, **store.memories}, id, "memory")

    def _find(self, erasure: Erasure, needles: Needles) -> dict[str, list[Passage]]:
        """By file: the passages outside memory that hold the text or were its evidence."""
        library, cited = self._library, {piece.path for piece in erasure.evidence}
        found = {}
        for path in library.files.keys() - self._core.desk.memory_files:
            try:
                text = library.text(path)
                if path in cited or needles.may_be_in(text):
                    found[path] = forgetting.source_passages(erasure, needles, passages_of(text, path))
            except CuratorError:
                continue
        return {path: passages for path, passages in sorted(found.items()) if passages}

    def _erase(self, erasure: Erasure, needles: Needles) -> tuple[str, ...]:
        core, desk, library = self._core, self._core.desk, self._library
        self._provider.discard_replies()
        library.scan()
        found = self._find(erasure, needles)
        forgetting.decline(desk, erasure, [passage for passages in found.values() for passage in passages])
        forgetting.erase_memory(desk, erasure, needles)
        self._derived.write(erased=needles)
        problems = forgetting.erase_documents(desk, needles)
        sources = list(found)
        if erasure.sources:
            problems += self._erase_sources(erasure, needles, found)
        # The index may still hold an earlier state of any file, so everything that changed is done now.
        library.scan()
        library.plan()
        for path in sources:
            library.index_file(path)
        while library.index_some(imports=False):
            pass
        library.index_records()
        core.index.commit()
        core.index.scrub()
        try:
            git_notes.erase(core.root, erasure.texts)
        except CuratorError as error:
            problems.append(f"git notes: {error}")
        forgetting.intent_file(desk).unlink()
        return (*problems, *self._remains(erasure, needles, found))

    def _erase_sources(
        self, erasure: Erasure, needles: Needles, found: dict[str, list[Passage]]
    ) -> list[str]:
        def passages(document: Document) -> list[Passage]:
            return forgetting.source_passages(
                erasure, needles, passages_of("".join(document.lines), document.path)
            )

        problems = []
        for path in list(filter(_is_ours_to_edit, found)):
            try:
                forgetting.erase_sources(self._core.desk, path, needles, passages)
                del found[path]
            except CuratorError as error:
                problems.append(str(error))
        return problems

    def _remains(
        self, erasure: Erasure, needles: Needles, found: dict[str, list[Passage]]
    ) -> tuple[str, ...]:
        core, gone = self._core, set(erasure.ids)
        theirs = sorted(found.keys() - forgetting.written_documents(core.desk))
        kept = (path for path in theirs if not (erasure.sources and _is_ours_to_edit(path)))
        places = [f"{path}:{passage.start}" for path in kept for passage in found[path]]
        named = erasure.topic().found_in
        places += [
            f"the name of {path}"
            for path in self._library.files
            if erasure.query and named(path.replace("-", " "))
        ]
        outside = {piece.path for piece in erasure.evidence if os.path.isabs(piece.path)} - found.keys()
        others = (m for m in core.store.memories.values() if m.id not in gone and not m.is_summary)
        places += [
            f"{m.path or 'an earlier value'} (memory {m.id})"
            for m in others
            if m.superseded_by in gone or needles.found_in(m.text)
        ]
        try:
            commits = git.commits_with(core.root, erasure.texts)
        except CuratorError:
            commits = [git.UNSEARCHED]
        return (*places, *sorted(outside), *([f"git history: {', '.join(commits)}"] if commits else ()))


def _is_ours_to_edit(path: str) -> bool:
    return not os.path.isabs(path) and (layout.in_memory(path) or layout.is_note(path))
