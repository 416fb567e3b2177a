"""ChatGPT and Claude exports, kept as one Markdown file for each conversation."""

from curator_tui.sources.chats.importing import import_chats
from curator_tui.sources.chats.page import read_chat

__all__ = ["import_chats", "read_chat"]
